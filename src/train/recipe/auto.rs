//! The recipe that chooses from the shape of the data.

use super::images::SMALLEST_SIDE;
use super::situation::{Defaults, Situation};
use crate::data::Dataset;
use crate::learn::net::{Body, LayerDefaults, Scale};
use crate::runtime::certificate::Predictor;
use crate::runtime::format::ModelView;
use crate::runtime::graph::Activation;
use crate::runtime::preprocess::Features;
use crate::train::schedule::Schedule;
use crate::train::{Annealing, Objective, Trainer, validated};
use alloc::vec::Vec;

/// A convolution that the caller asked for is meant for the pixels.
pub(super) fn features(data: &Dataset, body: Option<&Body>) -> Features {
    let is_large =
        data.image_shape().is_some_and(|[height, width, _]| height.min(width) >= SMALLEST_SIDE);
    if is_large && !body.is_some_and(Body::has_convolutions) {
        Features::Gradients
    } else {
        Features::Raw
    }
}

/// Ramps multiply the features, so they pay only under a learnt prior, which gets their weights for
/// nothing. Unless validation may leave them out, each column must also have many rows.
pub(super) fn ramps(data: &Dataset, fraction: f64, is_validated: bool, trainer: &Trainer) -> u8 {
    if is_validated && trainer.body.is_none() {
        // A group's size is data like any other, so units stand for rows.
        validated::ramps(
            (data.units() as f64 * fraction) as usize,
            data.inputs(),
            trainer.max_weights,
        )
    } else if fraction > 0.0
        && data.units() >= 1500 * data.inputs()
        && trainer.max_weights.is_none()
    {
        16
    } else {
        0
    }
}

/// A recipe's dense `body`, narrowed until the network has at most so many weights, if it can be.
pub(super) fn within(body: Body, ends: [usize; 2], max_weights: Option<usize>) -> Body {
    let (Some(widths), Some(most)) = (body.dense_widths(), max_weights) else { return body };
    let narrowed = |widest: usize| Vec::from_iter(widths.iter().map(|&own| own.min(widest)));
    let mut choices = (2..=widths.iter().copied().max().unwrap_or(0)).rev().map(narrowed);
    let widths = choices.find(|widths| validated::dense_weights(ends, widths) <= most);
    Body::dense(&widths.unwrap_or_default())
}

/// The prior's share of the units. More gives a better model, but leaves fewer for the bound. That
/// pays with many rows, or if the prior is validated and the bound `counts_all` the rest (no groups,
/// no requirement), and most for a convolutional network.
pub(super) fn prior_fraction(units: usize, counts_all: bool, takes_pixels: bool) -> f64 {
    match (units >= 10_000, counts_all) {
        (true, true) if takes_pixels => 0.75,
        (false, false) => 0.5,
        _ => 0.6,
    }
}

/// Whether the caller's settings are for a network that trains with noise. Any other is better
/// trained without, under validation.
pub(super) fn asks_for_noise(trainer: &Trainer, regress: bool) -> bool {
    macro_rules! any {
        ($($setting:ident)*) => { $(trainer.$setting.is_some())||* };
    }
    any!(weights noise scheme sampling samples learn_spreads output_activation)
        || any!(objective lambda tau length_scale weight_decay)
        || regress && trainer.draws.is_some()
        || trainer.activation == Some(Activation::Sign)
        || trainer.body.as_ref().is_some_and(|body| {
            body.sets_weights() || body.has_activation(Activation::Sign, &LayerDefaults::PAPER)
        })
        || matches!(trainer.predictor, Some(Predictor::Vote { .. } | Predictor::Average { .. }))
}

pub(super) fn defaults(situation: &Situation, trainer: &Trainer) -> Defaults {
    let Situation { learns_prior, is_image, .. } = *situation;
    let outputs = ModelView::outputs_for(situation.classes);
    // Without a learnt prior every weight costs KL, and a hidden layer takes many rows to pay for.
    let rows_per_weight = if is_image { 50 } else { 500 };
    let is_linear =
        !learns_prior && situation.bound_rows < rows_per_weight * situation.width * outputs;
    let body =
        if is_linear { Body::new() } else { Body::dense(&[if is_image { 200 } else { 100 }]) };
    let scale = Scale::BySpread { hidden_means: if learns_prior { 2.0 } else { 3.0 } };
    let posterior = match (learns_prior, is_linear) {
        (true, _) => schedule(situation.bound_rows, 500, 0.01),
        (false, true) => schedule(situation.bound_rows, 10_000, 0.06),
        (false, false) => schedule(situation.bound_rows, 8000, 0.03),
    };
    Defaults {
        body,
        style: LayerDefaults { scale, learns_spreads: true, ..LayerDefaults::PAPER },
        prior: prior(situation, trainer),
        posterior: Schedule { objective: Objective::Kl, ..posterior },
    }
}

/// The prior trains with noisy weights, held loosely to where they started.
fn prior(situation: &Situation, trainer: &Trainer) -> Schedule {
    // A likelihood learns tables and many classes better, but only a smooth network has its gradient.
    let is_smooth = trainer.scheme.is_none()
        && trainer.output_activation.is_none()
        && trainer.activation != Some(Activation::Sign)
        && !trainer
            .body
            .as_ref()
            .is_some_and(|body| body.has_activation(Activation::Sign, &LayerDefaults::PAPER));
    let by_likelihood = is_smooth && (!situation.is_image || situation.classes > 20);
    Schedule {
        objective: if by_likelihood { Objective::Elbo } else { Objective::FixLambda },
        kl_discount: if by_likelihood { 0.05 } else { 0.005 },
        narrowing: 0.1,
        ..schedule(situation.prior_rows, 5000.max(situation.prior_rows / 25), 0.03)
    }
}

/// About so many steps, in whole epochs. Few rows get small batches and fewer steps.
fn schedule(rows: usize, steps: usize, rate: f32) -> Schedule {
    let batch = (rows / 16).clamp(32, 256);
    let epochs = (steps * batch).div_ceil(rows.max(batch)).min(300);
    Schedule { samples: 1, batch, epochs, rate, annealing: Annealing::Cosine, ..Schedule::PAPER }
}
