//! One network's weights under other kinds of noise.

use crate::base::error::{ModelError, Result, bail};
use crate::learn::net::Network;
use crate::math::real;
use crate::runtime::graph::ops::{Convolution, Dense};
use crate::runtime::graph::{Activation, Distribution, Node, Op, Values, Weights};
use alloc::vec;
use alloc::vec::Vec;

/// The same graph, with the weights that `family` gives each layer and this `output` activation.
pub(super) fn retyped(
    network: &Network,
    family: impl Fn(&Node) -> Weights,
    output: Activation,
) -> Result<Vec<Node>> {
    let mut values = vec![network.nodes[0].input];
    let mut nodes = Vec::new();
    for node in &network.nodes {
        let weights = family(node);
        let op = match node.op {
            Op::Dense(dense) => Dense { weights, ..dense }.into(),
            Op::Convolution(own) => {
                Convolution { filters: Dense { weights, ..own.filters }, ..own }.into()
            }
            other => other,
        };
        let activation = if is_last(network, node) { output } else { node.activation };
        let operands = [node.input, node.other].map(|operand| values[operand.id]);
        let node = Node::new(op, activation, operands, values[nodes.len()]);
        let node = node.map_err(|_| ModelError::Malformed)?;
        values.push(node.output);
        nodes.push(node);
    }
    Ok(nodes)
}

/// `network` with Gaussian weights in its last layer, whose deviation is this `share` of the length
/// of a unit's weights. The hidden layers stay fixed, and so cost no KL.
pub(super) fn with_gaussian_head(network: &Network, share: f64) -> Result<Network> {
    let (mut layers, last) = (network.layers(), network.nodes.len() - 1);
    let means = &network.means()[network.variables.places[last].weights.clone()];
    let length = root_mean_square(means) * real::sqrt(network.nodes[last].input.len() as f64);
    // A last layer that has taken no step yet is all zeros.
    let deviation = (if length == 0.0 { 1.0 } else { length } * share) as f32;
    if !Distribution::SPREADS.contains(&deviation) {
        bail!(Model, "the weights of the prior's last layer are far out of range");
    }
    // One for each weight, so that the posterior learns them one by one.
    let deviations = vec![deviation; means.len()];
    layers[last].weight.spread = Values::Native(&deviations);
    layers[last].bias.spread = Values::Native(&deviations[..1]);
    let family = |node: &Node| match is_last(network, node) {
        true => Weights::Gaussian,
        false => Weights::Fixed,
    };
    let mut prior = Network::from_layers(retyped(network, family, Activation::Sign)?, &layers);
    let init = &mut prior.inits[last];
    (init.weight.step, init.bias.step) = (deviation, deviation);
    Ok(prior)
}

fn is_last(network: &Network, node: &Node) -> bool {
    node.output.id == network.nodes.len()
}

pub(super) fn root_mean_square(values: &[f32]) -> f64 {
    let squares = values.iter().map(|&value| f64::from(value) * f64::from(value));
    real::sqrt(squares.sum::<f64>() / values.len().max(1) as f64)
}
