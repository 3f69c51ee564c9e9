//! The mean of each channel over the whole image: global average pooling.

use super::operator::{Attributes, Call, OpGroup, OperandError, Operator, Pullback};
use crate::base::slices::{pieces, pieces_mut};
use crate::runtime::graph::Shape;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct GlobalMeanPool;

impl Operator for GlobalMeanPool {
    const GROUP: OpGroup = OpGroup::Pools;

    fn shape(&self, input: Shape, _: Shape) -> Result<Shape, OperandError> {
        Ok(Shape::flat(input.channels))
    }

    fn forward(&self, call: &Call, output: &mut [f32]) {
        let share = 1.0 / call.input_shape.positions() as f32;
        output.fill(0.0);
        pieces(call.input, call.pixel_len())
            .for_each(|pixel| call.add_scaled(share, pixel, output));
    }

    fn backward(&self, call: &Call, Pullback { gradient, sums, .. }: Pullback) {
        let share = 1.0 / call.input_shape.positions() as f32;
        pieces_mut(sums, call.pixel_len())
            .for_each(|pixel| call.add_scaled(share, gradient, pixel));
    }

    fn decode(_: &Attributes) -> Option<Self> {
        Some(Self)
    }
}
