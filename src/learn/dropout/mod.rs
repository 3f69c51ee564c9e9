//! The dropout family as variational inference (Gal and Ghahramani, 2015).
//!
//! A network with dropout, DropConnect or multiplicative Gaussian noise is a distribution over
//! weights, and training it with weight decay maximises an evidence lower bound. This module has
//! the conversions between the two views, and the Gaussian process that the network approximates.
//!
//! ```
//! use certinet::data::Dataset;
//! use certinet::dropout::Noise;
//! use certinet::{BatchEngine, Trainer};
//!
//! let inputs: Vec<f32> = (0..400).map(|i| i as f32 / 100.0).collect();
//! let targets: Vec<f32> = inputs.iter().map(|x| x.sin() + 0.1 * (1e3 * x).sin()).collect();
//! let trainer = Trainer::new().noise(Noise::Dropout).epochs(200);
//! let trained = trainer.train(&Dataset::regression(&inputs, 1, &targets)?)?;
//!
//! let mut engine = BatchEngine::new(&trained.model, 7);
//! let predictions = engine.predict(&Dataset::numbers(&[1.5], 1)?, trained.certificate.predictor())?;
//! let [lower, upper] = predictions.get(0).and_then(|answer| answer.value()?.interval).unwrap();
//! assert!(lower < 1.0 && 1.0 < upper);
//! # Ok::<(), certinet::Error>(())
//! ```

mod decay;
mod process;
#[cfg(test)]
mod tests;

pub use decay::{Likelihood, length_scale, tau, weight_decay};
pub use process::RandomFeatures;

use crate::base::named::named;
use crate::runtime::format::ModelView;
use crate::runtime::graph::Weights;

named! {
    /// A member of the dropout family, without its rate.
    pub enum Noise {
        /// See [`Weights::Dropout`].
        Dropout = (0, "dropout"),
        /// See [`Weights::DropConnect`].
        DropConnect = (1, "dropconnect"),
        /// See [`Weights::GaussianNoise`].
        GaussianNoise = (2, "gaussian-noise"),
    }
}

impl Noise {
    /// The weights with this noise. `drop_rate` is the probability of **dropping**.
    pub fn at(self, drop_rate: f32) -> Weights {
        match self {
            Self::Dropout => Weights::Dropout { drop_rate },
            Self::DropConnect => Weights::DropConnect { drop_rate },
            Self::GaussianNoise => Weights::GaussianNoise { drop_rate },
        }
    }
}

impl ModelView<'_> {
    /// A regression model's τ: the inverse variance of its noise, in the target's own units.
    pub fn tau(&self) -> Option<f64> {
        let deviation = f64::from(self.noise_deviation) * self.outcome.scale();
        (self.classes() == 0).then(|| 1.0 / (deviation * deviation))
    }
}
