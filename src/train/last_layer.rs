//! A posterior over fixed hidden layers, which need run only once.

use crate::base::error::{ModelError, Result};
use crate::learn::Examples;
use crate::learn::examples::feature_rows::FeatureRows;
use crate::learn::net::Network;
use crate::math::compute::Compute;
use crate::runtime::graph::{Node, Shape, Value, Weights};
use alloc::vec;
use alloc::vec::Vec;

/// Whether there are hidden layers, and all that can move is the last one.
pub(super) fn is_all_that_moves(network: &Network) -> bool {
    let hidden = &network.nodes[..network.nodes.len() - 1];
    !hidden.is_empty() && hidden.iter().filter_map(Node::family).all(|own| own == Weights::Fixed)
}

/// The last layer as a network of its own.
pub(super) fn alone(network: &Network) -> Result<Network> {
    let last = network.nodes.len() - 1;
    let Node { op, activation, input, .. } = network.nodes[last];
    let input = Value::input(Shape::flat(input.len()));
    let node = Node::new(op, activation, [input; 2], input).map_err(|_| ModelError::Malformed)?;
    let mut alone = Network::from_layers(vec![node], &network.layers()[last..]);
    alone.inits[0] = network.inits[last];
    Ok(alone)
}

/// The examples as the last layer sees them.
pub(super) fn inputs(network: &Network, examples: &Examples, compute: &Compute) -> Examples {
    let (input, rows) =
        (network.nodes[network.nodes.len() - 1].input, Vec::from_iter(0..examples.len()));
    let workers = compute.workers_for(rows.len(), rows.len() * network.multiplications());
    let share = rows.len().div_ceil(workers).max(1);
    let values = |rows: &mut &[usize]| network.values(input, (examples, rows), compute.isa);
    let features = compute.map(rows.chunks(share), values).flatten().collect();
    let (targets, weights) = (examples.targets().to_vec(), examples.weights().to_vec());
    let features = FeatureRows::Dense { width: input.len(), features };
    Examples::from_parts(features, targets, weights, examples.units())
}

/// `network` with the weights of `last` in its last layer.
pub(super) fn replaced(network: &Network, last: &Network) -> Network {
    let mut layers = network.layers();
    layers.pop();
    layers.extend(last.layers());
    Network { inits: network.inits.clone(), ..Network::from_layers(network.nodes.clone(), &layers) }
}
