//! How a model errs on labelled rows. These are measurements, not guarantees.

use super::overlap;
use crate::base::error::Result;
use crate::data::Dataset;
use crate::data::predict::calibration::CalibrationBin;
use crate::data::predict::{Predictions, Score};
use crate::guarantee::certify::Provenance;
use crate::math::real;
use crate::runtime::certificate::RuleKind;
use crate::runtime::infer::ClassPrediction;
use alloc::vec;
use alloc::vec::Vec;

/// The abstention curve has a point for each of so many equal shares of the rows.
const ABSTENTION_STEPS: usize = 100;

/// A model's mistakes, and how well it knows when it will make one.
#[derive(Clone, Debug, PartialEq)]
pub struct Diagnosis {
    /// The overall figures.
    pub score: Score,
    /// Whether training is known to have seen these rows, which flatters the model.
    pub overlaps_training: bool,
    /// The error that is left as ever more of the least certain rows go unanswered.
    pub abstention: Vec<Abstention>,
    /// For a classifier.
    pub classes: Option<ClassDiagnosis>,
    /// For a regression model, one for each row, from the lowest prediction to the highest.
    pub estimates: Vec<Estimate>,
}

/// A classifier's mistakes.
#[derive(Clone, Debug, PartialEq)]
pub struct ClassDiagnosis {
    /// The number of rows, by `[true class][predicted class]`. A last line counts the rows of
    /// classes that the model lacks. If it may abstain, a last column counts the rows without an
    /// answer.
    pub confusion: Vec<Vec<u64>>,
    /// The rows by their answer's probability.
    pub calibration: Vec<CalibrationBin>,
}

/// What answering only the more certain rows gives.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Abstention {
    /// The share of rows left out: those with the least probable answer, or the largest deviation.
    pub share: f64,
    /// The error on the rest. For regression it is the root of the mean squared error.
    pub error: f64,
}

/// A predicted number beside the truth.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    /// The target.
    pub truth: f64,
    /// The prediction.
    pub mean: f64,
    /// The ends of its certified interval, if the predictor has one.
    pub interval: Option<[f64; 2]>,
}

impl Diagnosis {
    /// Compares predictions with the targets of the data set that they were made for.
    pub fn of(predictions: &Predictions, data: &Dataset) -> Result<Self> {
        let (model, score) = (predictions.model, predictions.score(data)?);
        let data = &*data.aligned(&model.layout())?;
        let overlaps_training = Provenance::of(&model).is_ok_and(|provenance| {
            let shared = provenance.seen.shared_with(data, &model);
            overlap::check_rows(data, &shared).is_err()
        });
        let may_abstain = model.decision_rule().is_some_and(|it| it.kind() == RuleKind::Abstention);
        let answers = model.classes() + usize::from(may_abstain);
        let mut confusion = vec![vec![0; answers]; model.classes() + 1];
        let (mut estimates, mut losses) = (Vec::new(), Vec::new());
        for (row, prediction) in predictions.iter().enumerate() {
            if let Some(own @ ClassPrediction { index, probabilities, score, .. }) =
                prediction.class()
            {
                let truth = model.outcome.class_of(data.target(row)).unwrap_or(model.classes());
                confusion[truth][own.answer().unwrap_or(model.classes())] += 1;
                let certainty =
                    score.filter(|_| may_abstain).unwrap_or(probabilities[index].into());
                losses.push((-certainty, f64::from(truth != index)));
            } else if let Some((value, truth)) = prediction.value().zip(data.target(row).number()) {
                estimates.push(Estimate { truth, mean: value.mean, interval: value.interval });
                losses.push((value.deviation, (truth - value.mean) * (truth - value.mean)));
            }
        }
        estimates.sort_by(|a, b| a.mean.total_cmp(&b.mean));
        let mut abstention = abstention(losses);
        if model.classes() == 0 {
            abstention.iter_mut().for_each(|point| point.error = real::sqrt(point.error));
        }
        let classes = (model.classes() > 0)
            .then(|| ClassDiagnosis { confusion, calibration: predictions.calibration(data) });
        Ok(Self { score, overlaps_training, abstention, classes, estimates })
    }
}

/// From each row's doubt and loss. Equally doubtful rows share their losses, so that the curve does
/// not depend on the order of the file.
fn abstention(mut rows: Vec<(f64, f64)>) -> Vec<Abstention> {
    rows.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut totals = vec![0.0];
    for tied in rows.chunk_by(|a, b| a.0 == b.0) {
        let (before, sum) = (totals[totals.len() - 1], tied.iter().map(|row| row.1).sum::<f64>());
        totals
            .extend((1..=tied.len()).map(|count| before + sum * count as f64 / tied.len() as f64));
    }
    let steps = ABSTENTION_STEPS.min(rows.len());
    let point = |step: usize| {
        let left_out = (step as u64 * rows.len() as u64 / steps as u64) as usize;
        let kept = rows.len() - left_out;
        Abstention { share: left_out as f64 / rows.len() as f64, error: totals[kept] / kept as f64 }
    };
    (0..steps).map(point).collect()
}
