//! The gradient of `W·a + b` in `W` and `b`, summed over the patches of a block of rows.

use super::narrow::{is_large, is_sparse};
use crate::base::slices::take;
use crate::math::kernel::narrow::{self, Narrow};
use crate::math::kernel::tuning::CACHED;
use crate::math::kernel::{
    Addend, BLOCK, Element, Float, Segment, Strided, add_feature_dots, elementwise, gemm,
    gemm_of_segments, transpose,
};
use crate::runtime::infer::affine::gather;
use crate::runtime::infer::by_input::stride;
use crate::runtime::infer::layer::LayerPass;

/// The most positions that one product sums over.
const POSITIONS: usize = 16;

/// Whether the layer keeps that gradient as `[input][unit]`. The tape turns it round once a step.
pub(super) fn is_transposed(layer: &LayerPass) -> bool {
    is_large(layer)
}

pub(super) fn scratch_len(layer: &LayerPass) -> usize {
    let (isa, patches, units) = (layer.lanes.isa, layer.node.patches(), layer.linear.units);
    if is_transposed(layer) {
        (patches.with_border().1 + units + stride(isa, units)) * BLOCK + CACHED
    } else {
        (patches.len() + stride(isa, patches.len())).max(units) * BLOCK
    }
}

/// Given `gradient` at the outputs, adds the gradient in `W` to `gradients`, and that in `b` to
/// whatever follows it there.
pub(super) fn add_weight_gradient(
    (layer, is_narrow): (&LayerPass, bool),
    input: &[f32],
    gradient: &[f32],
    gradients: &mut [f32],
    scratch: &mut [f32],
) {
    let (isa, patches, units) = (layer.lanes.isa, layer.node.patches(), layer.linear.units);
    let (weights, biases) = gradients.split_at_mut(units * patches.len());
    add_bias_gradient(layer, gradient, biases, scratch);
    let operands = [input, gradient];
    if is_narrow && !is_sparse(layer, input) {
        let terms = positions_at_once(layer, BLOCK / 2) * BLOCK;
        let steps = operands.map(|values| narrow::step(narrow::peak(isa, values), terms));
        let element = Narrow { steps: &[steps[0] * steps[1]; BLOCK] };
        let pack = |operand: usize, from: &[f32], to: &mut [f32]| {
            narrow::pair_rows(isa, from, steps[operand], to);
        };
        by_positions(layer, (element, BLOCK / 2), pack, operands, weights, scratch);
    } else if is_transposed(layer) && !patches.is_whole_input() {
        let copy = |_, from: &[f32], to: &mut [f32]| to.copy_from_slice(from);
        by_positions(layer, (Float, BLOCK), copy, operands, weights, scratch);
    } else {
        by_patches(layer, operands, weights, scratch);
    }
}

fn add_bias_gradient(layer: &LayerPass, gradient: &[f32], biases: &mut [f32], scratch: &mut [f32]) {
    let (isa, len) = (layer.lanes.isa, layer.linear.units * BLOCK);
    if biases.is_empty() || gradient.len() == len {
        return add_feature_dots(isa, gradient, &[1.0; BLOCK], biases);
    }
    let sums = &mut scratch[..len];
    sums.fill(0.0);
    for pixel in gradient.chunks_exact(len) {
        elementwise!(isa, |s| (d = pixel) -> (sum = sums) [sum + d]);
    }
    add_feature_dots(isa, sums, &[1.0; BLOCK], biases);
}

/// One product for each patch, which may skip the zeros of its left factor.
fn by_patches(
    layer: &LayerPass,
    [input, gradient]: [&[f32]; 2],
    weights: &mut [f32],
    mut scratch: &mut [f32],
) {
    let (isa, patches, units) = (layer.lanes.isa, layer.node.patches(), layer.linear.units);
    let columns = if is_transposed(layer) { units } else { patches.len() };
    let (rows, stride) = (weights.len() / columns, stride(isa, columns));
    let by_row = take(&mut scratch, BLOCK * stride);
    for (position, gradient) in gradient.chunks_exact(units * BLOCK).enumerate() {
        let patch = if patches.is_whole_input() {
            input
        } else {
            gather(BLOCK, &patches, position, input, &mut scratch[..patches.len() * BLOCK]);
            &scratch[..patches.len() * BLOCK]
        };
        if units == 1 {
            // Cheaper than the transposition that a product needs.
            add_feature_dots(isa, patch, gradient, weights);
            continue;
        }
        let [left, right] =
            if is_transposed(layer) { [patch, gradient] } else { [gradient, patch] };
        transpose(isa, [columns, BLOCK], right, BLOCK, by_row, stride);
        let left = Strided { data: left, row_stride: BLOCK, column_stride: 1 };
        gemm(isa, [rows, columns, BLOCK], left, by_row, stride, weights, columns, Addend::Output);
    }
}

/// As many as keep their transposed gradients in cache, if a line of the block is `depth` elements.
fn positions_at_once(layer: &LayerPass, depth: usize) -> usize {
    let each = depth * stride(layer.lanes.isa, layer.linear.units);
    (CACHED / each).clamp(1, POSITIONS.min(layer.node.patches().count()))
}

/// One product for each line of the window and several positions, on a copy of the image with its
/// border. `pack` turns each line of either operand into `depth` elements.
fn by_positions<E: Element>(
    layer: &LayerPass,
    (element, depth): (E, usize),
    pack: impl Fn(usize, &[f32], &mut [f32]),
    [input, gradient]: [&[f32]; 2],
    weights: &mut [f32],
    mut scratch: &mut [f32],
) {
    let (isa, units) = (layer.lanes.isa, layer.linear.units);
    let (patches, image_len, lines) = layer.node.patches().with_border();
    let (stride, positions) = (stride(isa, units), positions_at_once(layer, depth));
    let [by_row, packed, image] =
        [positions * stride, units, image_len].map(|lines| take(&mut scratch, lines * depth));
    if image_len > layer.node.input.len() {
        image.fill(0.0);
    }
    for line in lines {
        let from = &input[line.in_input * BLOCK..][..line.len * BLOCK];
        pack(0, from, &mut image[line.in_patch * depth..][..line.len * depth]);
    }
    let mut segments = [Segment::default(); POSITIONS];
    for (group, pixels) in gradient.chunks(positions * units * BLOCK).enumerate() {
        let segments = &mut segments[..pixels.len() / (units * BLOCK)];
        for (index, pixel) in pixels.chunks_exact(units * BLOCK).enumerate() {
            pack(1, pixel, packed);
            let to = &mut by_row[index * depth * stride..];
            transpose(isa, [units, depth], packed, depth, to, stride);
            let corner =
                patches.runs(group * positions + index).next().map_or(0, |run| run.in_input);
            segments[index] = Segment { a_column: corner * depth, b_row: index * depth, depth };
        }
        for run in patches.runs(0) {
            let data = &image[run.in_input * depth..];
            let left = Strided { data, row_stride: depth, column_stride: 1 };
            let sums = &mut weights[run.in_patch * units..][..run.len * units];
            let terms = (element, &*segments);
            gemm_of_segments(isa, terms, left, (by_row, stride), (sums, units), Addend::Output);
        }
    }
}
