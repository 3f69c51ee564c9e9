//! The largest value of each channel in each tile. Padding is left out.

use super::operator::{Attributes, Call, OpGroup, OperandError, Operator, Pullback};
use crate::base::slices::{part, part_mut, pieces, pieces_mut};
use crate::math::kernel::{elementwise, zip};
use crate::math::simd::{Simd, dispatch, skip, skip_mut, vector_starts};
use crate::runtime::graph::{Axis, Shape, Window};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct MaxPool(pub Window);

impl MaxPool {
    /// Tiles of 2 × 2 pixels that do not overlap.
    pub(crate) const HALVING: Self = Self(Window::square(Axis { stride: 2, ..Axis::of(2) }));
}

/// The commonest pool, on pixels of whole vectors: each result is stored once.
#[inline(always)]
fn halve<S: Simd>(s: S, call: &Call, output: &mut [f32]) {
    let (len, width) = (call.pixel_len(), call.input_shape.width);
    let pairs = pieces(call.input, 2 * width * len);
    for (line, pair) in pieces_mut(output, width / 2 * len).zip(pairs) {
        let (upper, lower) = (pieces(pair, 2 * len), pieces(skip(pair, width * len), 2 * len));
        for (pooled, (upper, lower)) in pieces_mut(line, len).zip(upper.zip(lower)) {
            for at in vector_starts::<S>(len) {
                let (a, b) = (s.load(skip(upper, at)), s.load(skip(upper, len + at)));
                let (c, d) = (s.load(skip(lower, at)), s.load(skip(lower, len + at)));
                let (zero, top) = (s.splat(0.0), s.max(s.max(a, b), s.max(c, d)));
                let faults = s.mul_add(a, zero, b * zero) + s.mul_add(c, zero, d * zero);
                s.store(top + faults, skip_mut(pooled, at));
            }
        }
    }
}

impl Operator for MaxPool {
    const GROUP: OpGroup = OpGroup::Pools;

    fn shape(&self, input: Shape, _: Shape) -> Result<Shape, OperandError> {
        self.0.slide(input, input.channels).ok_or(OperandError::Window)
    }

    fn window(&self) -> Option<Window> {
        Some(self.0)
    }

    fn forward(&self, call: &Call, output: &mut [f32]) {
        let len = call.pixel_len();
        // A device saves the code of the short cut.
        if cfg!(feature = "alloc") && *self == Self::HALVING && len.is_multiple_of(call.isa.lanes())
        {
            return dispatch!(call.isa, |s| halve(s, call, output));
        }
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
