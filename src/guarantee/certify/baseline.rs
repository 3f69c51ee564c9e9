//! Warnings for a model that does no better than one that ignores its inputs.

use crate::base::error::Result;
use crate::base::message::{Setting, message};
use crate::base::warning::{Warning, warning};
use crate::data::predict::BatchEngine;
use crate::data::{BoundRows, Dataset};
use crate::math::real;
use crate::runtime::certificate::{Certificate, Claim, Method, PercentUp};
use crate::runtime::format::ModelView;
use crate::runtime::model::Model;
use alloc::vec;

/// A regression is compared with the mean on at most so many rows.
const MOST_ROWS: usize = 2000;
/// It must leave less than this share of the mean's squared error.
const MOST_LEFT: f64 = 0.97;

pub(crate) fn no_better_than_the_mean(model: &Model, rows: &BoundRows) -> Result<Option<Warning>> {
    let view = model.view();
    let Some(certificate) = view.certificate().filter(|_| view.classes() == 0) else {
        return Ok(None);
    };
    let (data, rows) = (rows.dataset(), &rows.indices()[..rows.len().min(MOST_ROWS)]);
    let predictions = BatchEngine::new(model, 0).predict_rows(data, rows, certificate.predictor)?;
    let mut squares = [0.0; 2];
    for (prediction, &row) in predictions.iter().zip(rows) {
        if let Some((value, target)) = prediction.value().zip(data.target(row as usize).number()) {
            for (sum, guess) in squares.iter_mut().zip([value.mean, view.outcome.shift()]) {
                *sum += (target - guess) * (target - guess);
            }
        }
    }
    Ok((squares[0] > MOST_LEFT * squares[1]).then(|| {
        warning!(
            NoBetterThanGuessing,
            "the model is no better than always predicting the mean: on held-out rows its root mean \
             squared error is {:.2} times the mean's. The intervals hold, but tell little. Check the \
             target and the columns, or lower any {} that you set",
            real::sqrt(squares[0] / squares[1].max(f64::MIN_POSITIVE)).min(1e6),
            Setting("learning_rate")
        )
    }))
}

pub(crate) fn no_better_than_guessing(
    model: &ModelView,
    data: &Dataset,
    has_learnt_prior: bool,
) -> Option<Warning> {
    let (certificate, outcome) = (model.certificate()?, model.outcome);
    if !certificate.claim.is_plain_error() {
        return no_better_than_a_coin(model, &certificate);
    }
    let mut counts = vec![0; outcome.classes()];
    (0..data.len())
        .filter_map(|row| outcome.class_of(data.target(row)))
        .for_each(|class| counts[class] += 1);
    let commonest = f64::from(*counts.iter().max()?) / data.len() as f64;
    let (guess, error) = match certificate.claim {
        Claim::ClassError => ("guessing a class at random", 1.0 - 1.0 / counts.len() as f64),
        _ => ("always guessing the commonest class", 1.0 - commonest),
    };
    let parts = certificate.breakdown();
    let (prior_fraction, method) = (Setting("prior_fraction"), Setting("method"));
    let advice = if parts.empirical_error >= 0.9 * error {
        message!("The model has learnt little: check the target, the columns and their scales")
    } else if certificate.from_new_rows {
        message!("There are too few rows: supply more")
    } else if certificate.method == Method::Holdout {
        message!("Too few rows are held out: supply more, or lower {prior_fraction}")
    } else if has_learnt_prior {
        message!("Most of it is the price of having few rows: supply more, or try {method} holdout")
    } else {
        message!(
            "Most of it is complexity: learn the prior with {prior_fraction} 0.5, or try {method} holdout"
        )
    };
    (certificate.bound >= error).then(|| {
        let (bound, error) = (PercentUp(certificate.bound), 100.0 * error);
        warning!(
            NoBetterThanGuessing,
            "the bound of {bound} is no better than {guess}, which is wrong {error:.2} % of the \
             time. {advice}. Another run on these rows is a second attempt: to keep the best \
             of several, divide {} by their number, or certify on new rows",
            Setting("delta")
        )
    })
}

/// Flagging rows at random gives misses and false alarms that add up to 1.
fn no_better_than_a_coin(model: &ModelView, certificate: &Certificate) -> Option<Warning> {
    let sides = [*certificate, model.companion()?];
    let rate = |claim| sides.iter().find(|own| own.claim == claim).map(|own| own.empirical_error);
    let [misses, false_alarms] = [rate(Claim::Miss)?, rate(Claim::FalseAlarm)?];
    let advice = match model.is_assessed() {
        true => message!("Check that the score is that of the {} class", Setting("positive")),
        false => message!("Check the target and the columns, or supply more rows"),
    };
    (misses + false_alarms >= 1.0).then(|| {
        warning!(
            NoBetterThanGuessing,
            "with {:.2} % of misses and {:.2} % of false alarms, the model meets the requirement \
             no better than flagging rows at random. {advice}",
            100.0 * misses,
            100.0 * false_alarms
        )
    })
}
