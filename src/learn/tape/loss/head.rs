//! What the last layer gives a loss, and what it gets back.

use crate::math::kernel::{BLOCK, Line, elementwise};
use crate::math::simd::Isa;
use crate::math::tensor::Buffer;

/// The last layer's sums, `[output][row]`. With deviations each is a normal variable, and without
/// them a number.
#[derive(Clone, Copy)]
pub(crate) struct HeadSums<'a> {
    pub mean: &'a [f32],
    /// A line for each output, one line for all, or none.
    pub deviation: &'a [f32],
}

impl<'a> HeadSums<'a> {
    /// Each output's mean and deviation.
    pub(super) fn lines(self) -> impl Iterator<Item = (&'a Line, &'a Line)> {
        let deviations = self.deviation.as_chunks().0.iter().cycle();
        self.mean.as_chunks().0.iter().zip(deviations.chain(core::iter::repeat(&[0.0; BLOCK])))
    }
}

/// The gradients of each row's cost, with a line for each output.
#[derive(Clone)]
pub(crate) struct HeadGradients {
    pub mean: Buffer,
    pub deviation: Buffer,
}

impl HeadGradients {
    pub(crate) fn scale(&mut self, isa: Isa, factors: &[f32]) {
        elementwise!(isa, |s| (factor = factors) -> (mean = self.mean, deviation = self.deviation) [
            mean * factor,
            deviation * factor
        ]);
    }
}
