//! The boldest cut-off that meets a requirement whose losses only grow in one direction.
//!
//! The cut-offs that truly fail the requirement in some subgroup are those beyond one point. If any
//! of them passes every subgroup's test, so does that point in the subgroup where it fails, which
//! has a chance of at most δ. So neither the search nor the subgroups cost any δ.

use super::observed::Observed;
use crate::base::error::Result;
use crate::runtime::certificate::{Calibration, Certificate, Predictor};
use alloc::vec;
use alloc::vec::Vec;

/// A network's cut-off keeps so far, relatively, from the score that set it. Many rows may share
/// that score, and another machine's rounding must not carry them all across.
const CLEARANCE: f64 = 1e-4;

/// The cut-off that leaves a row of this `score` just on the side where it is no loss.
pub(super) fn beside(score: f64, claim: &Certificate) -> f64 {
    let clearance = match claim.predictor {
        Predictor::Assessed if claim.claim.shape().is_about_numbers => 1e-9 * score.abs(),
        // The same score may come again as an `f32`. Probabilities near 1 must still be told apart.
        Predictor::Assessed => {
            (f64::from(f32::EPSILON) * score.abs()).min((1.0 - score).abs() / 2.0)
        }
        _ => CLEARANCE * (1.0 + score.abs()),
    };
    match claim.claim.definition().calibration {
        Calibration::Lowest => (score + clearance).next_up(),
        _ => score - clearance,
    }
}

/// One cut-off, or one for each class. `None` if there is none that passes.
pub(super) fn boldest(observed: &Observed, blank: &Certificate) -> Result<Option<Vec<f64>>> {
    let candidates = candidates(observed, blank);
    // For each class, how many candidates are known to pass and how many may. All bisect at once.
    let mut passing: Vec<_> = candidates.iter().map(|own| [0, own.len()]).collect();
    while passing.iter().any(|[least, most]| least < most) {
        let middle = |&[least, most]: &[usize; 2]| least.midpoint(most);
        let trial = |(range, own): (_, &Vec<f64>)| own.get(middle(range)).copied().unwrap_or(0.0);
        let cut_offs: Vec<f64> = passing.iter().zip(&candidates).map(trial).collect();
        let mut passes = vec![true; candidates.len()];
        for certificate in observed.conclude(blank, &cut_offs)? {
            passes[certificate.class as usize] &= certificate.meets_requirement();
        }
        for (range, passes) in passing.iter_mut().zip(passes).filter(|(at, _)| at[0] < at[1]) {
            *range = if passes { [middle(range) + 1, range[1]] } else { [range[0], middle(range)] };
        }
    }
    let last = |(range, own): (&[usize; 2], &Vec<f64>)| Some(own[range[0].checked_sub(1)?]);
    Ok(passing.iter().zip(&candidates).map(last).collect())
}

/// One beside each counted row's score, from the safest to the boldest.
fn candidates(observed: &Observed, blank: &Certificate) -> Vec<Vec<f64>> {
    let definition = blank.claim.definition();
    let mut candidates = vec![Vec::new(); blank.classes as usize];
    for (row, &case) in observed.cases.iter().enumerate() {
        let cut_off = beside(case.score, blank);
        if let Some(scope) = observed.strata.scope(blank, row)
            && (definition.loss)(case, true).is_some()
            && cut_off.is_finite()
        {
            candidates[scope % blank.classes as usize].push(cut_off);
        }
    }
    for own in &mut candidates {
        own.sort_unstable_by(f64::total_cmp);
        if definition.calibration == Calibration::Lowest {
            own.reverse();
        }
    }
    candidates
}
