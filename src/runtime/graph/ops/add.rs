//! The sum of two values of one shape.

use super::operator::{Attributes, Call, OperandError, Operator, Pullback};
use crate::math::kernel::elementwise;
use crate::runtime::graph::Shape;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Add;

impl Operator for Add {
    const OPERANDS: usize = 2;

    fn shape(&self, input: Shape, other: Shape) -> Result<Shape, OperandError> {
        if input == other { Ok(input) } else { Err(OperandError::Operands) }
    }

    fn forward(&self, call: &Call, output: &mut [f32]) {
        elementwise!(call.isa, |s| (a = call.input, b = call.other) -> (_ = output) [a + b]);
    }

    fn backward(&self, call: &Call, Pullback { gradient, sums, .. }: Pullback) {
        call.add_scaled(1.0, gradient, sums);
    }

    fn decode(_: &Attributes) -> Option<Self> {
        Some(Self)
    }
}
