//! The networks that an existing model becomes. They depend on the model alone, and verification
//! makes them again, so how they are made is frozen with the file format.

use crate::base::error::{Result, bail};
use crate::data::Encoding;
use crate::guarantee::audit::{Learnt, Lineage};
use crate::learn::net::Network;
use crate::math::real;
use crate::runtime::certificate::Method;
use crate::runtime::graph::{Activation, Weights};
use crate::runtime::model::Model;
use crate::train::prior_training::{PriorInputs, PriorTraining};
use crate::train::retyping::{retyped, root_mean_square, with_gaussian_head};

/// The ends of the grid of prior deviations, as shares of the length of a last unit's weights.
/// With the least, the noise changes hardly an answer; with more than the most, it costs more
/// answers than the posterior's freedom gains.
const DEVIATIONS: [f64; 2] = [0.008, 0.128];
/// The error that λ is fixed for, since no row may tell. If the KL is small, it gives a lower bound
/// than Maurer's inequality for any error from 2 % to 50 %.
const EXPECTED_ERROR: f64 = 0.1;

/// The model's mean weights, as ordinary layers that each learn in steps of their own size.
pub(super) fn without_noise(model: &Model) -> Result<Network> {
    let stored = Network::try_from(model)?;
    let last = stored.nodes.len() - 1;
    if stored.nodes[..last].iter().any(|node| node.activation == Activation::Sign) {
        bail!(Model, "a network with hidden sign units cannot be adapted, as it needs its noise");
    }
    let output = if model.view().classes() == 0 { Activation::Identity } else { Activation::Sign };
    let mut network =
        Network::from_layers(retyped(&stored, |_| Weights::Fixed, output)?, &stored.layers());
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
///
/// A narrow prior keeps the KL small, and so expects an error. A wide one cannot foresee its λ.
pub(super) fn with_noise(network: &Network, attempt: u32, tries: u32) -> Result<Learnt> {
    let ([least, most], place) = (DEVIATIONS, (f64::from(attempt) + 0.5) / f64::from(tries));
    let prior = with_gaussian_head(network, least * real::exp(place * real::ln(most / least)))?;
    Ok(Learnt { expected_error: (place <= 0.5).then_some(EXPECTED_ERROR), ..prior.into() })
}

/// The prior, or a hold-out's network, that adapting `base` gives under a model's stored settings.
pub(in crate::train) fn repeat(
    base: &Model,
    lineage: &Lineage,
    encoding: &Encoding,
) -> Result<Learnt> {
    let Lineage { model, provenance, rows, compute, .. } = *lineage;
    let mut network = without_noise(base)?;
    if let Some(record) = &provenance.training {
        let inputs = PriorInputs {
            rows,
            encoding,
            seed: super::settings::tuning_seed(provenance.seed),
            compute,
        };
        network = PriorTraining::from_bytes(record)?.repeat(network, inputs)?.network;
    }
    match model.certificate().filter(|own| own.method == Method::PacBayes) {
        Some(certificate) => with_noise(&network, provenance.attempt, certificate.tries),
        None => Ok(network.into()),
    }
}
