//! The flags that become a [`Trainer`]'s settings. The library checks their values.

use crate::command::failure::Result;
use crate::command::flags::{With, one_of, predictor_kind};
use crate::command::prelude::*;
use crate::command::requirement::{RequirementFlags, require};
use crate::data::Copies;
use crate::{
    Activation, Annealing, Body, Features, Inequality, Method, Objective, PredictorKind,
    Quantization, Recipe, Sampling, Trainer,
};
use clap::Args;

#[derive(Args)]
pub struct Settings {
    /// Predict a number, with certified intervals
    #[arg(long)]
    regress: bool,
    /// The least that the number can be. Predictions and intervals stay above it
    #[arg(long, value_name = "X", allow_negative_numbers = true, hide_short_help = true)]
    target_min: Option<f64>,
    /// The most that the number can be
    #[arg(long, value_name = "X", allow_negative_numbers = true, hide_short_help = true)]
    target_max: Option<f64>,
    /// The labels of class 1; all others are class 0
    ///
    /// This makes the task binary. Put commas between them.
    #[arg(long, value_name = "LABELS", value_delimiter = ',', allow_hyphen_values = true)]
    pub positive: Option<Vec<String>>,
    /// Every label, between commas, so that a rare one cannot be missed
    #[arg(long, value_name = "LABELS", value_delimiter = ',', allow_hyphen_values = true)]
    #[arg(conflicts_with = "positive", hide_short_help = true)]
    pub classes: Option<Vec<String>>,
    #[command(flatten)]
    network: NetworkFlags,
    #[command(flatten)]
    training: TrainingFlags,
    #[command(flatten)]
    guarantee: GuaranteeFlags,
    #[command(flatten)]
    pub requirement: RequirementFlags,
}

impl Settings {
    pub fn trainer(&self) -> Result<Trainer> {
        let trainer = require!(self.requirement, Trainer::new())
            .regress(self.regress)
            .with(self.target_min, Trainer::target_min)
            .with(self.target_max, Trainer::target_max)
            .with(self.positive.as_ref(), Trainer::positive)
            .with(self.classes.as_ref(), Trainer::classes);
        let trainer = self.guarantee.apply(self.training.apply(self.network.apply(trainer)));
        let named = [
            ("weights", self.network.weights.as_deref()),
            ("estimator", self.training.estimator.as_deref()),
            ("predictor", self.guarantee.predictor.map(PredictorKind::name)),
        ];
        let mut given = named.into_iter().filter_map(|(name, value)| Some((name, value?)));
        Ok(given.try_fold(trainer, |trainer, (name, value)| trainer.set(name, value))?)
    }
}

#[derive(Args)]
#[command(next_help_heading = "Network")]
struct NetworkFlags {
    /// A set of defaults, which other flags override [default: auto]
    #[arg(long, value_name = "NAME", hide_short_help = true)]
    #[arg(value_parser = one_of::<Recipe>(Recipe::NAMES))]
    recipe: Option<Recipe>,
    /// The hidden layers: `none`, or a list such as 100,100 or conv8x5,pool2,res,100
    #[arg(long, value_name = "LIST", hide_short_help = true)]
    layers: Option<Body>,
    /// The most weights and biases that the whole model may have
    #[arg(long, value_name = "N", hide_short_help = true)]
    max_weights: Option<usize>,
    /// The hidden layers' activation
    #[arg(long, value_name = "NAME", hide_short_help = true)]
    #[arg(value_parser = one_of::<Activation>(&["relu", "sigmoid", "tanh", "sign", "identity"]))]
    activation: Option<Activation>,
    /// For two classes, the output whose linear loss is minimised [default: sign]
    #[arg(long, value_name = "NAME", hide_short_help = true)]
    #[arg(value_parser = one_of::<Activation>(&["sign", "tanh", "sigmoid", "probit"]))]
    output_activation: Option<Activation>,
    /// The fixed features that an image becomes. Use signal for an array of shape (windows, time, channels)
    #[arg(long, value_name = "NAME", hide_short_help = true)]
    #[arg(value_parser = one_of::<Features>(Features::NAMES))]
    features: Option<Features>,
    /// The distribution of the weights. PAC-Bayes needs gaussian or laplace
    #[arg(long, value_name = "NAME", hide_short_help = true)]
    #[arg(value_parser = one_of::<String>(Trainer::WEIGHTS_NAMES))]
    weights: Option<String>,
    /// Learn a deviation for each weight; --learn-std=false keeps one for all
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true)]
    #[arg(default_missing_value = "true", hide_short_help = true)]
    learn_std: Option<bool>,
    /// Round the weights to bytes, or the whole network to integers, and then certify it
    #[arg(long, value_name = "TYPE", hide_short_help = true)]
    #[arg(value_parser = one_of::<Quantization>(Quantization::NAMES))]
    quantize: Option<Quantization>,
    /// The probability of dropping, from 0 to below 1. On its own it implies --weights dropout
    /// [default: chosen on the training rows]
    #[arg(long, value_name = "RATE", hide_short_help = true)]
    drop_rate: Option<f32>,
    /// For regression, the inverse variance of the noise, in the target's own units [default:
    /// chosen on the training rows]
    #[arg(long, hide_short_help = true)]
    tau: Option<f64>,
}

impl NetworkFlags {
    fn apply(&self, trainer: Trainer) -> Trainer {
        trainer
            .with(self.recipe, Trainer::recipe)
            .with(self.layers.clone(), Trainer::layers)
            .with(self.max_weights, Trainer::max_weights)
            .with(self.activation, Trainer::activation)
            .with(self.output_activation, Trainer::output_activation)
            .with(self.features, Trainer::features)
            .with(self.learn_std, Trainer::learn_std)
            .with(self.quantize, Trainer::quantize)
            .with(self.tau, Trainer::tau)
            .with(self.drop_rate, Trainer::drop_rate)
    }
}

#[derive(Args)]
#[command(next_help_heading = "Training")]
struct TrainingFlags {
    /// What training minimises
    #[arg(long, value_name = "NAME", hide_short_help = true)]
    #[arg(value_parser = one_of::<Objective>(Objective::NAMES))]
    objective: Option<Objective>,
    /// How gradients are estimated [default: the one of least variance]
    #[arg(long, value_name = "NAME", hide_short_help = true)]
    #[arg(value_parser = one_of::<String>(Trainer::ESTIMATOR_NAMES))]
    estimator: Option<String>,
    /// How training draws Gaussian and Laplace weights
    #[arg(long, value_name = "NAME", hide_short_help = true)]
    #[arg(value_parser = one_of::<Sampling>(Sampling::NAMES))]
    sampling: Option<Sampling>,
    /// Train in f32 throughout, which is slower. Certifying always does
    #[arg(long, hide_short_help = true)]
    full_precision: bool,
    /// The draws a row in training
    #[arg(long, value_name = "T", hide_short_help = true)]
    samples: Option<usize>,
    /// The passes over the rows, for the prior and again for the posterior
    #[arg(long, value_name = "N", hide_short_help = true)]
    epochs: Option<usize>,
    /// Adam's first learning rate
    #[arg(long, value_name = "RATE", hide_short_help = true)]
    learning_rate: Option<f32>,
    /// The rows in a step
    #[arg(long, value_name = "ROWS", hide_short_help = true)]
    batch: Option<usize>,
    /// The lambda of fix-lambda, or where that of optim-lambda starts [default: the rows]
    #[arg(long, hide_short_help = true)]
    lambda: Option<f64>,
    /// How the learning rate falls
    #[arg(long, value_name = "NAME", hide_short_help = true)]
    #[arg(value_parser = one_of::<Annealing>(Annealing::NAMES))]
    annealing: Option<Annealing>,
    /// For elbo and a hold-out, the inverse deviation of the weights' prior
    #[arg(long, value_name = "L", hide_short_help = true)]
    length_scale: Option<f64>,
    /// The factor of the squared weights. It implies --objective l2
    #[arg(long, value_name = "DECAY", conflicts_with = "length_scale", hide_short_help = true)]
    weight_decay: Option<f64>,
}

impl TrainingFlags {
    fn apply(&self, trainer: Trainer) -> Trainer {
        trainer
            .with(self.objective, Trainer::objective)
            .with(self.sampling, Trainer::sampling)
            .full_precision(self.full_precision)
            .with(self.samples, Trainer::samples)
            .with(self.epochs, Trainer::epochs)
            .with(self.learning_rate, Trainer::learning_rate)
            .with(self.batch, Trainer::batch)
            .with(self.lambda, Trainer::lambda)
            .with(self.annealing, Trainer::annealing)
            .with(self.length_scale, Trainer::length_scale)
            .with(self.weight_decay, Trainer::weight_decay)
    }
}

#[derive(Args)]
#[command(next_help_heading = "Guarantee")]
struct GuaranteeFlags {
    /// The chance that the certificate is false [default: 0.05]
    #[arg(long)]
    #[arg(hide_short_help = true)]
    delta: Option<f64>,
    /// Certify the error of each class
    ///
    /// So a rare one cannot be neglected.
    #[arg(long)]
    #[arg(hide_short_help = true)]
    per_class: bool,
    /// What to do about rows that repeat more often than chance explains [default: refuse]
    #[arg(long, value_name = "WHAT", hide_short_help = true)]
    #[arg(value_parser = one_of::<Copies>(Copies::NAMES))]
    copies: Option<Copies>,
    /// Where the evidence comes from
    #[arg(long, value_name = "NAME", hide_short_help = true)]
    #[arg(value_parser = one_of::<Method>(Method::NAMES))]
    method: Option<Method>,
    /// The PAC-Bayes inequality
    #[arg(long, value_name = "NAME", hide_short_help = true)]
    #[arg(value_parser = one_of::<Inequality>(&["maurer", "catoni", "catoni-fixed"]))]
    inequality: Option<Inequality>,
    /// The share of the rows that the prior, or a hold-out's model, learns from. The bound counts
    /// the rest. With 0 the prior's weights see no data
    #[arg(long, value_name = "SHARE", hide_short_help = true)]
    prior_fraction: Option<f64>,
    /// The predictor to certify
    #[arg(long, value_name = "NAME", hide_short_help = true, value_parser = predictor_kind())]
    predictor: Option<PredictorKind>,
    /// The size of a vote or an average; otherwise the draws a row that measure the error
    #[arg(long, value_name = "T", hide_short_help = true)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    draws: Option<u32>,
    /// Keep the best of K runs, and divide delta among them
    #[arg(long, value_name = "K", hide_short_help = true)]
    tries: Option<u32>,
}

impl GuaranteeFlags {
    fn apply(&self, trainer: Trainer) -> Trainer {
        trainer
            .per_class(self.per_class)
            .with(self.copies, Trainer::copies)
            .with(self.delta, Trainer::delta)
            .with(self.method, Trainer::method)
            .with(self.inequality, Trainer::inequality)
            .with(self.prior_fraction, Trainer::prior_fraction)
            .with(self.draws, Trainer::draws)
            .with(self.tries, Trainer::tries)
    }
}
