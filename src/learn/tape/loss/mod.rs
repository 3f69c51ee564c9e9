//! What the last layer costs each row, and the gradients of that cost.

mod aggregate;
mod error;
mod head;
mod likelihood;

pub(crate) use aggregate::{log_cdf_slope, normal_pdf, standardised};
pub(crate) use error::expected_error;
pub(crate) use head::{HeadSlopes, Outputs};

use crate::math::kernel::{BLOCK, Line, elementwise};
use crate::math::simd::{Isa, Simd};
use crate::math::tensor::Buffer;
use crate::runtime::graph::Activation;

/// The cost of a row.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Loss {
    /// The 0-1 error. With one output that is not a sign, the linear loss of that output.
    Error,
    /// The sum of the activated outputs, each times its target.
    Outputs,
    /// Minus the log of the softmax probability of the label.
    Softmax,
    /// `precision · (target − output)² / 2`.
    Squared { precision: f32 },
}

/// A loss with the targets of a block.
#[derive(Clone)]
pub(super) struct Cost {
    pub loss: Loss,
    pub activation: Activation,
    /// A line of classes or numbers; for [`Loss::Outputs`], a line of factors for each output.
    pub targets: Buffer,
    /// The normals that an error over several classes takes.
    pub normals: Line,
    /// For [`Loss::Outputs`], the activated outputs of the last evaluation.
    pub outputs: Buffer,
    pub gradients: HeadSlopes,
}

impl Cost {
    pub(super) fn new(loss: Loss, activation: Activation, outputs: usize) -> Self {
        let lines = || Buffer::zeros(outputs * BLOCK);
        let gradients = HeadSlopes { mean: lines(), deviation: lines() };
        Self {
            loss,
            activation,
            targets: lines(),
            normals: [0.0; BLOCK],
            outputs: lines(),
            gradients,
        }
    }

    pub(super) fn takes_normals(&self) -> bool {
        self.loss == Loss::Error && self.targets.len() > BLOCK
    }

    /// Whether the cost needs only each output's mean sign.
    pub(super) fn is_linear_in_signs(&self) -> bool {
        self.activation == Activation::Sign && !self.takes_normals()
    }

    /// Each row's cost, where the gradients are not wanted.
    pub(super) fn value(&mut self, isa: Isa, outputs: Outputs) -> Line {
        if self.loss == Loss::Error && self.activation == Activation::Sign {
            expected_error(isa, outputs, &self.targets.as_chunks().0[0], &self.normals, None)
        } else {
            self.evaluate(isa, outputs)
        }
    }

    /// Each row's cost. It leaves the gradients in `self.gradients`.
    pub(super) fn evaluate(&mut self, isa: Isa, outputs: Outputs) -> Line {
        let (targets, gradients) = (&self.targets.as_chunks().0[0], &mut self.gradients);
        match self.loss {
            Loss::Error if self.activation == Activation::Sign => {
                expected_error(isa, outputs, targets, &self.normals, Some(gradients))
            }
            Loss::Error | Loss::Outputs => {
                aggregate::evaluate(isa, self.activation, outputs, &mut self.outputs, gradients);
                self.combine_outputs(isa)
            }
            Loss::Softmax => likelihood::softmax(isa, outputs.mean, targets, &mut gradients.mean),
            Loss::Squared { precision } => {
                likelihood::squared(isa, precision, outputs.mean, targets, &mut gradients.mean)
            }
        }
    }

    /// A cost that is linear in `self.outputs`. It turns their gradients into its own.
    pub(super) fn combine_outputs(&mut self, isa: Isa) -> Line {
        if self.loss == Loss::Error {
            // The output's range is mapped onto [0, 1], and reversed for the positive class.
            let is_signed = matches!(self.activation, Activation::Tanh | Activation::Sign);
            let (centre, stretch) = if is_signed { (0.0, 0.5) } else { (0.5, 1.0) };
            let factors: Line =
                core::array::from_fn(|row| stretch * (1.0 - 2.0 * self.targets[row]));
            self.gradients.scale(isa, &factors);
            return core::array::from_fn(|row| 0.5 + factors[row] * (self.outputs[row] - centre));
        }
        let mut cost = [0.0; BLOCK];
        elementwise!(isa, |s| (output = self.outputs, factor = self.targets) -> (sum = cost) [
            s.mul_add(output, factor, sum)
        ]);
        self.gradients.scale(isa, &self.targets);
        cost
    }
}
