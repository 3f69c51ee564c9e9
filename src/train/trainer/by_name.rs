//! Settings given as text, and those whose meaning depends on another.

use super::{Trainer, invalid, parse};
use crate::base::error::{Result, bail};
use crate::base::message::Setting;
use crate::base::named::UnknownName;
use crate::learn::dropout::Noise;
use crate::learn::estimator::{
    ConditionalSign, Exact, MonteCarlo, PartialAggregate, Reinforce, Tree,
};
use crate::learn::net::Quantization;
use crate::runtime::certificate::{Method, Predictor};
use crate::runtime::graph::Weights;

/// Declares a list of names, and the function that applies one of them to a trainer.
macro_rules! choices {
    ($(#[$doc:meta])* $list:ident, $apply:ident, $setter:ident { $($name:literal => $value:expr,)+ }) => {
        impl Trainer {
            $(#[$doc])*
            #[doc(hidden)]
            pub const $list: &[&str] = &[$($name),+];

            fn $apply(self, name: &str) -> Result<Self, UnknownName> {
                match name {
                    $($name => Ok(self.$setter($value)),)+
                    _ => Err(UnknownName(Self::$list)),
                }
            }
        }
    };
}

choices! {
    /// The estimators that [`set`](Self::set) knows by name.
    ESTIMATOR_NAMES, estimator_named, estimator {
        "monte-carlo" => MonteCarlo::new(),
        "partial-aggregate" => PartialAggregate::new(),
        "reinforce" => Reinforce::new(),
        "reinforce-shared" => Reinforce::shared(),
        "conditional-sign" => ConditionalSign::new(),
        "conditional-sign-paper" => ConditionalSign::paper(),
        "conditional-sign-baseline" => ConditionalSign::baseline_only(),
        "conditional-sign-summed" => ConditionalSign::summed_only(),
        "exact" => Exact::new(),
        "tree" => Tree::new(),
        "tree-exact" => Tree::exact(),
    }
}

impl Trainer {
    /// The distributions of the weights that [`set`](Self::set) knows by name.
    pub const WEIGHTS_NAMES: &[&str] =
        &["gaussian", "laplace", "dropout", "dropconnect", "gaussian-noise", "fixed"];

    /// Gives a setting its value as text, for front ends that have settings by name.
    ///
    /// The names are those of the methods. A vote or an average that is named here takes its size
    /// from [`draws`](Self::draws), and a member of the dropout family its rate from
    /// [`drop_rate`](Self::drop_rate), in whichever order they come. Lists of labels have no
    /// spelling: use [`positive`](Self::positive) and [`classes`](Self::classes).
    ///
    /// ```
    /// use certinet::Trainer;
    ///
    /// let settings = [("layers", "16,16"), ("predictor", "vote"), ("draws", "25")];
    /// let trainer = settings.iter().try_fold(Trainer::new(), |all, (name, it)| all.set(name, it))?;
    /// assert!(trainer.set("epochs", "many").is_err());
    /// # Ok::<(), certinet::Error>(())
    /// ```
    pub fn set(self, name: &str, value: &str) -> Result<Self> {
        match name {
            "seed" => Ok(self.seed(parse(name, value)?)),
            "layers" => Ok(self.layers(parse(name, value)?)),
            "learn_std" => Ok(self.learn_std(parse(name, value)?)),
            "estimator" => self.estimator_named(value).map_err(|why| invalid(name, value, why)),
            "weights" => self.weights_named(value).map_err(|why| invalid(name, value, why)),
            "predictor" => {
                Ok(Self { predictor: None, predictor_kind: Some(parse(name, value)?), ..self })
            }
            _ => self.set_plain(name, value),
        }
    }

    fn weights_named(self, name: &str) -> Result<Self, UnknownName> {
        let plain = [Weights::Gaussian, Weights::Laplace, Weights::Fixed];
        match (plain.into_iter().find(|weights| weights.name() == name), name.parse()) {
            (Some(weights), _) => Ok(self.weights(weights)),
            (None, Ok(noise)) => Ok(Self { weights: None, ..self.noise(noise) }),
            (None, Err(_)) => Err(UnknownName(Self::WEIGHTS_NAMES)),
        }
    }

    /// The same settings, with the drop rate folded into the weights and a named predictor's size
    /// into the predictor. Recipes read only those.
    pub(in crate::train) fn resolved(&self) -> Result<Self> {
        let mut trainer = self.clone();
        if let Some(rate) = trainer.drop_rate.take() {
            if let Some(weights) = trainer.weights {
                let (name, setting) = (weights.name(), Setting("drop_rate"));
                match weights.drop_rate() {
                    None => bail!(Settings, "{name} weights have no {setting}"),
                    Some(_) => bail!(Settings, "these {name} weights already have a {setting}"),
                }
            }
            let noise = *trainer.noise.get_or_insert(Noise::Dropout);
            trainer.weights = Some(noise.at(rate));
        }
        if let Some(kind) = trainer.predictor_kind.take() {
            trainer.predictor = Some(kind.with_draws(trainer.draws.take_if(|_| kind.has_draws())));
        }
        if trainer.quantize == Some(Quantization::Integer)
            && (*trainer.predictor.get_or_insert(Predictor::MeanWeights) != Predictor::MeanWeights
                || trainer.method == Some(Method::PacBayes))
        {
            bail!(
                Settings,
                "{} integer draws no weights, so its {} is mean-weights and its {} is holdout",
                Setting("quantize"),
                Setting("predictor"),
                Setting("method")
            );
        }
        Ok(trainer)
    }
}
