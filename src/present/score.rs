//! Measured errors, in words and as JSON.

use super::Page;
use super::figures::{label, percent, quantity};
use crate::data::predict::{ClassScore, Score};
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
    page.pairs(
        score
            .classification
            .iter()
            .map(|classes| ("error", percent(classes.error).trim().to_string())),
    );
    if let Some(values) = score.regression {
        let lines = [
            ("RMSE", Some(quantity(values.rmse))),
            ("log-likelihood", Some(format!("{:.3}", values.log_likelihood))),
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
    } else {
        let values = score.and_then(|score| score.regression);
        object["test_rmse"] = values.map(|values| values.rmse).into();
        object["test_log_likelihood"] = values.map(|values| values.log_likelihood).into();
        object["test_coverage"] = values.and_then(|values| values.coverage).into();
        object["test_interval_width"] = values.and_then(|values| values.width).into();
    }
}
