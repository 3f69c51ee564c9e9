//! Everything that a run will do, once the recipe has filled in what the caller left open.

use super::Objective;
use super::choice::Open;
use crate::certify::Terms;
use crate::error::{Result, bail};
use crate::format::Likelihood;
use crate::graph::{Node, Weights};
use crate::named::named;
use crate::net::{Body, Layer, Network, Style, decay_prior};
use crate::tape::{Loss, Scheme, Variables};

/// The dropout family's length scale, unless the caller sets it: Gal's.
const LENGTH_SCALE: f32 = 0.01;

named! {
    /// How the learning rate falls.
    pub enum Annealing {
        /// By half, whenever an evaluation is no better than either of the two before it.
        Halving = (0, "halving"),
        /// Along half a cosine, to 0 at the last step.
        Cosine = (1, "cosine"),
        /// Not at all.
        Constant = (2, "constant"),
    }
}

/// What training on the prior's rows pulls the weights towards.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Anchor {
    /// The distribution that they start with.
    Start,
    /// A prior around 0, with the inverse of this for its spread.
    LengthScale(f32),
    /// 0, by this multiple of their squares.
    WeightDecay(f32),
}

impl Anchor {
    /// The distribution from which the objective measures `network`'s divergence.
    pub(super) fn variables(self, network: &Network) -> Result<Variables> {
        let mut families = network.nodes.iter().filter_map(|node| Some(node.linear()?.weights));
        Ok(match self {
            Self::Start if families.all(Weights::has_spread) => network.variables.clone(),
            Self::Start => decay_prior(network, |_| LENGTH_SCALE),
            Self::LengthScale(length_scale) => decay_prior(network, |_| length_scale),
            Self::WeightDecay(_) if families.any(Weights::has_spread) => bail!(
                Settings,
                "weight decay is for the dropout family; Gaussian and Laplace weights take the \
                 elbo objective and a length scale"
            ),
            // At this length scale the divergence is the sum of the squares.
            Self::WeightDecay(_) => decay_prior(network, |weights| {
                crate::real::sqrt(2.0 / f64::from(weights.second_moment())) as f32
            }),
        })
    }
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
    pub anchor: Anchor,
}

impl Schedule {
    /// For regression, τ in the network's units.
    pub(super) fn precision(&self) -> Option<f32> {
        if let Loss::Squared { precision } = self.loss { Some(precision) } else { None }
    }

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
