//! The chosen members as one network, whose outputs are a weighted sum of theirs.

use super::trial::TrialResult;
use crate::base::error::{ModelError, Result};
use crate::learn::net::Network;
use crate::runtime::graph::ops::{Add, Dense};
use crate::runtime::graph::{Activation, Node, Op, Parameters, Value, Weights};
use alloc::vec;
use alloc::vec::Vec;

/// `factor` multiplies the whole sum.
pub(super) fn join(results: &[TrialResult], shares: &[f32], factor: f32) -> Result<Network> {
    let mut members: Vec<Network> = Vec::new();
    for (result, &share) in results.iter().zip(shares).filter(|(_, share)| **share > 0.0) {
        let weight = factor * share * result.fit.factor / result.networks.len() as f32;
        for mut network in result.networks.iter().cloned() {
            let last = network.variables.places[network.nodes.len() - 1].all();
            network.means_mut()[last].iter_mut().for_each(|mean| *mean *= weight);
            // A sum of linear models is one.
            match members.iter_mut().find(|own| own.nodes.len().max(network.nodes.len()) == 1) {
                Some(linear) => {
                    let pairs = linear.means_mut().iter_mut().zip(network.means());
                    pairs.for_each(|(sum, mean)| *sum += mean);
                }
                None => members.push(network),
            }
        }
    }
    if members.len() == 1 { Ok(members.swap_remove(0)) } else { side_by_side(&members) }
}

/// The members' sum, under a last layer that passes it on. PAC-Bayes gives that layer its noise.
fn side_by_side(members: &[Network]) -> Result<Network> {
    let first = members.first().ok_or(ModelError::Malformed)?;
    let (input, head) = (first.nodes[0].input, first.nodes[first.nodes.len() - 1]);
    let (mut nodes, mut layers) = (Vec::<Node>::new(), Vec::new());
    let mut push = |op: Op, activation, operands, parameters| -> Result<Value> {
        let previous = nodes.last().map_or(input, |node| node.output);
        let node = Node::new(op, activation, operands, previous);
        nodes.push(node.map_err(|_| ModelError::Malformed)?);
        layers.push(parameters);
        Ok(nodes[nodes.len() - 1].output)
    };
    let mut sum = input;
    for member in members {
        let mut values = vec![input];
        for (node, parameters) in member.nodes.iter().zip(member.layers()) {
            let is_head = node.output.id == member.nodes.len();
            let activation = if is_head { Activation::Identity } else { node.activation };
            let operands = [values[node.input.id], values[node.other.id]];
            values.push(push(node.op, activation, operands, parameters)?);
        }
        let own = values[values.len() - 1];
        sum = match sum.id {
            0 => own,
            _ => push(Add.into(), Activation::Identity, [sum, own], Parameters::default())?,
        };
    }
    let units = sum.len();
    let identity = Dense { units, weights: Weights::Fixed, biased: true };
    push(identity.into(), head.activation, [sum; 2], Parameters::default())?;
    let mut network = Network::from_layers(nodes, &layers);
    let last = network.variables.places[layers.len() - 1].weights.clone();
    network.means_mut()[last].iter_mut().step_by(units + 1).for_each(|weight| *weight = 1.0);
    Ok(network)
}
