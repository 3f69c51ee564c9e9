//! The divergence of two Bernoulli laws, its inverses, and the Chernoff limits that they give.

use super::check::{self, BoundError};
use super::rounding::{above, below};
use super::search::furthest;
use crate::math::real::ln;

/// kl(q‖p) = q·ln(q/p) + (1 − q)·ln((1 − q)/(1 − p)), the divergence of two Bernoulli laws.
///
/// The relative error is below 1e-14, also when `p` is next to `q`. The divergence is infinite,
/// and so an error, if `p` is 0 or 1 and `q` differs from it.
pub fn kl(q: f64, p: f64) -> Result<f64, BoundError> {
    check::probability(q, "q")?;
    check::probability(p, "p")?;
    let value = divergence(q, p);
    check::finite(value, "kl(q, p)")?;
    Ok(value)
}

/// The largest p with kl(q‖p) ≤ `budget`, rounded up.
///
/// ```
/// use certinet::bound::{kl, kl_inverse};
///
/// let p = kl_inverse(0.05, 0.01)?;
/// assert!((p - 0.0869).abs() < 1e-4 && kl(0.05, p)? >= 0.01);
/// # Ok::<(), certinet::bound::BoundError>(())
/// ```
pub fn kl_inverse(q: f64, budget: f64) -> Result<f64, BoundError> {
    checked_inverse(q, budget, 1.0)
}

/// The smallest p with kl(q‖p) ≤ `budget`, rounded down.
pub fn kl_inverse_lower(q: f64, budget: f64) -> Result<f64, BoundError> {
    checked_inverse(q, budget, 0.0)
}

/// An upper limit, which fails with probability at most `delta`, on the expectation of a `mean` of
/// independent `terms` in [0, 1]: kl⁻¹(mean, ln(1/δ)/terms).
///
/// The terms need not share a law (Hoeffding 1963, Theorem 1). They may be the draws of a Monte
/// Carlo estimate, or the mean errors of held-out groups.
///
/// ```
/// let limit = certinet::bound::mean_upper(0.0635, 3_000_000, 0.001)?;
/// assert!(0.0640 < limit && limit < 0.0641);
/// # Ok::<(), certinet::bound::BoundError>(())
/// ```
pub fn mean_upper(mean: f64, terms: u64, delta: f64) -> Result<f64, BoundError> {
    chernoff(mean, terms, delta, 1.0)
}

/// The lower limit that matches [`mean_upper`]: the smallest p with kl(mean‖p) ≤ ln(1/δ)/terms.
pub fn mean_lower(mean: f64, terms: u64, delta: f64) -> Result<f64, BoundError> {
    chernoff(mean, terms, delta, 0.0)
}

fn chernoff(mean: f64, terms: u64, delta: f64, end: f64) -> Result<f64, BoundError> {
    check::probability(mean, "the mean")?;
    check::rows(terms)?;
    check::delta(delta)?;
    Ok(inverse(mean, above(-ln(delta) / terms as f64), end))
}

fn checked_inverse(q: f64, budget: f64, end: f64) -> Result<f64, BoundError> {
    check::probability(q, "q")?;
    check::non_negative(budget, "the budget")?;
    Ok(if budget == 0.0 { q } else { inverse(q, budget, end) })
}

/// The nearest p to `q`, on the side of `end` (0 or 1), that is certainly outside the budget;
/// `end` if there is none.
///
/// kl(q‖·) is convex and 0 at q, so a relative margin on it moves p by at most that share of p − q.
pub(super) fn inverse(q: f64, budget: f64, end: f64) -> f64 {
    furthest(end, q, |p| below(divergence(q, p)) >= budget)
}

/// kl(q‖p), within a relative 40u.
///
/// The two terms of the usual formula cancel when p is near q. Adding p − q to one and q − p to
/// the other makes both non-negative, so their sum is as accurate as they are.
pub(super) fn divergence(q: f64, p: f64) -> f64 {
    deviance(q, p, q - p) + deviance(1.0 - q, 1.0 - p, p - q)
}

/// x·ln(x/y) − (x − y), given `gap` = x − y, which rounding may have erased from `x` and `y`.
fn deviance(x: f64, y: f64, gap: f64) -> f64 {
    if x == 0.0 {
        return y;
    }
    let v = gap / (x + y);
    if v.abs() < 0.5 {
        // ln(x/y) = 2·(v + v³/3 + v⁵/5 + …), whose first term cancels on paper. The rest is at
        // most a third of what remains, and 27 terms reach 4⁻²⁷ < u.
        let series = (1..=27).rev().fold(0.0, |sum, k| sum * v * v + 1.0 / f64::from(2 * k + 1));
        return v * (gap + 2.0 * x * v * v * series);
    }
    // x/y is beyond 3 or ⅓, so the subtraction magnifies errors by at most 4.1.
    let ratio = x / y;
    x * if ratio.is_finite() { ln(ratio) } else { ln(x) - ln(y) } - gap
}
