//! Everything that a run will do, once the recipe has filled in what the caller left open.

use super::Objective;
use crate::certify::Terms;
use crate::error::{Result, bail};
use crate::format::Likelihood;
use crate::graph::Node;
use crate::net::{Body, Layer, Style};
use crate::tape::{Loss, Scheme};

/// How the learning rate falls.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Annealing {
    /// By half, whenever an evaluation is no better than either of the two before it.
    Halving,
    /// Along half a cosine, to 0 at the last step.
    Cosine,
}

/// How one stage trains.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Schedule {
    pub objective: Objective,
    pub loss: Loss,
    pub scheme: Scheme,
    pub samples: usize,
    pub epochs: usize,
    pub batch: usize,
    pub rate: f32,
    /// The learning rate of the log spreads, as a multiple of `rate`.
    pub spread_rate: f32,
    pub annealing: Annealing,
    /// λ, or where it starts. By default it is the number of rows over `kl_discount`.
    pub lambda: Option<f64>,
    pub kl_discount: f64,
    /// What a learnt prior's spreads are multiplied by at the end. Noise regularises training, but
    /// only adds to the error of what is certified.
    pub narrowing: f32,
}

impl Schedule {
    pub(super) fn check(&self, nodes: &[Node]) -> Result<()> {
        if self.batch == 0 {
            bail!(Settings, "a batch needs at least one row");
        } else if !(self.rate > 0.0 && self.rate.is_finite()) {
            bail!(Settings, "the learning rate must be a positive number, not {}", self.rate);
        } else if let Some(lambda) =
            self.lambda.filter(|&lambda| !(lambda > 1.0 && lambda.is_finite()))
        {
            bail!(Settings, "lambda must be a number above 1, not {lambda}");
        }
        self.scheme.check_value(nodes, self.loss, self.samples)?;
        self.scheme.check_gradient(nodes, self.loss)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Plan {
    pub body: Body,
    pub last: Layer,
    pub style: Style,
    /// Training on the prior's rows. For a hold-out certificate it is all the training there is.
    pub prior: Option<Schedule>,
    /// Training on the bound's rows.
    pub posterior: Option<Schedule>,
    /// The inverse deviation of the prior that the dropout family decays towards.
    pub length_scale: f32,
    pub terms: Terms,
}

impl Plan {
    pub(super) fn schedules(&self) -> impl Iterator<Item = &Schedule> {
        self.prior.iter().chain(&self.posterior)
    }

    /// What the outputs mean after the last stage, and a Gaussian likelihood's deviation.
    pub(super) fn likelihood(&self) -> (Likelihood, f32) {
        match self.schedules().last().map(|schedule| schedule.loss) {
            Some(Loss::Softmax) => (Likelihood::Softmax, 1.0),
            Some(Loss::Squared { precision }) => {
                (Likelihood::Gaussian, crate::real::sqrt(1.0 / f64::from(precision)) as f32)
            }
            _ => (Likelihood::Margin, 1.0),
        }
    }
}
