//! The input's values in another order or shape: a transpose, a reshape, a slice or a broadcast.

use super::operator::{Attributes, Call, OpGroup, OperandError, Operator, Pullback};
use crate::base::slices::{copy, part, part_mut, pieces, pieces_mut};
use crate::runtime::graph::Shape;

/// The result at line `y`, column `x` and channel `c` is the input's value number
/// `start + y·strides[0] + x·strides[1] + c·strides[2]`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Rearrange {
    pub shape: Shape,
    pub start: usize,
    pub strides: [usize; 3],
}

impl Rearrange {
    /// Where in the input the result's value number `at` is.
    pub(crate) fn place(&self, at: usize) -> usize {
        let Self { shape, start, strides: [down, across, deeper] } = *self;
        let (width, channels) = (shape.width.max(1), shape.channels.max(1));
        let pixel = at / channels;
        start + pixel / width * down + pixel % width * across + at % channels * deeper
    }

    pub(crate) fn places(&self) -> impl Iterator<Item = usize> + use<> {
        let own = *self;
        (0..own.shape.len()).map(move |at| own.place(at))
    }
}

impl Operator for Rearrange {
    const GROUP: OpGroup = OpGroup::Imported;

    fn shape(&self, input: Shape, _: Shape) -> Result<Shape, OperandError> {
        let sides = [self.shape.height, self.shape.width, self.shape.channels];
        let last = sides.iter().zip(self.strides).fold(self.start, |last, (side, stride)| {
            last.saturating_add(side.saturating_sub(1).saturating_mul(stride))
        });
        if last < input.saturating_len() { Ok(self.shape) } else { Err(OperandError::Operands) }
    }

    fn forward(&self, call: &Call, output: &mut [f32]) {
        for (place, line) in self.places().zip(pieces_mut(output, call.rows)) {
            copy(part(call.input, place * call.rows, call.rows), line);
        }
    }

    fn backward(&self, call: &Call, Pullback { gradient, sums, .. }: Pullback) {
        for (place, line) in self.places().zip(pieces(gradient, call.rows)) {
            call.add_scaled(1.0, line, part_mut(sums, place * call.rows, call.rows));
        }
    }

    fn encode(&self) -> Attributes {
        let Self { shape, start, strides: [down, across, deeper] } = *self;
        let words = [shape.height, shape.width, shape.channels, start, down, across, deeper];
        Attributes::of(words.map(|word| word as u32))
    }

    fn decode(attributes: &Attributes) -> Option<Self> {
        let [height, width, channels, start, strides @ ..] =
            attributes.words::<7>(0)?.map(|word| word as usize);
        Some(Self { shape: Shape { height, width, channels }, start, strides })
    }
}
