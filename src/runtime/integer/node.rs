//! One operation on integers: a sum of 32 bits for each output, a shift, and the activation.

use crate::base::bytes::{ByteReader, well_formed};
use crate::base::error::ModelError;
use crate::runtime::graph::{Node, Op, Parameters, Values};

/// An activation's table has its value at every so many of the 65,536 inputs, and at the end.
pub(super) const TABLE_STEP: i32 = 256;
pub(super) const TABLE_LEN: usize = 257;

/// What a node needs beside its weights.
#[derive(Clone, Copy, Debug)]
pub(crate) struct IntegerNode<'a> {
    pub shift: u8,
    /// Whether negative results become 0.
    pub rectifies: bool,
    /// A layer's biases; a factor for each of two operands; or each channel's factor and bias.
    pub constants: &'a [[u8; 4]],
    /// Any other activation, or nothing.
    pub table: &'a [[u8; 2]],
}

/// A layer's weights. Any that are not bytes count as none.
pub(super) fn bytes<'a>(parameters: &Parameters<'a>) -> &'a [u8] {
    if let Values::Int8(bytes, _) = parameters.weight.mean { bytes } else { &[] }
}

/// The largest sum of the sizes of one unit's weights.
pub(super) fn heaviest_unit(weights: &[u8], fan_in: usize) -> u32 {
    let size = |&weight: &u8| u32::from((weight as i8).unsigned_abs());
    weights.chunks(fan_in.max(1)).map(|unit| unit.iter().map(size).sum()).max().unwrap_or(0)
}

impl<'a> IntegerNode<'a> {
    #[inline(never)]
    pub(super) fn read(reader: &mut ByteReader<'a>) -> Result<Self, ModelError> {
        let (shift, rectifies) = (reader.u8()?, reader.flag()?);
        let (constants, table) = (reader.section()?.as_chunks().0, reader.section()?.as_chunks().0);
        Ok(Self { shift, rectifies, constants, table })
    }

    fn constant(&self, at: usize) -> i32 {
        self.constants.get(at).map_or(0, |&word| i32::from_le_bytes(word))
    }

    /// Fails unless every partial sum fits 32 bits, for all operands up to `limit` in size.
    pub(super) fn check(&self, node: &Node, weights: &[u8], limit: i32) -> Result<(), ModelError> {
        let (fan_in, channels, limit) =
            (node.patches().len(), node.output.shape.channels, limit as u32);
        let largest = |first: usize, step: usize| {
            let all = (first..self.constants.len()).step_by(step);
            all.map(|at| self.constant(at).unsigned_abs()).max().unwrap_or(0)
        };
        // A sum is at most `gain · limit + bias`.
        let (constants, gain, bias) = match node.op {
            Op::Dense(_) | Op::Convolution(_) => {
                well_formed(weights.len() == channels * fan_in)?;
                (channels, heaviest_unit(weights, fan_in), largest(0, 1))
            }
            Op::Add(_) | Op::Concatenate(_) => (2, largest(0, 1).saturating_mul(2), 0),
            Op::Rescale(_) => (2 * channels, largest(0, 2), largest(1, 2)),
            Op::Multiply(_) => (0, limit, 0),
            Op::MeanPool(_) | Op::GlobalMeanPool(_) => (0, (fan_in / channels.max(1)) as u32, 0),
            Op::MaxPool(_) | Op::Activate(_) | Op::Rearrange(_) | Op::Pointwise(_) => (0, 1, 0),
        };
        let fits = gain.saturating_mul(limit).saturating_add(bias) <= i32::MAX as u32;
        let has_table = [0, TABLE_LEN].contains(&self.table.len());
        well_formed(fits && has_table && self.constants.len() == constants && self.shift < 31)
    }

    /// Writes the results at one position. `patch` is what its window covers, or the whole input.
    pub(super) fn apply(
        &self,
        node: &Node,
        weights: &[u8],
        [patch, other]: [&[i16]; 2],
        limit: i32,
        out: &mut [i16],
    ) {
        let channels = node.input.shape.channels.max(1);
        let item = |values: &[i16], at: usize| values.get(at).map_or(0, |&value| i32::from(value));
        for (at, out) in out.iter_mut().enumerate() {
            let (own, pixels) =
                (item(patch, at), patch.iter().skip(at).step_by(channels).map(|&x| i32::from(x)));
            let sum = match node.op {
                Op::Dense(_) | Op::Convolution(_) => {
                    self.constant(at)
                        + dot(weights.get(at * patch.len()..).unwrap_or_default(), patch)
                }
                Op::Add(_) => own * self.constant(0) + item(other, at) * self.constant(1),
                Op::Concatenate(_) => {
                    own * self.constant(0)
                        + item(other, at.wrapping_sub(patch.len())) * self.constant(1)
                }
                Op::Rescale(_) => {
                    own * self.constant(at % channels * 2) + self.constant(at % channels * 2 + 1)
                }
                Op::Multiply(_) => own * item(other, at),
                Op::MeanPool(_) | Op::GlobalMeanPool(_) => pixels.sum(),
                Op::MaxPool(_) => pixels.max().unwrap_or(0),
                Op::Rearrange(order) => item(patch, order.place(at)),
                Op::Activate(_) | Op::Pointwise(_) => own,
            };
            *out = self.activate(sum >> (self.shift % 32)).min(limit).max(if self.rectifies {
                0
            } else {
                -limit
            }) as i16;
        }
    }

    /// Interpolates the table, if there is one.
    fn activate(&self, z: i32) -> i32 {
        let place = z.clamp(-32_768, 32_767) + 32_768;
        let Some(&[low, high, ..]) = self.table.get((place / TABLE_STEP) as usize..) else {
            return z;
        };
        let [low, high] = [low, high].map(|entry| i32::from(i16::from_le_bytes(entry)));
        low + (high - low) * (place % TABLE_STEP) / TABLE_STEP
    }
}

/// [`IntegerNode::check`] rules out overflow. Testing for it here would keep the loop from SIMD.
fn dot(weights: &[u8], values: &[i16]) -> i32 {
    let product = |(&weight, &value): (&u8, &i16)| i32::from(weight as i8) * i32::from(value);
    weights.iter().zip(values).map(product).fold(0, i32::wrapping_add)
}

#[cfg(all(test, feature = "alloc"))]
mod tests {
    use super::*;
    use crate::runtime::graph::ops::Dense;
    use crate::runtime::graph::{Activation, Shape, Value, Weights};

    #[test]
    fn a_sum_that_could_overflow_is_refused() {
        let (input, weights) = (Value::input(Shape::flat(500)), [128; 500]);
        let dense = Dense { units: 1, weights: Weights::Fixed, biased: true };
        let node = Node::new(dense.into(), Activation::Identity, [input; 2], input).unwrap();
        let room = i32::MAX - 500 * 128 * 32_768;
        for (bias, fits) in [(room, true), (room + 1, false), (-room - 1, false)] {
            let own = IntegerNode {
                shift: 0,
                rectifies: false,
                constants: &[bias.to_le_bytes()],
                table: &[],
            };
            assert_eq!(own.check(&node, &weights, 32_768).is_ok(), fits);
        }
    }
}
