//! Dense layers and convolutions.

use super::onnx_node::OnnxNode;
use super::sliding::Sliding;
use crate::base::error::{Result, bail};
use crate::import::draft::{DraftNode, fixed_layer, is_scaled_by_channel};
use crate::import::tensor::{OnnxTensor, Term};
use crate::runtime::graph::ops::Convolution;
use crate::runtime::graph::{Axis, Shape, Window};
use alloc::vec;
use alloc::vec::Vec;

/// `α·A·B + β·C`
pub(super) fn gemm(node: &mut OnnxNode) -> Result<OnnxTensor> {
    let (input, matrix) = (node.tensor(0)?, node.tensor(1)?);
    let (terms, weights) = (input.terms()?, matrix.numbers()?);
    let (units, [by_unit, by_input]) = match (&matrix.dims[..], node.int("transB", 0) != 0) {
        _ if input.dims != [1, terms.len()] || node.int("transA", 0) != 0 => {
            bail!(Model, "its first input must have one line for each row")
        }
        (&[units, inputs], true) if inputs == terms.len() => (units, [inputs, 1]),
        (&[inputs, units], false) if inputs == terms.len() => (units, [1, units]),
        (dims, _) => bail!(Model, "weights of shape {dims:?} do not fit {} inputs", terms.len()),
    };
    let (alpha, beta) = (node.float("alpha", 1.0), node.float("beta", 1.0));
    let biases = match node.optional(2)? {
        Some(given) => {
            let biases = given.broadcast(&[1, units], &mut node.draft.budget)?;
            biases.numbers()?.iter().map(|bias| beta * bias).collect()
        }
        None => vec![0.0; units],
    };
    let weight = |unit, input| alpha * weights[unit * by_unit + input * by_input];
    let layer = node.draft.dense(terms, weight, biases)?;
    Ok(OnnxTensor::of_terms([1, units], node.draft.terms_of(layer)))
}

pub(super) fn mat_mul(node: &mut OnnxNode) -> Result<OnnxTensor> {
    let (input, matrix) = (node.tensor(0)?, node.tensor(1)?);
    let (terms, weights) = (input.terms()?, matrix.numbers()?);
    let (outer, inputs, last) = match (input.dims.split_last(), matrix.dims.split_first()) {
        (Some((inputs, outer)), Some((lines, last))) if inputs == lines && last.len() <= 1 => {
            (outer, *inputs, last)
        }
        _ => bail!(Model, "weights of shape {:?} do not fit {:?}", matrix.dims, input.dims),
    };
    let (units, positions) = (weights.len() / inputs, terms.len() / inputs);
    let weight = |unit, input| weights[input * units + unit];
    let layer = if positions == 1 {
        node.draft.dense(terms, weight, vec![0.0; units])?
    } else {
        // One layer on each of several positions is a convolution of single pixels.
        let height = outer.iter().copied().find(|&dim| dim > 1 && dim < positions).unwrap_or(1);
        let shape = Shape { height, width: positions / height, channels: inputs };
        let weights = (0..weights.len()).map(|at| weight(at / inputs, at % inputs)).collect();
        convolve(node, (terms, shape), Window::square(Axis::of(1)), weights, vec![0.0; units])?
    };
    Ok(OnnxTensor::of_terms([outer, last].concat(), node.draft.terms_of(layer)))
}

/// Groups and dilations become ordinary filters with zeros in them.
pub(super) fn conv(node: &mut OnnxNode) -> Result<OnnxTensor> {
    let (filters, groups) = (node.tensor(1)?, node.int("group", 1));
    let (given, &[units, depth, ref kernel @ ..]) = (filters.numbers()?, &filters.dims[..]) else {
        bail!(Model, "its filters have the shape {:?}", filters.dims)
    };
    let sizes: Vec<i64> = kernel.iter().map(|&size| size as i64).collect();
    let sliding = Sliding::of(node, &sizes)?;
    let (channels, groups) = (sliding.shape.channels, usize::try_from(groups).unwrap_or(0));
    let biases = node.optional(2)?.map(OnnxTensor::numbers).transpose()?;
    if depth.saturating_mul(groups) != channels
        || units % groups != 0
        || biases.is_some_and(|biases| biases.len() != units)
        || node.attribute("kernel_shape").is_some_and(|stated| stated.ints != sizes)
    {
        bail!(
            Model,
            "its filters of shape {:?} do not fit its input, groups or biases",
            filters.dims
        );
    }
    let [down, across] = &sliding.sweeps;
    let mut weights =
        vec![0.0; node.draft.budget.spend(&[units, down.size, across.size, channels])?];
    let (area, width) = (kernel.iter().product::<usize>(), kernel[kernel.len() - 1]);
    for (at, &weight) in given.iter().enumerate() {
        let (unit, pixel) = (at / area / depth, at % area);
        let channel = unit / (units / groups) * depth + at / area % depth;
        let (line, column) = (pixel / width * down.dilation, pixel % width * across.dilation);
        weights[((unit * down.size + line) * across.size + column) * channels + channel] = weight;
    }
    let biases = biases.map_or_else(|| vec![0.0; units], Vec::from);
    let layer =
        convolve(node, (&sliding.pixels, sliding.shape), sliding.window(), weights, biases)?;
    sliding.result(layer, node.draft)
}

/// `weights` are `[unit][line][column][channel]`.
fn convolve(
    node: &mut OnnxNode,
    (pixels, shape): (&[Term], Shape),
    window: Window,
    mut weights: Vec<f64>,
    mut biases: Vec<f64>,
) -> Result<usize> {
    let (filters, channels) = (fixed_layer(biases.len())?, &pixels[..shape.channels]);
    // The input's scaling moves into the filters, unless the padding would get its shift too.
    let shifts_padding = window.is_padded() && channels.iter().any(|term| term.shift != 0.0);
    let image = if is_scaled_by_channel(pixels, shape.channels) && !shifts_padding {
        for (filter, bias) in weights.chunks_mut(window.pixels() * shape.channels).zip(&mut biases)
        {
            for (weight, term) in filter.iter_mut().zip(channels.iter().cycle()) {
                *bias += *weight * term.shift;
                *weight *= term.factor;
            }
        }
        node.draft.arrange(pixels, shape)?
    } else {
        node.draft.compute(pixels, shape)?
    };
    let layer = DraftNode::new(Convolution { filters, window }, image);
    node.draft.push(DraftNode { weights, biases, ..layer })
}

pub(super) fn linear_regressor(node: &mut OnnxNode) -> Result<OnnxTensor> {
    if node.text("post_transform", "NONE") != "NONE" {
        bail!(Model, "a post_transform is not supported here");
    }
    let values = linear_model(node)?;
    Ok(OnnxTensor::of_terms([1, values.len()], values))
}

/// The layer that the attributes `coefficients` and `intercepts` describe.
pub(super) fn linear_model(node: &mut OnnxNode) -> Result<Vec<Term>> {
    let input = OnnxTensor { is_integer: false, ..node.tensor(0)?.clone() };
    let (terms, weights) = (input.terms()?, node.floats("coefficients"));
    let (units, mut biases) = (weights.len() / terms.len(), node.floats("intercepts"));
    if biases.is_empty() {
        biases = vec![0.0; units];
    }
    if input.dims.last() != Some(&terms.len())
        || weights.len() % terms.len() != 0
        || biases.len() != units
    {
        bail!(Model, "its coefficients and intercepts do not fit an input of {:?}", input.dims);
    }
    node.draft.budget.grant_for(weights.len());
    let layer =
        node.draft.dense(terms, |unit, input| weights[unit * terms.len() + input], biases)?;
    Ok(node.draft.terms_of(layer))
}
