//! The largest value of each channel in each tile. Padding is left out.

use super::operator::{Attributes, Call, Misfit, OpGroup, Operator, Pullback};
use crate::base::slices::{part, part_mut, pieces, pieces_mut};
use crate::math::kernel::{elementwise, zip};
use crate::math::simd::{Simd, dispatch};
use crate::runtime::graph::{Shape, Window};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct MaxPool(pub Window);

impl Operator for MaxPool {
    const GROUP: OpGroup = OpGroup::Pools;

    fn shape(&self, input: Shape, _: Shape) -> Result<Shape, Misfit> {
        self.0.slide(input, input.channels).ok_or(Misfit::Window)
    }

    fn window(&self) -> Option<Window> {
        Some(self.0)
    }

    fn forward(&self, call: &Call, output: &mut [f32]) {
        let len = call.pixel_len();
        // One dispatch for all, since a single row's pixel is only a few vectors.
        dispatch!(call.isa, |s| for (position, pooled) in pieces_mut(output, len).enumerate() {
            pooled.fill(f32::MIN);
            for run in call.patches.runs(position) {
                let line = part(call.input, run.in_input * call.rows, run.len * call.rows);
                for pixel in pieces(line, len) {
                    zip(
                        s,
                        [pixel],
                        [&mut *pooled],
                        // The product keeps a NaN, which `max` alone would drop.
                        #[inline(always)]
                        |[a], [top]| [s.mul_add(a, s.splat(0.0), s.max(a, top))],
                    );
                }
            }
        });
    }

    /// The first of the largest takes the gradient, and leaves none for a tie.
    fn backward(&self, call: &Call, Pullback { output, gradient, sums, .. }: Pullback) {
        let len = call.pixel_len();
        let results = pieces(output, len).zip(pieces_mut(gradient, len));
        for (position, (pooled, gradient)) in results.enumerate() {
            for start in call.pixels(position) {
                let (pixel, sums) = (part(call.input, start, len), part_mut(sums, start, len));
                elementwise!(call.isa, |s| (a = pixel, top = pooled) -> (sum = sums, left = gradient) {
                    let taken = s.select(s.lt(a, top), s.splat(0.0), left);
                    [sum + taken, left - taken]
                });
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
