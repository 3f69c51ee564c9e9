//! Passes its input on, for the sake of the node's activation.

use super::operator::{Attributes, Call, OperandError, Operator, Pullback};
use crate::base::slices::copy;
use crate::runtime::graph::Shape;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Activate;

impl Operator for Activate {
    fn shape(&self, input: Shape, _: Shape) -> Result<Shape, OperandError> {
        Ok(input)
    }

    fn forward(&self, call: &Call, output: &mut [f32]) {
        copy(call.input, output);
    }

    fn backward(&self, call: &Call, Pullback { gradient, sums, .. }: Pullback) {
        call.add_scaled(1.0, gradient, sums);
    }

    fn decode(_: &Attributes) -> Option<Self> {
        Some(Self)
    }
}
