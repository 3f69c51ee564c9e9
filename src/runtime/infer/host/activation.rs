//! Activations fused with a draw, and their derivatives.

use crate::math::kernel::elementwise;
use crate::math::simd::{Isa, Simd};
use crate::runtime::graph::Activation;
use crate::runtime::infer::activation::specialise;

impl Activation {
    /// Applies it to `mean + deviation · normal`.
    pub(crate) fn apply_to_draws(self, isa: Isa, draws: [&[f32]; 3], output: &mut [f32]) {
        specialise!(self, KNOWN in [Identity, Relu, Sigmoid, Tanh, Sign, Probit] => {
            elementwise!(isa, |s| (mean = draws[0], deviation = draws[1], normal = draws[2])
                -> (_ = output) [KNOWN.of(s, s.mul_add(deviation, normal, mean))])
        });
    }

    /// Turns the gradient at the activation's outputs into the gradient at its inputs.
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
