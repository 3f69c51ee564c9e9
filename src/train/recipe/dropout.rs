//! Monte Carlo dropout, for classes and for numbers.

use super::{Defaults, Situation, paper};
use crate::certify::Terms;
use crate::error::{Result, bail};
use crate::graph::{Activation, Weights};
use crate::net::{Body, Scale, Style};
use crate::preprocess::Outcome;
use crate::tape::Loss;
use crate::train::Objective;
use crate::train::plan::{Annealing, Schedule};

/// The draws of the averaged predictor.
pub(super) const DRAWS: u32 = 100;
pub(super) const LENGTH_SCALE: f32 = 0.01;

/// The share of the units to train on: four in five, or fewer if the intervals need the rest.
pub(super) fn training_fraction(units: usize, terms: &Terms) -> f64 {
    let delta = terms.delta / f64::from(terms.tries);
    let needed =
        terms.coverage.and_then(|coverage| crate::bound::rows_for_coverage(coverage, delta).ok());
    (1.0 - needed.map_or(0.0, |needed| (needed + 1) as f64 / units as f64)).clamp(0.3, 0.8)
}

pub(super) fn defaults(situation: &Situation) -> Defaults {
    let schedule = Schedule {
        objective: Objective::Elbo,
        samples: 1,
        epochs: (10_000 * 128 / situation.prior_rows.max(128)).max(20),
        batch: 128,
        rate: 0.003,
        annealing: Annealing::Cosine,
        ..paper::schedule()
    };
    let (body, drop_rate) =
        if situation.is_image { (Body::dense(&[256; 2]), 0.2) } else { (Body::dense(&[50]), 0.01) };
    let weights = Weights::Dropout { drop_rate };
    let style = Style {
        activation: Activation::Relu,
        weights,
        scale: Scale::Ordinary,
        learns_spreads: false,
    };
    Defaults { body, style, prior: schedule, posterior: schedule }
}

/// The Gaussian likelihood of precision τ, which is given in the target's own units.
pub(super) fn squared_loss(tau: Option<f64>, outcome: &Outcome) -> Result<Loss> {
    let precision = tau.map_or(10.0, |tau| tau * outcome.scale() * outcome.scale());
    if !(1e-20..1e20).contains(&precision) {
        bail!(
            Settings,
            "tau must be a positive number near the inverse variance of the target's noise"
        );
    }
    Ok(Loss::Squared { precision: precision as f32 })
}
