//! How the built-in losses are computed.

use super::block::{Loss, LossBlock};
use super::error::expected_error;
use super::head::HeadGradients;
use super::kind::StandardLoss;
use super::{aggregate, likelihood};
use crate::math::kernel::{BLOCK, Line, elementwise};
use crate::math::simd::{Isa, Simd};
use crate::runtime::graph::Activation;

/// A block whose targets or outputs do not suit the loss gets costs of NaN.
impl Loss for StandardLoss {
    fn evaluate(&self, block: &mut LossBlock<'_>) {
        let LossBlock { isa, activation, sums, targets, normals, .. } = *block;
        let gradients = &mut *block.gradients;
        // The tape has checked all this, unless a caller's loss has passed its block to this one.
        let (has_one_output, has_noise) = (sums.mean.len() == BLOCK, !sums.deviation.is_empty());
        block.costs = match (*self, targets.first_chunk()) {
            (Self::ZeroOne, Some(classes)) if activation == Activation::Sign => expected_error(
                isa,
                sums,
                classes,
                normals,
                block.wants_gradients.then_some(gradients),
            ),
            (Self::ZeroOne, Some(_)) if has_one_output => self.of_activated(block),
            (Self::Linear, _) if targets.len() == sums.mean.len() => self.of_activated(block),
            (Self::CrossEntropy, Some(classes)) if !has_noise => {
                likelihood::softmax(isa, sums.mean, classes, &mut gradients.mean)
            }
            (Self::Squared { precision }, Some(targets)) if has_one_output && !has_noise => {
                likelihood::squared(isa, precision, sums.mean, targets, &mut gradients.mean)
            }
            _ => [f32::NAN; BLOCK],
        };
    }

    fn has_aggregate(&self) -> bool {
        matches!(self, Self::ZeroOne | Self::Linear)
    }

    /// The paper's estimators multiply a score by the output, which is the error less ½, scaled.
    fn baseline(&self) -> f32 {
        if *self == Self::ZeroOne { 0.5 } else { 0.0 }
    }
}

impl StandardLoss {
    fn of_activated(self, block: &mut LossBlock<'_>) -> Line {
        let LossBlock { isa, activation, sums, targets, .. } = *block;
        if matches!(activation, Activation::Sigmoid | Activation::Tanh)
            && !sums.deviation.is_empty()
        {
            return [f32::NAN; BLOCK];
        }
        aggregate::evaluate(isa, activation, sums, block.activated, block.gradients);
        self.combine(isa, activation, block.activated, targets, block.gradients)
    }

    /// A cost that is linear in the activated `outputs`. It turns their gradients into its own.
    pub(super) fn combine(
        self,
        isa: Isa,
        activation: Activation,
        outputs: &[f32],
        targets: &[f32],
        gradients: &mut HeadGradients,
    ) -> Line {
        if self == Self::ZeroOne {
            // The output's range is mapped onto [0, 1], and reversed for the positive class.
            let is_signed = matches!(activation, Activation::Tanh | Activation::Sign);
            let (centre, stretch) = if is_signed { (0.0, 0.5) } else { (0.5, 1.0) };
            let factors: Line = core::array::from_fn(|row| stretch * (1.0 - 2.0 * targets[row]));
            gradients.scale(isa, &factors);
            return core::array::from_fn(|row| 0.5 + factors[row] * (outputs[row] - centre));
        }
        let mut cost = [0.0; BLOCK];
        elementwise!(isa, |s| (output = outputs, factor = targets) -> (sum = cost) [
            s.mul_add(output, factor, sum)
        ]);
        gradients.scale(isa, targets);
        cost
    }
}
