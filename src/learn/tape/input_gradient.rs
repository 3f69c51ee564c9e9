//! The gradient of `W·a + b` in `a`, for a block of rows.

use super::narrow::NarrowWeights;
use crate::math::kernel::narrow::{Narrow, pair_features};
use crate::math::kernel::{Addend, BLOCK, Segment, Strided, gemm, gemm_of_segments};
use crate::math::simd::Isa;
use crate::runtime::graph::Node;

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
    pub(super) fn add(&mut self, isa: Isa, node: &Node, weights: &[f32], gradient: &[f32]) {
        let (start, patches) = (self.start(node), node.patches());
        let units = node.output.shape.channels;
        for (position, pixel) in gradient.chunks_exact(units * BLOCK).enumerate() {
            for run in patches.runs(position) {
                let transposed = columns_from(run.in_patch, weights, patches.len());
                let sums = &mut self.values[run.in_input * BLOCK..];
                gemm(isa, [run.len, BLOCK, units], transposed, pixel, BLOCK, sums, BLOCK, start);
            }
        }
    }

    /// The same in 16-bit integers.
    pub(super) fn add_narrow(
        &mut self,
        isa: Isa,
        node: &Node,
        weights: NarrowWeights,
        gradient: &[f32],
        scratch: &mut [f32],
    ) {
        let (start, patches) = (self.start(node), node.patches());
        let units = node.output.shape.channels;
        let [gradient_steps, steps] = &weights.steps(isa, gradient);
        let terms = (Narrow { steps }, &[Segment::whole(units.div_ceil(2))][..]);
        for (position, pixel) in gradient.chunks_exact(units * BLOCK).enumerate() {
            pair_features(isa, pixel, gradient_steps, scratch);
            for run in patches.runs(position) {
                let transposed = columns_from(run.in_patch, weights.down, patches.len());
                let sums = &mut self.values[run.in_input * BLOCK..][..run.len * BLOCK];
                gemm_of_segments(isa, terms, transposed, (scratch, BLOCK), (sums, BLOCK), start);
            }
        }
    }

    /// One product may overwrite a blank gradient. Overlapping patches must add to zeros.
    fn start(&mut self, node: &Node) -> Addend<'static> {
        let is_blank = core::mem::replace(&mut self.is_blank, false);
        if is_blank && node.patches().is_whole_input() {
            return Addend::Zero;
        } else if is_blank {
            self.values.fill(0.0);
        }
        Addend::Output
    }
}

/// The transpose of a matrix with rows of `fan_in`, without its first columns.
fn columns_from(first: usize, matrix: &[f32], fan_in: usize) -> Strided<'_> {
    Strided { data: &matrix[first..], row_stride: 1, column_stride: fan_in }
}
