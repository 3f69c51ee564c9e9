//! `W·a + b` on every patch, with one `W` for all rows.

use super::Lanes;
#[cfg(feature = "alloc")]
use super::by_input;
use crate::base::slices::{copy, part, part_mut, pieces_mut, take};
use crate::math::kernel::multiply_row;
#[cfg(feature = "alloc")]
use crate::math::kernel::{BLOCK, Start, Strided, elementwise, gemm};
use crate::math::simd::Isa;
use crate::runtime::graph::{Node, Patches};
use crate::runtime::graph::{Parameters, Values};

/// How many rows of `W` a block decodes at a time: a whole number of the product's tiles.
#[cfg(feature = "alloc")]
pub(super) const PANEL_ROWS: usize = 12;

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
    weight: Values<'a>,
    bias: Values<'a>,
    #[cfg(feature = "alloc")]
    by_input: Option<&'a [f32]>,
    /// Whether to use the squares of the stored weights, or biases, as a variance does.
    square_weight: bool,
    square_bias: bool,
}

impl<'a> Affine<'a> {
    pub(crate) fn new(weight: Values<'a>, bias: Values<'a>) -> Self {
        Self {
            weight,
            bias,
            #[cfg(feature = "alloc")]
            by_input: None,
            square_weight: false,
            square_bias: false,
        }
    }

    /// The means of a layer's weights and biases.
    pub(crate) fn means(parameters: &Parameters<'a>, cache: WeightCache<'a>) -> Self {
        Self {
            #[cfg(feature = "alloc")]
            by_input: cache.by_input,
            ..Self::new(parameters.weight.mean, parameters.bias.mean)
        }
    }

    /// Their variances.
    pub(crate) fn variances(parameters: &Parameters<'a>, cache: WeightCache<'a>) -> Self {
        let known = cache.variance.map(Values::Native);
        let stored = Self::new(known.unwrap_or(parameters.weight.spread), parameters.bias.spread);
        Self { square_weight: known.is_none(), square_bias: true, ..stored }
    }

    pub(crate) fn scratch_len(lanes: Lanes, node: &Node) -> usize {
        let (patches, rows) = (node.patches(), lanes.rows());
        let gathered = if patches.is_whole_input() { 0 } else { rows * patches.len() };
        #[cfg(feature = "alloc")]
        if rows > 1 {
            let by_row = by_input::scratch_len(lanes.isa, node.output.shape.channels);
            return gathered + by_row.max(PANEL_ROWS * patches.len());
        }
        gathered
    }

    pub(crate) fn apply(
        &self,
        lanes: Lanes,
        node: &Node,
        input: &[f32],
        output: &mut [f32],
        mut scratch: &mut [f32],
    ) {
        let patches = node.patches();
        if patches.is_whole_input() {
            return self.multiply(lanes, input, output, scratch);
        }
        let patch = take(&mut scratch, patches.len() * lanes.rows());
        let outputs = pieces_mut(output, node.output.shape.channels * lanes.rows());
        for (position, output) in outputs.enumerate() {
            gather(lanes.rows(), &patches, position, input, patch);
            self.multiply(lanes, patch, output, scratch);
        }
    }

    #[inline(always)]
    fn bias_at(&self, unit: usize) -> f32 {
        let bias = self.bias.at(unit);
        if self.square_bias { bias * bias } else { bias }
    }

    /// Reads the weights as they are stored, so that a device needs no room to decode them.
    fn multiply_row(&self, isa: Isa, patch: &[f32], output: &mut [f32]) {
        let (square, mut step) = (self.square_weight, 1.0);
        match self.weight {
            Values::Native(weights) => multiply_row(isa, weights, square, patch, output),
            Values::LittleEndian(words) => multiply_row(isa, words, square, patch, output),
            Values::Int8(bytes, scale) => {
                multiply_row(isa, bytes, square, patch, output);
                step = if square { scale * scale } else { scale };
            }
        }
        for (unit, output) in output.iter_mut().enumerate() {
            *output = self.bias_at(unit) + step * *output;
        }
    }

    #[cfg_attr(
        not(feature = "alloc"),
        allow(unused_variables, reason = "only a block needs a panel")
    )]
    fn multiply(&self, lanes: Lanes, patch: &[f32], output: &mut [f32], panel: &mut [f32]) {
        match lanes.rows() {
            #[cfg(feature = "alloc")]
            BLOCK => self.multiply_block(lanes.isa, patch, output, panel),
            _ => self.multiply_row(lanes.isa, patch, output),
        }
    }

    #[cfg(feature = "alloc")]
    fn multiply_block(&self, isa: Isa, patch: &[f32], output: &mut [f32], panel: &mut [f32]) {
        if let Some(weights) = self.by_input.filter(|_| by_input::pays(isa, patch)) {
            return by_input::multiply(isa, (weights, self.bias), patch, output, panel);
        }
        let (fan_in, units) = (patch.len() / BLOCK, output.len() / BLOCK);
        let start = match self.bias {
            Values::Native(biases) if biases.len() == units && !self.square_bias => Some(biases),
            _ => {
                for (unit, output) in pieces_mut(output, BLOCK).enumerate() {
                    output.fill(self.bias_at(unit));
                }
                None
            }
        };
        let product = |data: &[f32], first: usize, output: &mut [f32]| {
            let units = output.len() / BLOCK;
            let weights = Strided { data, row_stride: fan_in, column_stride: 1 };
            let start = start.map_or(Start::Keep, |biases| Start::Bias(part(biases, first, units)));
            gemm(isa, [units, BLOCK, fan_in], weights, patch, BLOCK, output, BLOCK, start);
        };
        match self.weight {
            Values::Native(weights) if !self.square_weight => product(weights, 0, output),
            stored => {
                for (index, output) in output.chunks_mut(PANEL_ROWS * BLOCK).enumerate() {
                    let panel = part_mut(panel, 0, output.len() / BLOCK * fan_in);
                    stored.decode(index * PANEL_ROWS * fan_in, panel);
                    if self.square_weight {
                        elementwise!(isa, |s| () -> (w = panel) [w * w]);
                    }
                    product(panel, index * PANEL_ROWS, output);
                }
            }
        }
    }
}

/// Copies the patch at `position` out of the input.
pub(crate) fn gather(
    rows: usize,
    patches: &Patches,
    position: usize,
    input: &[f32],
    patch: &mut [f32],
) {
    // A device saves the code that would ask.
    if !cfg!(feature = "alloc") || patches.is_padded(position) {
        patch.fill(0.0);
    }
    for run in patches.runs(position) {
        let len = run.len * rows;
        copy(part(input, run.in_input * rows, len), part_mut(patch, run.in_patch * rows, len));
    }
}
