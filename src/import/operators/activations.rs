//! Activations. Those that a model lacks are composed of those that it has.

use super::arithmetic::{product, sum};
use super::onnx_node::{Item, OnnxNode};
use crate::base::error::{Result, bail};
use crate::data::quoted;
use crate::import::draft::Draft;
use crate::import::tensor::OnnxTensor;
use crate::runtime::graph::Activation;
use crate::runtime::graph::ops::{Activate, Pointwise};
use alloc::vec;
use alloc::vec::Vec;
use core::f64::consts::{FRAC_1_SQRT_2, FRAC_2_PI};

fn activate(activation: Activation, x: &OnnxTensor, draft: &mut Draft) -> Result<OnnxTensor> {
    draft.elementwise(Activate, activation, &[x])
}

fn apply(function: Pointwise, x: &OnnxTensor, draft: &mut Draft) -> Result<OnnxTensor> {
    draft.elementwise(function, Activation::Identity, &[x])
}

fn clipped(x: &OnnxTensor, [low, high]: [f64; 2], draft: &mut Draft) -> Result<OnnxTensor> {
    match [low, high].map(|limit| (limit as f32).clamp(f32::MIN, f32::MAX)) {
        [0.0, f32::MAX] => activate(Activation::Relu, x, draft),
        [low, high] => apply(Pointwise::Clip { low, high }, x, draft),
    }
}

pub(super) fn relu(node: &mut OnnxNode) -> Result<OnnxTensor> {
    activate(Activation::Relu, node.tensor(0)?, node.draft)
}

pub(super) fn sigmoid(node: &mut OnnxNode) -> Result<OnnxTensor> {
    activate(Activation::Sigmoid, node.tensor(0)?, node.draft)
}

pub(super) fn tanh(node: &mut OnnxNode) -> Result<OnnxTensor> {
    activate(Activation::Tanh, node.tensor(0)?, node.draft)
}

pub(super) fn erf(node: &mut OnnxNode) -> Result<OnnxTensor> {
    apply(Pointwise::Erf, node.tensor(0)?, node.draft)
}

pub(super) fn softplus(node: &mut OnnxNode) -> Result<OnnxTensor> {
    apply(Pointwise::Softplus, node.tensor(0)?, node.draft)
}

pub(super) fn greater(node: &mut OnnxNode) -> Result<Vec<Item>> {
    Ok(vec![Item::Above(node.tensor(0)?.terms()?.into(), node.number("limit", 1, 0.0)?)])
}

/// PyTorch writes a softplus as `Where(x > 20, x, Softplus(x))`, against overflow.
pub(super) fn guarded_softplus(node: &mut OnnxNode) -> Result<OnnxTensor> {
    /// From here on a softplus is `x`, to the precision of `f32`.
    const LINEAR_FROM: f64 = 15.0;
    let (x, otherwise) = (node.tensor(1)?, node.tensor(2)?);
    if matches!(node.item(0)?, Item::Above(terms, LINEAR_FROM..) if terms == x.terms()?)
        && apply(Pointwise::Softplus, x, node.draft)?.terms()? == otherwise.terms()?
    {
        return Ok(otherwise.clone());
    }
    bail!(Model, "it is supported only as part of a softplus")
}

pub(super) fn leaky_relu(node: &mut OnnxNode) -> Result<OnnxTensor> {
    let slope = node.float("alpha", 0.01) as f32;
    apply(Pointwise::LeakyRelu { slope }, node.tensor(0)?, node.draft)
}

/// `max(x, 0) + slope · min(x, 0)`, with slopes that may differ from element to element.
pub(super) fn prelu(node: &mut OnnxNode) -> Result<OnnxTensor> {
    let x = node.tensor(0)?;
    let slopes = node.tensor(1)?.broadcast(&x.dims, &mut node.draft.budget)?;
    let above = activate(Activation::Relu, x, node.draft)?;
    let below = clipped(x, [f64::MIN, 0.0], node.draft)?;
    sum(&above, &product(&below, &slopes, node.draft)?, node.draft)
}

pub(super) fn elu(node: &mut OnnxNode) -> Result<OnnxTensor> {
    apply(Pointwise::Elu { alpha: node.float("alpha", 1.0) as f32 }, node.tensor(0)?, node.draft)
}

pub(super) fn selu(node: &mut OnnxNode) -> Result<OnnxTensor> {
    let (alpha, gamma) = (node.float("alpha", 1.673_263_2) as f32, node.float("gamma", 1.050_701));
    apply(Pointwise::Elu { alpha }, node.tensor(0)?, node.draft)?.scaled(gamma, 0.0)
}

pub(super) fn clip(node: &mut OnnxNode) -> Result<OnnxTensor> {
    let limits = [node.number("min", 1, f32::MIN)?, node.number("max", 2, f32::MAX)?];
    clipped(node.tensor(0)?, limits, node.draft)
}

pub(super) fn min(node: &mut OnnxNode) -> Result<OnnxTensor> {
    let (x, high) = tensor_and_limit(node)?;
    clipped(x, [f64::MIN, high], node.draft)
}

pub(super) fn max(node: &mut OnnxNode) -> Result<OnnxTensor> {
    let (x, low) = tensor_and_limit(node)?;
    clipped(x, [low, f64::MAX], node.draft)
}

fn tensor_and_limit<'a>(node: &OnnxNode<'a>) -> Result<(&'a OnnxTensor, f64)> {
    let (first, second) = (node.tensor(0)?, node.tensor(1)?);
    let (x, limit) = if first.is_constant() { (second, first) } else { (first, second) };
    match limit.numbers() {
        Ok(&[number]) if node.operands.len() == 2 && limit.dims.len() <= x.dims.len() => {
            Ok((x, number))
        }
        _ => bail!(Model, "it is supported only between a tensor and one constant number"),
    }
}

pub(super) fn hard_sigmoid(node: &mut OnnxNode) -> Result<OnnxTensor> {
    let line = node.tensor(0)?.scaled(node.float("alpha", 0.2), node.float("beta", 0.5))?;
    clipped(&line, [0.0, 1.0], node.draft)
}

/// `x · clip(x/6 + ½, 0, 1)`
pub(super) fn hard_swish(node: &mut OnnxNode) -> Result<OnnxTensor> {
    let x = node.tensor(0)?;
    let gate = clipped(x, [-3.0, 3.0], node.draft)?.scaled(1.0 / 6.0, 0.5)?;
    product(x, &gate, node.draft)
}

/// `x · sigmoid(αx)`
pub(super) fn swish(node: &mut OnnxNode) -> Result<OnnxTensor> {
    let x = node.tensor(0)?;
    let gate =
        activate(Activation::Sigmoid, &x.scaled(node.float("alpha", 1.0), 0.0)?, node.draft)?;
    product(x, &gate, node.draft)
}

/// `x · tanh(softplus x)`
pub(super) fn mish(node: &mut OnnxNode) -> Result<OnnxTensor> {
    let gate = activate(Activation::Tanh, &softplus(node)?, node.draft)?;
    product(node.tensor(0)?, &gate, node.draft)
}

/// `x · (1 + erf(x/√2)) / 2`, or with `tanh(√(2/π) · x · (1 + 0.044715 x²))` for the error function.
pub(super) fn gelu(node: &mut OnnxNode) -> Result<OnnxTensor> {
    let x = node.tensor(0)?;
    let odd = match node.text("approximate", "none") {
        "none" => apply(Pointwise::Erf, &x.scaled(FRAC_1_SQRT_2, 0.0)?, node.draft)?,
        "tanh" => {
            let slope = product(x, x, node.draft)?.scaled(0.044_715, 1.0)?;
            let cubic = product(x, &slope.scaled(FRAC_2_PI.sqrt(), 0.0)?, node.draft)?;
            activate(Activation::Tanh, &cubic, node.draft)?
        }
        other => bail!(Model, "the approximation {} is not supported", quoted(other)),
    };
    product(x, &odd.scaled(0.5, 0.5)?, node.draft)
}
