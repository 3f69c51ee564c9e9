//! The settings of one stage of training.
//!
//! A new setting is one line in the table below. That gives it a field, a section in the model
//! file, and its value from the [`Trainer`].

use super::objective::{Anchor, Annealing, Objective};
use super::stored::Stored;
use super::trainer::Trainer;
use crate::base::bytes::{SectionWriter, Sections, Tag};
use crate::base::error::{ModelError, Result, bail};
use crate::learn::StandardLoss;
use crate::learn::augmentation::Augmentation;
use crate::learn::estimator::PartialAggregate;
use crate::learn::net::Network;
use crate::learn::tape::loss::{AnyLoss, SmoothedCrossEntropy};
use crate::learn::tape::{Scheme, Tape};
use crate::math::noise::Seed;
use crate::runtime::graph::Node;
use alloc::vec::Vec;

/// Each line is `section name: type = default`, and `; from setting` if a trainer's setting
/// replaces the recipe's value in every stage.
///
/// A model file leaves out a setting that has its default. So a default is frozen once released,
/// and a new setting's must be what training did without it.
macro_rules! schedule {
    ($($(#[$doc:meta])* $tag:literal $name:ident: $type:ty = $default:expr $(; from $setting:ident)?,)*) => {
        /// How one stage trains.
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub(super) struct Schedule {
            $($(#[$doc])* pub $name: $type,)*
        }

        impl Schedule {
            /// Section 6 of Biggs and Guedj. The learning rate and `T` are from its grid.
            pub(super) const PAPER: Self = Self { $($name: $default,)* };

            pub(super) fn with_settings_of(mut self, trainer: &Trainer) -> Self {
                $($(self.$name = trainer.$setting.unwrap_or(self.$name);)?)*
                self
            }

            pub(super) fn from_bytes(bytes: &[u8]) -> Result<Self, ModelError> {
                let sections = Sections::new(bytes, &[$(Tag::required($tag)),*])?;
                let mut schedule = Self::PAPER;
                $(if let Some(value) = sections.optional(Tag::required($tag), Stored::read)? {
                    schedule.$name = value;
                })*
                Ok(schedule)
            }

            pub(super) fn to_bytes(self) -> Vec<u8> {
                let mut sections = SectionWriter::default();
                $(if self.$name != Self::PAPER.$name {
                    self.$name.write(sections.start(Tag::required($tag)));
                })*
                sections.finish()
            }
        }
    };
}

schedule! {
    0 objective: Objective = Objective::FixLambda,
    1 loss: StandardLoss = StandardLoss::ZeroOne,
    2 scheme: Scheme = PartialAggregate::new().0,
    3 samples: usize = 10; from samples,
    4 epochs: usize = 200; from epochs,
    5 batch: usize = 256; from batch,
    6 rate: f32 = 0.01; from learning_rate,
    /// The learning rate of the log spreads, as a multiple of `rate`.
    7 spread_rate: f32 = 1.0 / 3.0,
    8 annealing: Annealing = Annealing::Halving; from annealing,
    /// λ, or where it starts. By default it is the number of rows over `kl_discount`.
    9 lambda: Option<f64> = None,
    10 kl_discount: f64 = 1.0,
    /// What a learnt prior's spreads are multiplied by at the end. Noise regularises training, but
    /// only adds to the error of what is certified.
    11 narrowing: f32 = 1.0,
    12 anchor: Anchor = Anchor::Start,
    13 full_precision: bool = true; from full_precision,
    /// The share of a cross-entropy's target that is spread over all classes.
    14 smoothing: f32 = 0.0,
    /// Each step shrinks the means by this share of its learning rate, as in AdamW.
    15 decay: f32 = 0.0,
    /// Batch normalisation of the convolutions that start the network, and dropout after them.
    16 normalises: bool = false,
    17 stem_drop_rate: f32 = 0.0,
    18 augmentation: Augmentation = Augmentation::NONE,
    /// How many of the last epochs go without augmentation.
    19 plain_epochs: usize = 0,
    /// How many of the first epochs minimise the cross-entropy, whatever the loss.
    20 likelihood_epochs: usize = 0,
    /// Whether a posterior chooses the deviations of its prior, which has seen no data, from a grid.
    21 chooses_deviations: bool = false,
}

impl Schedule {
    pub(super) fn tape(&self, network: &Network, seed: Seed) -> Result<Tape> {
        let Self { scheme, samples, loss, smoothing, .. } = *self;
        let tape = match loss == StandardLoss::CrossEntropy && smoothing > 0.0 {
            true => Tape::new(network, scheme, samples, SmoothedCrossEntropy(smoothing), seed)?,
            false => Tape::new(network, scheme, samples, loss, seed)?,
        };
        Ok(tape.mixed_precision(!self.full_precision))
    }

    /// For regression, τ in the network's units.
    pub(super) fn precision(&self) -> Option<f32> {
        if let StandardLoss::Squared { precision } = self.loss { Some(precision) } else { None }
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
        let loss = &AnyLoss::new(self.loss);
        self.scheme.check_value(nodes, loss, self.samples)?;
        self.scheme.check_gradient(nodes, loss)?;
        self.scheme.check_has_signs(nodes, loss)
    }
}
