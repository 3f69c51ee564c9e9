//! Models, certificates and scores: as sections of a [`Page`], and as JSON.

use crate::output::Page;
use certinet::audit::Inspection;
use certinet::{
    Certificate, Claim, ClassScore, Column, Method, ModelView, PercentUp, Predictor, Score,
};
use serde_json::{Value, json};

/// A measured share. Bounds go through [`PercentUp`] instead.
pub fn percent(fraction: f64) -> String {
    format!("{:6.2} %", 100.0 * fraction)
}

/// A bound, as wide as a [`percent`].
pub fn bound(bound: f64) -> String {
    format!("{:>8}", PercentUp(bound).to_string())
}

/// A quantity in a target's own units, to four figures or more.
pub fn quantity(value: f64) -> String {
    match value.abs() {
        size @ 1e-4..1e9 => format!("{value:.*}", (3.0 - size.log10().floor()).max(0.0) as usize),
        _ => format!("{value:.3e}"),
    }
}

pub fn label<'a>(model: &ModelView<'a>, class: usize) -> &'a str {
    model.label(class).unwrap_or_default()
}

pub fn column_name(column: &Column) -> String {
    match column.name() {
        "" => format!("column {}", column.position() + 1),
        name => name.into(),
    }
}

/// Lines that say how each of a table's columns is read. A wide table's go by their reading.
pub fn columns(page: &mut Page, model: &ModelView) {
    const MOST_LINES: usize = 60;
    const MOST_NAMES: usize = 8;
    if model.inputs() <= MOST_LINES {
        page.pairs(model.columns().map(|column| (column_name(&column), column.to_string())));
        return;
    }
    let mut readings = std::collections::BTreeMap::<_, Vec<_>>::new();
    for column in model.columns() {
        readings.entry(column.to_string()).or_default().push(column_name(&column));
    }
    for (reading, names) in readings {
        let shown = names.len().min(MOST_NAMES);
        let more = (names.len() > shown).then(|| format!(" and {} more", names.len() - shown));
        page.line(&format!("{reading}: {}{}", names[..shown].join(", "), more.unwrap_or_default()));
    }
}

pub fn columns_json(model: &ModelView) -> Value {
    let describe = |column: Column| {
        json!({
            "name": column.name(),
            "position": column.position() + 1,
            "used": !column.reading().is_skipped(),
            "reading": column.reading().name(),
            "marks_missing": column.marks_missing(),
            "categories": column.categories().collect::<Value>(),
        })
    };
    model.columns().map(describe).collect()
}

pub fn image_json(model: &ModelView, inspection: &Inspection) -> Value {
    let image = model.image_shape().zip(inspection.image_features);
    image.map(|(shape, kind)| json!({ "shape": shape, "features": kind.name() })).into()
}

/// A sentence for each certificate.
pub fn claims(page: &mut Page, model: &ModelView) {
    for certificate in model.certificates() {
        let class = certificate.class().map(|class| format!("Class {}: ", label(model, class)));
        page.paragraph(&format!("{}{certificate}", class.unwrap_or_default()));
    }
}

/// The sections on what is guaranteed and on where the bound comes from.
pub fn certificate(page: &mut Page, model: &ModelView) {
    let Some(worst) = model.certificate() else { return };
    let of_class = |certificate: &Certificate| certificate.class().map(|class| label(model, class));
    page.heading(&format!("Certificate ({}, {})", worst.method(), worst.inequality()));
    claims(page, model);
    if worst.claim() == Claim::Coverage {
        return;
    }
    page.heading(&match of_class(&worst) {
        Some(label) => format!("Where the largest bound, that of class {label}, comes from"),
        None => "Where the bound comes from".into(),
    });
    let parts = worst.breakdown();
    let mut lines = match worst.kl() {
        Some(kl) => vec![
            ("training error", percent(parts.empirical_error)),
            ("complexity", format!("{}  (KL = {kl:.1} nats)", percent(parts.complexity))),
            ("Monte Carlo", format!("{}  (T = {})", percent(parts.monte_carlo), worst.draws())),
        ],
        None => vec![
            ("held-out error", percent(parts.empirical_error)),
            ("finite sample", percent(parts.complexity)),
        ],
    };
    if worst.method() == Method::PacBayes && worst.predictor() != Predictor::Gibbs {
        lines.push(("doubling for a vote", percent(parts.vote)));
    }
    lines.push(("bound", bound(worst.bound())));
    if worst.predictor() == Predictor::Gibbs {
        let vote = worst.bound_for(Predictor::Vote { draws: 1 });
        lines.extend(vote.map(|vote| ("bound on any vote", bound(vote))));
    }
    page.pairs(lines);
}

/// The object in the model file's header, or null.
pub fn certificate_json(model: &ModelView) -> Value {
    model.certificate_json().and_then(|text| text.parse().ok()).unwrap_or_default()
}

pub fn breakdown_json(certificate: &Certificate) -> Value {
    let parts = certificate.breakdown();
    json!({
        "empirical_error": parts.empirical_error,
        "complexity": parts.complexity,
        "monte_carlo": parts.monte_carlo,
        "vote": parts.vote,
    })
}

/// The error of each class, which a class without rows lacks.
pub fn class_errors(score: &ClassScore) -> Vec<Option<f64>> {
    let error = |(&errors, &rows): (&u64, &u64)| (rows > 0).then(|| errors as f64 / rows as f64);
    score.errors.iter().zip(&score.rows).map(error).collect()
}

/// The section on each class's error, with one column for each named set of rows.
pub fn errors_by_class(page: &mut Page, model: &ModelView, sets: &[(&str, Vec<Option<f64>>)]) {
    if model.classes() == 0 {
        return;
    }
    let cell = |text: &str| format!("{text:>16}");
    let header = ("class", sets.iter().map(|(name, _)| cell(name)).collect());
    let line = |class: usize| {
        let error = |errors: &[Option<f64>]| errors[class].map_or("no rows".into(), percent);
        (label(model, class), sets.iter().map(|(_, errors)| cell(&error(errors))).collect())
    };
    page.heading("Error by class (measured, not guaranteed)");
    page.pairs([header].into_iter().chain((0..model.classes()).map(line)));
}

/// An object from each label to its error.
pub fn errors_by_class_json(model: &ModelView, errors: &[Option<f64>]) -> Value {
    errors
        .iter()
        .take(model.classes())
        .enumerate()
        .map(|(class, &error)| (label(model, class), error))
        .collect()
}

/// Lines on how a model did on rows whose targets are known.
pub fn score(page: &mut Page, score: &Score) {
    page.pairs(
        score.classification.iter().map(|classes| ("error", percent(classes.error).trim().into())),
    );
    if let Some(values) = score.regression {
        let lines = [
            ("RMSE", Some(quantity(values.rmse))),
            ("log-likelihood", Some(format!("{:.3}", values.log_likelihood))),
            ("coverage", values.coverage.map(|share| percent(share).trim().into())),
            ("interval width", values.width.map(quantity)),
        ];
        page.pairs(lines.into_iter().filter_map(|(name, value)| Some((name, value?))));
    }
}

/// Adds the `test_` members, which are null if there was no test set.
pub fn add_test_json(object: &mut Value, model: &ModelView, score: Option<&Score>) {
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
