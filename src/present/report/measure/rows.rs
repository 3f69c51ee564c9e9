//! Predictions beside the truth, in the terms that the rates count.

use super::rate::Rate;
use super::roc::Roc;
use crate::data::Dataset;
use crate::data::predict::Predictions;
use crate::data::predict::calibration::{self, CalibrationBin};
use crate::runtime::assessed::Assessed;
use crate::runtime::infer::Prediction;
use alloc::vec::Vec;

/// One row and what the model made of it.
#[derive(Clone, Copy)]
pub struct JudgedRow {
    pub group: Option<u32>,
    pub subgroup: Option<u32>,
    /// `None` for a number, or for a class that the model lacks.
    pub truth: Option<usize>,
    /// `None` for a number, or if the model abstains.
    pub answer: Option<usize>,
    /// Whether the row's interval or set lacks the truth, if it has one.
    pub is_uncovered: Option<bool>,
}

/// `data` has the model's columns.
pub fn judge(predictions: &Predictions, data: &Dataset) -> Vec<JudgedRow> {
    let judge = |(row, prediction): (usize, Prediction)| {
        let (target, class) = (data.target(row), prediction.class());
        let truth = class.and_then(|_| predictions.model.outcome.class_of(target));
        let interval = prediction.value().and_then(|value| value.interval).zip(target.number());
        let is_outside = interval.map(|([lower, upper], it)| !(lower..=upper).contains(&it));
        let set = class.and_then(|class| class.set());
        JudgedRow {
            group: data.group(row),
            subgroup: data.subgroup(row),
            truth,
            answer: class.and_then(|class| class.answer()),
            is_uncovered: is_outside.or(set.map(|mut set| set.all(|it| Some(it) != truth))),
        }
    };
    predictions.iter().enumerate().map(judge).collect()
}

/// The rate of `event` among the rows of which it says anything.
pub fn rate(rows: &[JudgedRow], event: impl Fn(&JudgedRow) -> Option<bool>) -> Option<Rate> {
    Rate::of(rows.iter().filter_map(|row| Some((row.group, event(row)?))))
}

/// The curve of one class against all others.
pub fn roc(
    predictions: &Predictions,
    data: &Dataset,
    rows: &[JudgedRow],
    class: usize,
) -> Option<Roc> {
    match predictions.model.assessed {
        Some(Assessed::Label) => return None,
        Some(Assessed::Score { positive, .. }) => {
            let sign = if class == positive { 1.0 } else { -1.0 };
            let scored = |(at, row): (usize, &JudgedRow)| {
                Some((sign * data.field(at, 0).number()?, row.truth == Some(class)))
            };
            return Roc::of(rows.iter().enumerate().filter_map(scored).collect());
        }
        _ => {}
    }
    let is_flagged = predictions.model.decision_rule().and_then(|it| it.positive()) == Some(class);
    let scored = |(prediction, row): (Prediction, &JudgedRow)| {
        let own = prediction.class()?;
        // With two classes, the odds keep rows apart whose probability rounds to 1.
        let probability = |class: usize| f64::from(own.probabilities[class]);
        let other = if own.probabilities.len() == 2 { probability(1 - class) } else { 1.0 };
        let score = own.score.filter(|_| is_flagged).unwrap_or(probability(class) / other);
        Some((score, row.truth == Some(class)))
    };
    Roc::of(predictions.iter().zip(rows).filter_map(scored).collect())
}

/// Whether the probability of `class`, or else of each answer, is borne out. An assessed model may
/// have no probabilities.
pub fn calibration(
    predictions: &Predictions,
    rows: &[JudgedRow],
    class: Option<usize>,
) -> Vec<CalibrationBin> {
    if let Some(Assessed::Label | Assessed::Score { is_probability: false, .. }) =
        predictions.model.assessed
    {
        return Vec::new();
    }
    calibration::bins(predictions.iter().zip(rows).filter_map(|(prediction, row)| {
        let own = prediction.class()?;
        let class = class.unwrap_or(own.index);
        Some((own.probabilities[class].into(), row.truth == Some(class)))
    }))
}
