//! Estimators of a stochastic network's mean output, `F(x) = E[f(x)]`, and of its gradient.
//!
//! Equation numbers are those of Biggs and Guedj (2021). Each estimator can be studied on its own,
//! through [`Estimator::on`], or given to a [`Tape`](crate::learn::Tape) or a
//! [`Trainer`](crate::Trainer). All give a value, a gradient and the measured variance of each, and a
//! [`MomentTest`] tests those, or your own estimator's, against theory.
//!
//! ```
//! use certinet::estimator::{Estimator, PartialAggregate, Reinforce};
//! use certinet::{Body, Layer, Network};
//!
//! let (network, row) = (Network::new(&Body::dense(&[8]), 2, Layer::dense(1), 0)?, [1.0, -0.5]);
//! let plain = Reinforce::new().on(&network, 1, 7)?.measure_gradient(&row, &[1.0], 1000)?;
//! let aggregated = PartialAggregate::new().on(&network, 1, 7)?.measure_gradient(&row, &[1.0], 1000)?;
//! assert!(aggregated.variance.value < plain.variance.value); // Proposition 1
//! assert!(aggregated.variance.means.last() < plain.variance.means.last()); // Proposition 2
//! # Ok::<(), certinet::Error>(())
//! ```

mod estimates;
mod measured;
mod moment_test;
mod tree;

pub use estimates::{Estimates, Gradient};
pub use measured::Measured;
pub use moment_test::{ConfidenceInterval, MomentTest};

use crate::base::error::Result;
use crate::learn::net::Network;
use crate::learn::tape::{GradientRule, MAX_EXACT_WIDTH, Sampling, Scheme};
use crate::math::noise::Seed;
use core::fmt::Debug;

/// A way to estimate a network's mean output and its gradient. It names one of the tape's own rules,
/// so it cannot be implemented elsewhere: the example `own_estimator` shows the way for yours.
pub trait Estimator: Copy + Debug + Send + Sync + sealed::Sealed {
    /// Prepares to estimate with `samples` draws a row, the paper's `T`.
    fn on(self, network: &Network, samples: usize, seed: impl Into<Seed>) -> Result<Estimates<'_>> {
        Estimates::new(network, self.kind().0, samples, seed.into())
    }
}

pub(crate) mod sealed {
    /// Keeps the scheme out of the public interface.
    pub struct HiddenScheme(pub(crate) crate::learn::tape::Scheme);

    pub trait Sealed {
        fn kind(self) -> HiddenScheme;
    }
}

/// Training keeps its estimator as a scheme.
impl Estimator for Scheme {}

impl sealed::Sealed for Scheme {
    fn kind(self) -> sealed::HiddenScheme {
        sealed::HiddenScheme(self)
    }
}

macro_rules! estimator {
    ($(#[$doc:meta])* $name:ident { aggregates: $aggregates:expr, rule: $rule:expr, sampling: $sampling:expr }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[must_use]
        pub struct $name(pub(crate) Scheme);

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
            fn kind(self) -> sealed::HiddenScheme {
                sealed::HiddenScheme(self.0)
            }
        }
    };
}

estimator! {
    /// The mean of the outputs of `T` drawn networks (Equations 3 and 7).
    ///
    /// Its gradient is pathwise, so the whole network must be differentiable. Under a sign output,
    /// which a [`Network`] has by default, [`Reinforce`] gives the gradient of these outputs.
    MonteCarlo { aggregates: false, rule: GradientRule::Pathwise, sampling: Sampling::Local }
}

estimator! {
    /// Draws the hidden layers, and integrates the last one out (Equations 6 and 8).
    ///
    /// A sign, identity, ReLU or probit output has an aggregate. It is smooth, so the gradient is
    /// pathwise even under a sign.
    ///
    /// With Laplace weights, a sign's aggregate is a quadrature whose error is below 1e-5. For other
    /// outputs each weight is written as a normal of random variance, and that variance is drawn.
    PartialAggregate { aggregates: true, rule: GradientRule::Pathwise, sampling: Sampling::Local }
}

estimator! {
    /// [`MonteCarlo`]'s outputs, with the gradient `f(x) · ∇ ln q(θ)`, which needs no derivative of
    /// the network. Each row draws its own weights.
    Reinforce { aggregates: false, rule: GradientRule::WeightScores, sampling: Sampling::Direct }
}

estimator! {
    /// For sign units: draws each given its input, and uses the score of that draw (Equations 9 and
    /// 10) under an aggregated last layer.
    ///
    /// Its usual form has two reductions of variance, which [`paper`](Self::paper) lacks. It sums
    /// over both values of each unit in the last hidden layer, and elsewhere subtracts the mean cost
    /// of the other `T − 1` draws.
    ///
    /// ```
    /// use certinet::estimator::{ConditionalSign, Estimator, Exact};
    /// use certinet::{Activation, Body, Layer, Network};
    ///
    /// let mut body = Body::new();
    /// body.layer(Body::INPUT, Layer::dense(3).activation(Activation::Sign));
    /// let network = Network::new(&body, 2, Layer::dense(1), 0)?;
    /// let sampled = ConditionalSign::new().on(&network, 1000, 7)?.gradient(&[1.0, -0.5], &[1.0])?;
    /// let exact = Exact::new().on(&network, 1, 7)?.gradient(&[1.0, -0.5], &[1.0])?;
    /// assert!(sampled.means.iter().zip(&exact.means).all(|(a, b)| (a - b).abs() < 0.1));
    /// # Ok::<(), certinet::Error>(())
    /// ```
    ConditionalSign {
        aggregates: true,
        rule: GradientRule::SignScores { baseline: true, summed: true },
        sampling: Sampling::Local
    }
}

estimator! {
    /// The mean output and its gradient without sampling: Equation 2 for one layer, and Equation 9
    /// by dynamic programming for a chain of dense Gaussian sign layers. It ignores `T`.
    ///
    /// The work is linear in the depth and exponential in the width, so it refuses a hidden layer of
    /// more than [`MAX_WIDTH`](Self::MAX_WIDTH) units. In training on the error of three or more
    /// classes, the right class's output is still drawn.
    ///
    /// ```
    /// use certinet::estimator::{Estimator, Exact};
    /// use certinet::{Body, Layer, Network};
    ///
    /// let mut network = Network::new(&Body::new(), 2, Layer::dense(1).without_bias(), 0)?;
    /// network.means_mut().copy_from_slice(&[1.0, 0.5]);
    /// let outputs = Exact::new().on(&network, 1, 0)?.outputs(&[3.0, 4.0])?;
    /// assert!((outputs[0] - 0.682_689).abs() < 1e-5); // erf(5 / (√2 · 5))
    /// # Ok::<(), certinet::Error>(())
    /// ```
    Exact { aggregates: true, rule: GradientRule::Exact, sampling: Sampling::Local }
}

estimator! {
    /// PBGNet (Letarte et al., 2019): a chain of sign layers in which every hidden unit has its own
    /// copy of all the layers below it, so that a layer's units are independent.
    ///
    /// It draws `T` patterns for each layer from the mean of its chances. That is biased from two
    /// hidden layers on; [`exact`](Self::exact) is not. Training pays the tree's
    /// [`divergence`](Self::divergence).
    ///
    /// A trained model is always saved and certified as the ordinary network with the learnt
    /// weights. With one hidden layer that is the tree, and a [vote](crate::Predictor::Vote)'s
    /// certificate has PBGNet's factor of two. With more, training warns that it is not.
    Tree { aggregates: true, rule: GradientRule::Tree { is_exact: false }, sampling: Sampling::Local }
}

impl Exact {
    /// The most units in a hidden layer.
    pub const MAX_WIDTH: usize = MAX_EXACT_WIDTH;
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
    pub const fn baseline_only() -> Self {
        Self::new().reductions(true, false)
    }

    /// Equation 10 with the sum over the last hidden layer's values alone.
    pub const fn summed_only() -> Self {
        Self::new().reductions(false, true)
    }

    const fn reductions(self, baseline: bool, summed: bool) -> Self {
        Self(Scheme { rule: GradientRule::SignScores { baseline, summed }, ..self.0 })
    }
}
