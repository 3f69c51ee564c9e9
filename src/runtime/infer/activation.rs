//! Activations, and their derivatives.

use crate::math::kernel::{elementwise, math};
use crate::math::simd::{Isa, Simd};
use crate::runtime::graph::Activation;

/// Compiles `$pass` for each activation, with that one as the constant `$KNOWN`.
macro_rules! specialise {
    ($activation:expr, $KNOWN:ident in [$($kind:ident),*] => $pass:expr) => {
        match $activation {
            $(Activation::$kind => {
                const $KNOWN: Activation = Activation::$kind;
                $pass
            })*
            #[allow(unreachable_patterns, reason = "some passes have every kind")]
            _ => {}
        }
    };
}

impl Activation {
    /// A value that has overflowed becomes NaN, and so reaches the output, where a bounded
    /// activation would hide it.
    #[inline(always)]
    fn of<S: Simd>(self, s: S, z: S::F32) -> S::F32 {
        let image = match self {
            Self::Relu => s.max(s.splat(0.0), z),
            Self::Sigmoid => math::sigmoid(s, z),
            Self::Tanh => math::tanh(s, z),
            Self::Sign => sign(s, z),
            #[cfg(feature = "alloc")]
            Self::Probit => normal_cdf(s, z),
            // Only a last layer is a probit, and a device reads that layer before its activation.
            _ => return z,
        };
        s.mul_add(z, s.splat(0.0), image)
    }

    /// Applies the activation in place.
    #[inline(never)]
    pub(crate) fn apply(self, isa: Isa, values: &mut [f32]) {
        specialise!(self, KNOWN in [Relu, Sigmoid, Tanh, Sign, Probit] => {
            elementwise!(isa, |s| () -> (z = values) [KNOWN.of(s, z)])
        });
    }

    /// Applies it to `mean + deviation · normal`.
    #[cfg(feature = "alloc")]
    pub(super) fn apply_to_draws(self, isa: Isa, draws: [&[f32]; 3], output: &mut [f32]) {
        specialise!(self, KNOWN in [Identity, Relu, Sigmoid, Tanh, Sign, Probit] => {
            elementwise!(isa, |s| (mean = draws[0], deviation = draws[1], normal = draws[2])
                -> (_ = output) [KNOWN.of(s, s.mul_add(deviation, normal, mean))])
        });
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
