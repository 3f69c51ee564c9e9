//! How predictions compare with the truth. These are measurements, not guarantees.

use super::Predictions;
use super::calibration::{self, CalibrationBin};
use crate::base::error::{Result, bail};
use crate::base::warning::{Warning, sentences};
use crate::data::{Dataset, checks};
use crate::math::real;
use crate::runtime::certificate::RuleKind;
use crate::runtime::infer::{ClassPrediction, Prediction, ValuePrediction};
use alloc::string::String;
use alloc::vec;
use alloc::vec::Vec;

const LEAST_PROBABILITY: f64 = 1e-12;

/// How well a model did on rows whose targets are known.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Score {
    /// For a classifier.
    pub classification: Option<ClassScore>,
    /// For a regression model.
    pub regression: Option<ValueScore>,
    /// What the reader of these figures should know about the targets.
    pub typed_warnings: Vec<Warning>,
    /// The sentences of those warnings.
    pub warnings: Vec<String>,
}

/// A classifier's errors.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ClassScore {
    /// The share of rows that are wrong. A row of a class that the model lacks is always wrong.
    pub error: f64,
    /// The mean log of the probability given to the right class, each taken as at least 10⁻¹².
    pub log_likelihood: f64,
    /// The expected calibration error: how far the predicted class's probability is from how often
    /// it is right, on average over the rows, in 15 bins of equal width.
    pub calibration_error: f64,
    /// How many rows each class has.
    pub rows: Vec<u64>,
    /// How many of each class's rows are wrong.
    pub errors: Vec<u64>,
    /// The share of rows that are answered, if the model may abstain. The figures above count its
    /// best guess for the others too.
    pub answered: Option<f64>,
    /// The share of those answers that are wrong, if there are any.
    pub answered_error: Option<f64>,
    /// The share of rows whose set holds their class, if the model gives sets.
    pub coverage: Option<f64>,
    /// The mean number of classes in those sets.
    pub set_size: Option<f64>,
}

/// A regression model's errors, in the target's own units.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ValueScore {
    /// The root of the mean squared error.
    pub rmse: f64,
    /// The mean log density of the targets.
    pub log_likelihood: f64,
    /// The share of targets inside their certified intervals, if there are any intervals.
    pub coverage: Option<f64>,
    /// The mean width of those intervals.
    pub width: Option<f64>,
}

impl Predictions<'_> {
    /// Compares the predictions with the targets of `data`, row by row. It must be the data set
    /// that they were made for, of which only the columns and the length can be checked.
    pub fn score(&self, data: &Dataset) -> Result<Score> {
        let data = data.aligned(&self.model.layout())?;
        if data.len() != self.len() || self.is_empty() {
            bail!(Data, "there are {} predictions for {} rows", self.len(), data.len());
        }
        let warnings = checks::test_targets(&data, &self.model.outcome)?;
        let is_classifier = self.model.classes() > 0;
        Ok(Score {
            classification: is_classifier.then(|| self.score_classes(&data)),
            regression: (!is_classifier).then(|| self.score_values(&data)),
            warnings: sentences(&warnings),
            typed_warnings: warnings,
        })
    }

    fn score_classes(&self, data: &Dataset) -> ClassScore {
        let (mut rows, mut errors) = (vec![0; self.model.classes()], vec![0; self.model.classes()]);
        for (prediction, class) in
            self.iter().filter_map(Prediction::class).zip(self.true_classes(data))
        {
            if let Some(class) = class {
                rows[class] += 1;
                errors[class] += u64::from(prediction.index != class);
            }
        }
        let right = rows.iter().sum::<u64>() - errors.iter().sum::<u64>();
        let under = |kind, figure: fn(ClassPrediction, Option<usize>) -> Option<f64>| {
            self.model.rule.filter(|rule| rule.kind() == kind)?;
            let rows = self.iter().filter_map(Prediction::class).zip(self.true_classes(data));
            let figures = rows.filter_map(|(answer, class)| figure(answer, class));
            let (sum, count) = figures.fold((0.0, 0.0), |(sum, count), x| (sum + x, count + 1.0));
            (count > 0.0).then(|| sum / count)
        };
        ClassScore {
            answered: under(RuleKind::Abstention, |own, _| Some(own.answer().is_some().into())),
            answered_error: under(RuleKind::Abstention, |own, class| {
                Some((Some(own.answer()?) != class).into())
            }),
            coverage: under(RuleKind::Sets, |own, class| {
                Some(own.set()?.any(|member| Some(member) == class).into())
            }),
            set_size: under(RuleKind::Sets, |own, _| Some(own.set()?.count() as f64)),
            error: (self.len() as u64 - right) as f64 / self.len() as f64,
            log_likelihood: -self.total_cross_entropy(self.true_classes(data)) / self.len() as f64,
            calibration_error: calibration::error(&self.calibration(data)),
            rows,
            errors,
        }
    }

    /// Minus the log of the probability of every row's class. The model lacks a class of `None`.
    pub(crate) fn total_cross_entropy(&self, classes: impl Iterator<Item = Option<usize>>) -> f64 {
        let each = |(prediction, class): (Prediction, Option<usize>)| {
            let probability = prediction.class().zip(class).map(|(own, k)| own.probabilities[k]);
            -real::ln(probability.map_or(0.0, f64::from).max(LEAST_PROBABILITY))
        };
        self.iter().zip(classes).map(each).sum()
    }

    pub(crate) fn calibration(&self, data: &Dataset) -> Vec<CalibrationBin> {
        let answers = self.iter().filter_map(Prediction::class).zip(self.true_classes(data));
        calibration::bins(answers.map(|(answer, class)| {
            (answer.probabilities[answer.index].into(), class == Some(answer.index))
        }))
    }

    fn true_classes(&self, data: &Dataset) -> impl Iterator<Item = Option<usize>> {
        (0..data.len()).map(|row| self.model.outcome.class_of(data.target(row)))
    }

    fn score_values(&self, data: &Dataset) -> ValueScore {
        let mean = |figure: &dyn Fn(ValuePrediction, f64) -> Option<f64>| {
            let each = |(row, prediction): (usize, Prediction)| {
                figure(prediction.value()?, data.target(row).number()?)
            };
            Some(self.iter().enumerate().map(each).sum::<Option<f64>>()? / self.len() as f64)
        };
        let squared = mean(&|value, target| Some((value.mean - target) * (value.mean - target)));
        ValueScore {
            rmse: real::sqrt(squared.unwrap_or(f64::NAN)),
            log_likelihood: mean(&|value, _| value.log_likelihood).unwrap_or(f64::NAN),
            coverage: mean(&|value, target| {
                value.interval.map(|[lower, upper]| f64::from((lower..=upper).contains(&target)))
            }),
            width: mean(&|value, _| value.interval.map(|[lower, upper]| upper - lower)),
        }
    }
}
