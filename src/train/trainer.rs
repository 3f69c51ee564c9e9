//! The settings of a run.

mod by_name;

use super::{Annealing, Objective};
use crate::base::error::{Error, ErrorKind, Result, bail};
use crate::base::message::{Setting, message};
use crate::base::named::named;
use crate::data::Copies;
use crate::data::predict::PredictorKind;
use crate::data::texts;
use crate::learn::dropout::Noise;
use crate::learn::estimator::Estimator;
use crate::learn::net::{Body, Quantization};
use crate::learn::tape::{Sampling, Scheme};
use crate::math::compute::Compute;
use crate::runtime::certificate::{Inequality, Method, Predictor};
use crate::runtime::graph::{Activation, Weights};
use crate::runtime::model::Model;
use crate::runtime::preprocess::Features;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::Display;
use core::str::FromStr;

named! {
    /// A set of defaults.
    pub enum Recipe {
        /// The tightest certificate that we know how to get, chosen from the shape of the data.
        Auto = (0, "auto"),
        /// Section 6 of Biggs and Guedj: three layers of 100, a prior without data, Catoni's bound.
        Paper = (1, "paper"),
        /// Monte Carlo dropout, as in Gal and Ghahramani, with a hold-out certificate.
        Dropout = (2, "dropout"),
    }
}

/// Declares the [`Trainer`]. Each plain setting gets a field, a method and a name for `set`.
macro_rules! settings {
    ($($(#[$doc:meta])* $name:ident: $type:ty,)*) => {
        /// Trains a network and certifies it. Whatever is not set comes from the [`Recipe`], which
        /// chooses by the size of the data; [`Trained::summary`](crate::Trained::summary) says how.
        ///
        /// The certificate holds if the settings were chosen without looking at results on these rows. To
        /// take the best of several runs, pay for them with [`tries`](Self::tries).
        ///
        /// ```
        /// use certinet::{Trainer, data::Dataset};
        ///
        /// let rows: Vec<f32> = (0..2000).map(|i| (i as f32 * 12.9898).sin()).collect();
        /// let labels: Vec<bool> = rows.chunks(2).map(|row| row[0] > row[1]).collect();
        /// let trained = Trainer::new().train(&Dataset::classification(&rows, 2, &labels)?)?;
        /// println!("{}", trained.certificate);
        /// assert!(trained.certificate.bound() < 0.1);
        /// # Ok::<(), certinet::Error>(())
        /// ```
        #[derive(Clone, Debug, Default)]
        #[must_use]
        pub struct Trainer {
            pub(super) seed: u64,
            pub(super) compute: Compute,
            pub(super) positive: Option<Vec<String>>,
            pub(super) classes: Option<Vec<String>>,
            pub(super) prior: Option<Model>,
            pub(super) scheme: Option<Scheme>,
            pub(super) weights: Option<Weights>,
            pub(super) predictor: Option<Predictor>,
            predictor_kind: Option<PredictorKind>,
            $(pub(super) $name: Option<$type>,)*
        }

        impl Trainer {
            $(
                $(#[$doc])*
                pub fn $name(self, $name: $type) -> Self {
                    Self { $name: Some($name), ..self }
                }
            )*

            fn set_plain(self, name: &str, value: &str) -> Result<Self> {
                match name {
                    $(stringify!($name) => Ok(self.$name(parse(name, value)?)),)*
                    _ => bail!(Settings, "there is no setting named {name:?}"),
                }
            }
        }
    };
}

settings! {
    /// The defaults that the other settings override.
    recipe: Recipe,
    /// Whether to predict a number, with certified intervals, and not a class. It is the
    /// default for a [`Dataset::regression`](crate::data::Dataset::regression).
    regress: bool,
    /// For regression, the least that a target can be. Predictions and intervals then stay above
    /// it, which loses no coverage. Rows below it are refused, or in a test count as misses.
    target_min: f64,
    /// The most that a target can be; see [`target_min`](Self::target_min).
    target_max: f64,
    /// The fixed features that an image becomes.
    features: Features,
    /// The hidden layers. The last layer is added to suit the classes.
    body: Body,
    /// The most weights and biases that the whole model may have, an ensemble's included.
    max_weights: usize,
    /// The activation of hidden layers that do not name their own.
    activation: Activation,
    /// For two classes, a smooth output whose linear loss is minimised in place of the error.
    /// The class is still the sign of the last layer's sum.
    output_activation: Activation,
    /// Unless [`weights`](Self::weights) is set, the noise to use, at a rate that trials on the
    /// prior's rows choose.
    noise: Noise,
    /// The probability of dropping, from 0 to below 1. On its own it selects dropout.
    drop_rate: f32,
    /// Whether each Gaussian or Laplace weight learns a spread of its own.
    learn_spreads: bool,
    /// Stores the weights in fewer bits. They are rounded first and certified afterwards.
    quantize: Quantization,
    /// For regression, τ: the inverse variance of the noise, in the target's own units.
    /// By default, trials on the prior's rows choose it.
    #[doc(alias = "precision")]
    tau: f64,
    /// What training minimises.
    objective: Objective,
    /// How a pathwise estimator draws Gaussian and Laplace weights, whatever it says itself.
    sampling: Sampling,
    /// The draws a row in training: the paper's `T`.
    samples: usize,
    /// The passes over the rows, in each stage.
    epochs: usize,
    /// Adam's first learning rate.
    learning_rate: f32,
    /// The rows in a step.
    batch: usize,
    /// The λ of [`Objective::FixLambda`], or where that of [`Objective::OptimLambda`] starts.
    lambda: f64,
    /// Whether to train in `f32` throughout, and not in the faster
    /// [mixed precision](crate::learn::Tape::mixed_precision). Certifying always does.
    full_precision: bool,
    /// How the learning rate falls.
    annealing: Annealing,
    /// For [`Objective::Elbo`] and a hold-out, ℓ: the weights' prior is `N(0, 1/ℓ²)`.
    length_scale: f64,
    /// The factor of the squared weights in [`Objective::L2`], which setting it selects. See
    /// [`dropout::weight_decay`](crate::learn::dropout::weight_decay).
    weight_decay: f64,
    /// Where the certificate's evidence comes from.
    method: Method,
    /// For PAC-Bayes. The default is Catoni's at one λ if validation on the prior's rows can choose
    /// that, and otherwise Maurer's.
    inequality: Inequality,
    /// The share of the rows that the prior learns from, and the bound does not count. With 0
    /// the prior's weights see no data. A hold-out's model learns from this share alone.
    prior_fraction: f64,
    /// The chance that the certificate is false. The default is 0.05.
    delta: f64,
    /// The draws a row in certification. PAC-Bayes measures the error with them, by default
    /// about three million in all. A hold-out that sets no predictor may average over them.
    draws: u32,
    /// Keeps the best of so many runs, and divides δ among them.
    tries: u32,
    /// Whether to certify each class's error, and to train on their mean.
    per_class: bool,
    /// What to do about rows that repeat more often than chance explains. The default is to refuse.
    copies: Copies,
    /// The least share of new targets that must lie in their intervals, by default 0.95. A
    /// classifier then gives sets of labels, which hold the true one so often.
    coverage: f64,
    /// The largest share of [`positive`](Self::positive) rows that may go unflagged. The threshold
    /// is set to meet it, and the false alarms are bounded too.
    max_miss: f64,
    /// The largest share of the other rows that may be flagged. The misses are bounded too.
    max_false_alarm: f64,
    /// The least share of flagged rows that must be positive. The misses are bounded too.
    min_precision: f64,
    /// The largest share of answers that may be wrong. The model abstains on the rows that it is
    /// least sure of, and their share is bounded too.
    max_error: f64,
}

impl Trainer {
    /// The automatic recipe, with seed 0.
    pub fn new() -> Self {
        Self::default()
    }

    /// The seed of the split, the first weights and all noise. The same seed gives the same bytes.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Where the work runs.
    pub fn compute(self, compute: &Compute) -> Self {
        Self { compute: compute.clone(), ..self }
    }

    /// Makes the task binary: these labels are class 1, and all others class 0.
    pub fn positive(self, labels: impl IntoIterator<Item = impl Display>) -> Self {
        Self { positive: Some(texts(labels)), ..self }
    }

    /// Lists every label, so that none need be found among the prior's rows.
    pub fn classes(self, labels: impl IntoIterator<Item = impl Display>) -> Self {
        Self { classes: Some(texts(labels)), ..self }
    }

    /// Adapts an existing model, trained or imported, and keeps its preprocessing and classes. Rows
    /// that it is known to have seen are refused.
    ///
    /// With PAC-Bayes, the model is the prior, so every row both trains its last layer and counts.
    /// With a hold-out [`method`](Self::method), all its layers are fine-tuned on the
    /// [`prior_fraction`](Self::prior_fraction) of the rows, by default half.
    pub fn prior(self, model: &Model) -> Self {
        Self { prior: Some(model.clone()), ..self }
    }

    /// Fails if there is a [`prior`](Self::prior), for work that cannot start from one.
    pub(super) fn without_prior(self) -> Result<Self> {
        if self.prior.is_some() {
            bail!(Settings, "only `train` adapts a {}", Setting("prior"));
        }
        Ok(self)
    }

    /// How gradients are estimated.
    pub fn estimator(self, estimator: impl Estimator) -> Self {
        Self { scheme: Some(estimator.kind().0), ..self }
    }

    /// The distribution of the weights in layers that do not name their own.
    pub fn weights(self, weights: Weights) -> Self {
        Self { weights: Some(weights), ..self }
    }

    /// The predictor to certify.
    pub fn predictor(self, predictor: Predictor) -> Self {
        Self { predictor: Some(predictor), predictor_kind: None, ..self }
    }

    /// The same as [`body`](Self::body).
    pub fn layers(self, layers: Body) -> Self {
        self.body(layers)
    }

    /// The same as [`learn_spreads`](Self::learn_spreads).
    pub fn learn_std(self, learn_std: bool) -> Self {
        self.learn_spreads(learn_std)
    }
}

fn parse<T: FromStr<Err: Display>>(name: &str, value: &str) -> Result<T> {
    value.parse().map_err(|why| invalid(name, value, why))
}

fn invalid(name: &str, value: &str, why: impl Display) -> Error {
    Error::new(ErrorKind::Settings, message!("{} cannot be {value:?}: {why}", Setting(name)))
}
