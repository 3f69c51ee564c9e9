//! A layer's products for a block, reading each patch where it lies in the image.

use crate::math::kernel::{Addend, BLOCK, Element, Segment, Strided, gemm_of_segments};
use crate::math::simd::Isa;
use crate::runtime::graph::Patches;

/// The lines of a window that one product takes.
const LINES: usize = 8;

/// `bias + W·patch` at every position. An element of `weights` or `input` holds `per_element` values.
pub(crate) fn convolve<E: Element>(
    isa: Isa,
    (element, per_element): (E, usize),
    patches: &Patches,
    (weights, biases): (&[f32], &[f32]),
    input: &[f32],
    output: &mut [f32],
) {
    let row_stride = patches.len().div_ceil(per_element);
    let weights = Strided { data: weights, row_stride, column_stride: 1 };
    let pixel_len = output.len() / patches.count();
    for (position, output) in output.chunks_exact_mut(pixel_len).enumerate() {
        let mut start = if biases.is_empty() { Addend::Zero } else { Addend::Bias(biases) };
        let mut runs = patches.runs(position).map(|run| Segment {
            a_column: run.in_patch / per_element,
            b_row: run.in_input / per_element,
            depth: run.len.div_ceil(per_element),
        });
        let mut segments = [Segment::default(); LINES];
        loop {
            let count = segments.iter_mut().zip(&mut runs).map(|(to, run)| *to = run).count();
            if count == 0 {
                break;
            }
            let terms = (element, &segments[..count]);
            gemm_of_segments(isa, terms, weights, (input, BLOCK), (output, BLOCK), start);
            start = Addend::Output;
        }
    }
}
