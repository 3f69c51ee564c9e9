//! The choice of the drop rate and of τ, by trials on the prior's rows.
//!
//! Each trial trains on most of those rows and is judged on the rest. The bound's rows cannot
//! reach this file, so the choice costs no δ.

use super::Progress;
use super::fitting::Fitting;
use super::plan::{Open, Plan};
use super::progress::Watcher;
use crate::base::error::Result;
use crate::data::PriorRows;
use crate::data::predict::{BatchEngine, Predictions};
use crate::learn::tape::StandardLoss;
use crate::math::noise::{Purpose, Seed};
use crate::math::real;
use crate::runtime::certificate::Predictor;
use crate::runtime::graph::Weights;
use crate::runtime::model::Model;
use crate::runtime::preprocess::Field;
use alloc::vec;
use alloc::vec::Vec;

const RATES_FOR_NUMBERS: &[f32] = &[0.001, 0.005, 0.02, 0.05, 0.1, 0.2];
const RATES_FOR_CLASSES: &[f32] = &[0.02, 0.1, 0.2, 0.35, 0.5];
/// The share of the prior's rows that judge the trials, and the fewest units that can.
const VALIDATION_SHARE: f64 = 0.2;
const FEWEST_HELD_OUT: usize = 4;
const VALIDATION_DRAWS: u32 = 30;
/// About the most multiplications in one trial's forward passes. A larger one is scaled down.
const TRIAL_WORK: f64 = 1.5e10;
/// Gaussian weights fit differently under each τ, so it is estimated again so many times.
const ROUNDS_WITH_SPREADS: usize = 3;

/// `fitting`'s plan, with the rate and τ under which unseen rows were likeliest.
pub(super) fn settle(fitting: Fitting, rows: &PriorRows, watcher: &mut Watcher) -> Result<Plan> {
    let mut best = (f64::INFINITY, fitting.plan.clone());
    let (fitted, held_out) = rows.split_off(VALIDATION_SHARE);
    let candidates = candidates(fitting.plan);
    if candidates.is_empty() || held_out.units() < FEWEST_HELD_OUT {
        return Ok(Plan { open: Open::default(), ..best.1 });
    }
    let shrink = real::sqrt(TRIAL_WORK / work(fitting, &fitted)?).min(1.0);
    // Fewer rows favour high drop rates and fewer epochs favour low ones, so both shrink alike.
    let [fitted, held_out] = [fitted, held_out].map(|rows| rows.split_off(1.0 - shrink).0);
    for (index, &weights) in candidates.iter().enumerate() {
        let mut plan = best.1.clone();
        plan.style.weights = weights;
        let mut trial = plan.clone();
        for schedule in trial.prior.iter_mut() {
            schedule.epochs = real::ceil(schedule.epochs as f64 * shrink) as usize;
        }
        let place = [index as u64, candidates.len() as u64];
        let mut relay = |progress: &Progress| watcher.relay(progress, place);
        let model =
            Fitting { plan: &trial, ..fitting }.fit(&fitted, &mut Watcher::new(&mut relay))?;
        if watcher.is_stopped {
            break;
        }
        let negative_log_likelihood = judge(fitting, &model, &held_out, &mut plan)?;
        if negative_log_likelihood < best.0 {
            best = (negative_log_likelihood, plan);
        }
    }
    Ok(best.1)
}

fn candidates(plan: &Plan) -> Vec<Weights> {
    let (weights, is_number) = (plan.style.weights, plan.precision().is_some());
    let rates = if is_number { RATES_FOR_NUMBERS } else { RATES_FOR_CLASSES };
    match plan.open {
        Open { rate: Some(noise), .. } => rates.iter().map(|&rate| noise.at(rate)).collect(),
        Open { precision: false, .. } => Vec::new(),
        _ => vec![weights; if weights.has_spread() { ROUNDS_WITH_SPREADS } else { 1 }],
    }
}

/// The multiplications of a whole trial's forward passes.
fn work(fitting: Fitting, rows: &PriorRows) -> Result<f64> {
    let per_pass = fitting.network(0)?.multiplications() as f64;
    let passes = fitting.plan.prior.map_or(0.0, |prior| prior.epochs as f64 * prior.samples as f64);
    Ok(per_pass * passes * rows.len() as f64)
}

/// Minus the log-likelihood of the `held_out` rows, up to a constant. An open τ is set to minimise it.
fn judge(fitting: Fitting, model: &Model, held_out: &PriorRows, plan: &mut Plan) -> Result<f64> {
    let (view, predictor) = (model.view(), Predictor::Average { draws: VALIDATION_DRAWS });
    // `TRIAL_WORK` keeps this copy small.
    let (data, all) =
        (held_out.selection().to_dataset()?, Vec::from_iter(0..held_out.len() as u32));
    let predictions = BatchEngine::with_purpose(view, Seed::from(fitting.seed), Purpose::Evaluate)
        .compute(fitting.compute)
        .predict_rows(&data, &all, predictor)?;
    let targets = held_out.selection().targets();
    let Some(precision) = plan.precision() else {
        return Ok(
            predictions.total_cross_entropy(targets.map(|label| view.outcome.class_of(label)))
        );
    };
    let residuals =
        Residuals::new(&predictions, targets.map(Field::number), view.outcome.scale(), precision);
    let precision = if plan.open.precision { residuals.likeliest_precision() } else { precision };
    for schedule in plan.prior.iter_mut() {
        schedule.loss = StandardLoss::Squared { precision };
    }
    Ok(residuals.negative_log_likelihood(precision))
}

/// Each row's squared error and the variance of its draws, in the network's units.
struct Residuals(Vec<[f64; 2]>);

impl Residuals {
    fn new(
        predictions: &Predictions,
        targets: impl Iterator<Item = Option<f64>>,
        scale: f64,
        precision: f32,
    ) -> Self {
        let values = predictions.iter().filter_map(|prediction| prediction.value());
        let rows = values.zip(targets).filter_map(|(value, target)| {
            let [error, deviation] = [target? - value.mean, value.deviation].map(|x| x / scale);
            Some([error * error, (deviation * deviation - 1.0 / f64::from(precision)).max(0.0)])
        });
        Self(rows.collect())
    }

    /// It takes each prediction as one normal, because a few draws make a ragged mixture.
    fn negative_log_likelihood(&self, precision: f32) -> f64 {
        let each = |&[square, spread]: &[f64; 2]| {
            let variance = spread + 1.0 / f64::from(precision);
            0.5 * (square / variance + real::ln(variance))
        };
        self.0.iter().map(each).sum()
    }

    /// The best on a grid from ¼ to 2¹⁶, with four steps to each doubling.
    fn likeliest_precision(&self) -> f32 {
        let at = |step: i32| real::exp(f64::from(step) / 4.0 * core::f64::consts::LN_2) as f32;
        let scored =
            (-8..=64).map(at).map(|precision| (self.negative_log_likelihood(precision), precision));
        scored.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(1.0, |(_, precision)| precision)
    }
}
