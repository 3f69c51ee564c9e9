//! What is done with one split.

use crate::Result;
use crate::sets::{Set, Split};
use certinet::audit::Inspection;
use certinet::data::{Copies, Dataset};
use certinet::dropout::{Likelihood, weight_decay};
use certinet::{
    Annealing, BatchEngine, Body, Compute, Model, Predictor, Recipe, Trainer, ValueScore, Weights,
};
use std::time::Instant;

pub const EPOCHS: usize = 4000;
const DROP_RATES: [f32; 4] = [0.005, 0.01, 0.05, 0.1];
const LENGTH_SCALE: f64 = 0.01;
const DRAWS: u32 = 10_000;
const MONTE_CARLO: Predictor = Predictor::Average { draws: DRAWS };

pub struct Protocol {
    pub columns: &'static [&'static str],
    pub run: fn(&Set, &Split, &Compute) -> Result<Vec<f64>>,
}

pub const GAL: Protocol = Protocol {
    columns: &["RMSE", "log-likelihood", "RMSE with mean weights", "drop rate", "tau"],
    run: gal,
};

pub const DEFAULTS: Protocol = Protocol {
    columns: &["RMSE", "log-likelihood", "coverage", "width", "drop rate", "tau"],
    run: defaults,
};

/// Chooses from the grid by the log-likelihood of the last fifth, and trains again on all.
fn gal(set: &Set, split: &Split, compute: &Compute) -> Result<Vec<f64>> {
    let rows: Vec<usize> = (0..split.train.len()).collect();
    let (first, last) = rows.split_at(rows.len() * 4 / 5);
    let (fitted, validation) = (split.train.select(first)?, split.train.select(last)?);
    let trainer = network(EPOCHS, compute).seed(split.seed);
    let mut best = (f64::NEG_INFINITY, 0.0, 0.0);
    for drop_rate in DROP_RATES {
        for tau in set.precisions {
            let model = train(&trainer, &fitted, drop_rate, tau)?;
            let figure = score(&model, MONTE_CARLO, &validation, compute)?.log_likelihood;
            if figure > best.0 {
                best = (figure, drop_rate, tau);
            }
        }
    }
    let (_, drop_rate, tau) = best;
    let model = train(&trainer, &split.train, drop_rate, tau)?;
    let drawn = score(&model, MONTE_CARLO, &split.test, compute)?;
    let at_means = score(&model, Predictor::MeanWeights, &split.test, compute)?;
    Ok(vec![drawn.rmse, drawn.log_likelihood, at_means.rmse, drop_rate.into(), tau])
}

fn defaults(_: &Set, split: &Split, compute: &Compute) -> Result<Vec<f64>> {
    // Wine has copied rows, which Gal's splits keep.
    let trainer = Trainer::new().regress(true).recipe(Recipe::Dropout).copies(Copies::Keep);
    let trained = trainer.compute(compute).train(&split.train)?;
    let score = score(&trained.model, trained.certificate.predictor(), &split.test, compute)?;
    let (model, layers) = (trained.model.view(), Inspection::of(&trained.model)?.layers);
    let drop_rate = layers.iter().find_map(|layer| layer.weights?.drop_rate()).map(f64::from);
    let (rmse, log_likelihood) = (Some(score.rmse), Some(score.log_likelihood));
    let figures = [rmse, log_likelihood, score.coverage, score.width, drop_rate, model.tau()];
    Ok(figures.into_iter().collect::<Option<_>>().ok_or("the model has no intervals")?)
}

/// Times the first split at a drop rate of 0.05 and the middle τ.
pub fn time(set: &Set, epochs: usize, compute: &Compute) -> Result<()> {
    let split = set.read()?.get(0)?;
    let start = Instant::now();
    let model = train(&network(epochs, compute), &split.train, 0.05, set.precisions[1])?;
    let trained = Instant::now();
    let ValueScore { rmse, log_likelihood, .. } = score(&model, MONTE_CARLO, &split.test, compute)?;
    let [training, prediction] =
        [trained - start, trained.elapsed()].map(|time| time.as_secs_f64());
    println!(
        r#"{{"set": "{}", "epochs": {epochs}, "draws": {DRAWS}, "train_seconds": {training}, "predict_seconds": {prediction}, "rmse": {rmse}, "log_likelihood": {log_likelihood}}}"#,
        set.name
    );
    Ok(())
}

fn network(epochs: usize, compute: &Compute) -> Trainer {
    let trainer = Trainer::new().regress(true).body(Body::dense(&[50])).compute(compute);
    trainer.epochs(epochs).batch(128).learning_rate(0.001).annealing(Annealing::Constant)
}

/// Like Gal, it takes the decay from τ in the target's own units, though the target is standardised.
fn train(trainer: &Trainer, data: &Dataset, drop_rate: f32, tau: f64) -> Result<Model> {
    let (weights, likelihood) = (Weights::Dropout { drop_rate }, Likelihood::Gaussian { tau });
    let decay = weight_decay(weights, likelihood, data.len(), LENGTH_SCALE)?;
    Ok(trainer.clone().weights(weights).tau(tau).weight_decay(decay).train_uncertified(data)?)
}

fn score(
    model: &Model,
    predictor: Predictor,
    data: &Dataset,
    compute: &Compute,
) -> Result<ValueScore> {
    let predictions = BatchEngine::new(model, 0).compute(compute).predict(data, predictor)?;
    Ok(predictions.score(data)?.regression.ok_or("the model predicts classes")?)
}
