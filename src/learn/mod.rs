//! Networks, the tape, losses, optimisers and estimators: all that a training loop is made of.
//!
//! One step on `mean loss + KL/λ` has four parts. Each but the first is a trait that you can
//! implement, and [`Trainer`](crate::Trainer) takes its steps through the same ones.
//!
//! | Part | Type or trait | Built in |
//! |---|---|---|
//! | The gradient of a batch's loss | [`Tape`] | each [`estimator`] |
//! | The loss | [`Loss`] | [`StandardLoss`] |
//! | The pull towards the prior | [`KlTerm`] | [`Divergence`] |
//! | The update | [`Optimizer`], [`RateSchedule`] | [`Adam`]; [`Constant`], [`Cosine`], [`Halving`] |
//!
//! An operation of your own is a [`Differentiable`], and [`check_gradient`] tests any derivative. To
//! certify what a loop has learnt, take its network and rows from a [`PriorStage`](crate::PriorStage).
//!
//! ```
//! use certinet::estimator::PartialAggregate;
//! use certinet::learn::{Adam, Cosine, Divergence, Examples, KlTerm, Optimizer, RateSchedule};
//! use certinet::learn::{StandardLoss, Tape};
//! use certinet::{Body, Layer, Network, math::Tensor};
//!
//! let features = Tensor::new([2, 2], &[1.0, 0.0, 0.0, 1.0])?;
//! let examples = Examples::new(&features, &Tensor::new([2], &[0.0, 1.0])?)?;
//! let mut network = Network::new(&Body::dense(&[8]), 2, Layer::dense(1), 0)?;
//! let kl = Divergence::new(&network)?;
//!
//! let mut tape = Tape::new(&network, PartialAggregate::new(), 10, StandardLoss::ZeroOne, 7)?;
//! let (mut adam, mut gradient) = (Adam::new(), Tensor::zeros([network.parameters().len()]));
//! for step in 0..200 {
//!     tape.gradient(&network, &examples, &[0, 1], &mut gradient)?;
//!     kl.add_gradient(&network, 1.0 / 1000.0, &mut gradient)?;
//!     let rate = 0.1 * Cosine::new(200).factor(step);
//!     network.update(|parameters| adam.step(parameters, &gradient, rate))?;
//! }
//! assert!(tape.value(&network, &examples, &[0, 1])? < 0.1);
//! # Ok::<(), certinet::Error>(())
//! ```

pub(crate) mod augmentation;
mod differentiable;
pub mod dropout;
pub mod estimator;
pub(crate) mod examples;
mod gradient_check;
mod kl;
pub(crate) mod net;
mod optimizer;
mod rate;
pub(crate) mod tape;

pub use differentiable::Differentiable;
pub use examples::Examples;
pub use gradient_check::{check_gradient, check_operation};
pub use kl::{Divergence, KlTerm};
pub use net::ParameterGroup;
pub use optimizer::{Adam, Optimizer};
pub use rate::{Constant, Cosine, Halving, RateSchedule};
pub use tape::loss::{Loss, LossBlock, LossColumn, LossRow};
pub use tape::{StandardLoss, Tape};
