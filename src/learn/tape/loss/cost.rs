//! A loss at work on the blocks of one tape.

use super::any::AnyLoss;
use super::block::LossBlock;
use super::head::{HeadGradients, HeadSums};
use super::kind::StandardLoss;
use crate::math::kernel::{BLOCK, Line};
use crate::math::simd::Isa;
use crate::math::tensor::Buffer;
use crate::runtime::graph::{Activation, Node};

/// A loss, with the targets of a block and room for its results.
pub(crate) struct Cost {
    loss: AnyLoss,
    pub standard: Option<StandardLoss>,
    pub baseline: f32,
    activation: Activation,
    /// How many rows the block has.
    pub rows: usize,
    /// A line for each target of a row.
    pub targets: Buffer,
    /// The normals that the 0-1 error of several outputs takes.
    pub normals: Line,
    /// For [`StandardLoss::Linear`], the activated outputs of the last evaluation.
    pub outputs: Buffer,
    pub gradients: HeadGradients,
    scratch: Buffer,
}

impl Cost {
    /// For a network of these `nodes`.
    pub(crate) fn new(loss: AnyLoss, nodes: &[Node]) -> Self {
        let head = &nodes[nodes.len() - 1];
        let (activation, outputs) = (head.activation, head.output.len());
        let lines = || Buffer::zeros(outputs * BLOCK);
        Self {
            standard: loss.standard,
            baseline: loss.baseline(),
            loss,
            activation,
            rows: 0,
            targets: Buffer::default(),
            normals: [0.0; BLOCK],
            outputs: lines(),
            gradients: HeadGradients { mean: lines(), deviation: lines() },
            scratch: Buffer::zeros(4 * outputs),
        }
    }

    /// Stores the targets of the row in `lane`. All rows of a block have as many.
    #[inline]
    pub(crate) fn set_targets(&mut self, lane: usize, targets: &[f32]) {
        if self.targets.len() != targets.len() * BLOCK {
            self.make_room(targets.len());
        }
        let lines = self.targets.chunks_exact_mut(BLOCK);
        lines.zip(targets).for_each(|(line, &target)| line[lane] = target);
    }

    #[cold]
    fn make_room(&mut self, targets: usize) {
        self.targets = Buffer::zeros(targets * BLOCK);
        self.scratch = Buffer::zeros(4 * self.outputs.len() / BLOCK + targets);
    }

    /// Whether the loss is, or may hand its block on to, the 0-1 error of several outputs.
    pub(crate) fn takes_normals(&self) -> bool {
        matches!(self.standard, None | Some(StandardLoss::ZeroOne)) && self.outputs.len() > BLOCK
    }

    /// Whether the cost needs only each output's mean sign.
    pub(crate) fn is_linear_in_signs(&self) -> bool {
        self.standard.is_some() && self.activation == Activation::Sign && !self.takes_normals()
    }

    /// Each row's cost, where the gradients are not wanted.
    pub(crate) fn value(&mut self, isa: Isa, sums: HeadSums) -> Line {
        self.run(isa, sums, false)
    }

    /// Each row's cost. It leaves the gradients in `self.gradients`.
    pub(crate) fn evaluate(&mut self, isa: Isa, sums: HeadSums) -> Line {
        self.run(isa, sums, true)
    }

    fn run(&mut self, isa: Isa, sums: HeadSums, wants_gradients: bool) -> Line {
        // A standard loss writes every gradient that is read.
        if self.standard.is_none() {
            self.gradients.mean.fill(0.0);
            self.gradients.deviation.fill(0.0);
        }
        let mut block = LossBlock {
            isa,
            activation: self.activation,
            rows: self.rows,
            sums,
            targets: &self.targets,
            normals: &self.normals,
            wants_gradients,
            costs: [0.0; BLOCK],
            activated: &mut self.outputs,
            gradients: &mut self.gradients,
            scratch: &mut self.scratch,
        };
        self.loss.evaluate(&mut block);
        block.costs
    }

    /// For a cost that [is linear in signs](Self::is_linear_in_signs), its value at `self.outputs`.
    pub(crate) fn combine_outputs(&mut self, isa: Isa) -> Line {
        let loss = self.standard.unwrap_or(StandardLoss::Linear);
        loss.combine(isa, self.activation, &self.outputs, &self.targets, &mut self.gradients)
    }
}
