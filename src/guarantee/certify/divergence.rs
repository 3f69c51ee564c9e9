//! `KL(posterior ‖ prior)` from the stored weights, in `f64`, rounded up.

use crate::base::error::{Result, bail};
use crate::math::bound::after_roundings;
use crate::math::real;
use crate::runtime::format::{Distribution, ModelView};
use crate::runtime::graph::{Node, Values, Weights};

/// Far more than the relative error of any one term's few operations.
const TERM_ERROR: f64 = 32.0 * f64::EPSILON;

/// The sum over every random weight and bias.
pub(super) fn of(model: &ModelView) -> Result<f64> {
    sum(model, model.nodes().enumerate())
}

/// One node's part of it.
pub(crate) fn of_node(model: &ModelView, index: usize) -> Result<f64> {
    sum(model, model.node(index).map(|node| (index, node)))
}

fn sum(model: &ModelView, nodes: impl IntoIterator<Item = (usize, Node)>) -> Result<f64> {
    let (mut total, mut terms) = (0.0, 0);
    for (index, node) in nodes {
        let Some(family) = node.family() else { continue };
        let (Some(posterior), Some(prior)) = (model.posterior(index), model.prior(index)) else {
            bail!(Model, "the model has no prior, so it has no PAC-Bayes bound");
        };
        if family == Weights::Fixed {
            let same = |(own, prior): (Values, Values)| own.iter().eq(prior.iter());
            if posterior.tensors().into_iter().zip(prior.tensors()).all(same) {
                continue;
            }
            let number = index + 1;
            bail!(
                Model,
                "the fixed weights of operation {number} are not the prior's, so the KL divergence is infinite"
            );
        }
        for (posterior, prior) in [(posterior.weight, prior.weight), (posterior.bias, prior.bias)] {
            for index in 0..posterior.mean.len() {
                total += one_weight(family, at(&posterior, index), at(&prior, index));
                terms += 1;
            }
        }
    }
    Ok(after_roundings(total, terms))
}

fn at(distribution: &Distribution, index: usize) -> [f64; 2] {
    [distribution.mean, distribution.spread].map(|values| values.at(index).into())
}

fn one_weight(
    family: Weights,
    [mean, spread]: [f64; 2],
    [prior_mean, prior_spread]: [f64; 2],
) -> f64 {
    let (shift, ratio) = ((mean - prior_mean).abs() / prior_spread, spread / prior_spread);
    let (gain, log_ratio) = match family {
        Weights::Gaussian | Weights::Laplace if shift == 0.0 && ratio == 1.0 => return 0.0,
        Weights::Gaussian => ((shift * shift + ratio * ratio + 1.0) / 2.0, real::ln(ratio)),
        Weights::Laplace => (shift + ratio * real::exp(-shift / ratio), real::ln(ratio)),
        _ => return f64::INFINITY,
    };
    gain - 1.0 - log_ratio + TERM_ERROR * (gain + 1.0 + log_ratio.abs())
}
