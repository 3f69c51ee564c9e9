//! The plan of an adaptation, and the settings that an existing model leaves no room for.

use crate::base::error::{Result, bail};
use crate::base::message::Setting;
use crate::guarantee::audit::class_of_positive;
use crate::guarantee::certify::Provenance;
use crate::learn::StandardLoss;
use crate::learn::estimator::MonteCarlo;
use crate::math::noise::Seed;
use crate::runtime::certificate::{Inequality, Method, Predictor};
use crate::runtime::format::ModelView;
use crate::train::plan::Plan;
use crate::train::schedule::Schedule;
use crate::train::setup::Setup;
use crate::train::{Annealing, Objective, Trainer};
use alloc::string::String;

/// How many prior deviations PAC-Bayes tries, and pays for.
const DEFAULT_TRIES: u32 = 2;
/// About how many steps each stage takes, unless its rows need more to be seen a few times.
const STEPS: usize = 300;

/// The trainer with the model's kind of target.
pub(super) fn complete(trainer: &Trainer, model: &ModelView) -> Result<Trainer> {
    macro_rules! refuse {
        ($($field:ident = $name:literal)*) => {$(
            if trainer.$field.is_some() {
                let (setting, prior) = (Setting($name), Setting("prior"));
                bail!(Settings, "{setting} does not go with {prior}, whose network is kept, and has its own way to train");
            }
        )*};
    }
    refuse!(recipe = "recipe" features = "features" body = "layers" classes = "classes");
    refuse!(activation = "activation" output_activation = "output_activation");
    refuse!(weights = "weights" noise = "noise" drop_rate = "drop_rate" learn_spreads = "learn_spreads");
    refuse!(objective = "objective" lambda = "lambda" scheme = "estimator" sampling = "sampling");
    refuse!(weight_decay = "weight_decay" length_scale = "length_scale" max_weights = "max_weights");
    let regress = model.classes() == 0;
    if trainer.regress == Some(true) && !regress {
        bail!(
            Settings,
            "the {} is a classifier, so it cannot {}",
            Setting("prior"),
            Setting("regress")
        );
    }
    let own = model.outcome.positive().map(|labels| labels.map(String::from).collect());
    let mut trainer = trainer.clone().regress(regress);
    trainer.positive = trainer.positive.take().or(own);
    Ok(trainer)
}

/// Fine-tuning on the prior's rows, if the split gives it any, and then for PAC-Bayes the posterior.
pub(super) fn plan(setup: &Setup, model: &ModelView) -> Result<Plan> {
    let (trainer, split) = (&setup.outline.trainer, &setup.split);
    let mut plan = setup.outline.plan(&split.prior(), &model.preprocess, &model.outcome)?;
    plan.terms.positive = positive_class(trainer, model)?;
    if plan.terms.method == Method::PacBayes {
        plan.terms.tries = trainer.tries.unwrap_or(DEFAULT_TRIES);
        plan.terms.inequality = trainer.inequality.unwrap_or(Inequality::CatoniFixed);
    } else if plan.terms.tries > 1 {
        bail!(
            Settings,
            "a hold-out fine-tunes its {} once, so it takes no {}",
            Setting("prior"),
            Setting("tries")
        );
    } else {
        plan.terms.predictor = trainer.predictor.unwrap_or(Predictor::MeanWeights);
    }
    // The rates are shares of a layer's typical weight, and then of the prior's deviation.
    plan.prior = plan.prior.map(|usual| {
        let tuning = Schedule {
            objective: Objective::Elbo,
            loss: if model.classes() == 0 { usual.loss } else { StandardLoss::CrossEntropy },
            scheme: MonteCarlo::new().0,
            ..schedule(split.prior().len(), 32, 0.02)
        };
        tuning.with_settings_of(trainer)
    });
    plan.posterior = plan.posterior.map(|_| {
        let posterior = schedule(split.bound().len(), 128, 0.05);
        Schedule { objective: Objective::Kl, ..posterior }.with_settings_of(trainer)
    });
    Ok(plan)
}

/// Every try shares one fine-tuning, which has the first try's seed.
pub(super) fn tuning_seed(seed: u64) -> Seed {
    Provenance::seed_of_attempt(seed, 0)
}

fn schedule(rows: usize, batch: usize, rate: f32) -> Schedule {
    let epochs = STEPS.div_ceil(rows.div_ceil(batch).max(1)).max(5);
    Schedule { samples: 1, epochs, batch, rate, annealing: Annealing::Cosine, ..Schedule::PAPER }
}

/// The class that a threshold would flag. The model's classes cannot be regrouped.
fn positive_class(trainer: &Trainer, model: &ModelView) -> Result<usize> {
    let Some(labels) = &trainer.positive else { return Ok(1) };
    if model.classes() != 2 {
        let (prior, positive) = (Setting("prior"), Setting("positive"));
        bail!(Settings, "the {prior} keeps its own classes, and {positive} needs two");
    }
    class_of_positive(model, labels)
}
