//! Sums, products and scaling. With a constant on one side, they only change terms.

use super::onnx_node::OnnxNode;
use crate::base::error::{Result, bail};
use crate::import::draft::Draft;
use crate::import::tensor::{Elements, OnnxTensor, Term, common_dims};
use crate::runtime::graph::Activation;
use crate::runtime::graph::ops::{Add, Multiply};

pub(super) fn add(node: &mut OnnxNode) -> Result<OnnxTensor> {
    let mut total = node.tensor(0)?.clone();
    for position in 1..node.operands.len() {
        total = sum(&total, node.tensor(position)?, node.draft)?;
    }
    Ok(total)
}

pub(super) fn sub(node: &mut OnnxNode) -> Result<OnnxTensor> {
    sum(node.tensor(0)?, &negated(node.tensor(1)?)?, node.draft)
}

pub(super) fn neg(node: &mut OnnxNode) -> Result<OnnxTensor> {
    negated(node.tensor(0)?)
}

pub(super) fn mul(node: &mut OnnxNode) -> Result<OnnxTensor> {
    product(node.tensor(0)?, node.tensor(1)?, node.draft)
}

pub(super) fn div(node: &mut OnnxNode) -> Result<OnnxTensor> {
    let [left, right] = broadcast(node.tensor(0)?, node.tensor(1)?, node.draft)?;
    match (left.is_constant(), right.is_constant()) {
        (_, false) => bail!(Model, "it may divide only by a constant"),
        (true, _) if left.is_integer => of_constants(&left, &right, |a, b| (a / b).trunc()),
        (true, _) => of_constants(&left, &right, |a, b| a / b),
        (false, _) => with_constant(&left, &right, |term, by| term.scaled(1.0 / by, 0.0)),
    }
}

/// The powers that spelt-out activations use.
pub(super) fn pow(node: &mut OnnxNode) -> Result<OnnxTensor> {
    let (base, exponent) = (node.tensor(0)?, node.tensor(1)?);
    match exponent.numbers() {
        Ok(&[power @ (2.0 | 3.0)]) if exponent.dims.len() <= base.dims.len() => (1..power as usize)
            .try_fold(base.clone(), |so_far, _| product(&so_far, base, node.draft)),
        _ => bail!(Model, "only squares and cubes are supported"),
    }
}

pub(super) fn batch_normalization(node: &mut OnnxNode) -> Result<OnnxTensor> {
    if node.int("training_mode", 0) != 0 || node.int("spatial", 1) == 0 {
        bail!(Model, "it must use stored statistics for each channel; export in evaluation mode");
    }
    let input = node.tensor(0)?;
    let (terms, channels) = (input.terms()?, input.dims.get(1).copied().unwrap_or(1));
    let [scale, bias, mean, variance] = [1, 2, 3, 4].map(|at| node.tensor(at)?.numbers());
    let (scale, bias, mean, variance) = (scale?, bias?, mean?, variance?);
    if [scale, bias, mean, variance].iter().any(|values| values.len() != channels) {
        bail!(Model, "its statistics are not one for each of {channels} channels");
    }
    let (pixels, epsilon) =
        (input.dims.iter().skip(2).product::<usize>(), node.float("epsilon", 1e-5));
    let normalised = |(at, term): (usize, &Term)| {
        let channel = at / pixels % channels;
        let factor = scale[channel] / (variance[channel] + epsilon).sqrt();
        term.scaled(1.0, -mean[channel]).scaled(factor, bias[channel])
    };
    Ok(OnnxTensor::of_terms(&*input.dims, terms.iter().enumerate().map(normalised).collect()))
}

/// `(x − offset) · scale`, which also takes whole numbers.
pub(super) fn scaler(node: &mut OnnxNode) -> Result<OnnxTensor> {
    let input = OnnxTensor { is_integer: false, ..node.tensor(0)?.clone() };
    let [offset, scale] =
        ["offset", "scale"].map(|name| OnnxTensor::list(node.floats(name), false));
    product(&sum(&input, &negated(&offset)?, node.draft)?, &scale, node.draft)
}

fn negated(tensor: &OnnxTensor) -> Result<OnnxTensor> {
    if tensor.is_constant() {
        of_constants(tensor, tensor, |x, _| -x)
    } else {
        tensor.scaled(-1.0, 0.0)
    }
}

pub(super) fn sum(left: &OnnxTensor, right: &OnnxTensor, draft: &mut Draft) -> Result<OnnxTensor> {
    let [left, right] = broadcast(left, right, draft)?;
    match (left.is_constant(), right.is_constant()) {
        (true, true) => of_constants(&left, &right, |a, b| a + b),
        (true, false) => with_constant(&right, &left, |term, shift| term.scaled(1.0, shift)),
        (false, true) => with_constant(&left, &right, |term, shift| term.scaled(1.0, shift)),
        (false, false) => draft.elementwise(Add, Activation::Identity, &[&left, &right]),
    }
}

pub(super) fn product(
    left: &OnnxTensor,
    right: &OnnxTensor,
    draft: &mut Draft,
) -> Result<OnnxTensor> {
    let [left, right] = broadcast(left, right, draft)?;
    match (left.is_constant(), right.is_constant()) {
        (true, true) => of_constants(&left, &right, |a, b| a * b),
        (true, false) => with_constant(&right, &left, |term, factor| term.scaled(factor, 0.0)),
        (false, true) => with_constant(&left, &right, |term, factor| term.scaled(factor, 0.0)),
        (false, false) => draft.elementwise(Multiply, Activation::Identity, &[&left, &right]),
    }
}

fn broadcast(left: &OnnxTensor, right: &OnnxTensor, draft: &mut Draft) -> Result<[OnnxTensor; 2]> {
    let dims = common_dims(&left.dims, &right.dims)?;
    Ok([left.broadcast(&dims, &mut draft.budget)?, right.broadcast(&dims, &mut draft.budget)?])
}

fn of_constants(
    left: &OnnxTensor,
    right: &OnnxTensor,
    combine: fn(f64, f64) -> f64,
) -> Result<OnnxTensor> {
    let pairs = left.numbers()?.iter().zip(right.numbers()?);
    let elements = Elements::Numbers(pairs.map(|(&a, &b)| combine(a, b)).collect());
    Ok(OnnxTensor { dims: left.dims.clone(), elements, is_integer: left.is_integer })
}

fn with_constant(
    tensor: &OnnxTensor,
    constant: &OnnxTensor,
    combine: fn(Term, f64) -> Term,
) -> Result<OnnxTensor> {
    let pairs = tensor.terms()?.iter().zip(constant.numbers()?);
    Ok(OnnxTensor::of_terms(&*tensor.dims, pairs.map(|(&term, &x)| combine(term, x)).collect()))
}
