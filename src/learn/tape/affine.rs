//! The derivative of `W·a + b` on every patch, for a block of rows.

use crate::base::slices::take;
use crate::math::kernel::{Addend, BLOCK, Strided, add_feature_dots, elementwise, gemm, transpose};
use crate::math::simd::Isa;
use crate::runtime::graph::Node;
use crate::runtime::infer::affine::gather;
use crate::runtime::infer::by_input;
use crate::runtime::infer::layer::Layer;

pub(super) fn scratch_len(layer: &Layer) -> usize {
    let patches = layer.node.patches();
    let gathered = if patches.is_whole_input() { 0 } else { patches.len() };
    (gathered + by_input::stride(layer.lanes.isa, gradient_shape(layer)[1])) * BLOCK
}

/// The rows and columns of the gradient in `W`. A layer whose product skips the inputs that are
/// zero keeps it transposed, and the tape turns it round once a step.
pub(super) fn gradient_shape(layer: &Layer) -> [usize; 2] {
    let (units, fan_in) = (layer.linear.units, layer.node.patches().len());
    if layer.goes_by_input() { [fan_in, units] } else { [units, fan_in] }
}

/// Given `gradient` at the outputs, adds the gradient in `W` to `gradients`, and that in `b` to
/// whatever follows it there.
pub(super) fn add_weight_gradient(
    layer: &Layer,
    input: &[f32],
    gradient: &[f32],
    gradients: &mut [f32],
    mut scratch: &mut [f32],
) {
    let (isa, patches, units) = (layer.lanes.isa, layer.node.patches(), layer.linear.units);
    let [rows, columns] = gradient_shape(layer);
    let (weights, biases) = gradients.split_at_mut(rows * columns);
    let stride = by_input::stride(isa, columns);
    let by_row = take(&mut scratch, BLOCK * stride);
    for (position, gradient) in gradient.chunks_exact(units * BLOCK).enumerate() {
        let patch = if patches.is_whole_input() {
            input
        } else {
            gather(BLOCK, &patches, position, input, &mut scratch[..patches.len() * BLOCK]);
            &scratch[..patches.len() * BLOCK]
        };
        add_feature_dots(isa, gradient, &[1.0; BLOCK], biases);
        if units == 1 {
            // Cheaper than the transposition that a product needs.
            add_feature_dots(isa, patch, gradient, weights);
            continue;
        }
        let [left, right] =
            if layer.goes_by_input() { [patch, gradient] } else { [gradient, patch] };
        transpose(isa, [columns, BLOCK], right, BLOCK, by_row, stride);
        let left = Strided { data: left, row_stride: BLOCK, column_stride: 1 };
        gemm(isa, [rows, columns, BLOCK], left, by_row, stride, weights, columns, Addend::Output);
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
        let product = |gradient: &[f32], out: &mut [f32], start: Addend| {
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
                if is_blank { Addend::Zero } else { Addend::Output },
            );
        } else if is_blank {
            self.values.fill(0.0);
        }
        for (position, gradient) in gradient.chunks_exact(units * BLOCK).enumerate() {
            product(gradient, scratch, Addend::Zero);
            for run in patches.runs(position) {
                let from = &scratch[run.in_patch * BLOCK..][..run.len * BLOCK];
                let into = &mut self.values[run.in_input * BLOCK..][..run.len * BLOCK];
                elementwise!(isa, |s| (d = from) -> (sum = into) [sum + d]);
            }
        }
    }
}
