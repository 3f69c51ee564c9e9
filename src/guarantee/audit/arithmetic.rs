//! Stored figures against recomputed ones, in words.

use super::{Figures, Finding};
use crate::data::quoted;
use crate::guarantee::certify::{
    FALSE_ALARM, MOST_EXCUSED, Provenance, Recheck, Refutation, Retest, Terms,
};
use crate::runtime::certificate::{Calibration, Certificate, Method};
use crate::runtime::format::ModelView;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

/// Logarithms differ in their last bits between machines.
const TOLERANCE: f64 = 1e-10;
/// Catoni's bound is flat around its best λ, so those bits move λ far more.
const LAMBDA_TOLERANCE: f64 = 1e-4;

pub(super) fn check(model: &ModelView, origin: &Provenance, rebuilt: &[Certificate]) -> Finding {
    for (stored, own) in model.certificates().zip(rebuilt) {
        compare(&stored, own).map_err(|cause| scope(model, own) + &cause)?;
    }
    let first = rebuilt[0];
    if first.from_new_rows && first.method != Method::Holdout {
        return Err("new rows give a hold-out certificate, and this is none".into());
    } else if !first.from_new_rows && origin.attempt >= first.tries {
        let (attempt, tries) = (u64::from(origin.attempt) + 1, first.tries);
        return Err(format!("the model is from try {attempt}, but delta pays for {tries}"));
    }
    let falls_short =
        |one: &&Certificate| one.required().is_some() && one.bound > one.allowed_rate() + TOLERANCE;
    if let Some(one) = rebuilt.iter().find(falls_short) {
        let definition = one.claim.definition();
        let (name, proved) =
            match definition.wording.rest.filter(|_| definition.wording.states_rest) {
                Some(name) => (name, 1.0 - one.bound),
                None => ("limit", one.bound),
            };
        let (whose, losses) = (scope(model, one), one.claim.loss_name());
        return Err(format!(
            "{whose}the stored {losses} prove a {name} of {proved:.4}, not {}",
            one.level
        ));
    }
    Ok(match first.method {
        Method::PacBayes => "KL, the rows, the slack, the shares of delta and the bound all agree",
        Method::Holdout => "the rows, the shares of delta and the bound all agree",
    }
    .into())
}

fn compare(stored: &Certificate, own: &Certificate) -> Result<(), String> {
    let figures = |of: &Certificate| {
        [
            ("number of rows", of.rows as f64, 0.0),
            ("number of draws", of.draws.into(), 0.0),
            ("KL", of.kl, TOLERANCE),
            ("slack", of.slack, TOLERANCE),
            ("Monte Carlo share of delta", of.monte_carlo_delta, TOLERANCE),
            ("required level", of.level, 0.0),
            ("share of delta", of.share, TOLERANCE),
            ("size of a set", of.set_size, 0.0),
            ("half-width", of.half_width, 0.0),
            ("upper limit on the error", of.empirical_error_upper, TOLERANCE),
            ("alpha", of.alpha, 0.0),
            ("bound", of.bound, TOLERANCE),
            ("lambda", of.lambda, LAMBDA_TOLERANCE),
        ]
    };
    if stored.grouped != own.grouped || stored.inequality != own.inequality {
        return Err("the certificate and the data disagree on whether rows are grouped".into());
    } else if Terms::of(stored) != (Terms { draws: Some(stored.draws), ..Terms::of(own) }) {
        return Err("the certificate has other terms than that of the first class".into());
    } else if stored.trained_elsewhere != own.trained_elsewhere {
        return Err("the certificate misstates whether another tool trained the model".into());
    } else if stored.is_noise_free != own.is_noise_free {
        return Err("the certificate misstates whether the network has noise".into());
    } else if stored.from_new_rows != own.from_new_rows {
        return Err("the certificate misstates whether its rows came after training".into());
    }
    for ((name, stored, tolerance), (_, own, _)) in figures(stored).into_iter().zip(figures(own)) {
        if (stored - own).abs() > tolerance * own {
            return Err(format!("the stored {name} is {stored}, but recomputing gives {own}"));
        }
    }
    Ok(())
}

pub(super) fn check_errors(
    recheck: &Recheck,
    claimed: &[Certificate],
    retests: &[Retest],
) -> Finding {
    let percent = |share: f64| format!("{:.3} %", 100.0 * share);
    let refute = |(claimed, Retest { own, floor, refutation }): (&Certificate, &Retest)| {
        let what = match claimed.claim.is_plain_error() {
            true => "error".into(),
            false => format!("share of {}", claimed.claim.loss_name()),
        };
        let Certificate { rows, bound, .. } = *own;
        let [stored, own] = [claimed.empirical_error_upper, own.empirical_error].map(percent);
        let cause = match refutation.as_ref()? {
            Refutation::BelowFloor => format!(
                "the error is said to be at most {stored}, but fresh noise gives {own}, which \
                 proves that it is above {}",
                percent(*floor)
            ),
            Refutation::NotRepeated if rows != claimed.rows => {
                format!(
                    "the certificate counts {} {}, but the stored noise gives {rows}",
                    claimed.rows,
                    claimed.units_name()
                )
            }
            Refutation::OtherLimit => {
                format!(
                    "the stored bound is {}, but betting on the groups gives {bound}",
                    claimed.bound
                )
            }
            Refutation::BeyondRounding => format!(
                "the stored bound is {}, but the stored noise gives {}; if rounding is the cause, \
                 certinet {} on {} will show it",
                percent(claimed.bound),
                percent(bound),
                quoted(&recheck.measurement.release),
                recheck.measurement.instructions
            ),
            Refutation::OtherChoice => {
                "the rows choose another cut-off or inequality than the stored one".into()
            }
            Refutation::NotRepeated => {
                format!("the stored {what} is {stored}, but the stored noise gives {own}")
            }
            Refutation::LuckyNoise(errors) => {
                let [before, now] = errors.map(percent);
                format!("where the stored noise gives {before}, fresh noise gives {now}")
            }
        };
        Some(scope(recheck.model, claimed) + &cause)
    };
    let causes: Vec<String> = claimed.iter().zip(retests).filter_map(refute).collect();
    if !causes.is_empty() {
        return Err(causes.join("; "));
    }
    let test = match (claimed[0].method, recheck.is_exact()) {
        (Method::PacBayes, _) => format!("{} fresh draws a row bear it out", retests[0].own.draws),
        (Method::Holdout, true) => {
            "the stored noise gives it exactly, and fresh noise bears it out".into()
        }
        (Method::Holdout, false) => format!(
            "the stored noise gives it up to the rounding of certinet {} on {}, and fresh noise \
             bears it out",
            quoted(&recheck.measurement.release),
            recheck.measurement.instructions
        ),
    };
    let is_sequence = claimed[0].claim.definition().calibration == Calibration::Sequence;
    let choice = match recheck.model.decision_rule() {
        Some(_) if recheck.is_exact() => "; the rows choose the same cut-off",
        Some(_) if is_sequence => "; only that release can repeat the choice of the cut-off",
        _ => "",
    };
    Ok(format!("{test}{choice} (false-alarm rate {FALSE_ALARM:e})"))
}

pub(super) fn figures(Retest { own, floor, .. }: &Retest) -> Figures {
    let lowest = Certificate { empirical_error_upper: *floor, ..*own }.compute_bound();
    let most = if own.method == Method::Holdout { MOST_EXCUSED } else { 1.0 };
    Figures {
        class: own.class(),
        rows: own.rows,
        kl: own.kl(),
        empirical_error: own.empirical_error,
        bound: own.bound,
        smallest_detectable_edit: (own.bound - lowest.unwrap_or(0.0)).clamp(0.0, most),
    }
}

fn scope(model: &ModelView, certificate: &Certificate) -> String {
    let label = certificate.class().and_then(|class| model.label(class));
    let subgroup = certificate.subgroup().and_then(|at| model.subgroups().nth(at));
    let class = label.map(|label| format!("for class {}, ", quoted(label)));
    subgroup
        .map(|name| format!("in subgroup {}, ", quoted(name)))
        .into_iter()
        .chain(class)
        .collect()
}
