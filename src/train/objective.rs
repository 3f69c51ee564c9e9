//! What a stage minimises, and how its learning rate falls.

use crate::base::error::Result;
use crate::base::named::named;
use crate::learn::net::Network;
use crate::learn::{Constant, Cosine, Divergence, Halving, RateSchedule};
use crate::runtime::graph::Weights;
use alloc::boxed::Box;

/// The dropout family's length scale, unless the caller sets it: Gal's.
const LENGTH_SCALE: f32 = 0.01;

named! {
    /// What training minimises.
    pub enum Objective {
        /// `error + KL/λ` for one λ, by default the number of rows (Equation 12).
        FixLambda = (0, "fix-lambda"),
        /// The same, while `ln λ` descends Catoni's bound.
        OptimLambda = (1, "optim-lambda"),
        /// Maurer's bound itself.
        Kl = (2, "kl"),
        /// Minus the evidence lower bound: the negative log-likelihood, plus KL over the rows.
        Elbo = (3, "elbo"),
        /// The cross-entropy or half the squared error, plus a weight decay times the sum of the
        /// squared weights and biases. For the dropout family it is the ELBO in other units.
        L2 = (4, "l2"),
    }
}

named! {
    /// How the learning rate falls.
    pub enum Annealing {
        /// By half, whenever an evaluation is no better than either of the two before it.
        Halving = (0, "halving"),
        /// Along half a cosine, to 0 at the last step.
        Cosine = (1, "cosine"),
        /// Not at all.
        Constant = (2, "constant"),
        /// Along a line to 0 at the last step, after it has risen from 0 over the first fifth.
        OneCycle = (3, "one-cycle"),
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

impl Annealing {
    /// The schedule for a stage of so many steps.
    pub(super) fn over(self, steps: u64) -> Box<dyn RateSchedule + Send + Sync> {
        match self {
            Self::Halving => Box::new(Halving::new()),
            Self::Cosine => Box::new(Cosine::new(steps)),
            Self::Constant => Box::new(Constant),
            Self::OneCycle => Box::new(OneCycle { steps }),
        }
    }
}

/// The one-cycle schedule of Smith (2018), with straight sides.
struct OneCycle {
    steps: u64,
}

impl RateSchedule for OneCycle {
    fn factor(&self, step: u64) -> f32 {
        const RISE: f64 = 0.2;
        let done = (step as f64 + 0.5) / self.steps.max(1) as f64;
        (done / RISE).min((1.0 - done) / (1.0 - RISE)).max(0.0) as f32
    }
}

impl Anchor {
    /// The objective's KL term, for a stage that starts from `network`.
    pub(super) fn divergence(self, network: &Network) -> Result<Divergence> {
        match self {
            Self::Start if Weights::without_divergence(network.families()).is_none() => {
                Divergence::new(network)
            }
            Self::Start => Divergence::length_scale(network, LENGTH_SCALE),
            Self::LengthScale(length_scale) => Divergence::length_scale(network, length_scale),
            Self::WeightDecay(_) => Divergence::weight_decay(network),
        }
    }
}
