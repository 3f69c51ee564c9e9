//! Every figure of a report on one data set.

use super::importance::Importance;
use super::rate::Rate;
use super::roc::Roc;
use super::rows::{JudgedRow, calibration, judge, rate, roc};
use crate::base::error::Result;
use crate::base::warning::Warning;
use crate::data::Dataset;
use crate::data::predict::BatchEngine;
use crate::data::predict::calibration::CalibrationBin;
use crate::guarantee::audit::Contradiction;
use crate::guarantee::audit::diagnosis::Diagnosis;
use crate::math::compute::Compute;
use crate::runtime::assessed::Assessed;
use crate::runtime::certificate::{Predictor, RuleKind};
use crate::runtime::format::ModelView;
use crate::runtime::model::Model;
use alloc::string::String;
use alloc::vec;
use alloc::vec::Vec;
use core::cmp::Reverse;

/// Of more classes than this, those with the most wrong answers get rates of their own.
const MOST_CLASSES: usize = 30;
/// Of more subgroups than this, the largest do.
const MOST_SUBGROUPS: usize = 100;

#[derive(Clone, Debug)]
pub struct Measurements {
    /// What the page calls the data.
    pub name: String,
    pub rows: usize,
    pub groups: Option<usize>,
    pub fingerprint: u64,
    pub seed: u64,
    pub diagnosis: Diagnosis,
    pub contradiction: Option<Contradiction>,
    pub warnings: Vec<Warning>,
    pub overall: Rates,
    /// Of two classes only the positive one, since the other's rates mirror its own.
    pub classes: Vec<ClassRates>,
    pub curves: Vec<(usize, Roc)>,
    /// Of the positive class's probability, or with more classes of the answer's.
    pub calibration: Vec<CalibrationBin>,
    /// The commonest class in the data, and the error of always answering it.
    pub baseline: Option<(usize, Rate)>,
    pub subgroup_column: Option<String>,
    pub subgroup_count: usize,
    pub subgroups: Vec<SubgroupRates>,
    pub importance: Option<Importance>,
}

#[derive(Clone, Copy, Debug)]
pub struct Rates {
    /// Among the rows that are answered.
    pub error: Option<Rate>,
    /// If the model may abstain.
    pub abstained: Option<Rate>,
    /// If it gives intervals or sets.
    pub uncovered: Option<Rate>,
}

/// One class against all others, among the rows that are answered.
#[derive(Clone, Copy, Debug)]
pub struct ClassRates {
    pub class: usize,
    pub sensitivity: Option<Rate>,
    pub specificity: Option<Rate>,
    pub positive_predictive_value: Option<Rate>,
    pub negative_predictive_value: Option<Rate>,
}

#[derive(Clone, Debug)]
pub struct SubgroupRates {
    pub name: String,
    pub rows: usize,
    pub overall: Rates,
    /// If there are two classes.
    pub positive: Option<ClassRates>,
}

impl Measurements {
    pub fn of(
        model: &Model,
        data: &Dataset,
        name: &str,
        seed: u64,
        compute: &Compute,
    ) -> Result<Self> {
        let view = model.view();
        let predictor = model.certificate().map_or(Predictor::Gibbs, |it| it.predictor());
        let mut engine = BatchEngine::new(model, seed).compute(compute);
        let predictions = engine.predict(data, predictor)?;
        let diagnosis = Diagnosis::of(&predictions, data)?;
        let aligned = &*data.aligned(&view.layout())?;
        let rows = judge(&predictions, aligned);
        let classes = shown_classes(&view, &rows);
        let curve = |&class: &usize| Some((class, roc(&predictions, aligned, &rows, class)?));
        Ok(Self {
            name: name.into(),
            rows: data.len(),
            groups: data.has_groups().then(|| data.units()),
            fingerprint: data.fingerprint(),
            seed,
            contradiction: Contradiction::find(&predictions, predictor, data)?,
            warnings: [diagnosis.score.typed_warnings.clone(), engine.typed_warnings()].concat(),
            diagnosis,
            overall: Rates::of(&view, &rows),
            curves: classes.iter().filter_map(curve).collect(),
            classes: classes.iter().map(|&class| ClassRates::of(class, &rows)).collect(),
            calibration: calibration(&predictions, &rows, positive_class(&view, &rows)),
            baseline: baseline(&view, &rows),
            subgroup_column: data.subgroup_column().map(String::from),
            subgroup_count: data.subgroup_names().len(),
            subgroups: subgroups(&view, data, rows),
            importance: Importance::of(&view, aligned, seed, compute)?,
        })
    }
}

impl Rates {
    fn of(model: &ModelView, rows: &[JudgedRow]) -> Self {
        let may_abstain = model.decision_rule().is_some_and(|it| it.kind() == RuleKind::Abstention);
        Self {
            error: rate(rows, |row| Some(Some(row.answer?) != row.truth)),
            abstained: rate(rows, |row| may_abstain.then_some(row.answer.is_none())),
            uncovered: rate(rows, |row| row.is_uncovered),
        }
    }
}

impl ClassRates {
    /// In the order of the fields.
    pub fn all(&self) -> [Option<Rate>; 4] {
        let Self { positive_predictive_value, negative_predictive_value, .. } = *self;
        [self.sensitivity, self.specificity, positive_predictive_value, negative_predictive_value]
    }

    fn of(class: usize, rows: &[JudgedRow]) -> Self {
        // Each rate is how often truth and answer agree, given one of them.
        let agreement = |given: fn(bool, bool) -> bool| {
            rate(rows, |row| {
                let (is_true, is_said) = (row.truth == Some(class), row.answer? == class);
                given(is_true, is_said).then_some(is_true == is_said)
            })
        };
        Self {
            class,
            sensitivity: agreement(|is_true, _| is_true),
            specificity: agreement(|is_true, _| !is_true),
            positive_predictive_value: agreement(|_, is_said| is_said),
            negative_predictive_value: agreement(|_, is_said| !is_said),
        }
    }
}

/// Of two classes, the one that the model was told to flag, and otherwise the rarer.
fn positive_class(model: &ModelView, rows: &[JudgedRow]) -> Option<usize> {
    let scored = match model.assessed {
        Some(Assessed::Score { positive, .. }) => Some(positive),
        _ => None,
    };
    let named = model.decision_rule().and_then(|rule| rule.positive()).or(scored);
    let sizes = class_counts(model, rows.iter());
    let rarer = || usize::from(sizes[1] <= sizes[0]);
    (sizes.len() == 2).then(|| named.or(model.outcome.positive().map(|_| 1)).unwrap_or_else(rarer))
}

fn class_counts<'r>(model: &ModelView, rows: impl Iterator<Item = &'r JudgedRow>) -> Vec<u64> {
    let mut counts = vec![0; model.classes()];
    rows.filter_map(|row| row.truth).for_each(|class| counts[class] += 1);
    counts
}

fn shown_classes(model: &ModelView, rows: &[JudgedRow]) -> Vec<usize> {
    if let Some(positive) = positive_class(model, rows) {
        return vec![positive];
    }
    let errors = class_counts(model, rows.iter().filter(|row| row.answer != row.truth));
    let mut classes: Vec<_> = (0..model.classes()).collect();
    classes.sort_by_key(|&class| Reverse(errors[class]));
    classes.truncate(MOST_CLASSES);
    classes.sort_unstable();
    classes
}

fn baseline(model: &ModelView, rows: &[JudgedRow]) -> Option<(usize, Rate)> {
    let sizes = class_counts(model, rows.iter());
    let commonest = (0..sizes.len()).min_by_key(|&class| Reverse(sizes[class]))?;
    Some((commonest, rate(rows, |row| Some(row.truth != Some(commonest)))?))
}

fn subgroups(model: &ModelView, data: &Dataset, mut rows: Vec<JudgedRow>) -> Vec<SubgroupRates> {
    let positive = positive_class(model, &rows);
    rows.sort_by_key(|row| row.subgroup);
    let mut parts: Vec<_> = rows.chunk_by(|a, b| a.subgroup == b.subgroup).collect();
    parts.sort_by_key(|rows| Reverse(rows.len()));
    let measure = |rows: &[JudgedRow]| {
        Some(SubgroupRates {
            name: data.subgroup_names()[rows[0].subgroup? as usize].clone(),
            rows: rows.len(),
            overall: Rates::of(model, rows),
            positive: positive.map(|class| ClassRates::of(class, rows)),
        })
    };
    parts.into_iter().take(MOST_SUBGROUPS).filter_map(measure).collect()
}
