//! Computing the activations.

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
#[cfg(feature = "alloc")]
pub(super) use specialise;

impl Activation {
    /// A value that has overflowed becomes NaN, and so reaches the output, where a bounded
    /// activation would hide it.
    #[inline(always)]
    pub(super) fn of<S: Simd>(self, s: S, z: S::F32) -> S::F32 {
        let image = match self {
            Self::Relu => s.max(s.splat(0.0), z),
            Self::Sigmoid => math::sigmoid(s, z),
            Self::Tanh => math::tanh(s, z),
            Self::Sign => sign(s, z),
            #[cfg(feature = "alloc")]
            Self::Probit => math::normal_cdf(s, z),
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
}

#[inline(always)]
pub(crate) fn sign<S: Simd>(s: S, z: S::F32) -> S::F32 {
    s.select(s.lt(s.splat(0.0), z), s.splat(1.0), s.splat(-1.0))
}
