//! Estimators of a stochastic network's mean output, `F(x) = E[f(x)]`, and of its gradient.
//!
//! Equation numbers are those of Biggs and Guedj (2021). Each estimator can be studied on its own,
//! through [`Estimator::on`], or given to a [`Trainer`](crate::Trainer).
//!
//! ```
//! use certinet::estimator::{Estimator, MonteCarlo, PartialAggregate};
//! use certinet::{Body, Layer, Network};
//!
//! let network = Network::new(&Body::dense(&[8]), [1, 1, 2], Layer::dense(1), 0)?;
//! let copies = [1.0, -0.5].repeat(1000);
//! let spread = |estimates: Vec<f32>| estimates.iter().map(|f| f * f).sum::<f32>();
//! let plain = MonteCarlo::new().on(&network, 1, 7)?.outputs(&copies)?;
//! let aggregated = PartialAggregate::new().on(&network, 1, 7)?.outputs(&copies)?;
//! assert!(spread(aggregated) < spread(plain)); // Proposition 1
//! # Ok::<(), certinet::Error>(())
//! ```

mod estimates;

pub use estimates::{Estimates, Gradient};

use crate::error::Result;
use crate::net::Network;
use crate::noise::Seed;
use crate::tape::{Rule, Sampling, Scheme};

/// A way to estimate a network's mean output and its gradient. It cannot be implemented elsewhere.
pub trait Estimator: Copy + sealed::Sealed {
    /// Prepares to estimate with `samples` draws a row, the paper's `T`.
    fn on(self, network: &Network, samples: usize, seed: impl Into<Seed>) -> Result<Estimates<'_>> {
        Estimates::new(network, self.kind().0, samples, seed.into())
    }
}

pub(crate) mod sealed {
    /// Keeps the scheme out of the public interface.
    pub struct Kind(pub(crate) crate::tape::Scheme);

    pub trait Sealed {
        fn kind(self) -> Kind;
    }
}

macro_rules! estimator {
    ($(#[$doc:meta])* $name:ident { aggregates: $aggregates:expr, rule: $rule:expr, sampling: $sampling:expr }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[must_use]
        pub struct $name(Scheme);

        impl $name {
            /// The estimator in its usual form.
            pub const fn new() -> Self {
                Self(Scheme { aggregates: $aggregates, rule: $rule, sampling: $sampling })
            }
        }

        impl Default for $name {
            fn default() -> Self {
                Self::new()
            }
        }

        impl Estimator for $name {}

        impl sealed::Sealed for $name {
            fn kind(self) -> sealed::Kind {
                sealed::Kind(self.0)
            }
        }
    };
}

estimator! {
    /// The mean of the outputs of `T` drawn networks (Equations 3 and 7).
    ///
    /// Its gradient is pathwise, so the whole network must be differentiable.
    MonteCarlo { aggregates: false, rule: Rule::Pathwise, sampling: Sampling::Local }
}

estimator! {
    /// Draws the hidden layers, and integrates the last one out (Equations 6 and 8).
    ///
    /// A sign, identity, ReLU or probit output has an aggregate. It is smooth, so the gradient is
    /// pathwise even under a sign.
    PartialAggregate { aggregates: true, rule: Rule::Pathwise, sampling: Sampling::Local }
}

estimator! {
    /// [`MonteCarlo`]'s outputs, with the gradient `f(x) · ∇ ln q(θ)`, which needs no derivative of
    /// the network. Each row draws its own weights.
    Reinforce { aggregates: false, rule: Rule::WeightScores, sampling: Sampling::Direct }
}

estimator! {
    /// For sign units: draws each given its input, and uses the score of that draw (Equations 9 and
    /// 10) under an aggregated last layer.
    ///
    /// Its usual form has two reductions of variance, which [`paper`](Self::paper) lacks. It sums
    /// over both values of each unit in the last hidden layer, and elsewhere subtracts the mean cost
    /// of the other `T − 1` draws.
    ConditionalSign {
        aggregates: true,
        rule: Rule::SignScores { baseline: true, summed: true },
        sampling: Sampling::Local
    }
}

impl MonteCarlo {
    /// How the weights are drawn. The default is [`Sampling::Local`].
    pub const fn sampling(self, sampling: Sampling) -> Self {
        Self(Scheme { sampling, ..self.0 })
    }
}

impl PartialAggregate {
    /// How the hidden weights are drawn. The default is [`Sampling::Local`].
    pub const fn sampling(self, sampling: Sampling) -> Self {
        Self(Scheme { sampling, ..self.0 })
    }
}

impl Reinforce {
    /// The cheaper form of section 6, in which the rows of a batch share each draw of the weights.
    pub const fn shared() -> Self {
        Self(Scheme { sampling: Sampling::Shared, ..Self::new().0 })
    }
}

impl ConditionalSign {
    /// Equation 10 as printed.
    pub const fn paper() -> Self {
        Self::new().reductions(false, false)
    }

    /// Equation 10 with the leave-one-out baseline alone.
    pub const fn with_baseline() -> Self {
        Self::new().reductions(true, false)
    }

    /// Equation 10 with the sum over the last hidden layer's values alone.
    pub const fn summed() -> Self {
        Self::new().reductions(false, true)
    }

    const fn reductions(self, baseline: bool, summed: bool) -> Self {
        Self(Scheme { rule: Rule::SignScores { baseline, summed }, ..self.0 })
    }
}
