//! Monte Carlo dropout, for classes and for numbers.

use super::situation::{Defaults, Situation};
use crate::base::error::{Result, bail};
use crate::guarantee::certify::Terms;
use crate::learn::dropout::Noise;
use crate::learn::net::{Body, LayerDefaults, Scale};
use crate::learn::tape::StandardLoss;
use crate::runtime::certificate::Method;
use crate::runtime::format::ModelView;
use crate::runtime::graph::{Activation, Weights};
use crate::runtime::preprocess::Outcome;
use crate::train::objective::Anchor;
use crate::train::plan::{Open, Plan};
use crate::train::schedule::Schedule;
use crate::train::{Annealing, Objective, Recipe, Trainer};
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

/// The draws of the averaged predictor.
pub(super) const DRAWS: u32 = 100;
/// The length scale of Gaussian and Laplace weights, whose spreads grow towards its inverse.
const LENGTH_SCALE_WITH_SPREADS: f32 = 1.0;
/// These three stand where the caller sets nothing, and there are too few rows for trials.
const DROP_RATE: f32 = 0.05;
const PRECISION: f64 = 10.0;
const WEIGHT_DECAY: f64 = 1e-6;

/// Whether the caller's settings are for weights that have no KL divergence.
pub(super) fn is_asked_for(trainer: &Trainer) -> bool {
    let decays = trainer.weight_decay.is_some() || trainer.objective == Some(Objective::L2);
    weights(trainer).map_or(decays, |weights| !weights.has_spread())
}

/// The weights that the caller asked for, at any rate if that is open.
pub(super) fn weights(trainer: &Trainer) -> Option<Weights> {
    trainer.weights.or(trainer.noise.map(|noise| noise.at(DROP_RATE)))
}

pub(super) fn open(trainer: &Trainer, recipe: Recipe, regress: bool) -> Open {
    let noise = trainer.noise.or((recipe == Recipe::Dropout).then_some(Noise::Dropout));
    Open {
        rate: noise.filter(|_| trainer.weights.is_none()),
        precision: regress && trainer.tau.is_none(),
    }
}

/// The share of the units to train on: four in five, or fewer if the intervals need the rest.
pub(super) fn training_fraction(units: usize, terms: &Terms) -> f64 {
    let delta = terms.delta / f64::from(terms.tries);
    let intervals = terms.requirement.filter(|requirement| requirement.rule().is_none());
    let needed =
        intervals.and_then(|own| crate::math::bound::rows_for_coverage(own.level, delta).ok());
    (1.0 - needed.map_or(0.0, |needed| (needed + 1) as f64 / units as f64)).clamp(0.3, 0.8)
}

pub(super) fn defaults(situation: &Situation, weights: Option<Weights>) -> Defaults {
    let has_spreads = weights.is_some_and(Weights::has_spread);
    let schedule = Schedule {
        objective: Objective::Elbo,
        samples: 1,
        epochs: (10_000 * 128 / situation.prior_rows.max(128)).max(20),
        batch: 128,
        rate: if situation.is_image { 0.003 } else { 0.01 },
        annealing: Annealing::Cosine,
        anchor: if has_spreads {
            Anchor::LengthScale(LENGTH_SCALE_WITH_SPREADS)
        } else {
            Anchor::Start
        },
        ..Schedule::PAPER
    };
    let body = Body::dense(if situation.is_image { &[256; 2] } else { &[50] });
    let style = LayerDefaults {
        activation: Activation::Relu,
        weights: Noise::Dropout.at(DROP_RATE),
        scale: Scale::Ordinary,
        learns_spreads: true,
    };
    Defaults { body, style, prior: schedule, posterior: schedule }
}

/// The Gaussian likelihood of precision τ, which is given in the target's own units.
pub(super) fn squared_loss(tau: Option<f64>, outcome: &Outcome) -> Result<StandardLoss> {
    let precision = tau.map_or(PRECISION, |tau| tau * outcome.scale() * outcome.scale());
    if !(1e-20..1e20).contains(&precision) {
        bail!(
            Settings,
            "tau must be a positive number near the inverse variance of the target's noise"
        );
    }
    Ok(StandardLoss::Squared { precision: precision as f32 })
}

/// What the caller's length scale or weight decay pulls the weights towards.
pub(super) fn anchor(
    trainer: &Trainer,
    objective: Objective,
    terms: &Terms,
) -> Result<Option<Anchor>> {
    let anchor = match (objective, trainer.length_scale, trainer.weight_decay) {
        (Objective::L2, ..) if trainer.lambda.is_some() => {
            bail!(Settings, "the l2 objective takes a weight decay, not a lambda")
        }
        (Objective::L2, None, decay) => match decay.unwrap_or(WEIGHT_DECAY) {
            decay @ 0.0..=1e6 => Anchor::WeightDecay(decay as f32),
            decay => bail!(Settings, "the weight decay must be from 0 to 1e6, not {decay}"),
        },
        (_, None, None) => return Ok(None),
        (Objective::Elbo, Some(scale), None) => match scale {
            1e-6..=1e6 => Anchor::LengthScale(scale as f32),
            _ => bail!(Settings, "the length scale must be from 1e-6 to 1e6, not {scale}"),
        },
        _ => bail!(
            Settings,
            "a length scale is for the elbo objective and a weight decay for l2, both with the \
             holdout method; each determines the other, so set only one"
        ),
    };
    if terms.method != Method::Holdout {
        bail!(
            Settings,
            "PAC-Bayes has a prior of its own; a length scale or a weight decay takes the holdout method"
        );
    }
    Ok(Some(anchor))
}

/// τ and the decay, and what the trials chose.
pub(super) fn summary(plan: &Plan, model: &ModelView) -> Option<String> {
    let tau = model.tau().map(|tau| format!("tau {}", three_digits(tau)));
    let decay = match plan.prior?.anchor {
        Anchor::Start => None,
        Anchor::LengthScale(scale) => Some(format!("length scale {scale}")),
        Anchor::WeightDecay(decay) => Some(format!("weight decay {decay:e}")),
    };
    let chosen = match (plan.open.rate, plan.open.precision) {
        (Some(_), true) => Some("drop rate and tau"),
        (Some(_), false) => Some("drop rate"),
        (None, is_open) => is_open.then_some("tau"),
    };
    let chosen = chosen.map(|chosen| format!("{chosen} chosen on the training rows"));
    let parts: Vec<_> = [tau, decay, chosen].into_iter().flatten().collect();
    (!parts.is_empty()).then(|| parts.join(", "))
}

fn three_digits(number: f64) -> String {
    let scientific = format!("{number:.2e}");
    match scientific.parse::<f64>() {
        Ok(rounded @ 1e-4..1e6) => format!("{rounded}"),
        _ => scientific,
    }
}
