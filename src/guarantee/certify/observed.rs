//! A table of outputs beside the truth. Every hold-out claim is computed from one.

use super::subgroups::SubgroupList;
use super::units::{Mean, Strata};
use crate::base::error::{Result, bail};
use crate::data::Dataset;
use crate::data::predict::{BatchEngine, Predictions};
use crate::runtime::certificate::{Case, Certificate, Claim, Predictor, RuleKind};
use crate::runtime::format::ModelView;
use crate::runtime::infer::Prediction;
use crate::runtime::preprocess::Outcome;
use alloc::vec;
use alloc::vec::Vec;

/// So many rows are predicted at a time. It is a whole number of blocks, so it changes no noise.
const ROWS_AT_A_TIME: usize = 1 << 16;

pub(crate) struct Observed {
    pub strata: Strata,
    pub(super) cases: Vec<Case>,
    /// For sets, each row's score for every class.
    class_scores: Vec<f32>,
}

impl Observed {
    /// Predicts each of these rows once. They must keep each group together. Any that follow the
    /// strata's only fill a block.
    pub(crate) fn new(
        mut engine: BatchEngine,
        predictor: Predictor,
        (data, rows): (&Dataset, &[u32]),
        strata: Strata,
    ) -> Result<Self> {
        let outcome = engine.model().outcome;
        let mut observed =
            Self { cases: Vec::with_capacity(rows.len()), strata, class_scores: Vec::new() };
        for rows in rows.chunks(ROWS_AT_A_TIME) {
            for (prediction, &row) in engine.predict_rows(data, rows, predictor)?.iter().zip(rows) {
                if observed.cases.len() < observed.strata.len() {
                    observed.push(prediction, &outcome, data, row as usize)?;
                }
            }
        }
        Ok(observed)
    }

    /// Adds the next of the strata's rows, which is `row` of `data`.
    fn push(
        &mut self,
        prediction: Prediction,
        outcome: &Outcome,
        data: &Dataset,
        row: usize,
    ) -> Result<()> {
        let truth = self.strata.class(self.cases.len());
        self.cases.push(match prediction {
            Prediction::Class(answer) => {
                let of_truth = truth.and_then(|class| answer.class_scores.get(class));
                let of_truth = of_truth.map_or(f64::NEG_INFINITY, |&score| score.into());
                self.class_scores.extend_from_slice(answer.class_scores);
                Case {
                    score: answer.score.unwrap_or(of_truth),
                    is_wrong: Some(answer.index) != truth,
                    is_positive: truth.is_some()
                        && truth == answer.rule.and_then(|rule| rule.positive()),
                }
            }
            Prediction::Value(value) => {
                let Some(target) = data.target(row).number() else {
                    bail!(Data, "{}: the target is not a number", data.place(row))
                };
                // No interval, however wide, leaves the target's range.
                let score = match outcome.confine(target) == target {
                    true => -(target - value.mean).abs() / value.deviation,
                    false => f64::NEG_INFINITY,
                };
                Case { score, ..Case::default() }
            }
        });
        Ok(())
    }

    /// Each of the model's certificates, with the mean of its loss over the units of `data`.
    ///
    /// The predictions must be those of all its rows, and it must have the model's columns. A
    /// subgroup's certificate counts no unit unless the rows name their subgroups.
    pub(crate) fn measure(
        predictions: &Predictions,
        data: &Dataset,
    ) -> Result<Vec<(Certificate, Mean)>> {
        let (model, mut rows) = (&predictions.model, (0..data.len() as u32).collect::<Vec<_>>());
        rows.sort_by_key(|&row| data.group(row as usize));
        let strata = Strata::new(&model.outcome, data, &rows, &SubgroupList::of(model));
        let mut observed = Self { cases: Vec::new(), strata, class_scores: Vec::new() };
        for row in rows.into_iter().map(|row| row as usize) {
            predictions
                .get(row)
                .map_or(Ok(()), |own| observed.push(own, &model.outcome, data, row))?;
        }
        let (certificates, mut means) = (model.certificates().collect::<Vec<_>>(), Vec::new());
        for of_claim in certificates.chunk_by(|a, b| a.claim == b.claim) {
            let (first, cut_offs) = (&of_claim[0], stored_cut_offs(model, &of_claim[0]));
            means.extend(observed.strata.means(first, observed.losses(first.claim, &cut_offs)));
        }
        Ok(certificates.into_iter().zip(means).collect())
    }

    /// What is known without a model: each row as if it were answered rightly.
    pub(super) fn from_labels(strata: Strata, positive: usize) -> Self {
        let case =
            |row| Case { is_positive: strata.class(row) == Some(positive), ..Case::default() };
        Self { cases: (0..strata.len()).map(case).collect(), strata, class_scores: Vec::new() }
    }

    /// Each row's loss, if `claim` counts it. There is one cut-off, or one for each class.
    pub(crate) fn losses(
        &self,
        claim: Claim,
        cut_offs: &[f64],
    ) -> impl Fn(usize) -> Option<f64> + Copy {
        let loss = claim.definition().loss;
        move |row| {
            let cut_off = match cut_offs {
                [one] => *one,
                each => each[self.strata.class(row)?],
            };
            loss(self.cases[row], self.cases[row].score >= cut_off).map(f64::from)
        }
    }

    /// Completes `blank` once for each of its scopes.
    pub(super) fn conclude(
        &self,
        blank: &Certificate,
        cut_offs: &[f64],
    ) -> Result<Vec<Certificate>> {
        self.strata.conclude(blank, self.losses(blank.claim, cut_offs))
    }

    /// How often each class's answers are wrong, once the model has these cut-offs.
    pub(super) fn class_errors(&self, claim: &Certificate, cut_offs: &[f64]) -> Vec<Option<f64>> {
        let [misses, false_alarms, answered, plain] =
            [Claim::Miss, Claim::FalseAlarm, Claim::AnsweredError, Claim::Error]
                .map(|claim| self.losses(claim, cut_offs));
        self.strata.class_means(claim, |row| match claim.claim.shape().rule {
            Some(RuleKind::Threshold) => misses(row).or(false_alarms(row)),
            Some(RuleKind::Abstention) => answered(row),
            Some(RuleKind::Sets) | None => plain(row),
        })
    }

    /// The mean number of labels in a row's set, or 0 if there are no sets.
    pub(super) fn set_size(&self, cut_offs: &[f64]) -> f64 {
        let pairs = self.class_scores.iter().zip(cut_offs.iter().cycle());
        let members = pairs.filter(|&(&score, &cut_off)| f64::from(score) >= cut_off).count();
        members as f64 / self.cases.len().max(1) as f64
    }
}

/// The cut-offs that a certified model has, in the terms of a [`Case`]'s score.
pub(crate) fn stored_cut_offs(model: &ModelView, first: &Certificate) -> Vec<f64> {
    match model.rule {
        Some(rule) => (0..first.classes as usize).map(|class| rule.threshold_for(class)).collect(),
        None => vec![-first.half_width],
    }
}
