//! The mean of each channel in each tile. Padding counts as zeros.

use super::operator::{Attributes, Call, OpGroup, OperandError, Operator, Pullback};
use crate::base::slices::{part, part_mut, pieces, pieces_mut};
use crate::runtime::graph::{Shape, Window};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct MeanPool(pub Window);

impl Operator for MeanPool {
    const GROUP: OpGroup = OpGroup::Pools;

    fn shape(&self, input: Shape, _: Shape) -> Result<Shape, OperandError> {
        self.0.slide(input, input.channels).ok_or(OperandError::Window)
    }

    fn window(&self) -> Option<Window> {
        Some(self.0)
    }

    fn forward(&self, call: &Call, output: &mut [f32]) {
        let (len, share) = (call.pixel_len(), 1.0 / self.0.pixels() as f32);
        output.fill(0.0);
        for (position, pooled) in pieces_mut(output, len).enumerate() {
            for start in call.pixels(position) {
                call.add_scaled(share, part(call.input, start, len), pooled);
            }
        }
    }

    fn backward(&self, call: &Call, Pullback { gradient, sums, .. }: Pullback) {
        let (len, share) = (call.pixel_len(), 1.0 / self.0.pixels() as f32);
        for (position, gradient) in pieces(gradient, len).enumerate() {
            for start in call.pixels(position) {
                call.add_scaled(share, gradient, part_mut(sums, start, len));
            }
        }
    }

    fn encode(&self) -> Attributes {
        Attributes::of(self.0.to_words())
    }

    fn decode(attributes: &Attributes) -> Option<Self> {
        attributes.words(0).map(Window::from_words).map(Self)
    }
}
