//! A layer's matrix and biases as they are stored, and their product with one row.

use crate::math::kernel::multiply_row;
use crate::math::simd::Isa;
use crate::runtime::graph::{Parameters, Values};

/// Forms of a layer's weights that save time, where a host has them at hand.
#[derive(Clone, Copy, Default)]
pub(crate) struct WeightCache<'a> {
    /// The squares of the spreads.
    pub variance: Option<&'a [f32]>,
    /// The transpose of the means, with padded rows.
    pub by_input: Option<&'a [f32]>,
}

/// A matrix of weights and a vector of biases, as they are stored.
#[derive(Clone, Copy)]
pub(crate) struct Affine<'a> {
    pub(super) weight: Values<'a>,
    pub(super) bias: Values<'a>,
    #[cfg_attr(not(feature = "alloc"), allow(dead_code, reason = "only a block reads it"))]
    pub(super) by_input: Option<&'a [f32]>,
    /// Whether to use the squares of the stored weights, or biases, as a variance does.
    pub(super) square_weight: bool,
    pub(super) square_bias: bool,
}

impl<'a> Affine<'a> {
    pub(crate) fn new(weight: Values<'a>, bias: Values<'a>) -> Self {
        Self { weight, bias, by_input: None, square_weight: false, square_bias: false }
    }

    /// The means of a layer's weights and biases.
    pub(crate) fn means(parameters: &Parameters<'a>, cache: WeightCache<'a>) -> Self {
        Self { by_input: cache.by_input, ..Self::new(parameters.weight.mean, parameters.bias.mean) }
    }

    /// Their variances.
    pub(crate) fn variances(parameters: &Parameters<'a>, cache: WeightCache<'a>) -> Self {
        let known = cache.variance.map(Values::Native);
        let stored = Self::new(known.unwrap_or(parameters.weight.spread), parameters.bias.spread);
        Self { square_weight: known.is_none(), square_bias: true, ..stored }
    }

    #[inline(always)]
    pub(super) fn bias_at(&self, unit: usize) -> f32 {
        let bias = self.bias.at(unit);
        if self.square_bias { bias * bias } else { bias }
    }

    /// Reads the weights as they are stored, so that a device needs no room to decode them.
    pub(super) fn multiply_row(&self, isa: Isa, patch: &[f32], output: &mut [f32]) {
        let (square, mut step) = (self.square_weight, 1.0);
        match self.weight {
            // A device reads all floats as bytes, and is spared this copy of the product.
            Values::Native(_) if !cfg!(feature = "alloc") => {}
            Values::Native(weights) => multiply_row(isa, weights, square, patch, output),
            Values::LittleEndian(words) => multiply_row(isa, words, square, patch, output),
            Values::Int8(bytes, scale) => {
                multiply_row(isa, bytes, square, patch, output);
                step = if square { scale * scale } else { scale };
            }
        }
        // The usual case of a device, without a call for each unit.
        if let Values::LittleEndian(biases) = self.bias
            && biases.len() == output.len()
            && !self.square_bias
        {
            let pairs = output.iter_mut().zip(biases);
            return pairs.for_each(|(sum, &bias)| *sum = f32::from_le_bytes(bias) + step * *sum);
        }
        for (unit, output) in output.iter_mut().enumerate() {
            *output = self.bias_at(unit) + step * *output;
        }
    }
}
