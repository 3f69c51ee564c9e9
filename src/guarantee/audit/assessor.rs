//! A hold-out certificate for another tool's model, from a table of its outputs.

use super::{Certifier, Recertified};
use crate::base::error::{Result, bail};
use crate::base::message::Setting;
use crate::data::texts;
use crate::data::{Dataset, ModelOutputs, OutputSettings};
use crate::guarantee::certify::{Provenance, RequirementSettings, requirement_setters};
use crate::math::compute::Compute;
use crate::runtime::assessed::Assessed;
use crate::runtime::format::{Contents, OutputMeaning, tag};
use crate::runtime::model::Model;
use alloc::string::ToString;
use alloc::vec::Vec;
use core::fmt::Display;

/// Certifies a model that was made elsewhere, from its outputs for rows whose targets are known.
///
/// The result is a model without a network, whose columns are those outputs: it holds the threshold
/// or the intervals' width, and applies it to new outputs. The other model must never have seen
/// these rows, in training or in tuning, and nothing here can check that.
///
/// A column is given by its name, or by its position from 1. Unless any is given, all are
/// [scores](Self::score), or for regression the prediction and perhaps its deviation.
///
/// ```
/// use certinet::{audit::Assessor, data::Dataset};
///
/// let scores: Vec<f32> = (0..2000).map(|i| i as f32 / 2000.0).collect();
/// let faults: Vec<bool> = (0..2000).map(|i| i + 37 * i % 400 > 1200).collect();
/// let data = Dataset::classification(&scores, 1, &faults)?;
///
/// let model = Assessor::new().positive([true]).max_miss(0.02).assess(&data)?.model;
/// let threshold = model.view().decision_rule().and_then(|rule| rule.threshold());
/// assert!(threshold.is_some_and(|threshold| threshold < 0.5));
/// assert!(model.view().companion().is_some_and(|false_alarms| false_alarms.bound() < 0.2));
/// # Ok::<(), certinet::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Assessor {
    certifier: Certifier,
    requirement: RequirementSettings,
    outputs: OutputSettings,
}

impl Assessor {
    /// An assessor of the error, or of intervals that cover 95 %, at δ = 0.05.
    pub fn new() -> Self {
        Self::default()
    }

    /// One column whose values are larger for the [positive](Self::positive) class, or a column of
    /// probabilities for each of the [classes](Self::classes).
    pub fn score(mut self, columns: impl IntoIterator<Item = impl Display>) -> Self {
        self.outputs.score = Some(texts(columns));
        self
    }

    /// The column of predicted labels, or of predicted numbers.
    pub fn prediction(mut self, column: impl Display) -> Self {
        self.outputs.prediction = Some(column.to_string());
        self
    }

    /// A column of deviations of the predicted numbers. Each interval is then a multiple of its own.
    pub fn deviation(mut self, column: impl Display) -> Self {
        self.outputs.deviation = Some(column.to_string());
        self
    }

    /// The least score that the other model calls positive. The default is 0.5, for probabilities.
    pub fn threshold(mut self, threshold: f64) -> Self {
        self.outputs.threshold = Some(threshold);
        self
    }

    /// The labels that are positive. With one column they are class 1, and all others class 0.
    pub fn positive(mut self, labels: impl IntoIterator<Item = impl Display>) -> Self {
        self.outputs.positive = Some(texts(labels));
        self
    }

    /// The label of each column of probabilities. By default it is the column's name, less any
    /// prefix such as `p_` that all share.
    pub fn classes(mut self, labels: impl IntoIterator<Item = impl Display>) -> Self {
        self.outputs.classes = Some(texts(labels));
        self
    }

    /// Whether the targets are numbers. It is the default for a [`Dataset::regression`].
    pub fn regress(mut self, regress: bool) -> Self {
        self.outputs.regress = Some(regress);
        self
    }

    requirement_setters!();

    /// Whether to make the claim for each class.
    pub fn per_class(self, per_class: bool) -> Self {
        Self { certifier: self.certifier.per_class(per_class), ..self }
    }

    /// The chance that the certificate is false.
    pub fn delta(self, delta: f64) -> Self {
        Self { certifier: self.certifier.delta(delta), ..self }
    }

    /// The seed, as for a [`Certifier`].
    pub fn seed(self, seed: u64) -> Self {
        Self { certifier: self.certifier.seed(seed), ..self }
    }

    /// Where the work runs.
    pub fn compute(self, compute: &Compute) -> Self {
        Self { certifier: self.certifier.compute(compute), ..self }
    }

    /// Certifies the outputs in `data` against its targets, groups and subgroups.
    pub fn assess(&self, data: &Dataset) -> Result<Recertified> {
        let mut settings = self.outputs.clone();
        // Labels make no sets, so a coverage of predictions is one of intervals.
        let covers_numbers = settings.prediction.is_some() && self.requirement.coverage.is_some();
        settings.regress = settings.regress.or(covers_numbers.then_some(true));
        let outputs = ModelOutputs::new(data, &settings)?;
        self.check(&outputs)?;
        let (provenance, meaning) = (
            Provenance::without_training(&data.select(&[])?).to_bytes(),
            outputs.meaning.to_bytes(),
        );
        let model = Model::from_contents(&Contents {
            preprocess: &outputs.preprocess,
            outcome: &outputs.outcome,
            likelihood: if outputs.meaning == Assessed::Value {
                OutputMeaning::Gaussian
            } else {
                OutputMeaning::Softmax
            },
            noise_deviation: 1.0,
            nodes: Vec::new(),
            posterior: Vec::new(),
            prior: Vec::new(),
            certificates: Vec::new(),
            provenance: &provenance,
            history: &[],
            sections: [(tag::ASSESSED, &meaning[..])].into(),
        })?;
        let certifier = self.certifier.clone().requiring(self.requirement);
        let certifier = self.outputs.positive.iter().fold(certifier, Certifier::positive);
        certifier.certify(&model, &outputs.data)
    }

    /// The other model's own threshold must be known, unless a requirement sets one.
    fn check(&self, outputs: &ModelOutputs) -> Result<()> {
        let (threshold, is_given) = (Setting("threshold"), self.outputs.threshold.is_some());
        match (self.requirement.threshold_setting(), outputs.improbable_row) {
            (Some(setting), _) if is_given => {
                bail!(Settings, "{setting} sets the threshold, so it takes no {threshold}")
            }
            (None, Some(row)) if !is_given => bail!(
                Data,
                "{}: the score is no probability, so give the least score that counts as positive \
                 with {threshold}, such as 0 for log-odds",
                outputs.data.place(row)
            ),
            _ => Ok(()),
        }
    }
}
