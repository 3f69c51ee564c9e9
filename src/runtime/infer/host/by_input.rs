//! A layer's products with its weights laid out `[input][unit]`, which skip the inputs that are zero.
//!
//! An input then scales one line of weights. A dark pixel, an absent category, a dropped unit or a
//! ReLU at rest costs nothing.

use crate::math::kernel::{Addend, BLOCK, Strided, density, gemm, is_wide, transpose};
use crate::math::simd::{Isa, Simd, View, dispatch, lanes};
use crate::runtime::graph::Values;

/// The length of a line of so many units, padded so that every vector is aligned.
pub(crate) fn stride(isa: Isa, units: usize) -> usize {
    units.next_multiple_of(isa.lanes())
}

pub(super) fn scratch_len(isa: Isa, units: usize) -> usize {
    if is_wide(isa, units) { BLOCK * stride(isa, units) } else { 0 }
}

/// The share of a block's values that are not zero, from a sample.
pub(crate) fn share_not_zero(isa: Isa, block: &[f32]) -> f32 {
    let lines = View::new(block, [block.len() / BLOCK, BLOCK], [BLOCK, 1]);
    lines.map_or(1.0, |lines| density(isa, lines))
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
    let (first, others) = by_row.split_at_mut(width);
    dispatch!(isa, |s| for row in others.chunks_exact_mut(width) {
        for (to, from) in row.chunks_exact_mut(lanes(s)).zip(first.chunks_exact(lanes(s))) {
            s.store(s.load(from), to);
        }
    });
    let rows = Strided { data: patch, row_stride: 1, column_stride: BLOCK };
    gemm(isa, [BLOCK, width, fan_in], rows, weights, width, by_row, width, Addend::Output);
    transpose(isa, [BLOCK, units], by_row, width, output, BLOCK);
}
