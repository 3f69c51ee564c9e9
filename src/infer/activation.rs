//! Activations, and their derivatives.

use crate::graph::Activation;
use crate::kernel::{elementwise, math};
use crate::simd::{Isa, Simd};

impl Activation {
    /// Applies the activation in place. A value that has overflowed becomes NaN, and so reaches
    /// the output, where a bounded activation would hide it.
    #[inline(never)]
    pub(crate) fn apply(self, isa: Isa, values: &mut [f32]) {
        macro_rules! each {
            (|$s:ident, $z:ident| $image:expr) => {
                elementwise!(isa, |$s| () -> ($z = values) [$s.mul_add($z, $s.splat(0.0), $image)])
            };
        }
        match self {
            Self::Identity => {}
            Self::Relu => each!(|s, z| s.max(s.splat(0.0), z)),
            Self::Sigmoid => each!(|s, z| math::sigmoid(s, z)),
            Self::Tanh => each!(|s, z| math::tanh(s, z)),
            Self::Sign => each!(|s, z| sign(s, z)),
            #[cfg(feature = "alloc")]
            Self::Probit => each!(|s, z| normal_cdf(s, z)),
            // Only a last layer has one, and a device reads that layer before its activation.
            #[cfg(not(feature = "alloc"))]
            Self::Probit => {}
        }
    }

    /// Turns the gradient at the activation's outputs into the gradient at its inputs.
    #[cfg(feature = "alloc")]
    pub(crate) fn pull_back(self, isa: Isa, outputs: &[f32], gradient: &mut [f32]) {
        macro_rules! each {
            (|$s:ident, $a:ident, $d:ident| $pulled:expr) => {
                elementwise!(isa, |$s| ($a = outputs) -> ($d = gradient) [$pulled])
            };
        }
        match self {
            Self::Identity => {}
            // A product, because choosing between `d` and 0 compiles to a slow masked store.
            Self::Relu => {
                each!(|s, a, d| d * s.select(s.lt(s.splat(0.0), a), s.splat(1.0), s.splat(0.0)))
            }
            Self::Sigmoid => each!(|s, a, d| d * a * (s.splat(1.0) - a)),
            Self::Tanh => each!(|s, a, d| d * (s.splat(1.0) - a * a)),
            // The sign is flat, and only the last layer, which keeps its inputs, may be a probit.
            Self::Sign | Self::Probit => gradient.fill(0.0),
        }
    }
}

#[inline(always)]
pub(crate) fn sign<S: Simd>(s: S, z: S::F32) -> S::F32 {
    s.select(s.lt(s.splat(0.0), z), s.splat(1.0), s.splat(-1.0))
}

/// `Φ(z)`, with a small relative error in the lower tail too.
#[inline(always)]
#[cfg(feature = "alloc")]
pub(crate) fn normal_cdf<S: Simd>(s: S, z: S::F32) -> S::F32 {
    s.splat(0.5) * math::erfc(s, z * s.splat(-core::f32::consts::FRAC_1_SQRT_2))
}
