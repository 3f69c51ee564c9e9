//! Operators that pick, repeat or reorder elements.

use super::onnx_node::OnnxNode;
use super::reshaping::sizes;
use crate::base::error::{Result, bail};
use crate::data::quoted;
use crate::import::limits::element_count;
use crate::import::tensor::{Elements, OnnxTensor, Term, common_dims};
use alloc::vec::Vec;

pub(super) fn transpose(node: &mut OnnxNode) -> Result<OnnxTensor> {
    let tensor = node.tensor(0)?;
    let rank = tensor.dims.len();
    let order: Vec<usize> = match node.attribute("perm") {
        Some(perm) => {
            perm.ints.iter().map(|&axis| OnnxTensor::axis(axis, rank)).collect::<Result<_>>()?
        }
        None => (0..rank).rev().collect(),
    };
    tensor.transposed(&order, &mut node.draft.budget)
}

pub(super) fn expand(node: &mut OnnxNode) -> Result<OnnxTensor> {
    let tensor = node.tensor(0)?;
    let dims = common_dims(&tensor.dims, &sizes(node.tensor(1)?)?)?;
    tensor.broadcast(&dims, &mut node.draft.budget)
}

pub(super) fn slice(node: &mut OnnxNode) -> Result<OnnxTensor> {
    let tensor = node.tensor(0)?;
    let (mut dims, mut strides, mut first) = (tensor.dims.clone(), tensor.strides(), 0);
    let starts = node.ints("starts", 1)?.unwrap_or_default();
    let ends = node.ints("ends", 2)?.unwrap_or_default();
    let axes = node.axes(3, dims.len())?.unwrap_or_else(|| (0..starts.len()).collect());
    let steps = node.ints("steps", 4)?.unwrap_or_else(|| axes.iter().map(|_| 1).collect());
    if [starts.len(), ends.len(), steps.len()] != [axes.len(); 3] || axes.len() > dims.len() {
        bail!(Model, "its starts, ends, axes and steps differ in number");
    } else if steps.contains(&0) {
        bail!(Model, "a step is 0");
    }
    for (at, axis) in axes.into_iter().enumerate() {
        let size = dims[axis] as i64;
        let step = steps[at].clamp(-size.max(1), size.max(1));
        let [start, end] = [starts[at], ends[at]].map(|at| if at < 0 { at + size } else { at });
        let (start, span) = match step > 0 {
            true => (start.clamp(0, size), end.clamp(0, size) - start.clamp(0, size)),
            false => {
                let start = start.max(0).min(size - 1);
                (start, start - end.max(-1).min(size - 1))
            }
        };
        dims[axis] = (span.max(0) as u64).div_ceil(step.unsigned_abs()) as usize;
        first += start as isize * strides[axis];
        strides[axis] *= step as isize;
    }
    tensor.strided(&dims, (first, &strides), &mut node.draft.budget)
}

pub(super) fn gather(node: &mut OnnxNode) -> Result<OnnxTensor> {
    gather_along(node, node.int("axis", 0))
}

/// Of the first input, the slices along `axis` that the second lists.
pub(super) fn gather_along(node: &mut OnnxNode, axis: i64) -> Result<OnnxTensor> {
    let (tensor, indices) = (node.tensor(0)?, node.tensor(1)?);
    let axis = OnnxTensor::axis(axis, tensor.dims.len())?;
    let (outer, size, inner) = (&tensor.dims[..axis], tensor.dims[axis], &tensor.dims[axis + 1..]);
    let dims = [outer, &indices.dims, inner].concat();
    let (len, run) = (element_count(&dims)?, inner.iter().product::<usize>());
    let indices = indices.numbers()?.iter().map(|&index| OnnxTensor::axis(index as i64, size));
    let indices = indices.collect::<Result<Vec<_>>>()?;
    let place = |at: usize| {
        let (block, index) = (at / run / indices.len(), indices[at / run % indices.len()]);
        (block * size + index) * run + at % run
    };
    tensor.select(dims, (0..len).map(place), &mut node.draft.budget)
}

pub(super) fn concat(node: &mut OnnxNode) -> Result<OnnxTensor> {
    let parts = (0..node.operands.len()).map(|at| node.tensor(at)).collect::<Result<Vec<_>>>()?;
    let first = node.tensor(0)?;
    // Only the first operator sets may leave the axis out.
    let axis = OnnxTensor::axis(node.int("axis", 1), first.dims.len())?;
    let mut dims = first.dims.clone();
    dims[axis] = 0;
    for part in &parts {
        let agrees = |at: usize| at == axis || part.dims[at] == dims[at];
        if part.dims.len() != dims.len() || !(0..dims.len()).all(agrees) {
            bail!(Model, "the shapes {:?} and {:?} cannot be joined", first.dims, part.dims);
        }
        dims[axis] = dims[axis].saturating_add(part.dims[axis]);
    }
    let blocks = dims[..axis].iter().product();
    node.draft.budget.spend(&dims)?;
    node.draft.budget.spend(&[blocks, parts.len()])?;
    let elements = if parts.iter().all(|part| part.is_constant()) {
        let numbers = parts.iter().map(|part| part.numbers()).collect::<Result<Vec<_>>>()?;
        Elements::Numbers(interleave(&numbers, blocks))
    } else {
        let terms = parts.iter().map(|part| part.to_terms()).collect::<Result<Vec<_>>>()?;
        Elements::Terms(interleave(&terms, blocks))
    };
    Ok(OnnxTensor { dims, elements, is_integer: first.is_integer })
}

/// All the inputs side by side, as floats.
pub(super) fn feature_vectorizer(node: &mut OnnxNode) -> Result<OnnxTensor> {
    let widths = node.attribute("inputdimensions").map_or(&[][..], |widths| &widths.ints);
    let mut terms = Vec::new();
    for position in 0..node.operands.len() {
        let part = node.tensor(position)?;
        if widths.get(position) != Some(&(part.len() as i64)) {
            bail!(Model, "its inputdimensions are not those of its inputs");
        }
        terms.extend(part.to_terms()?);
    }
    Ok(OnnxTensor::of_terms([1, terms.len()], terms))
}

/// Cuts each part into so many blocks, and takes one of each part in turn.
fn interleave<T: Copy>(parts: &[impl AsRef<[T]>], blocks: usize) -> Vec<T> {
    let mut all = Vec::new();
    for block in 0..blocks {
        for part in parts.iter().map(AsRef::as_ref) {
            let len = part.len() / blocks;
            all.extend(&part[block * len..][..len]);
        }
    }
    all
}

pub(super) fn pad(node: &mut OnnxNode) -> Result<OnnxTensor> {
    let tensor = node.tensor(0)?;
    let (terms, rank) = (tensor.terms()?, tensor.dims.len());
    let pads = node.ints("pads", 1)?.unwrap_or_default();
    let axes = node.axes(3, rank)?.unwrap_or_else(|| (0..rank).collect());
    let mode = node.text("mode", "constant");
    if mode != "constant" {
        bail!(Model, "the mode {} is not supported, only a constant", quoted(mode));
    } else if pads.len() != 2 * axes.len() || pads.iter().any(|&pad| u16::try_from(pad).is_err()) {
        bail!(Model, "it needs two pads for each axis, each from 0 to {}", u16::MAX);
    }
    let (mut dims, mut before) = (tensor.dims.clone(), alloc::vec![0; rank]);
    for (at, &axis) in axes.iter().enumerate() {
        before[axis] = pads[at] as usize;
        dims[axis] += before[axis] + pads[axes.len() + at] as usize;
    }
    let border = Term::constant(node.number("value", 2, 0.0)?);
    let mut padded = alloc::vec![border; node.draft.budget.spend(&dims)?];
    for (mut rest, &term) in terms.iter().enumerate() {
        let (mut place, mut stride) = (0, 1);
        for axis in (0..rank).rev() {
            place += (rest % tensor.dims[axis] + before[axis]) * stride;
            (rest, stride) = (rest / tensor.dims[axis], stride * dims[axis]);
        }
        padded[place] = term;
    }
    Ok(OnnxTensor::of_terms(dims, padded))
}
