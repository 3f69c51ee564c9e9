//! The derivative of `W·a + b` on every patch, for a block of rows.

use crate::graph::Node;
use crate::infer::affine::gather;
use crate::infer::slices::take;
use crate::kernel::{BLOCK, Start, Strided, add_feature_dots, elementwise, gemm, transpose};
use crate::simd::{Isa, MAX_LANES};

pub(super) fn scratch_len(node: &Node) -> usize {
    let patches = node.patches();
    let gathered = if patches.is_whole_input() { 0 } else { patches.len() };
    (gathered + patches.len().next_multiple_of(MAX_LANES)) * BLOCK
}

/// Adds the gradient in `W`, then in `b` if `slopes` goes on, given `gradient` at the outputs.
pub(super) fn add_weight_gradient(
    isa: Isa,
    node: &Node,
    input: &[f32],
    gradient: &[f32],
    slopes: &mut [f32],
    mut scratch: &mut [f32],
) {
    let (patches, units) = (node.patches(), node.output.shape.channels);
    let (fan_in, stride) = (patches.len(), patches.len().next_multiple_of(MAX_LANES));
    let (weights, biases) = slopes.split_at_mut(units * fan_in);
    let by_row = take(&mut scratch, BLOCK * stride);
    for (position, gradient) in gradient.chunks_exact(units * BLOCK).enumerate() {
        let patch = if patches.is_whole_input() {
            input
        } else {
            gather(BLOCK, &patches, position, input, &mut scratch[..fan_in * BLOCK]);
            &scratch[..fan_in * BLOCK]
        };
        add_feature_dots(isa, gradient, &[1.0; BLOCK], biases);
        if units == 1 {
            // Cheaper than the transposition that a product needs.
            add_feature_dots(isa, patch, gradient, weights);
            continue;
        }
        transpose(isa, [fan_in, BLOCK], patch, BLOCK, by_row, stride);
        let gradient = Strided { data: gradient, row_stride: BLOCK, column_stride: 1 };
        gemm(isa, [units, fan_in, BLOCK], gradient, by_row, stride, weights, fan_in, Start::Keep);
    }
}

/// The gradient at a node's input, and whether it holds nothing yet.
pub(super) struct InputGradient<'a> {
    pub values: &'a mut [f32],
    pub is_blank: bool,
}

impl<'a> InputGradient<'a> {
    pub(super) fn blank(values: &'a mut [f32]) -> Self {
        Self { values, is_blank: true }
    }

    /// Adds `Wᵀ · gradient`.
    pub(super) fn add(
        &mut self,
        isa: Isa,
        node: &Node,
        weights: &[f32],
        gradient: &[f32],
        scratch: &mut [f32],
    ) {
        let (patches, units) = (node.patches(), node.output.shape.channels);
        let product = |gradient: &[f32], out: &mut [f32], start: Start| {
            let transposed = Strided { data: weights, row_stride: 1, column_stride: patches.len() };
            gemm(
                isa,
                [patches.len(), BLOCK, units],
                transposed,
                gradient,
                BLOCK,
                out,
                BLOCK,
                start,
            );
        };
        let is_blank = core::mem::replace(&mut self.is_blank, false);
        if patches.is_whole_input() {
            return product(
                gradient,
                self.values,
                if is_blank { Start::Zero } else { Start::Keep },
            );
        } else if is_blank {
            self.values.fill(0.0);
        }
        for (position, gradient) in gradient.chunks_exact(units * BLOCK).enumerate() {
            product(gradient, scratch, Start::Zero);
            for run in patches.runs(position) {
                let from = &scratch[run.in_patch * BLOCK..][..run.len * BLOCK];
                let into = &mut self.values[run.in_input * BLOCK..][..run.len * BLOCK];
                elementwise!(isa, |s| (d = from) -> (sum = into) [sum + d]);
            }
        }
    }
}
