//! A network from weights as a model file stores them.

use super::{Init, Network};
use crate::learn::tape::Variables;
use crate::runtime::graph::{Node, Parameters};
use alloc::vec;
use alloc::vec::Vec;

impl Network {
    /// A copy of `layers`, which has an entry of the right size for each of the `nodes`.
    ///
    /// It learns its spreads if any tensor has more than one.
    pub(crate) fn from_layers(nodes: Vec<Node>, layers: &[Parameters]) -> Self {
        let learns =
            |layer: &Parameters| layer.weight.spread.len().max(layer.bias.spread.len()) > 1;
        let mut variables = Variables::new(&nodes, layers.iter().any(learns));
        for (place, layer) in variables.places.clone().into_iter().zip(layers) {
            for (range, stored) in [(place.weights, layer.weight), (place.biases, layer.bias)] {
                for (own, index) in range.enumerate() {
                    variables.values[index] = stored.mean.at(own);
                    if place.has_spread {
                        variables.set_spread(index, stored.spread.at(own));
                    }
                }
            }
        }
        let mut init = Init::default();
        (init.weight.step, init.bias.step) = (1.0, 1.0);
        Self { inits: vec![init; nodes.len()], nodes, variables, learnt_from: None }
    }
}
