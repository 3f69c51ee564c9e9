//! Sums, products and scaling. With a constant on one side, they only change terms.

use super::onnx_node::OnnxNode;
use crate::base::error::{Result, bail};
use crate::import::draft::Draft;
use crate::import::tensor::{Elements, Tensor, Term, common_dims};
use crate::runtime::graph::Activation;
use crate::runtime::graph::ops::{Add, Multiply};

pub(super) fn add(node: &mut OnnxNode) -> Result<Tensor> {
    let mut total = node.tensor(0)?.clone();
    for position in 1..node.operands.len() {
        total = sum(&total, node.tensor(position)?, node.draft)?;
    }
    Ok(total)
}

pub(super) fn sub(node: &mut OnnxNode) -> Result<Tensor> {
    sum(node.tensor(0)?, &negated(node.tensor(1)?)?, node.draft)
}

pub(super) fn neg(node: &mut OnnxNode) -> Result<Tensor> {
    negated(node.tensor(0)?)
}

pub(super) fn mul(node: &mut OnnxNode) -> Result<Tensor> {
    product(node.tensor(0)?, node.tensor(1)?, node.draft)
}

pub(super) fn div(node: &mut OnnxNode) -> Result<Tensor> {
    let [left, right] = broadcast(node.tensor(0)?, node.tensor(1)?, node.draft)?;
    match (left.is_constant(), right.is_constant()) {
        (_, false) => bail!(Model, "it may divide only by a constant"),
        (true, _) if left.is_integer => of_constants(&left, &right, |a, b| (a / b).trunc()),
        (true, _) => of_constants(&left, &right, |a, b| a / b),
        (false, _) => with_constant(&left, &right, |term, by| term.scaled(1.0 / by, 0.0)),
    }
}

/// The powers that spelt-out activations use.
pub(super) fn pow(node: &mut OnnxNode) -> Result<Tensor> {
    let (base, exponent) = (node.tensor(0)?, node.tensor(1)?);
    match exponent.numbers() {
        Ok(&[power @ (2.0 | 3.0)]) if exponent.dims.len() <= base.dims.len() => (1..power as usize)
            .try_fold(base.clone(), |so_far, _| product(&so_far, base, node.draft)),
        _ => bail!(Model, "only squares and cubes are supported"),
    }
}

pub(super) fn batch_normalization(node: &mut OnnxNode) -> Result<Tensor> {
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
    Ok(Tensor::of_terms(&*input.dims, terms.iter().enumerate().map(normalised).collect()))
}

/// `(x − offset) · scale`, which also takes whole numbers.
pub(super) fn scaler(node: &mut OnnxNode) -> Result<Tensor> {
    let input = Tensor { is_integer: false, ..node.tensor(0)?.clone() };
    let [offset, scale] = ["offset", "scale"].map(|name| Tensor::list(node.floats(name), false));
    product(&sum(&input, &negated(&offset)?, node.draft)?, &scale, node.draft)
}

fn negated(tensor: &Tensor) -> Result<Tensor> {
    if tensor.is_constant() {
        of_constants(tensor, tensor, |x, _| -x)
    } else {
        tensor.scaled(-1.0, 0.0)
    }
}

pub(super) fn sum(left: &Tensor, right: &Tensor, draft: &mut Draft) -> Result<Tensor> {
    let [left, right] = broadcast(left, right, draft)?;
    match (left.is_constant(), right.is_constant()) {
        (true, true) => of_constants(&left, &right, |a, b| a + b),
        (true, false) => with_constant(&right, &left, |term, shift| term.scaled(1.0, shift)),
        (false, true) => with_constant(&left, &right, |term, shift| term.scaled(1.0, shift)),
        (false, false) => draft.elementwise(Add, Activation::Identity, &[&left, &right]),
    }
}

pub(super) fn product(left: &Tensor, right: &Tensor, draft: &mut Draft) -> Result<Tensor> {
    let [left, right] = broadcast(left, right, draft)?;
    match (left.is_constant(), right.is_constant()) {
        (true, true) => of_constants(&left, &right, |a, b| a * b),
        (true, false) => with_constant(&right, &left, |term, factor| term.scaled(factor, 0.0)),
        (false, true) => with_constant(&left, &right, |term, factor| term.scaled(factor, 0.0)),
        (false, false) => draft.elementwise(Multiply, Activation::Identity, &[&left, &right]),
    }
}

fn broadcast(left: &Tensor, right: &Tensor, draft: &mut Draft) -> Result<[Tensor; 2]> {
    let dims = common_dims(&left.dims, &right.dims)?;
    Ok([left.broadcast(&dims, &mut draft.budget)?, right.broadcast(&dims, &mut draft.budget)?])
}

fn of_constants(left: &Tensor, right: &Tensor, combine: fn(f64, f64) -> f64) -> Result<Tensor> {
    let pairs = left.numbers()?.iter().zip(right.numbers()?);
    let elements = Elements::Numbers(pairs.map(|(&a, &b)| combine(a, b)).collect());
    Ok(Tensor { dims: left.dims.clone(), elements, is_integer: left.is_integer })
}

fn with_constant(
    tensor: &Tensor,
    constant: &Tensor,
    combine: fn(Term, f64) -> Term,
) -> Result<Tensor> {
    let pairs = tensor.terms()?.iter().zip(constant.numbers()?);
    Ok(Tensor::of_terms(&*tensor.dims, pairs.map(|(&term, &x)| combine(term, x)).collect()))
}
