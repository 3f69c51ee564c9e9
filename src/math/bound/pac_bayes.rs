//! PAC-Bayes bounds on the error of a posterior, and the weights λ that training takes from them.

use super::check::{self, BoundError};
use super::divergence::inverse;
use super::rounding::above;
use super::search::furthest;
use crate::math::real::{exp, exp_m1, ln, ln_1p, sqrt};

/// The ratio α of the grid of λ behind [`catoni`]. It must be fixed before the data are seen.
pub const CATONI_ALPHA: f64 = 1.001;

/// The largest λ/m that is ever proposed. A larger one lowers no bound by more than e⁻⁶⁴.
const MAX_LAMBDA_PER_ROW: f64 = 64.0;

/// Maurer's bound on the error of a posterior on new rows: kl⁻¹(error, (KL + ln(2√m/δ))/m).
///
/// `error` is the posterior's expected loss, in [0, 1], on m independent `rows` that the prior
/// never saw, and `kl` is its divergence from the prior, in nats. With probability at least
/// 1 − `delta` over the rows, the bound holds for all posteriors at once.
///
/// The source is Maurer, *A Note on the PAC Bayesian Theorem* (2004), which asks for m ≥ 8. The
/// bound holds for every m ≥ 1: 2√m stands for Σₖ C(m, k)·(k/m)ᵏ·(1 − k/m)ᵐ⁻ᵏ, which is 2 at
/// m = 1 and below 2√m for m from 2 to 7.
///
/// ```
/// let bound = certinet::bound::maurer(0.02, 500.0, 30_000, 0.05)?;
/// assert!(0.05 < bound && bound < 0.06);
/// # Ok::<(), certinet::bound::BoundError>(())
/// ```
pub fn maurer(error: f64, kl: f64, rows: u64, delta: f64) -> Result<f64, BoundError> {
    check_evidence(error, kl, rows, delta)?;
    let m = rows as f64;
    // No term is negative, so the relative error stays below 10u.
    let budget = (kl + ln(2.0 * sqrt(m)) - ln(delta)) / m;
    Ok(inverse(error, above(budget), 1.0))
}

/// The λ for which a step on error + KL/λ is a step on [`maurer`]'s bound p:
/// m·ln[p(1 − error)/(error·(1 − p))], the ratio of the bound's two partial derivatives.
///
/// That grows without limit as the error nears 0 or the bound 1, so it is capped at 64m.
#[cfg(feature = "alloc")]
pub(crate) fn maurer_lambda(error: f64, kl: f64, rows: u64, delta: f64) -> Result<f64, BoundError> {
    Ok(tangent_lambda(error, maurer(error, kl, rows, delta)?, rows))
}

/// The λ at which Catoni's bound touches kl⁻¹, where that takes `error` to `bound`.
fn tangent_lambda(error: f64, bound: f64, rows: u64) -> f64 {
    // At the ends the logarithm is infinite or NaN, and `min` gives the cap for both.
    rows as f64 * ln_1p((bound - error) / (error * (1.0 - bound))).min(MAX_LAMBDA_PER_ROW)
}

/// Catoni's bound at one λ, or 1 if that is less: (1 − exp(−(λ·error + KL − ln δ)/m))/(1 − exp(−λ/m)).
///
/// The first four arguments are those of [`maurer`]. `lambda` > 0 **must be fixed before the rows
/// are read**, as [`catoni_fixed_lambda`] does from a guess at the error. In return the bound pays
/// neither Maurer's ln 2√m nor [`catoni`]'s grid, and a guess that is wrong twofold costs little.
/// The source is Catoni, *PAC-Bayesian Supervised Classification* (2007).
///
/// ```
/// use certinet::bound::{catoni_fixed, catoni_fixed_lambda, maurer};
///
/// let lambda = catoni_fixed_lambda(0.08, 284, 0.05)?;
/// assert!(catoni_fixed(0.04, 0.0, 284, 0.05, lambda)? < 0.8 * maurer(0.04, 0.0, 284, 0.05)?);
/// # Ok::<(), certinet::bound::BoundError>(())
/// ```
pub fn catoni_fixed(
    error: f64,
    kl: f64,
    rows: u64,
    delta: f64,
    lambda: f64,
) -> Result<f64, BoundError> {
    check_evidence(error, kl, rows, delta)?;
    check::non_negative(lambda, "lambda")?;
    let (gamma, nats) = (lambda / rows as f64, kl - ln(delta));
    if !gamma.is_normal() {
        return Ok(1.0);
    }
    // No term of the exponent is negative, and 1 − e⁻ˣ does not magnify the relative error of x.
    Ok(above(exp_m1(-(gamma * error + nats / rows as f64)) / exp_m1(-gamma)).min(1.0))
}

/// The λ that minimises [`catoni_fixed`] if the error comes to `expected_error` and the KL to 0. It
/// is at most 64m.
pub fn catoni_fixed_lambda(expected_error: f64, rows: u64, delta: f64) -> Result<f64, BoundError> {
    check_evidence(expected_error, 0.0, rows, delta)?;
    let bound = inverse(expected_error, -ln(delta) / rows as f64, 1.0);
    Ok(tangent_lambda(expected_error, bound, rows))
}

/// Catoni's bound on the error of a posterior on new rows, or 1 if that is less:
///
/// (1 − exp(−(λ·error + αΔ)/m))/(1 − exp(−λ/m)), with Δ = KL − ln δ + 2·ln(ln(α²λ)/ln α).
///
/// The first four arguments are those of [`maurer`]. The bound holds for all `lambda` > 1 at once,
/// so λ may be chosen from the data, as [`catoni_lambda`] does; `alpha` > 1 may not. This is
/// Theorem 2 of Biggs and Guedj (2021).
///
/// It follows from Catoni's bound for one λ, Φ⁻¹(λ/m, error + (KL − ln δ)/λ) with
/// Φ⁻¹(γ, t) = (1 − exp(−γt))/(1 − exp(−γ)). Give each λₖ = αᵏ, k ≥ 0, the share 1/((k + 1)(k + 2))
/// of δ; the shares sum to 1. The last λₖ ≤ λ has 1/λₖ < α/λ and k + 2 ≤ ln(α²λ)/ln α, and Φ⁻¹
/// grows with both γ and t wherever it is below 1.
///
/// ```
/// use certinet::bound::{CATONI_ALPHA, catoni, catoni_lambda};
///
/// let (error, kl, rows, delta) = (0.0635, 2400.0, 60_000, 0.05);
/// let fixed = catoni(error, kl, rows, delta, 60_000.0, CATONI_ALPHA)?;
/// let lambda = catoni_lambda(error, kl, rows, delta, CATONI_ALPHA)?;
/// assert!(catoni(error, kl, rows, delta, lambda, CATONI_ALPHA)? < fixed && fixed < 0.1562);
/// # Ok::<(), certinet::bound::BoundError>(())
/// ```
pub fn catoni(
    error: f64,
    kl: f64,
    rows: u64,
    delta: f64,
    lambda: f64,
    alpha: f64,
) -> Result<f64, BoundError> {
    let curve = Catoni::new(error, kl, rows, delta, alpha)?;
    check::above_one(lambda, BoundError::Lambda)?;
    Ok(above(curve.bound(lambda)).min(1.0))
}

/// The λ that minimises [`catoni`]. It is at most 64m, which it is when every λ gives a bound of 1.
pub fn catoni_lambda(
    error: f64,
    kl: f64,
    rows: u64,
    delta: f64,
    alpha: f64,
) -> Result<f64, BoundError> {
    let curve = Catoni::new(error, kl, rows, delta, alpha)?;
    // The formula has a false minimum at λ = 1, but falls from λ = 2 to the true one, which lies
    // beyond 4. Bisection from above therefore never tries a λ below 2.
    Ok(furthest(MAX_LAMBDA_PER_ROW * curve.rows, 1.0, |lambda| curve.slope(lambda) >= 0.0))
}

/// The derivative in ln λ of [`catoni`]'s formula, before it is limited to 1.
#[cfg(feature = "alloc")]
pub(crate) fn catoni_log_lambda_slope(
    error: f64,
    kl: f64,
    rows: u64,
    delta: f64,
    lambda: f64,
    alpha: f64,
) -> Result<f64, BoundError> {
    let curve = Catoni::new(error, kl, rows, delta, alpha)?;
    check::above_one(lambda, BoundError::Lambda)?;
    let slope = curve.slope(lambda);
    check::finite(slope, "the slope of Catoni's bound")?;
    Ok(slope)
}

fn check_evidence(error: f64, kl: f64, rows: u64, delta: f64) -> Result<(), BoundError> {
    check::probability(error, "the empirical error")?;
    check::non_negative(kl, "the KL divergence")?;
    check::rows(rows)?;
    check::delta(delta)
}

/// Catoni's formula as a function of λ.
struct Catoni {
    error: f64,
    /// KL − ln δ.
    nats: f64,
    rows: f64,
    alpha: f64,
}

impl Catoni {
    fn new(error: f64, kl: f64, rows: u64, delta: f64, alpha: f64) -> Result<Self, BoundError> {
        check_evidence(error, kl, rows, delta)?;
        check::above_one(alpha, BoundError::Alpha)?;
        Ok(Self { error, nats: kl - ln(delta), rows: rows as f64, alpha })
    }

    /// ln(α²λ)/ln α.
    fn grid_position(&self, lambda: f64) -> f64 {
        2.0 + ln(lambda) / ln(self.alpha)
    }

    /// (λ·error + αΔ)/m.
    fn exponent(&self, lambda: f64) -> f64 {
        let complexity = self.nats + 2.0 * ln(self.grid_position(lambda));
        (lambda * self.error + self.alpha * complexity) / self.rows
    }

    /// Within a relative 40u: no term of the exponent is negative, and 1 − e⁻ˣ does not magnify
    /// the relative error of x.
    fn bound(&self, lambda: f64) -> f64 {
        exp_m1(-self.exponent(lambda)) / exp_m1(-lambda / self.rows)
    }

    /// The derivative of [`Self::bound`] in ln λ.
    fn slope(&self, lambda: f64) -> f64 {
        let per_row = lambda / self.rows;
        let complexity_slope = 2.0 / (self.grid_position(lambda) * ln(self.alpha));
        let exponent_slope = per_row * self.error + self.alpha * complexity_slope / self.rows;
        let rise = exp(-self.exponent(lambda)) * exponent_slope;
        let fall = exp(-per_row) * per_row * self.bound(lambda);
        (fall - rise) / exp_m1(-per_row)
    }
}

#[cfg(all(test, feature = "alloc"))]
mod tests {
    use super::*;

    /// Error, KL and rows.
    const CASES: [(f64, f64, u64); 4] =
        [(0.0635, 2400.0, 60_000), (0.001, 3.0, 500), (0.4, 90.0, 200), (0.2, 1e5, 1_000_000)];

    fn derivative(function: impl Fn(f64) -> f64, at: f64, step: f64) -> f64 {
        (function(at + step) - function(at - step)) / (2.0 * step)
    }

    #[test]
    fn maurer_lambda_is_the_ratio_of_the_partial_derivatives() {
        for (error, kl, rows) in CASES {
            let by_error = derivative(|e| maurer(e, kl, rows, 0.05).unwrap(), error, 1e-4 * error);
            let by_kl = derivative(|k| maurer(error, k, rows, 0.05).unwrap(), kl, 1e-4 * kl);
            let lambda = maurer_lambda(error, kl, rows, 0.05).unwrap();
            assert!((lambda * by_kl / by_error - 1.0).abs() < 1e-6, "{error} {kl} {rows}");
        }
    }

    #[test]
    fn maurer_lambda_is_finite_and_positive_at_the_edges() {
        for error in [0.0, -0.0, 5e-324, 1e-20, 0.5, 1f64.next_down(), 1.0] {
            for kl in [0.0, 1e4, f64::MAX] {
                for rows in [1, 1000, u64::MAX] {
                    let lambda = maurer_lambda(error, kl, rows, 0.05).unwrap();
                    assert!(0.0 < lambda && lambda <= 64.0 * rows as f64, "{error} {kl} {rows}");
                }
            }
        }
    }

    #[test]
    fn catoni_slope_matches_the_printed_formula_also_above_one() {
        for (error, kl, rows) in CASES {
            for alpha in [CATONI_ALPHA, 2.0] {
                let printed = |log_lambda: f64| {
                    let (lambda, gamma) = (log_lambda.exp(), log_lambda.exp() / rows as f64);
                    let union = 2.0 * ((alpha * alpha * lambda).ln() / alpha.ln()).ln();
                    let t = error + alpha / lambda * (kl - 0.05f64.ln() + union);
                    (1.0 - (-gamma * t).exp()) / (1.0 - (-gamma).exp())
                };
                for lambda in [0.01, 0.3, 1.0, 5.0].map(|share| share * rows as f64) {
                    let ours = catoni_log_lambda_slope(error, kl, rows, 0.05, lambda, alpha);
                    let truth = derivative(printed, lambda.ln(), 1e-4);
                    assert!((ours.unwrap() - truth).abs() < 1e-7 * (1.0 + truth.abs()), "{lambda}");
                }
            }
        }
    }
}
