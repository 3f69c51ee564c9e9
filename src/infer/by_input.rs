//! A layer's products with its weights laid out `[input][unit]`, which skip the inputs that are zero.
//!
//! An input then scales one line of weights. A dark pixel, an absent category, a dropped unit or a
//! ReLU at rest costs nothing.

use super::affine::PANEL_ROWS;
use super::layer::{Draw, Layer};
use crate::format::Values;
use crate::kernel::{BLOCK, Start, Strided, density, gemm, is_wide, transpose};
use crate::simd::{Isa, View};

/// Above this share of inputs that are not zero, it is faster to multiply by them all.
const DENSEST: f32 = 0.45;

/// With fewer inputs, transposing the outputs costs more than skipping can save.
const FEWEST_INPUTS: usize = 32;

/// The length of a line of so many units, padded so that every vector is aligned.
pub(crate) fn stride(isa: Isa, units: usize) -> usize {
    units.next_multiple_of(isa.lanes())
}

impl Layer<'_> {
    /// Whether the layer is large enough, and all rows of a block multiply by its means.
    pub(crate) fn goes_by_input(&self) -> bool {
        let uses_means = match self.draw {
            Draw::Outputs | Draw::Inputs => true,
            Draw::Weights => false,
            Draw::None => !self.linear.weights.has_spread(),
        };
        let is_large = is_wide(self.lanes.isa, self.linear.units)
            && self.node.patches().len() >= FEWEST_INPUTS;
        uses_means && is_large && self.lanes.rows() == BLOCK
    }

    /// The room for its weights by input: none unless it [goes so](Self::goes_by_input).
    pub(crate) fn by_input_len(&self) -> usize {
        let line = stride(self.lanes.isa, self.linear.units);
        let len = if self.goes_by_input() { self.node.patches().len() * line } else { 0 };
        len.next_multiple_of(BLOCK)
    }

    /// Fills that room, and returns it as the layer's `weight_by_input`.
    pub(crate) fn write_by_input<'w>(
        &self,
        weights: &'w mut [f32],
        scratch: &mut [f32],
    ) -> Option<&'w [f32]> {
        if weights.is_empty() {
            return None;
        }
        let (isa, units, fan_in) = (self.lanes.isa, self.linear.units, self.node.patches().len());
        let mut write = |first: usize, rows: &[f32]| {
            let shape = [rows.len() / fan_in, fan_in];
            transpose(isa, shape, rows, fan_in, &mut weights[first..], stride(isa, units));
        };
        match self.parameters.weight.mean {
            Values::Native(rows) => write(0, rows),
            stored => {
                for first in (0..units).step_by(PANEL_ROWS) {
                    let panel = &mut scratch[..PANEL_ROWS.min(units - first) * fan_in];
                    stored.decode(first * fan_in, panel);
                    write(first, panel);
                }
            }
        }
        Some(weights)
    }
}

pub(super) fn scratch_len(isa: Isa, units: usize) -> usize {
    if is_wide(isa, units) { BLOCK * stride(isa, units) } else { 0 }
}

/// Whether enough of a block's patch is zero.
pub(super) fn pays(isa: Isa, patch: &[f32]) -> bool {
    let lines = View::new(patch, [patch.len() / BLOCK, BLOCK], [BLOCK, 1]);
    lines.is_some_and(|lines| density(isa, lines) < DENSEST)
}

/// `W·a + b` for a block's patch.
pub(super) fn multiply(
    isa: Isa,
    (weights, biases): (&[f32], Values),
    patch: &[f32],
    output: &mut [f32],
    scratch: &mut [f32],
) {
    let (fan_in, units) = (patch.len() / BLOCK, output.len() / BLOCK);
    let width = stride(isa, units);
    let by_row = &mut scratch[..BLOCK * width];
    biases.decode(0, &mut by_row[..units]);
    by_row[units..width].fill(0.0);
    (1..BLOCK).for_each(|row| by_row.copy_within(..width, row * width));
    let rows = Strided { data: patch, row_stride: 1, column_stride: BLOCK };
    gemm(isa, [BLOCK, width, fan_in], rows, weights, width, by_row, width, Start::Keep);
    transpose(isa, [BLOCK, units], by_row, width, output, BLOCK);
}
