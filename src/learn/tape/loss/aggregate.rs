//! `I = E[A(M + s·ε)]` in closed form, with its gradients in `M` and `s`.

use super::head::{HeadGradients, HeadSums};
use crate::math::kernel::math::normal_cdf;
use crate::math::kernel::{BLOCK, elementwise, math};
use crate::math::simd::{Isa, Simd};
use crate::runtime::graph::Activation;
use crate::runtime::infer::activation::sign;
use core::f32::consts::FRAC_1_SQRT_2;

/// So many deviations out, `Φ` is 0 or 1 for every purpose, yet still a normal `f32`.
const FAR: f32 = 12.0;

/// `M/s` within ±12, and `1/s`. With `s = 0` it is the limit that gives `sign(M)`, and 0.
#[inline(always)]
pub(crate) fn standardised<S: Simd>(s: S, mean: S::F32, deviation: S::F32) -> (S::F32, S::F32) {
    let is_certain = s.le(deviation, s.splat(0.0));
    let inverse = s.select(is_certain, s.splat(0.0), s.splat(1.0) / deviation);
    let z = s.select(is_certain, s.splat(FAR) * sign(s, mean), mean * inverse);
    (s.max(s.splat(-FAR), s.min(s.splat(FAR), z)), inverse)
}

/// `φ(z)`, or 0 where it is so small that products of it would be subnormal, and slow.
#[inline(always)]
pub(crate) fn normal_pdf<S: Simd>(s: S, z: S::F32) -> S::F32 {
    let density = math::normal_density(s, z);
    s.select(s.lt(density, s.splat(1e-15)), s.splat(0.0), density)
}

/// `φ(z)/Φ(z)`, the derivative of `ln Φ`, for `z` within ±12. It takes one exponential, not two.
#[inline(always)]
pub(crate) fn log_cdf_slope<S: Simd>(s: S, z: S::F32) -> S::F32 {
    const ROOT_HALF_PI: f32 = 1.253_314_1;
    // Mills's ratio: the smaller tail over the density.
    let ratio = s.splat(ROOT_HALF_PI) * math::scaled_erfc(s, s.abs(z) * s.splat(FRAC_1_SQRT_2));
    let (is_low, density, one) = (s.lt(z, s.splat(0.0)), normal_pdf(s, z), s.splat(1.0));
    s.select(is_low, one, density) / s.select(is_low, ratio, one - density * ratio)
}

/// Sigmoid and tanh have no closed form, and take outputs without deviations.
pub(super) fn evaluate(
    isa: Isa,
    activation: Activation,
    outputs: HeadSums,
    values: &mut [f32],
    gradients: &mut HeadGradients,
) {
    let deviation = if outputs.deviation.is_empty() { &[0.0; BLOCK] } else { outputs.deviation };
    macro_rules! each {
        (|$s:ident, $mean:ident, $deviation:ident| $value_and_gradients:expr) => {
            elementwise!(isa, |$s| ($mean = outputs.mean, $deviation = deviation)
                -> (_ = values, _ = gradients.mean, _ = gradients.deviation) $value_and_gradients)
        };
    }
    match activation {
        Activation::Sign => each!(|s, mean, deviation| {
            let (z, inverse) = standardised(s, mean, deviation);
            let derivative = s.splat(2.0) * normal_pdf(s, z) * inverse;
            [math::erf(s, z * s.splat(FRAC_1_SQRT_2)), derivative, -z * derivative]
        }),
        Activation::Relu => each!(|s, mean, deviation| {
            let (z, _) = standardised(s, mean, deviation);
            let (below, density) = (normal_cdf(s, z), normal_pdf(s, z));
            [s.mul_add(mean, below, deviation * density), below, density]
        }),
        Activation::Probit => each!(|s, mean, deviation| {
            let widened = s.sqrt(s.mul_add(deviation, deviation, s.splat(1.0)));
            let (z, inverse) = standardised(s, mean, widened);
            let derivative = normal_pdf(s, z) * inverse;
            [normal_cdf(s, z), derivative, -z * derivative * deviation * inverse]
        }),
        Activation::Identity | Activation::Sigmoid | Activation::Tanh => {
            values.copy_from_slice(outputs.mean);
            activation.apply(isa, values);
            gradients.mean.fill(1.0);
            activation.pull_back(isa, values, &mut gradients.mean);
            gradients.deviation.fill(0.0);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::log_cdf_slope;
    use crate::math::simd::Scalar;
    use core::f64::consts::{SQRT_2, TAU};

    #[test]
    fn the_slope_of_ln_phi_is_accurate_in_both_tails() {
        for z in (-1200..=800).map(|hundredths| hundredths as f32 / 100.0) {
            let below = libm::erfc(-f64::from(z) / SQRT_2) / 2.0;
            let density = (-f64::from(z).powi(2) / 2.0).exp() / TAU.sqrt();
            let found = f64::from(log_cdf_slope(Scalar, z));
            assert!((found * below / density - 1.0).abs() < 5e-6, "{found} at {z}");
        }
    }
}
