//! Operators that leave the elements in their order.

use super::onnx_node::{Item, OnnxNode};
use crate::base::error::{Result, bail};
use crate::import::limits::{RANK, element_count};
use crate::import::proto::data_type::{DOUBLE, FLOAT, INT32, INT64};
use crate::import::tensor::{Elements, OnnxTensor};
use alloc::vec;
use alloc::vec::Vec;

/// A tensor of sizes as a shape.
pub(super) fn sizes(tensor: &OnnxTensor) -> Result<Vec<usize>> {
    let size = |&size: &f64| if size < 0.0 { usize::MAX } else { size as usize };
    let dims: Vec<usize> = tensor.numbers()?.iter().map(size).collect();
    element_count(&dims).map(|_| dims)
}

fn with_dims(tensor: &OnnxTensor, dims: Vec<usize>) -> Result<OnnxTensor> {
    if element_count(&dims)? != tensor.len() {
        bail!(Model, "one row's tensor of shape {:?} cannot become {dims:?}", tensor.dims);
    }
    Ok(OnnxTensor { dims, ..tensor.clone() })
}

pub(super) fn dropout(node: &mut OnnxNode) -> Result<OnnxTensor> {
    if node.number("training_mode", 2, 0.0)? != 0.0 {
        bail!(Model, "it is in training mode; export the network in evaluation mode");
    }
    node.tensor(0).cloned()
}

pub(super) fn cast(node: &mut OnnxNode) -> Result<Vec<Item>> {
    let to = i32::try_from(node.int("to", 0)).unwrap_or(0);
    let (to_float, to_integer) = (matches!(to, FLOAT | DOUBLE), matches!(to, INT32 | INT64));
    let mut item = node.item(0)?.clone();
    match &mut item {
        Item::Logits(logits) if logits.is_class || to_float => {}
        Item::Tensor(tensor) if to_float => tensor.is_integer = false,
        Item::Tensor(OnnxTensor { elements: Elements::Numbers(numbers), is_integer, .. })
            if to_integer =>
        {
            numbers.iter_mut().for_each(|number| *number = number.trunc());
            *is_integer = true;
        }
        _ => bail!(Model, "a cast to data type {to} is not supported here, only one to float32"),
    }
    Ok(vec![item])
}

pub(super) fn reshape(node: &mut OnnxNode) -> Result<OnnxTensor> {
    let (tensor, wanted) = (node.tensor(0)?, node.tensor(1)?.numbers()?);
    let copies_zeros = node.int("allowzero", 0) == 0;
    let size = |(axis, &size): (usize, &f64)| match size as i64 {
        0 if copies_zeros => tensor.dims.get(axis).copied().unwrap_or(usize::MAX),
        -1 => 1,
        // A graph for a fixed number of rows spells that number out.
        _ if axis == 0 && !tensor.is_constant() && size == node.batch as f64 => 1,
        size => usize::try_from(size).unwrap_or(usize::MAX),
    };
    let mut dims: Vec<usize> = wanted.iter().enumerate().map(size).collect();
    if let Some(open) = wanted.iter().position(|&size| size == -1.0) {
        dims[open] = tensor.len() / element_count(&dims)?.max(1);
    }
    with_dims(tensor, dims)
}

pub(super) fn flatten(node: &mut OnnxNode) -> Result<OnnxTensor> {
    let (tensor, axis) = (node.tensor(0)?, node.int("axis", 1));
    let rank = tensor.dims.len();
    let axis = if axis == rank as i64 { rank } else { OnnxTensor::axis(axis, rank)? };
    let (outer, inner) = tensor.dims.split_at(axis);
    with_dims(tensor, vec![outer.iter().product(), inner.iter().product()])
}

pub(super) fn squeeze(node: &mut OnnxNode) -> Result<OnnxTensor> {
    let tensor = node.tensor(0)?;
    let axes = node.axes(1, tensor.dims.len())?.filter(|axes| !axes.is_empty());
    // Where any number of rows may come, their axis is not one of those that are always 1 long.
    let is_single = |axis| tensor.dims[axis] == 1 && (axis > 0 || tensor.is_constant());
    let is_kept = |&axis: &usize| !axes.as_ref().map_or(is_single(axis), |own| own.contains(&axis));
    let dims = (0..tensor.dims.len()).filter(is_kept).map(|axis| tensor.dims[axis]);
    with_dims(tensor, dims.collect())
}

pub(super) fn unsqueeze(node: &mut OnnxNode) -> Result<OnnxTensor> {
    let tensor = node.tensor(0)?;
    let rank = tensor.dims.len() + node.ints("axes", 1)?.unwrap_or_default().len().min(RANK);
    let mut axes = node.axes(1, rank)?.unwrap_or_default();
    axes.sort_unstable();
    let mut dims = tensor.dims.clone();
    axes.into_iter().for_each(|axis| dims.insert(axis, 1));
    with_dims(tensor, dims)
}
