//! Hold-out certificates: one prediction for each row that nothing was fitted or chosen on.

use super::Terms;
use super::units::{self, Evidence, Means};
use crate::base::error::{Result, bail};
use crate::data::BoundRows;
use crate::data::predict::BatchEngine;
use crate::math::bound;
use crate::math::compute::Compute;
use crate::math::noise::{Purpose, Seed};
use crate::runtime::certificate::{Certificate, Predictor};
use crate::runtime::format::ModelView;
use alloc::vec::Vec;

pub(super) fn certify(
    model: &ModelView,
    rows: &BoundRows,
    terms: &Terms,
    seed: Seed,
    compute: &Compute,
) -> Result<Evidence> {
    let blank = terms.blank(model.classes(), rows.dataset().has_groups());
    let misses = misses(model, rows, terms.predictor, (seed, Purpose::Certify), compute)?;
    if terms.coverage.is_some() {
        return calibrate(model, rows, &misses, blank);
    }
    Means::new(model, rows, &misses).conclude(blank)
}

/// How far off each row's prediction is: 0 or 1 for a class, and in deviations for a number.
pub(super) fn misses(
    model: &ModelView,
    rows: &BoundRows,
    predictor: Predictor,
    (seed, purpose): (Seed, Purpose),
    compute: &Compute,
) -> Result<Vec<f64>> {
    let (data, classes) = (rows.dataset(), units::classes(model, rows));
    let mut engine = BatchEngine::with_purpose(*model, seed, purpose).compute(compute);
    let predictions = engine.predict_rows(data, rows.indices(), predictor)?;
    let mut misses = Vec::with_capacity(rows.len());
    for ((prediction, class), &row) in predictions.iter().zip(classes).zip(rows.indices()) {
        misses.push(match (prediction.value(), data.target(row as usize).number()) {
            (None, _) => f64::from(prediction.class().map(|predicted| predicted.index) != class),
            (Some(value), Some(target)) => (target - value.mean).abs() / value.deviation,
            (Some(_), None) => {
                bail!(Data, "{}: the target is not a number", data.place(row as usize))
            }
        });
    }
    Ok(misses)
}

/// 1 for each score that an interval of `half_width` deviations leaves outside.
pub(super) fn outside(scores: &[f64], half_width: f64) -> Vec<f64> {
    scores.iter().map(|&score| f64::from(score > half_width)).collect()
}

/// Finds the narrowest intervals whose bound on the miss rate is within the coverage.
///
/// Widening an interval never adds a miss, so the widths can be tested from the widest down, to
/// the first failure, at no cost in δ.
fn calibrate(
    model: &ModelView,
    rows: &BoundRows,
    scores: &[f64],
    blank: Certificate,
) -> Result<Evidence> {
    let allowed = blank.allowed_miss_rate();
    let at = |score: f64| {
        // A hair wider, so that a target with exactly this score is inside after rounding too.
        let half_width = score * (1.0 + 1e-9);
        Means::new(model, rows, &outside(scores, half_width))
            .conclude(Certificate { half_width, ..blank })
    };
    let suffices =
        |&score: &f64| at(score).is_ok_and(|evidence| evidence.certificates[0].bound <= allowed);
    let mut ranked = scores.to_vec();
    ranked.sort_unstable_by(f64::total_cmp);
    match ranked.get(ranked.partition_point(|score| !suffices(score))) {
        Some(&score) if score.is_finite() => at(score),
        Some(_) => bail!(Numeric, "the model's errors are too large for a finite interval"),
        None => bail!(
            Data,
            "intervals that cover {} of new rows need at least {} held-out {}, and there are {}; \
             supply more, or ask for less coverage",
            blank.coverage,
            bound::rows_for_coverage(blank.coverage, blank.inequality_delta())?,
            if blank.grouped { "groups" } else { "rows" },
            rows.units(),
        ),
    }
}
