//! The recipe that chooses from the shape of the data.

use super::{Defaults, Situation, paper};
use crate::certificate::Method;
use crate::data::Dataset;
use crate::net::{Body, Scale, Style};
use crate::preprocess::Features;
use crate::train::Objective;
use crate::train::plan::{Annealing, Schedule};

/// Smaller images have too few pixels to pool gradients over.
const SMALLEST_SIDE: usize = 12;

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

pub(super) fn prior_fraction(_units: usize, _method: Method) -> f64 {
    0.5
}

pub(super) fn defaults(situation: &Situation, _body: Option<&Body>) -> Defaults {
    let schedule = |rows: usize, objective| Schedule {
        objective,
        samples: 1,
        epochs: (3000 * 256 / rows.max(256)).clamp(10, 500),
        rate: 0.03,
        annealing: Annealing::Cosine,
        ..paper::schedule()
    };
    Defaults {
        body: Body::dense(&[200]),
        style: Style {
            scale: Scale::BySpread { hidden_means: 2.0 },
            learns_spreads: true,
            ..Style::PAPER
        },
        prior: Schedule {
            kl_discount: 0.01,
            ..schedule(situation.prior_rows, Objective::FixLambda)
        },
        posterior: schedule(situation.bound_rows, Objective::Kl),
    }
}
