//! The functions that only training and certification need.

use super::{exp, exp_m1};
use core::f64::consts::{FRAC_1_SQRT_2, FRAC_2_SQRT_PI, PI, TAU};
use wide::f64x2;

from_wide! {
    /// The cosine, for |x| up to about a million.
    cos,
    /// The hyperbolic tangent.
    tanh,
}

/// Φ(z), the standard normal distribution function, within a relative 1e-14 until it underflows.
pub(crate) fn normal_cdf(z: f64) -> f64 {
    0.5 * erfc_given(-z * FRAC_1_SQRT_2, bell(z))
}

/// exp(−z²/2).
fn bell(z: f64) -> f64 {
    if z.abs() > 40.0 {
        return 0.0;
    }
    // Rounding z² would cost z² ULP, so the square of the leading bits is taken exactly.
    let head = f64::from(z as f32);
    exp(-0.5 * head * head) * exp(0.5 * (head - z) * (head + z))
}

/// erfc(x), given `bell` = exp(−x²), which holds all of its sensitivity to rounding in `x`.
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
