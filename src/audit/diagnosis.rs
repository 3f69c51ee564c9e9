//! How a model errs on labelled rows. These are measurements, not guarantees.

use super::overlap;
use crate::certify::Provenance;
use crate::data::Dataset;
use crate::error::Result;
use crate::infer::ClassPrediction;
use crate::predict::{Predictions, Score, number};
use crate::real;
use alloc::vec;
use alloc::vec::Vec;

const CALIBRATION_BINS: usize = 10;
/// The abstention curve has a point for each of so many equal shares of the rows.
const ABSTENTION_STEPS: usize = 100;

/// A model's mistakes, and how well it knows when it will make one.
///
/// ```
/// use certinet::{BatchEngine, Predictor, Trainer, audit::Diagnosis, data::Dataset};
///
/// let features: Vec<f32> = (0..400).map(|i| (i as f32 * 12.9898).sin()).collect();
/// let labels: Vec<bool> = features.chunks(2).map(|row| row[0] > row[1]).collect();
/// let data = Dataset::classification(&features, 2, &labels)?;
/// let model = Trainer::new().epochs(5).draws(20).train(&data)?.model;
///
/// let predictions = BatchEngine::new(&model, Predictor::Gibbs, 7).predict(&data)?;
/// let diagnosis = Diagnosis::of(&predictions, &data)?;
/// assert!(diagnosis.overlaps_training);
/// assert_eq!(diagnosis.classes.unwrap().confusion.concat().iter().sum::<u64>(), 200);
/// # Ok::<(), certinet::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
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
#[non_exhaustive]
pub struct ClassDiagnosis {
    /// The number of rows, by `[true class][predicted class]`. A last line counts the rows of
    /// classes that the model lacks.
    pub confusion: Vec<Vec<u64>>,
    /// The rows by their answer's probability, in tenths. Empty bins are left out.
    pub calibration: Vec<CalibrationBin>,
}

/// Rows whose answers were about equally probable.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct CalibrationBin {
    /// How many there are.
    pub rows: u64,
    /// The mean probability that the model gave its answers.
    pub confidence: f64,
    /// The share of those answers that were right.
    pub accuracy: f64,
}

/// What answering only the more certain rows gives.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Abstention {
    /// The share of rows left out: those with the least probable answer, or the largest deviation.
    pub share: f64,
    /// The error on the rest. For regression it is the root of the mean squared error.
    pub error: f64,
}

/// A predicted number beside the truth.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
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
            let shared = provenance.sample.shared_with(data, &model.preprocess);
            overlap::check_rows(&provenance, data, &shared).is_err()
        });
        let (mut answers, mut estimates, mut losses) = (Vec::new(), Vec::new(), Vec::new());
        for (row, prediction) in predictions.iter().enumerate() {
            if let Some(ClassPrediction { index, probabilities, .. }) = prediction.class() {
                let truth = model.outcome.class_of(data.target(row)).unwrap_or(model.classes());
                let confidence = f64::from(probabilities[index]);
                answers.push(Answer { truth, predicted: index, confidence });
                losses.push((-confidence, f64::from(truth != index)));
            } else if let Some((value, truth)) = prediction.value().zip(number(data.target(row))) {
                estimates.push(Estimate { truth, mean: value.mean, interval: value.interval });
                losses.push((value.deviation, (truth - value.mean) * (truth - value.mean)));
            }
        }
        estimates.sort_by(|a, b| a.mean.total_cmp(&b.mean));
        let mut abstention = abstention(losses);
        if model.classes() == 0 {
            abstention.iter_mut().for_each(|point| point.error = real::sqrt(point.error));
        }
        let classes = (model.classes() > 0).then(|| ClassDiagnosis::of(&answers, model.classes()));
        Ok(Self { score, overlaps_training, abstention, classes, estimates })
    }
}

struct Answer {
    truth: usize,
    predicted: usize,
    confidence: f64,
}

impl ClassDiagnosis {
    fn of(answers: &[Answer], classes: usize) -> Self {
        let mut confusion = vec![vec![0; classes]; classes + 1];
        let mut calibration = vec![CalibrationBin::default(); CALIBRATION_BINS];
        for &Answer { truth, predicted, confidence } in answers {
            confusion[truth][predicted] += 1;
            let tenth = (confidence * CALIBRATION_BINS as f64) as usize;
            let bin = &mut calibration[tenth.min(CALIBRATION_BINS - 1)];
            bin.rows += 1;
            bin.confidence += confidence;
            bin.accuracy += f64::from(truth == predicted);
        }
        calibration.retain(|bin| bin.rows > 0);
        for bin in &mut calibration {
            bin.confidence /= bin.rows as f64;
            bin.accuracy /= bin.rows as f64;
        }
        Self { confusion, calibration }
    }

    /// The expected calibration error: the mean distance between confidence and accuracy.
    pub fn calibration_error(&self) -> f64 {
        let gap = |bin: &CalibrationBin| bin.rows as f64 * (bin.confidence - bin.accuracy).abs();
        let rows: u64 = self.calibration.iter().map(|bin| bin.rows).sum();
        self.calibration.iter().map(gap).sum::<f64>() / rows as f64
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
