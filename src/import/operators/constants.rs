//! Operators whose results do not depend on the row.

use super::onnx_node::OnnxNode;
use super::reshaping::sizes;
use crate::base::error::{Result, bail};
use crate::import::tensor::{Elements, OnnxTensor};
use alloc::vec;
use alloc::vec::Vec;

pub(super) fn constant(node: &mut OnnxNode) -> Result<OnnxTensor> {
    let [value] = &node.attributes[..] else { bail!(Model, "it must have one value") };
    let scalar = |number, is_integer| OnnxTensor {
        dims: Vec::new(),
        ..OnnxTensor::list(vec![number], is_integer)
    };
    let tensor = match (&*value.name, &value.t) {
        ("value", Some(stored)) => node.storage.load(stored)?,
        ("value_float", _) => scalar(value.f.into(), false),
        ("value_int", _) => scalar(value.i as f64, true),
        ("value_floats", _) => OnnxTensor::list(node.floats("value_floats"), false),
        ("value_ints", _) => {
            OnnxTensor::list(value.ints.iter().map(|&int| int as f64).collect(), true)
        }
        _ => bail!(Model, "its value is not a tensor"),
    };
    node.draft.budget.grant_for(tensor.len());
    Ok(tensor)
}

pub(super) fn constant_of_shape(node: &mut OnnxNode) -> Result<OnnxTensor> {
    let value = match node.attributes.first().and_then(|value| value.t.as_ref()) {
        Some(stored) => node.storage.load(stored)?,
        None => OnnxTensor::list(vec![0.0], false),
    };
    if value.len() != 1 {
        bail!(Model, "its value must be one number");
    }
    OnnxTensor { dims: Vec::new(), ..value }
        .broadcast(&sizes(node.tensor(0)?)?, &mut node.draft.budget)
}

pub(super) fn shape(node: &mut OnnxNode) -> Result<OnnxTensor> {
    let dims = &node.tensor(0)?.dims;
    let rank = dims.len() as i64;
    let [start, end] = [node.int("start", 0), node.int("end", rank)]
        .map(|axis| if axis < 0 { axis + rank } else { axis }.clamp(0, rank) as usize);
    Ok(OnnxTensor::list(dims[start.min(end)..end].iter().map(|&dim| dim as f64).collect(), true))
}

/// A function of each element of a constant.
pub(super) fn map(node: &OnnxNode, function: fn(f64) -> f64) -> Result<OnnxTensor> {
    let tensor = node.tensor(0)?;
    let Ok(numbers) = tensor.numbers() else { bail!(Model, "it is supported only on constants") };
    let elements = Elements::Numbers(numbers.iter().copied().map(function).collect());
    Ok(OnnxTensor { dims: tensor.dims.clone(), elements, is_integer: tensor.is_integer })
}
