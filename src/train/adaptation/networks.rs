//! The networks that an existing model becomes. They depend on the model alone, and verification
//! makes them again, so how they are made is frozen with the file format.

use crate::base::error::{ModelError, Result, bail};
use crate::data::Encoding;
use crate::guarantee::audit::Lineage;
use crate::learn::net::Network;
use crate::math::real;
use crate::runtime::certificate::Method;
use crate::runtime::graph::ops::{Convolution, Dense};
use crate::runtime::graph::{Activation, Distribution, Node, Op, Values, Weights};
use crate::runtime::model::Model;
use crate::train::prior_training::{PriorInputs, PriorTraining};
use alloc::vec;
use alloc::vec::Vec;

/// The ends of the grid of prior deviations, as shares of the length of a last unit's weights.
/// With the least, the noise changes hardly an answer; with the most, the model is nearly forgotten.
const DEVIATIONS: [f64; 2] = [0.004, 0.5];

/// The model's mean weights, as ordinary layers that each learn in steps of their own size.
pub(super) fn without_noise(model: &Model) -> Result<Network> {
    let stored = Network::try_from(model)?;
    let last = stored.nodes.len() - 1;
    if stored.nodes[..last].iter().any(|node| node.activation == Activation::Sign) {
        bail!(Model, "a network with hidden sign units cannot be adapted, as it needs its noise");
    }
    let output = if model.view().classes() == 0 { Activation::Identity } else { Activation::Sign };
    let mut network =
        Network::from_layers(retyped(&stored, Weights::Fixed, output)?, &stored.layers());
    for (index, node) in stored.nodes.iter().enumerate() {
        let weights = network.variables.places[index].weights.clone();
        let means = &mut network.means_mut()[weights];
        let factor = node.family().map_or(1.0, Weights::mean_factor);
        means.iter_mut().for_each(|mean| *mean *= factor);
        let step = if node.linear().is_some() { root_mean_square(means) as f32 } else { 0.0 };
        let init = &mut network.inits[index];
        (init.weight.step, init.bias.step) = (step, step);
    }
    Ok(network)
}

/// `network` with Gaussian weights in its last layer, at point `attempt` of a grid of `tries`
/// deviations. The hidden layers stay fixed, and so cost nothing.
pub(super) fn with_noise(network: &Network, attempt: u32, tries: u32) -> Result<Network> {
    let (mut layers, last) = (network.layers(), network.nodes.len() - 1);
    let means = &network.means()[network.variables.places[last].weights.clone()];
    let length = root_mean_square(means) * real::sqrt(network.nodes[last].input.len() as f64);
    let ([least, most], place) = (DEVIATIONS, (f64::from(attempt) + 0.5) / f64::from(tries));
    let deviation = (length * least * real::exp(place * real::ln(most / least))) as f32;
    if !Distribution::SPREADS.contains(&deviation) {
        bail!(Model, "the weights of the prior's last layer are all 0, or far out of range");
    }
    // One for each weight, so that the posterior learns them one by one.
    let deviations = vec![deviation; means.len()];
    layers[last].weight.spread = Values::Native(&deviations);
    layers[last].bias.spread = Values::Native(&deviations[..1]);
    let nodes = retyped(network, Weights::Gaussian, Activation::Sign)?;
    let mut prior = Network::from_layers(nodes, &layers);
    let init = &mut prior.inits[last];
    (init.weight.step, init.bias.step) = (deviation, deviation);
    Ok(prior)
}

/// The prior, or a hold-out's network, that adapting `base` gives under a model's stored settings.
pub(in crate::train) fn repeat(
    base: &Model,
    lineage: &Lineage,
    encoding: &Encoding,
) -> Result<Network> {
    let Lineage { model, provenance, rows, compute, .. } = *lineage;
    let mut network = without_noise(base)?;
    if let Some(record) = &provenance.training {
        let inputs = PriorInputs {
            rows,
            encoding,
            seed: super::settings::tuning_seed(provenance.seed),
            compute,
        };
        network = PriorTraining::from_bytes(record)?.repeat(network, inputs)?;
    }
    match model.certificate().filter(|own| own.method == Method::PacBayes) {
        Some(certificate) => with_noise(&network, provenance.attempt, certificate.tries),
        None => Ok(network),
    }
}

/// The same graph with fixed hidden layers, and this kind of last layer.
fn retyped(network: &Network, last: Weights, output: Activation) -> Result<Vec<Node>> {
    let mut values = vec![network.nodes[0].input];
    let mut nodes = Vec::new();
    for node in &network.nodes {
        let (weights, activation) = match node.output.id == network.nodes.len() {
            true => (last, output),
            false => (Weights::Fixed, node.activation),
        };
        let op = match node.op {
            Op::Dense(dense) => Dense { weights, ..dense }.into(),
            Op::Convolution(own) => {
                Convolution { filters: Dense { weights, ..own.filters }, ..own }.into()
            }
            other => other,
        };
        let operands = [node.input, node.other].map(|operand| values[operand.id]);
        let node = Node::new(op, activation, operands, values[nodes.len()]);
        let node = node.map_err(|_| ModelError::Malformed)?;
        values.push(node.output);
        nodes.push(node);
    }
    Ok(nodes)
}

fn root_mean_square(values: &[f32]) -> f64 {
    let squares = values.iter().map(|&value| f64::from(value) * f64::from(value));
    real::sqrt(squares.sum::<f64>() / values.len().max(1) as f64)
}
