//! Cross-entropy with label smoothing.

use super::block::{Loss, LossBlock};
use super::error::is_class;
use super::kind::StandardLoss;
use crate::math::kernel::{BLOCK, elementwise};
use crate::math::simd::Simd;

/// The cross-entropy against a target that spreads this share evenly over all classes (Szegedy et
/// al., 2016).
#[derive(Clone, Copy, Debug)]
pub(crate) struct SmoothedCrossEntropy(pub f32);

impl Loss for SmoothedCrossEntropy {
    fn evaluate(&self, block: &mut LossBlock<'_>) {
        StandardLoss::CrossEntropy.evaluate(block);
        // A single logit is that of class 1, against 0.
        let first = usize::from(block.outputs() == 1);
        let even = self.0 / (first + block.outputs()) as f32;
        let LossBlock { isa, sums, targets, costs, gradients, .. } = block;
        let lines = sums.mean.chunks_exact(BLOCK).zip(gradients.mean.chunks_exact_mut(BLOCK));
        for (k, (logits, gradients)) in (first..).zip(lines) {
            elementwise!(*isa, |s| (logit = logits, class = targets[..BLOCK]) -> (d = gradients, cost = costs) {
                let lost = s.select(is_class(s, class, k), s.splat(self.0 - even), s.splat(-even));
                [d + lost, s.mul_add(lost, logit, cost)]
            });
        }
    }
}
