//! A recipe's defaults under the caller's settings, before the split and after it.

mod feasibility;

use super::situation::Situation;
use super::{auto, dropout, images, paper};
use crate::base::error::{Result, bail};
use crate::base::message::Setting;
use crate::data::{Dataset, EncodingOptions, PriorRows};
use crate::guarantee::certify::{Requirement, RequirementSettings, Terms};
use crate::learn::estimator::{ConditionalSign, MonteCarlo, PartialAggregate, Reinforce};
use crate::learn::net::{Body, Layer, LayerDefaults};
use crate::learn::tape::{Sampling, Scheme, StandardLoss};
use crate::runtime::certificate::{Inequality, Method, Predictor};
use crate::runtime::format::ModelView;
use crate::runtime::graph::{Activation, Weights};
use crate::runtime::preprocess::{Features, Outcome, Preprocess};
use crate::train::plan::Plan;
use crate::train::schedule::Schedule;
use crate::train::validated::{self, Validation};
use crate::train::{Objective, Recipe, Trainer};

/// Without a learnt prior, at most so many rows are set aside to fit scales and classes on.
const MOST_SET_ASIDE: usize = 1000;

/// The choices that come before the split.
#[derive(Clone)]
pub(in crate::train) struct Outline {
    pub trainer: Trainer,
    pub(super) recipe: Recipe,
    terms: Terms,
    pub encoding: EncodingOptions,
    pub prior_units: usize,
    pub learns_prior: bool,
    /// Whether the prior's rows train networks without noise, under validation.
    is_validated: bool,
    /// Whether the recipe gives raw pixels a convolutional network of its own.
    may_convolve: bool,
    pub(super) is_grouped: bool,
    pub(super) units: usize,
}

impl Outline {
    pub(in crate::train) fn new(trainer: &Trainer, data: &Dataset) -> Result<Self> {
        let regress = trainer.regress.unwrap_or(data.is_regression);
        let lacks_kl = dropout::is_asked_for(trainer);
        let may_validate = trainer.prior.is_none() && !auto::asks_for_noise(trainer, regress);
        let recipe = match trainer.recipe {
            None | Some(Recipe::Auto) if regress && !may_validate || lacks_kl => Recipe::Dropout,
            recipe => recipe.unwrap_or(Recipe::Auto),
        };
        let mut terms = terms(trainer, regress, regress || lacks_kl || recipe == Recipe::Dropout)?;
        let may_convolve = recipe == Recipe::Auto && may_validate && images::suit(data, trainer);
        let counts_all = may_validate && terms.requirement.is_none() && !data.has_groups();
        let takes_pixels = may_convolve && trainer.features.is_none_or(|own| own == Features::Raw);
        let (features, fraction) = match recipe {
            Recipe::Auto => (
                auto::features(data, trainer.body.as_ref()),
                match regress {
                    true => dropout::training_fraction(data.units(), &terms),
                    false => auto::prior_fraction(data.units(), counts_all, takes_pixels),
                },
            ),
            Recipe::Paper if terms.method == Method::PacBayes => (Features::Raw, 0.0),
            Recipe::Paper | Recipe::Dropout => {
                (Features::Raw, dropout::training_fraction(data.units(), &terms))
            }
        };
        if data.image_shape().is_none()
            && trainer.features.is_some_and(|features| features != Features::Raw)
        {
            bail!(
                Settings,
                "these rows are a table; dct and gradient features are for images, and signal \
                 features for an array of shape (windows, time, channels), or a table with a {}",
                Setting("window")
            );
        }
        // An existing model needs no rows, but to be fine-tuned for a hold-out.
        let fraction = match (&trainer.prior, terms.method) {
            (None, _) => fraction,
            (Some(_), Method::Holdout) => 0.5,
            (Some(_), Method::PacBayes) => 0.0,
        };
        let (fraction, units) = (trainer.prior_fraction.unwrap_or(fraction), data.units());
        let is_validated = recipe == Recipe::Auto && may_validate && fraction > 0.0;
        match trainer.inequality {
            None if is_validated => terms.inequality = Inequality::CatoniFixed,
            Some(Inequality::CatoniFixed) if !is_validated && trainer.prior.is_none() => bail!(
                Settings,
                "catoni-fixed takes its lambda from validation, which only the auto recipe's learnt \
                 prior has, and only if no setting asks for noise; choose maurer or catoni"
            ),
            _ => {}
        }
        let prefers_pixels = may_convolve && is_validated && !regress;
        let features = if prefers_pixels { Features::Raw } else { features };
        let encoding = EncodingOptions {
            features: trainer.features.unwrap_or(features),
            ramps: match recipe {
                Recipe::Auto => auto::ramps(data, fraction, is_validated, trainer),
                Recipe::Paper | Recipe::Dropout => 0,
            },
            regress,
            range: target_range(trainer, regress)?,
            positive: trainer.positive.clone(),
            classes: trainer.classes.clone(),
        };
        let prior_units = match fraction {
            0.0 if terms.method == Method::Holdout => {
                bail!(
                    Settings,
                    "a hold-out's model learns from the prior fraction of the rows, so that cannot be 0"
                )
            }
            _ if !(0.0..1.0).contains(&fraction) => {
                bail!(
                    Settings,
                    "the prior fraction must be at least 0 and less than 1, not {fraction}"
                )
            }
            0.0 if trainer.prior.is_none() && encoding.needs_rows(data.has_byte_images()) => {
                (units / 30).clamp((units / 4).clamp(1, 100), MOST_SET_ASIDE)
            }
            0.0 => 0,
            _ => ((units as f64 * fraction + 0.5) as usize).max(1),
        };
        if prior_units >= units {
            let name = if data.has_groups() { "groups" } else { "rows" };
            bail!(Data, "{}: of its {units} {name}, none is left for the bound", data.source());
        }
        Ok(Self {
            trainer: trainer.clone(),
            recipe,
            terms,
            may_convolve,
            encoding,
            prior_units,
            learns_prior: fraction > 0.0,
            is_validated,
            is_grouped: data.has_groups(),
            units,
        })
    }

    fn draft(&self, prior: &PriorRows, preprocess: &Preprocess, outcome: &Outcome) -> Result<Plan> {
        // The sizes of the bound's groups are data like any other, so they are estimated.
        let group_size = prior.len().max(1) as f64 / prior.units().max(1) as f64;
        let situation = Situation {
            prior_rows: prior.len(),
            bound_rows: ((self.units - self.prior_units) as f64 * group_size) as usize,
            learns_prior: self.learns_prior,
            width: preprocess.width(),
            is_image: preprocess.image().is_some() && preprocess.signal().is_none(),
            classes: outcome.classes(),
        };
        let (trainer, outputs) = (&self.trainer, ModelView::outputs_for(situation.classes));
        let mut defaults = match self.recipe {
            Recipe::Auto if situation.classes == 0 => dropout::defaults(&situation, None),
            Recipe::Auto => auto::defaults(&situation, trainer),
            Recipe::Paper => paper::defaults(),
            Recipe::Dropout => dropout::defaults(&situation, trainer.weights),
        };
        if self.is_validated {
            defaults.prior = validated::schedule(situation.prior_rows);
        }
        let shape = preprocess.shape().into();
        let convolves = self.may_convolve && self.encoding.features == Features::Raw;
        if convolves && self.is_validated {
            defaults.body = images::body(shape, outputs, trainer.max_weights);
        } else if convolves {
            defaults = images::without_data(defaults, (shape, outputs), &situation, trainer);
        }
        let style = LayerDefaults {
            activation: trainer.activation.unwrap_or(defaults.style.activation),
            weights: dropout::weights(trainer).unwrap_or(defaults.style.weights),
            learns_spreads: trainer.learn_spreads.unwrap_or(defaults.style.learns_spreads),
            ..defaults.style
        };
        let output = match trainer.output_activation {
            None if situation.classes == 0 => Activation::Identity,
            None | Some(Activation::Sign) if situation.classes > 0 => Activation::Sign,
            Some(smooth @ (Activation::Tanh | Activation::Sigmoid | Activation::Probit))
                if situation.classes == 2 =>
            {
                smooth
            }
            _ => bail!(
                Settings,
                "only two classes can have an output activation, and it must be bounded"
            ),
        };
        let body = trainer.body.clone().unwrap_or_else(|| {
            auto::within(defaults.body, [situation.width, outputs], trainer.max_weights)
        });
        if self.is_validated && situation.is_image && body.starts_with_filters(&style) {
            defaults.prior = images::schedule(shape, situation.prior_rows);
        }
        let schedule =
            |defaults, is_last| self.schedule(defaults, is_last, &body, &style, output, outcome);
        let is_holdout = self.terms.method == Method::Holdout;
        let prior = self.learns_prior.then(|| schedule(defaults.prior, is_holdout)).transpose()?;
        let posterior = (!is_holdout).then(|| schedule(defaults.posterior, true)).transpose()?;
        // A posterior's steps shrink with its prior's spreads.
        let narrowing = prior.map_or(1.0, |prior| prior.narrowing);
        Ok(Plan {
            prior,
            posterior: posterior.map(|own| Schedule {
                rate: own.rate * narrowing,
                spread_rate: own.spread_rate / narrowing,
                ..own
            }),
            validation: self.is_validated.then_some(Validation {
                free_layers: (trainer.body.is_none() && !situation.is_image)
                    .then_some(style.activation),
                max_weights: trainer.max_weights,
                is_prior: !is_holdout,
            }),
            body,
            last: Layer::dense(outputs).activation(output),
            style,
            open: dropout::open(trainer, self.recipe, self.encoding.regress && !self.is_validated),
            terms: self.terms,
        })
    }

    /// The objective and λ are the caller's for the last stage alone: a prior has no bound to descend.
    fn schedule(
        &self,
        defaults: Schedule,
        is_last: bool,
        body: &Body,
        style: &LayerDefaults,
        output: Activation,
        outcome: &Outcome,
    ) -> Result<Schedule> {
        let trainer = &self.trainer;
        let fallback = if outcome.classes() == 0 { Objective::Elbo } else { defaults.objective };
        let asked = trainer.objective.or(trainer.weight_decay.map(|_| Objective::L2));
        let objective = asked.filter(|_| is_last).unwrap_or(fallback);
        if objective == Objective::Kl && is_last && trainer.lambda.is_some() {
            bail!(
                Settings,
                "the kl objective sets lambda itself; to set it, choose fix-lambda or optim-lambda"
            );
        }
        let loss = match (objective, outcome.classes()) {
            (Objective::Elbo | Objective::L2, 0) => dropout::squared_loss(trainer.tau, outcome)?,
            (_, 0) => {
                bail!(Settings, "regression has no error to bound; its objective is elbo or l2")
            }
            (Objective::Elbo | Objective::L2, _) => StandardLoss::CrossEntropy,
            _ => StandardLoss::ZeroOne,
        };
        let has_signs = body.has_activation(Activation::Sign, style);
        let by_block = Some(defaults.scheme.sampling).filter(|&own| own == Sampling::Block);
        let schedule = Schedule {
            objective,
            loss,
            scheme: trainer
                .scheme
                .unwrap_or_else(|| scheme(loss, has_signs, style.weights, output))
                .sampled(trainer.sampling.or(by_block))?,
            samples: if has_signs { defaults.samples.max(10) } else { defaults.samples },
            anchor: dropout::anchor(trainer, objective, &self.terms)?.unwrap_or(defaults.anchor),
            lambda: trainer.lambda.filter(|_| is_last),
            kl_discount: if objective == defaults.objective { defaults.kl_discount } else { 1.0 },
            full_precision: false,
            ..defaults
        };
        Ok(schedule.with_settings_of(trainer))
    }
}

fn target_range(trainer: &Trainer, regress: bool) -> Result<Option<[f64; 2]>> {
    let (min, max) = (Setting("target_min"), Setting("target_max"));
    let [least, most] = Outcome::ANY_NUMBER;
    let range = [trainer.target_min.unwrap_or(least), trainer.target_max.unwrap_or(most)];
    if range == Outcome::ANY_NUMBER {
        Ok(None)
    } else if !regress || trainer.prior.is_some() {
        bail!(Settings, "{min} and {max} are for a new model with {}", Setting("regress"))
    } else if range[0] < range[1] {
        Ok(Some(range))
    } else {
        bail!(Settings, "{min} must be a number below {max}")
    }
}

fn terms(trainer: &Trainer, regress: bool, prefers_holdout: bool) -> Result<Terms> {
    let lacks_pac_bayes =
        matches!(trainer.predictor, Some(Predictor::Average { .. } | Predictor::MeanWeights));
    let per_class = trainer.per_class.unwrap_or(false);
    let Trainer { max_miss, max_false_alarm, min_precision, max_error, coverage, .. } = *trainer;
    let settings =
        RequirementSettings { max_miss, max_false_alarm, min_precision, max_error, coverage };
    let requirement = settings.resolve(None, regress, per_class)?;
    requirement.map_or(Ok(()), |own| own.check_positive(trainer.positive.is_some()))?;
    let needs_holdout = lacks_pac_bayes || requirement.is_some();
    let method = trainer.method.unwrap_or(if prefers_holdout || needs_holdout {
        Method::Holdout
    } else {
        Method::PacBayes
    });
    let usual =
        if trainer.recipe == Some(Recipe::Paper) { Inequality::Catoni } else { Inequality::Maurer };
    let averages = prefers_holdout && method == Method::Holdout;
    if !regress && trainer.tau.is_some() {
        bail!(Settings, "tau is for regression");
    } else if method == Method::Holdout && trainer.inequality.is_some() {
        bail!(Settings, "a hold-out certificate has no choice of inequality");
    }
    let averaged = Predictor::Average { draws: trainer.draws.unwrap_or(dropout::DRAWS) };
    let predictor =
        Requirement::predictor(requirement, if averages { averaged } else { Predictor::Gibbs });
    let terms = Terms {
        method,
        inequality: trainer.inequality.unwrap_or(usual),
        expected_error: None,
        predictor: trainer.predictor.unwrap_or(predictor),
        delta: trainer.delta.unwrap_or(0.05),
        tries: trainer.tries.unwrap_or(1),
        draws: trainer.draws,
        per_class,
        requirement,
        positive: 1,
    };
    terms.check().map(|()| terms)
}

/// The estimator of least variance that has a gradient.
fn scheme(loss: StandardLoss, has_signs: bool, weights: Weights, output: Activation) -> Scheme {
    let has_aggregate = loss == StandardLoss::ZeroOne
        && weights.has_spread()
        && matches!(output, Activation::Sign | Activation::Probit);
    let is_smooth = !has_signs && (loss != StandardLoss::ZeroOne || output != Activation::Sign);
    match (has_aggregate, has_signs) {
        (true, true) if weights == Weights::Gaussian => ConditionalSign::new().0,
        (true, false) => PartialAggregate::new().0,
        (false, _) if is_smooth => MonteCarlo::new().0,
        _ => Reinforce::new().0,
    }
}
