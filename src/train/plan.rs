//! Everything that a run will do, once the recipe has filled in what the caller left open.

use super::schedule::Schedule;
use super::validated::Validation;
use crate::guarantee::certify::Terms;
use crate::learn::dropout::Noise;
use crate::learn::net::{Body, Layer, LayerDefaults};
use crate::learn::tape::StandardLoss;
use crate::runtime::format::OutputMeaning;

/// What a plan leaves to the trials.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Open {
    /// The noise whose rate is open.
    pub rate: Option<Noise>,
    pub precision: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Plan {
    pub body: Body,
    pub last: Layer,
    pub style: LayerDefaults,
    /// Training on the prior's rows. For a hold-out certificate it is all the training there is.
    pub prior: Option<Schedule>,
    /// If that training is of networks without noise, which validation stops and chooses.
    pub validation: Option<Validation>,
    /// Training on the bound's rows.
    pub posterior: Option<Schedule>,
    /// What trials on the prior's rows choose, in place of the values above.
    pub open: Open,
    pub terms: Terms,
}

impl Plan {
    pub(super) fn schedules(&self) -> impl Iterator<Item = &Schedule> {
        self.prior.iter().chain(&self.posterior)
    }

    pub(super) fn precision(&self) -> Option<f32> {
        self.prior?.precision()
    }

    /// What the outputs mean after the last stage, and a Gaussian likelihood's deviation.
    pub(super) fn likelihood(&self) -> (OutputMeaning, f32) {
        match self.schedules().last().map(|schedule| schedule.loss) {
            Some(StandardLoss::CrossEntropy) => (OutputMeaning::Softmax, 1.0),
            Some(StandardLoss::Squared { precision }) => (
                OutputMeaning::Gaussian,
                crate::math::real::sqrt(1.0 / f64::from(precision)) as f32,
            ),
            _ => (OutputMeaning::Margin, 1.0),
        }
    }
}
