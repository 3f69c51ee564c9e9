//! A function of each value that no [`Activation`](crate::Activation) is. It has attributes, or a
//! derivative that needs its input.

use super::operator::{Attributes, Call, OpGroup, OperandError, Operator, Pullback};
use crate::math::kernel::{elementwise, math};
use crate::math::simd::{Scalar, Simd};
use crate::runtime::graph::Shape;
use core::f32::consts::FRAC_2_SQRT_PI;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Pointwise {
    /// `x`, and `slope · x` below 0.
    LeakyRelu { slope: f32 },
    /// `x`, and `alpha · (eˣ − 1)` below 0.
    Elu { alpha: f32 },
    /// `min(max(x, low), high)`
    Clip { low: f32, high: f32 },
    /// The error function.
    Erf,
    /// `ln(1 + eˣ)`
    Softplus,
}

impl Pointwise {
    /// The function's code in a model file, and its attributes.
    fn parts(self) -> (u32, [f32; 2]) {
        match self {
            Self::LeakyRelu { slope } => (0, [slope, 0.0]),
            Self::Elu { alpha } => (1, [alpha, 0.0]),
            Self::Clip { low, high } => (2, [low, high]),
            Self::Erf => (3, [0.0; 2]),
            Self::Softplus => (4, [0.0; 2]),
        }
    }

    pub(crate) fn at(self, x: f32) -> f32 {
        self.value(Scalar, x)
    }

    /// A value that has overflowed becomes NaN, as it does in an activation.
    #[inline(always)]
    fn value<S: Simd>(self, s: S, x: S::F32) -> S::F32 {
        let (zero, one) = (s.splat(0.0), s.splat(1.0));
        let (above, below) = (s.max(zero, x), s.min(zero, x));
        let y = match self {
            Self::LeakyRelu { slope } => above + s.splat(slope) * below,
            Self::Elu { alpha } => above + s.splat(alpha) * (math::exp(s, below) - one),
            Self::Clip { low, high } => s.min(s.splat(high), s.max(s.splat(low), x)),
            Self::Erf => math::erf(s, x),
            Self::Softplus => above + math::ln(s, one + math::exp(s, below - above)),
        };
        s.mul_add(x, zero, y)
    }

    #[inline(always)]
    fn derivative<S: Simd>(self, s: S, x: S::F32, y: S::F32) -> S::F32 {
        let (zero, one) = (s.splat(0.0), s.splat(1.0));
        match self {
            Self::LeakyRelu { slope } => s.select(s.lt(zero, x), one, s.splat(slope)),
            Self::Elu { alpha } => s.select(s.lt(zero, x), one, y + s.splat(alpha)),
            Self::Clip { .. } => s.select(s.lt(zero, s.abs(x - y)), zero, one),
            Self::Erf => s.splat(FRAC_2_SQRT_PI) * math::exp(s, -x * x),
            Self::Softplus => math::sigmoid(s, x),
        }
    }
}

impl Operator for Pointwise {
    const GROUP: OpGroup = OpGroup::Imported;

    fn shape(&self, input: Shape, _: Shape) -> Result<Shape, OperandError> {
        let is_valid = self.parts().1.iter().all(|attribute| attribute.is_finite());
        if is_valid { Ok(input) } else { Err(OperandError::Operands) }
    }

    fn forward(&self, call: &Call, output: &mut [f32]) {
        elementwise!(call.isa, |s| (x = call.input) -> (_ = output) [self.value(s, x)]);
    }

    /// The stored result may have been through the node's activation, so it is computed again.
    fn backward(&self, call: &Call, Pullback { gradient, sums, .. }: Pullback) {
        elementwise!(call.isa, |s| (x = call.input, d = gradient) -> (sum = sums) [
            s.mul_add(d, self.derivative(s, x, self.value(s, x)), sum)
        ]);
    }

    fn encode(&self) -> Attributes {
        let (code, [first, second]) = self.parts();
        Attributes::of([code, first.to_bits(), second.to_bits()])
    }

    fn decode(attributes: &Attributes) -> Option<Self> {
        let [code, first, second] = attributes.words(0)?;
        let [first, second] = [first, second].map(f32::from_bits);
        Some(match code {
            0 => Self::LeakyRelu { slope: first },
            1 => Self::Elu { alpha: first },
            2 => Self::Clip { low: first, high: second },
            3 => Self::Erf,
            4 => Self::Softplus,
            _ => return None,
        })
    }
}
