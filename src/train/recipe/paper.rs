//! The protocol of section 6 of Biggs and Guedj.

use super::situation::Defaults;
use crate::learn::estimator::PartialAggregate;
use crate::learn::estimator::sealed::Sealed;
use crate::learn::net::{Body, Style};
use crate::learn::tape::Loss;
use crate::train::Objective;
use crate::train::schedule::{Anchor, Annealing, Schedule};

/// The learning rate and `T` are from the paper's grid.
pub(super) fn schedule() -> Schedule {
    Schedule {
        objective: Objective::FixLambda,
        loss: Loss::Error,
        scheme: PartialAggregate::new().kind().0,
        samples: 10,
        epochs: 200,
        batch: 256,
        rate: 0.01,
        spread_rate: 1.0 / 3.0,
        annealing: Annealing::Halving,
        lambda: None,
        kl_discount: 1.0,
        narrowing: 1.0,
        anchor: Anchor::Start,
    }
}

pub(super) fn defaults() -> Defaults {
    Defaults {
        body: Body::dense(&[100; 3]),
        style: Style::PAPER,
        prior: schedule(),
        posterior: schedule(),
    }
}
