//! The product of two values of one shape, element by element.

use super::operator::{Attributes, Call, OperandError, Operator, Pullback, WithRespectTo};
use crate::math::kernel::elementwise;
use crate::math::simd::Simd;
use crate::runtime::graph::Shape;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Multiply;

impl Operator for Multiply {
    const OPERANDS: usize = 2;

    fn shape(&self, input: Shape, other: Shape) -> Result<Shape, OperandError> {
        if input == other { Ok(input) } else { Err(OperandError::Operands) }
    }

    fn forward(&self, call: &Call, output: &mut [f32]) {
        elementwise!(call.isa, |s| (a = call.input, b = call.other) -> (_ = output) [a * b]);
    }

    fn backward(&self, call: &Call, Pullback { gradient, towards, sums, .. }: Pullback) {
        let factor = if towards == WithRespectTo::Input { call.other } else { call.input };
        elementwise!(call.isa, |s| (d = gradient, a = factor) -> (sum = sums) [s.mul_add(d, a, sum)]);
    }

    fn decode(_: &Attributes) -> Option<Self> {
        Some(Self)
    }
}
