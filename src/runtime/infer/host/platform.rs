//! The steps of a pass that a host takes its own way, for speed. `device.rs` has the plain ones.

use super::by_input;
use super::convolve::convolve;
use super::convolve_row::{POSITIONS, convolve_row};
use crate::base::slices::{part, part_mut, pieces_mut};
use crate::math::kernel::{Addend, BLOCK, Float, Strided, elementwise, gemm, tuning};
use crate::math::simd::Isa;
use crate::runtime::graph::{Activation, Node, Patches, Values};
use crate::runtime::infer::Lanes;
use crate::runtime::infer::matrix::Affine;

/// Room for a graph's nodes, once they are decoded.
pub(in crate::runtime::infer) type Decoded<T> = alloc::vec::Vec<T>;

/// How many rows of `W` a block decodes at a time: a whole number of the product's tiles.
pub(super) const PANEL_ROWS: usize = 12;

pub(in crate::runtime::infer) fn product_scratch_len(lanes: Lanes, node: &Node) -> usize {
    let by_row = by_input::scratch_len(lanes.isa, node.output.shape.channels);
    if lanes.rows() == 1 { 0 } else { by_row.max(PANEL_ROWS * node.patches().len()) }
}

pub(in crate::runtime::infer) fn multiply(
    affine: &Affine,
    lanes: Lanes,
    patch: &[f32],
    output: &mut [f32],
    panel: &mut [f32],
) {
    match lanes.rows() {
        BLOCK => affine.multiply_block(lanes.isa, patch, output, panel),
        _ => affine.multiply_row(lanes.isa, patch, output),
    }
}

/// Does a whole convolution without gathering patches: a row's if there are vectors to fill, and
/// a block's if the weights need no decoding.
pub(in crate::runtime::infer) fn try_convolve(
    affine: &Affine,
    lanes: Lanes,
    patches: &Patches,
    input: &[f32],
    output: &mut [f32],
) -> bool {
    if affine.square_weight || affine.square_bias {
        return false;
    } else if lanes.rows() == 1 {
        let (isa, parameters) = (lanes.isa, (affine.weight, affine.bias));
        let suits = isa.lanes() > 1 && patches.count() >= POSITIONS;
        return suits && convolve_row(isa, patches, parameters, input, output).is_some();
    }
    let (Values::Native(weights), Values::Native(biases)) = (affine.weight, affine.bias) else {
        return false;
    };
    convolve(lanes.isa, (Float, 1), patches, (weights, biases), input, output);
    true
}

/// `activation(mean + deviation · normal)`, in one pass.
pub(in crate::runtime::infer) fn activate_draws(
    activation: Activation,
    isa: Isa,
    draws: [&[f32]; 3],
    output: &mut [f32],
) {
    activation.apply_to_draws(isa, draws, output);
}

impl Affine<'_> {
    fn multiply_block(&self, isa: Isa, patch: &[f32], output: &mut [f32], panel: &mut [f32]) {
        if let Some(weights) =
            self.by_input.filter(|_| by_input::share_not_zero(isa, patch) < tuning::SPARSE_FORWARD)
        {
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
            let start =
                start.map_or(Addend::Output, |biases| Addend::Bias(part(biases, first, units)));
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
