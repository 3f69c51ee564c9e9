//! Elementary functions of an `f64`, which `core` lacks.
//!
//! None of them calls the platform's mathematics library, so a build gives the same values with
//! and without `std`. Each is within a few ULP unless it says otherwise.

use core::f64::consts::LN_2;
#[cfg(feature = "alloc")]
use core::f64::consts::{FRAC_1_SQRT_2, FRAC_2_SQRT_PI, PI, TAU};
use wide::f64x2;

macro_rules! from_wide {
    ($($(#[$doc:meta])* $name:ident,)+) => {$(
        $(#[$doc])*
        pub(crate) fn $name(x: f64) -> f64 {
            f64x2::splat(x).$name().to_array()[0]
        }
    )+};
}

from_wide! {
    /// ln(1 + x), accurate near 0.
    #[cfg(feature = "alloc")]
    ln_1p,
    /// eˣ.
    exp,
    /// eˣ − 1, accurate near 0.
    exp_m1,
    /// The square root, correctly rounded.
    sqrt,
    /// The cosine, for |x| up to about a million.
    #[cfg(feature = "alloc")]
    cos,
    /// The hyperbolic tangent.
    #[cfg(feature = "alloc")]
    tanh,
    /// The nearest integer; halves go away from 0.
    round,
    /// The least integer not below `x`.
    ceil,
}

/// The natural logarithm.
pub(crate) fn ln(x: f64) -> f64 {
    let of_normal = |x| f64x2::splat(x).ln().to_array()[0];
    // `wide` takes a subnormal for 0.
    if x.is_subnormal() { of_normal(x / f64::EPSILON) - 52.0 * LN_2 } else { of_normal(x) }
}

/// Φ(z), the standard normal distribution function, within a relative 1e-14 until it underflows.
#[cfg(feature = "alloc")]
pub(crate) fn normal_cdf(z: f64) -> f64 {
    0.5 * erfc_given(-z * FRAC_1_SQRT_2, bell(z))
}

/// exp(−z²/2).
#[cfg(feature = "alloc")]
fn bell(z: f64) -> f64 {
    if z.abs() > 40.0 {
        return 0.0;
    }
    // Rounding z² would cost z² ULP, so the square of the leading bits is taken exactly.
    let head = f64::from(z as f32);
    exp(-0.5 * head * head) * exp(0.5 * (head - z) * (head + z))
}

/// erfc(x), given `bell` = exp(−x²), which holds all of its sensitivity to rounding in `x`.
#[cfg(feature = "alloc")]
fn erfc_given(x: f64, bell: f64) -> f64 {
    if x.abs() < 0.5 {
        // erf(x) = (2/√π)·exp(−x²)·Σ x·(2x²)ᵏ/(2k + 1)!!
        let sum = (1..14).rev().fold(1.0, |sum, k| 1.0 + sum * x * x / (f64::from(k) + 0.5));
        return 1.0 - FRAC_2_SQRT_PI * bell * x * sum;
    }
    if x < 0.0 {
        return 2.0 - erfc_given(-x, bell);
    }
    if bell == 0.0 {
        return 0.0;
    }
    // The trapezoid rule with step ½ on erfc(x) = (2x/π)·exp(−x²)·∫₀^∞ exp(−t²)/(t² + x²) dt.
    // Once the pole at t = ix is accounted for, it errs by about exp(−4π²) = 7e-18.
    let first_weight = exp(-0.25);
    let (mut weight, mut decay) = (1.0, first_weight);
    let mut sum = 0.5 / (x * x);
    for k in 1..14 {
        weight *= decay;
        decay *= first_weight * first_weight;
        sum += weight / (0.25 * f64::from(k * k) + x * x);
    }
    let pole = if x < TAU { 2.0 / exp_m1(2.0 * TAU * x) } else { 0.0 };
    x / PI * sum * bell - pole
}

#[cfg(all(test, feature = "alloc"))]
mod tests {
    use super::*;

    type Function = fn(f64) -> f64;

    /// Both signs of every magnitude, subnormals included, and a fine grid over [−40, 40].
    fn arguments() -> impl Iterator<Item = f64> {
        let magnitudes = (0..20_000).map(|i| libm::exp(-744.4 + 0.0727 * f64::from(i)));
        let grid = (0..40_000).map(|i| 0.001 * f64::from(i));
        let edges = [0.5, 1.0, 1.0 + f64::EPSILON, 2.5, 709.7, 745.2, f64::INFINITY, f64::NAN];
        magnitudes.chain(grid).chain(edges).flat_map(|x| [x, -x])
    }

    fn assert_close(name: &str, x: f64, ours: f64, truth: f64, relative: f64) {
        let same = ours == truth || (ours.is_nan() && truth.is_nan());
        let underflow = if relative > 0.0 { 2e-323 } else { 0.0 };
        let close = truth.is_finite() && (ours - truth).abs() <= relative * truth.abs() + underflow;
        assert!(same || close, "{name}({x:e}) is {truth:e}, not {ours:e}");
    }

    #[test]
    fn functions_match_libm() {
        let cases: [(&str, Function, Function, f64); 8] = [
            ("ln", ln, libm::log, 1.0),
            ("ln_1p", ln_1p, libm::log1p, 3.0),
            ("exp", exp, libm::exp, 2.0),
            ("exp_m1", exp_m1, libm::expm1, 3.0),
            ("tanh", tanh, libm::tanh, 4.0),
            ("sqrt", sqrt, libm::sqrt, 0.0),
            ("round", round, libm::round, 0.0),
            ("ceil", ceil, libm::ceil, 0.0),
        ];
        for (name, ours, truth, epsilons) in cases {
            for x in arguments() {
                assert_close(name, x, ours(x), truth(x), epsilons * f64::EPSILON);
            }
        }
    }

    #[test]
    fn cos_matches_libm() {
        for x in arguments().filter(|x| x.abs() < 1e6) {
            assert_close("cos", x, cos(x), libm::cos(x), 2.0 * f64::EPSILON);
        }
    }

    #[test]
    fn the_normal_law_is_accurate_in_its_tails() {
        // z and Φ(z), from mpmath at 50 digits.
        let cases = [
            (-37.3, 8.205494844930773e-305),
            (-20.1, 3.6896808637213897e-90),
            (-8.9, 2.7923343749396464e-19),
            (-3.3, 0.0004834241423837775),
            (-0.71, 0.23885206808998674),
            (-0.7, 0.24196365222307303),
            (0.1, 0.539827837277029),
            (1.7, 0.955434537241457),
            (6.1, 0.9999999994696577),
            (f64::NEG_INFINITY, 0.0),
            (f64::INFINITY, 1.0),
        ];
        for (z, cdf) in cases {
            assert_close("normal_cdf", z, normal_cdf(z), cdf, 4e-15);
        }
    }

    #[test]
    fn the_normal_law_matches_libm() {
        for z in arguments().filter(|z| z.abs() < 37.0) {
            // Rounding the argument of `erfc` costs the oracle z² ULP.
            let (truth, epsilons) = (0.5 * libm::erfc(-z * FRAC_1_SQRT_2), 16.0 + 2.0 * z * z);
            assert_close("normal_cdf", z, normal_cdf(z), truth, epsilons * f64::EPSILON);
        }
    }
}
