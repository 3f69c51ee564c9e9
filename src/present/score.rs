//! Measured errors, in words and as JSON.

use super::Page;
use super::figures::{label, percent, quantity};
use crate::data::predict::{ClassScore, Score};
use crate::runtime::certificate::RuleKind;
use crate::runtime::format::ModelView;
use alloc::format;
use alloc::string::String;
use alloc::string::ToString;
use alloc::vec::Vec;
use serde_json::Value;

/// The error of each class, which a class without rows lacks.
pub(super) fn class_errors(score: &ClassScore) -> Vec<Option<f64>> {
    let error = |(&errors, &rows): (&u64, &u64)| (rows > 0).then(|| errors as f64 / rows as f64);
    score.errors.iter().zip(&score.rows).map(error).collect()
}

/// The section on each class's error, with one column for each named set of rows.
pub(super) fn errors_by_class(
    page: &mut Page,
    model: &ModelView,
    sets: &[(&str, Vec<Option<f64>>)],
) {
    if model.classes() == 0 {
        return;
    }
    let cell = |text: &str| format!("{text:>16}");
    let header = ("class", sets.iter().map(|(name, _)| cell(name)).collect::<String>());
    let line = |class: usize| {
        let error = |errors: &[Option<f64>]| errors[class].map_or("no rows".into(), percent);
        (label(model, class), sets.iter().map(|(_, errors)| cell(&error(errors))).collect())
    };
    page.heading("Error by class (measured, not guaranteed)");
    page.pairs([header].into_iter().chain((0..model.classes()).map(line)));
}

/// An object from each label to its error.
pub(super) fn errors_by_class_json(model: &ModelView, errors: &[Option<f64>]) -> Value {
    errors
        .iter()
        .take(model.classes())
        .enumerate()
        .map(|(class, &error)| (label(model, class), error))
        .collect()
}

/// Lines on how a model did on rows whose targets are known.
pub(super) fn describe(page: &mut Page, score: &Score) {
    if let Some(classes) = &score.classification {
        let share = |share: f64| percent(share).trim().to_string();
        let lines = [
            ("error", Some(share(classes.error))),
            ("answered", classes.answered.map(share)),
            ("wrong answers", classes.answered_error.map(share)),
            ("coverage", classes.coverage.map(share)),
            ("labels in a set", classes.set_size.map(|size| format!("{size:.3}"))),
        ];
        page.pairs(lines.into_iter().filter_map(|(name, value)| Some((name, value?))));
    }
    if let Some(values) = score.regression {
        let lines = [
            ("RMSE", Some(quantity(values.rmse))),
            (
                "log-likelihood",
                values.log_likelihood.is_finite().then(|| format!("{:.3}", values.log_likelihood)),
            ),
            ("coverage", values.coverage.map(|share| percent(share).trim().to_string())),
            ("interval width", values.width.map(quantity)),
        ];
        page.pairs(lines.into_iter().filter_map(|(name, value)| Some((name, value?))));
    }
}

/// Adds the `test_` members, which are null if there was no test set.
pub(super) fn add_test_json(object: &mut Value, model: &ModelView, score: Option<&Score>) {
    if model.classes() > 0 {
        let classes = score.and_then(|score| score.classification.as_ref());
        object["test_error"] = classes.map(|classes| classes.error).into();
        object["test_class_errors"] =
            classes.map(|classes| errors_by_class_json(model, &class_errors(classes))).into();
        let mut put = |name: &str, figure: fn(&ClassScore) -> Option<f64>| {
            object[name] = classes.and_then(figure).into();
        };
        match model.decision_rule().map(|rule| rule.kind()) {
            Some(RuleKind::Abstention) => {
                put("test_answered", |classes| classes.answered);
                put("test_answered_error", |classes| classes.answered_error);
            }
            Some(RuleKind::Sets) => {
                put("test_coverage", |classes| classes.coverage);
                put("test_set_size", |classes| classes.set_size);
            }
            _ => {}
        }
    } else {
        let values = score.and_then(|score| score.regression);
        object["test_rmse"] = values.map(|values| values.rmse).into();
        object["test_log_likelihood"] = values.map(|values| values.log_likelihood).into();
        object["test_coverage"] = values.and_then(|values| values.coverage).into();
        object["test_interval_width"] = values.and_then(|values| values.width).into();
    }
}
