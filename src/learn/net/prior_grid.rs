//! The grid from which the deviations of a prior without data are chosen, layer by layer.
//!
//! Each Gaussian layer's first deviations may be multiplied by one of 256 factors that no data
//! shaped. The prior is then the even mixture of all those choices, and the divergence from it is at
//! most that from the chosen one plus ln 256 for each layer. All this is frozen with the file format.

use super::Network;
use crate::learn::tape::Variables;
use crate::math::bound::after_roundings;
use crate::math::real;
use crate::runtime::graph::{Node, Weights};
use alloc::vec::Vec;
use core::f64::consts::LN_2;
use core::ops::Range;

/// For each Gaussian layer in turn, the number of its factor.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct PriorFactors(pub Vec<u8>);

/// Sixteen even steps in each doubling, from 2⁻⁸ to 248. Every machine gets the same bits.
fn factor(number: u8) -> f32 {
    f32::from(16 + number % 16) * f32::from(1_u16 << (number / 16)) / 4096.0
}

fn is_gaussian(node: &Node) -> bool {
    node.family() == Some(Weights::Gaussian)
}

/// Where the weights and biases of each Gaussian layer lie.
pub(crate) fn gaussian_layers(network: &Network) -> impl Iterator<Item = Range<usize>> {
    let layers = network.nodes.iter().zip(&network.variables.places);
    layers.filter(|(node, _)| is_gaussian(node)).map(|(_, place)| place.all())
}

/// The factor on a layer's `prior` deviations that brings it nearest to `posterior`.
pub(crate) fn best_factor(prior: &Variables, posterior: &Variables, layer: Range<usize>) -> f64 {
    let square = |index: usize| {
        let (shift, spread) =
            (posterior.values[index] - prior.values[index], posterior.spreads[index]);
        f64::from((shift * shift + spread * spread) / (prior.spreads[index] * prior.spreads[index]))
    };
    real::sqrt(layer.clone().map(square).sum::<f64>() / layer.len() as f64)
}

impl PriorFactors {
    /// Those under which `posterior` has the least divergence. `prior` is as the seed gave it.
    pub(crate) fn choose(prior: &Network, posterior: &Network) -> Self {
        let nearest = |layer| {
            let best = best_factor(&prior.variables, &posterior.variables, layer);
            let divergence = |number: &u8| {
                let ratio = best / f64::from(factor(*number));
                ratio * ratio / 2.0 - real::ln(ratio)
            };
            (0..=u8::MAX).min_by(|a, b| divergence(a).total_cmp(&divergence(b))).unwrap_or_default()
        };
        Self(gaussian_layers(prior).map(nearest).collect())
    }

    /// Multiplies the deviations of `prior`, which is as the seed gave it.
    pub(crate) fn apply(&self, prior: &mut Network) {
        for (layer, &number) in Vec::from_iter(gaussian_layers(prior)).into_iter().zip(&self.0) {
            for index in layer {
                prior.variables.set_spread(index, prior.spreads()[index] * factor(number));
            }
        }
    }

    /// What choosing costs a network of these `nodes`, in nats, rounded up.
    pub(crate) fn price(nodes: impl Iterator<Item = Node>) -> f64 {
        after_roundings(nodes.filter(is_gaussian).count() as f64 * 8.0 * LN_2, 2)
    }
}
