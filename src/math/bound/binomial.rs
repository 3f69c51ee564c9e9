//! Exact binomial limits, for held-out rows.

use super::check::{self, BoundError};
use super::divergence::divergence;
use super::rounding::{above, below};
use super::search::{furthest, furthest_count};
use crate::math::real::{exp, ln};
use core::f64::consts::TAU;

/// The most terms of a tail that are summed: enough for full accuracy up to 1e12 rows.
const MAX_TERMS: u64 = 1 << 22;

/// The Clopper–Pearson upper limit on the error rate behind `errors` in independent `rows`: the p
/// at which P(Binomial(rows, p) ≤ errors) = δ, rounded up. It fails with probability at most `delta`.
///
/// Beyond 1e12 rows, or with `delta` above 0.99, the limit still holds but may be looser than 1e-12.
///
/// ```
/// let limit = certinet::bound::binomial_upper(30, 3000, 0.05)?;
/// assert!(0.0135 < limit && limit < 0.0136);
/// # Ok::<(), certinet::bound::BoundError>(())
/// ```
pub fn binomial_upper(errors: u64, rows: u64, delta: f64) -> Result<f64, BoundError> {
    check_counts(errors, rows, delta)?;
    Ok(furthest(1.0, 0.0, |p| is_rare(Tail::AtMost, errors, rows, p, delta)))
}

/// The lower limit that matches [`binomial_upper`]: the p at which
/// P(Binomial(rows, p) ≥ errors) = δ, rounded down.
pub fn binomial_lower(errors: u64, rows: u64, delta: f64) -> Result<f64, BoundError> {
    check_counts(errors, rows, delta)?;
    Ok(furthest(0.0, 1.0, |p| is_rare(Tail::AtLeast, errors, rows, p, delta)))
}

/// The fewest held-out rows that can show, with probability at least 1 − `delta`, that intervals
/// cover the share `coverage` of new rows: the least n with coverageⁿ ≤ δ.
///
/// ```
/// assert_eq!(certinet::bound::rows_for_coverage(0.95, 0.05), Ok(59));
/// ```
pub fn rows_for_coverage(coverage: f64, delta: f64) -> Result<u64, BoundError> {
    check::coverage(coverage)?;
    check::delta(delta)?;
    // The most extreme arguments need 745·2⁵³ rows, which is below `u64::MAX`.
    Ok(furthest_count(u64::MAX, 0, |rows| is_rare(Tail::AtLeast, rows, rows, coverage, delta)))
}

fn check_counts(errors: u64, rows: u64, delta: f64) -> Result<(), BoundError> {
    check::rows(rows)?;
    check::require(errors <= rows, BoundError::TooManyErrors)?;
    check::delta(delta)
}

#[derive(Clone, Copy)]
enum Tail {
    AtMost,
    AtLeast,
}

/// Whether the `tail` of Binomial(rows, p) from `count` certainly has probability at most `delta`,
/// for 0 < p < 1.
fn is_rare(tail: Tail, count: u64, rows: u64, p: f64, delta: f64) -> bool {
    let (further, odds) = match tail {
        Tail::AtMost => (count, (1.0 - p) / p),
        Tail::AtLeast => (rows - count, p / (1.0 - p)),
    };
    if further == rows {
        return false;
    }
    // The tail is summed outwards, in units of its first term. Less room is always safe, and the
    // cap keeps it finite.
    let log_room = -above(-ln(delta)) - log_mass_above(count, rows, p);
    let room = below(exp(log_room.min(600.0)));
    let (mut term, mut sum) = (1.0, 1.0_f64);
    for step in 0..further.min(MAX_TERMS) {
        if sum > room {
            return false;
        }
        // Each ratio's margin covers its own rounding and that of the product, 8u in all.
        let ratio = above(odds * ((further - step) as f64 / (rows - further + step + 1) as f64));
        term *= ratio;
        // The ratios fall, so a geometric series bounds the rest of the tail.
        if term <= below((room - sum) * (1.0 - ratio)) {
            return true;
        }
        sum = (sum + term).next_up();
    }
    further <= MAX_TERMS && sum <= room
}

/// An upper limit of ln P(Binomial(rows, p) = count).
///
/// With Stirling's formula taken out of the factorials, what remains is −rows·kl(count/rows‖p),
/// so no large logarithms cancel.
fn log_mass_above(count: u64, rows: u64, p: f64) -> f64 {
    if count == 0 || count == rows {
        let share = if count == 0 { 0.0 } else { 1.0 };
        return -below(rows as f64 * divergence(share, p));
    }
    // The share is off by up to 3u. The end of that range nearest to p has the least divergence.
    let (share, doubt) = (count as f64 / rows as f64, 3.0 * f64::EPSILON);
    let nearest = p.clamp(share * (1.0 - doubt), share * (1.0 + doubt));
    let divisor = log_factorial_excess(count) + log_factorial_excess(rows - count);
    above(log_factorial_excess(rows)) - below(divisor + rows as f64 * divergence(nearest, p))
}

/// ln(n!·eⁿ/nⁿ), within a relative 20u, for n ≥ 1.
fn log_factorial_excess(n: u64) -> f64 {
    let x = n as f64;
    if n < 16 {
        return ln((1..=n).fold(exp(x), |product, i| product * (i as f64 / x)));
    }
    // Stirling's series; the next term is below 1.1e-16.
    let coefficients = [1.0 / 1188.0, -1.0 / 1680.0, 1.0 / 1260.0, -1.0 / 360.0, 1.0 / 12.0];
    0.5 * ln(TAU * x) + coefficients.iter().fold(0.0, |sum, c| sum / (x * x) + c) / x
}
