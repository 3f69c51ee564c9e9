//! Priors as training needs them: the divergence in `f32`, with its gradient.
//!
//! No certificate uses this figure. Certification computes its own from the model's bytes.

use super::Network;
use crate::learn::tape::{Scheme, Variables};
use crate::math::kernel::{BLOCK, elementwise, math};
use crate::math::simd::{Isa, Simd};
use crate::runtime::graph::Weights;
use crate::runtime::infer::activation::sign;

/// The prior of the evidence lower bound: every weight around 0, with spread `1/length_scale`.
///
/// A bias has no noise factor. Its spread makes up for that, so that it decays as the weights do.
pub(crate) fn decay_prior(network: &Network, length_scale: impl Fn(Weights) -> f32) -> Variables {
    let mut prior = Variables::new(&network.nodes, false);
    for (node, place) in network.nodes.iter().zip(&network.variables.places) {
        let Some(family) = node.family() else { continue };
        let spread = 1.0 / length_scale(family);
        let bias_spread = spread / crate::math::real::sqrt(family.second_moment().into()) as f32;
        place.weights.clone().for_each(|index| prior.set_spread(index, spread));
        place.biases.clone().for_each(|index| prior.set_spread(index, bias_spread));
    }
    prior
}

/// `KL(network ‖ prior)`, or that of their trees if `scheme` estimates a tree. It adds
/// `weight` times its gradient to `gradient`.
///
/// The dropout family has no finite KL. It gets the part that depends on the weights, as in Gal
/// and Ghahramani: the expected square of each weight over twice the prior's variance.
pub(crate) fn divergence(
    isa: Isa,
    network: &Network,
    prior: &Variables,
    scheme: Scheme,
    weight: f32,
    gradient: &mut [f32],
) -> f64 {
    let (own, mut total) = (&network.variables, 0.0);
    let (mut terms, mut unused) = ([0.0; RUN], [0.0; RUN]);
    let (mean_gradients, spread_gradients) = gradient.split_at_mut(own.len());
    for (index, (node, place)) in network.nodes.iter().zip(&own.places).enumerate() {
        let Some(family) = node.family() else { continue };
        let copies = scheme.copies(&network.nodes, index);
        let weight = weight * copies;
        for (range, second_moment) in
            [(&place.weights, family.second_moment()), (&place.biases, 1.0)]
        {
            // Short runs keep the `f32` sums accurate, and their terms in cache.
            for start in range.clone().step_by(RUN) {
                let run = start..range.end.min(start + RUN);
                // A tensor's fixed spreads are all alike, and its first ones are still in cache.
                let [spreads, prior_spreads] = [own, prior].map(|variables| {
                    if variables.learns_spreads {
                        run.clone()
                    } else {
                        range.start..range.start + run.len()
                    }
                });
                let terms = &mut terms[..run.len()];
                let spread_gradients =
                    spread_gradients.get_mut(run.clone()).unwrap_or(&mut unused[..run.len()]);
                macro_rules! each {
                    (|$s:ident, $shift:ident, $unit:ident, $ratio:ident, $log_ratio:ident| $kl_and_gradients:expr) => {
                        elementwise!(isa, |$s| (
                            mean = own.means()[run.clone()], prior_mean = prior.means()[run.clone()],
                            spread = own.spreads[spreads.clone()], prior_spread = prior.spreads[prior_spreads.clone()],
                            log = own.log_spreads()[spreads.clone()], prior_log = prior.log_spreads()[prior_spreads.clone()]
                        ) -> (_ = terms, in_mean = mean_gradients[run.clone()], in_log = spread_gradients) {
                            let $unit = $s.splat(1.0) / prior_spread;
                            let ($shift, $ratio, $log_ratio) = ((mean - prior_mean) * $unit, spread * $unit, log - prior_log);
                            let [kl, by_mean, by_log] = $kl_and_gradients;
                            [kl, $s.mul_add($s.splat(weight), by_mean, in_mean), $s.mul_add($s.splat(weight), by_log, in_log)]
                        })
                    };
                }
                match family {
                    Weights::Gaussian => each!(|s, shift, unit, ratio, log_ratio| {
                        let excess = ratio * ratio - s.splat(1.0);
                        [
                            s.splat(0.5) * s.mul_add(shift, shift, excess) - log_ratio,
                            shift * unit,
                            excess,
                        ]
                    }),
                    Weights::Laplace => each!(|s, shift, unit, ratio, log_ratio| {
                        let (one, overlap) = (s.splat(1.0), math::exp(s, -s.abs(shift) / ratio));
                        let kl = s.abs(shift) + ratio * overlap - one - log_ratio;
                        [
                            kl,
                            sign(s, shift) * (one - overlap) * unit,
                            (ratio + s.abs(shift)) * overlap - one,
                        ]
                    }),
                    _ => each!(|s, shift, unit, _ratio, _log_ratio| {
                        let pull = s.splat(second_moment) * shift;
                        [s.splat(0.5) * pull * shift, pull * unit, s.splat(0.0)]
                    }),
                }
                total += f64::from(
                    copies * crate::math::kernel::dot(isa, terms, &[1.0; RUN][..terms.len()]),
                );
            }
        }
    }
    total
}

const RUN: usize = 16 * BLOCK;
