//! Negative log-likelihoods of drawn outputs, with their gradients.

use super::error::is_class;
use crate::math::kernel::{BLOCK, Line, elementwise, math};
use crate::math::simd::{Isa, Simd};

/// Further below the largest logit, a probability would make subnormal, slow gradients.
const NEGLIGIBLE_LOGIT: f32 = -30.0;

/// `−ln softmax(logits)[class]`. A single logit stands against 0, which is class 0.
pub(super) fn softmax(isa: Isa, logits: &[f32], classes: &Line, gradients: &mut [f32]) -> Line {
    let is_binary = logits.len() == BLOCK;
    let mut top = [if is_binary { 0.0 } else { f32::MIN }; BLOCK];
    elementwise!(isa, |s| (logit = logits) -> (top = top) [s.max(top, logit)]);
    let mut total = [0.0; BLOCK];
    let mut add_weights = |logits: &[f32], weights: &mut [f32]| {
        elementwise!(isa, |s| (logit = logits, top = top) -> (_ = weights, total = total) {
            let weight = math::exp(s, s.max(s.splat(NEGLIGIBLE_LOGIT), logit - top));
            [weight, total + weight]
        });
    };
    add_weights(logits, gradients);
    if is_binary {
        add_weights(&[0.0; BLOCK], &mut [0.0; BLOCK]);
    }
    let mut cost = top;
    elementwise!(isa, |s| (total = total) -> (top = cost) [top + math::ln(s, total)]);
    let lines = logits.chunks_exact(BLOCK).zip(gradients.chunks_exact_mut(BLOCK));
    for (k, (logits, gradients)) in (usize::from(is_binary)..).zip(lines) {
        elementwise!(isa, |s| (logit = logits, class = classes, total = total) -> (weight = gradients, cost = cost) {
            let is_right = s.select(is_class(s, class, k), s.splat(1.0), s.splat(0.0));
            [weight / total - is_right, cost - is_right * logit]
        });
    }
    cost
}

/// `precision · (output − target)² / 2`.
pub(super) fn squared(
    isa: Isa,
    precision: f32,
    outputs: &[f32],
    targets: &Line,
    gradients: &mut [f32],
) -> Line {
    let mut cost = [0.0; BLOCK];
    elementwise!(isa, |s| (output = outputs, target = targets) -> (_ = gradients, _ = cost) {
        let derivative = s.splat(precision) * (output - target);
        [derivative, s.splat(0.5) * derivative * (output - target)]
    });
    cost
}
