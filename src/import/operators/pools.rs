//! Pools: over windows, over a whole image, or along any axes.

use super::onnx_node::OnnxNode;
use super::sliding::Sliding;
use crate::base::error::{Result, bail};
use crate::import::draft::{Draft, DraftNode};
use crate::import::tensor::{OnnxTensor, Term};
use crate::runtime::graph::ops::{GlobalMeanPool, MaxPool, MeanPool};
use crate::runtime::graph::{Activation, Axis, Op, Pooling, Shape, Window};
use alloc::vec::Vec;

pub(super) fn pool(node: &mut OnnxNode, pooling: Pooling) -> Result<OnnxTensor> {
    let kernel = node.attribute("kernel_shape").map_or(&[][..], |kernel| &kernel.ints);
    let sliding = Sliding::of(node, kernel)?;
    let [down, across] = &sliding.sweeps;
    if down.dilation > 1 || across.dilation > 1 {
        bail!(Model, "dilated pools are not supported");
    }
    let (image, window) = (node.draft.compute(&sliding.pixels, sliding.shape)?, sliding.window());
    if pooling == Pooling::Max {
        // A pool skips its padding, which is the same as seeing zeros only if nothing is negative.
        let has_zeros = sliding.pixels.len() < node.tensor(0)?.len();
        if has_zeros && node.draft.nodes[image].activation != Activation::Relu {
            bail!(Model, "zeros around its input are supported only after a ReLU");
        }
        let pooled = node.draft.push(DraftNode::new(MaxPool(window), image))?;
        return sliding.result(pooled, node.draft);
    }
    let pooled = node.draft.push(DraftNode::new(MeanPool(window), image))?;
    let means = sliding.result(pooled, node.draft)?;
    // Ours divides by the whole window, and the file's by the places that it counts.
    let counts_pads = node.int("count_include_pad", 0) != 0;
    let corrected = |(at, term): (usize, &Term)| {
        let count = down.counted_places(at / across.stops % down.stops, counts_pads)
            * across.counted_places(at % across.stops, counts_pads);
        term.scaled(window.pixels() as f64 / count as f64, 0.0)
    };
    Ok(OnnxTensor::of_terms(
        &*means.dims,
        means.terms()?.iter().enumerate().map(corrected).collect(),
    ))
}

pub(super) fn global(node: &mut OnnxNode, pooling: Pooling) -> Result<OnnxTensor> {
    let input = node.tensor(0)?;
    pool_axes(input, &(2..input.dims.len()).collect::<Vec<_>>(), pooling, node.draft)
}

pub(super) fn reduce(node: &mut OnnxNode, pooling: Pooling) -> Result<OnnxTensor> {
    let input = node.tensor(0)?;
    let mut axes = node.axes(1, input.dims.len())?.unwrap_or_default();
    if axes.is_empty() && node.int("noop_with_empty_axes", 0) != 0 {
        return Ok(input.clone());
    } else if axes.is_empty() || axes.contains(&0) {
        bail!(Model, "it mixes the rows of a batch");
    }
    axes.sort_unstable();
    let mut pooled = pool_axes(input, &axes, pooling, node.draft)?;
    if node.int("keepdims", 1) == 0 {
        axes.iter().rev().for_each(|&axis| _ = pooled.dims.remove(axis));
    }
    Ok(pooled)
}

/// Lays the tensor out as an image in which `axes` come first, and pools over those.
fn pool_axes(
    input: &OnnxTensor,
    axes: &[usize],
    pooling: Pooling,
    draft: &mut Draft,
) -> Result<OnnxTensor> {
    let kept = (0..input.dims.len()).filter(|axis| !axes.contains(axis));
    let order: Vec<usize> = axes.iter().copied().chain(kept).collect();
    let image = input.transposed(&order, &mut draft.budget)?;
    let (pixels, (sides, kept)) = (image.terms()?, image.dims.split_at(axes.len()));
    let pooled_len = sides.iter().product::<usize>();
    let channels = kept.iter().copied().rfind(|&dim| dim > 1).unwrap_or(1);
    // With two axes to keep, the first is the image's width, and each column is pooled on its own.
    let (width, window_width) = match pixels.len() / pooled_len / channels {
        1 => sides.last().map_or((1, 1), |&width| (width, width)),
        columns => (columns, 1),
    };
    let shape = Shape { height: pooled_len / window_width, width, channels };
    let window = Window { height: Axis::of(shape.height), width: Axis::of(window_width) };
    let op: Op = match pooling {
        Pooling::Max => MaxPool(window).into(),
        Pooling::Mean if window_width == width => GlobalMeanPool.into(),
        Pooling::Mean => MeanPool(window).into(),
    };
    let image = draft.compute(pixels, shape)?;
    let pooled = draft.push(DraftNode::new(op, image))?;
    let size = |(axis, &dim)| if axes.contains(&axis) { 1 } else { dim };
    let dims: Vec<usize> = input.dims.iter().enumerate().map(size).collect();
    Ok(OnnxTensor::of_terms(dims, draft.terms_of(pooled)))
}
