//! One value after the other, as a flat vector.

use super::operator::{Attributes, Call, OperandError, Operator, Pullback, WithRespectTo};
use crate::base::slices::{copy, part, take};
use crate::runtime::graph::Shape;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Concatenate;

impl Operator for Concatenate {
    const OPERANDS: usize = 2;

    fn shape(&self, input: Shape, other: Shape) -> Result<Shape, OperandError> {
        Ok(Shape::flat(input.len().saturating_add(other.len())))
    }

    fn forward(&self, call: &Call, mut output: &mut [f32]) {
        copy(call.input, take(&mut output, call.input.len()));
        copy(call.other, output);
    }

    fn backward(&self, call: &Call, Pullback { gradient, towards, sums, .. }: Pullback) {
        let start = if towards == WithRespectTo::Input { 0 } else { call.input.len() };
        call.add_scaled(1.0, part(gradient, start, sums.len()), sums);
    }

    fn decode(_: &Attributes) -> Option<Self> {
        Some(Self)
    }
}
