//! `W·a + b` on every patch, with one `W` for all rows.

use super::Lanes;
use super::slices::{copy, part, part_mut, pieces_mut, take};
use crate::format::Values;
use crate::graph::{Node, Patches};
use crate::kernel::multiply_row;
#[cfg(feature = "alloc")]
use crate::kernel::{Start, Strided, elementwise, gemm};
use crate::simd::Isa;

/// How many rows of `W` a block decodes at a time: a whole number of the product's tiles.
const PANEL_ROWS: usize = 12;

/// A matrix of weights and a vector of biases, as they are stored.
#[derive(Clone, Copy)]
pub(crate) struct Affine<'a> {
    pub weight: Values<'a>,
    pub bias: Values<'a>,
    /// Whether to use the squares of the stored weights, or biases, as a variance does.
    pub square_weight: bool,
    pub square_bias: bool,
}

impl<'a> Affine<'a> {
    pub(crate) fn new(weight: Values<'a>, bias: Values<'a>) -> Self {
        Self { weight, bias, square_weight: false, square_bias: false }
    }

    pub(crate) fn scratch_len(lanes: Lanes, node: &Node) -> usize {
        let (patches, rows) = (node.patches(), lanes.rows());
        let gathered = if patches.is_whole_input() { 0 } else { rows };
        patches.len() * (gathered + if rows == 1 { 0 } else { PANEL_ROWS })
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
            #[cfg(feature = "alloc")]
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
            2.. => self.multiply_block(lanes, patch, output, panel),
            _ => self.multiply_row(lanes.isa, patch, output),
        }
    }

    #[cfg(feature = "alloc")]
    fn multiply_block(&self, lanes: Lanes, patch: &[f32], output: &mut [f32], panel: &mut [f32]) {
        let (isa, rows) = (lanes.isa, lanes.rows());
        let (fan_in, units) = (patch.len() / rows, output.len() / rows);
        let start = match self.bias {
            Values::Native(biases) if biases.len() == units && !self.square_bias => Some(biases),
            _ => {
                for (unit, output) in pieces_mut(output, rows).enumerate() {
                    output.fill(self.bias_at(unit));
                }
                None
            }
        };
        let product = |data: &[f32], first: usize, output: &mut [f32]| {
            let units = output.len() / rows;
            let weights = Strided { data, row_stride: fan_in, column_stride: 1 };
            let start = start.map_or(Start::Keep, |biases| Start::Bias(part(biases, first, units)));
            gemm(isa, [units, rows, fan_in], weights, patch, rows, output, rows, start);
        };
        match self.weight {
            Values::Native(weights) if !self.square_weight => product(weights, 0, output),
            stored => {
                for (index, output) in output.chunks_mut(PANEL_ROWS * rows).enumerate() {
                    let panel = part_mut(panel, 0, output.len() / rows * fan_in);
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
