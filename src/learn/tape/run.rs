//! A block's draws, each forward and back, and the gradient that they add up to.

use super::block_tape::BlockTape;
use super::loss::StandardLoss;
use super::streams::Streams;
use super::variables::{LayerGradients, Variables};
use super::weight_gradient;
use crate::math::kernel::{BLOCK, Line, elementwise, transpose};
use crate::math::simd::Simd;
use crate::runtime::infer::layer::Draw;

impl BlockTape {
    /// Each loaded row's mean cost over the draws. It adds the gradient of their weighted sum to
    /// `gradient`, which is complete only after [`finish`](Self::finish).
    pub(crate) fn run(
        &mut self,
        variables: &Variables,
        streams: &mut Streams,
        mut gradient: Option<&mut [f32]>,
    ) -> Line {
        let share = 1.0 / self.draws as f32;
        let mut total = [0.0; BLOCK];
        self.sums.fill(0.0);
        self.mean_outputs.fill(0.0);
        if let Some(mut chain) = self.chain.take() {
            let cost = self.run_chain(&mut chain, variables, streams, gradient);
            self.chain = Some(chain);
            return cost;
        }
        for draw in 0..self.draws {
            self.forward(variables, streams, draw == 0);
            self.current.cost = self.evaluate(variables, &mut streams.rows);
            total.iter_mut().zip(self.current.cost).for_each(|(total, cost)| *total += cost);
            if self.cost.standard == Some(StandardLoss::Linear) {
                self.add_outputs(&[share; BLOCK]);
            }
            match (&mut gradient, self.history.get_mut(draw)) {
                (None, _) => {}
                (Some(_), Some(record)) => record.copy_draw(&self.current, &self.steps),
                (Some(gradient), None) => {
                    let baseline = self.cost.baseline;
                    self.backward(
                        variables,
                        &self.current.cost.map(|cost| cost - baseline),
                        gradient,
                    );
                }
            }
        }
        if let Some(gradient) = gradient {
            for draw in 0..self.history.len() {
                self.current.copy_draw(&self.history[draw], &self.steps);
                let (cost, others) = (self.current.cost, (self.draws - 1) as f32);
                let excess =
                    core::array::from_fn(|row| cost[row] - (total[row] - cost[row]) / others);
                self.evaluate(variables, &mut streams.rows);
                self.backward(variables, &excess, gradient);
            }
            self.backward_through_first_layers(variables, gradient);
        }
        total.map(|total| total * share)
    }

    /// Completes a gradient that any number of blocks have added to.
    pub(crate) fn finish(&mut self, variables: &Variables, gradient: &mut [f32]) {
        for (index, step) in self.steps.iter().enumerate().skip(self.stem_len()) {
            let Some(layer) = step.layer(self.isa, variables) else { continue };
            let LayerGradients { means, mut log_spreads } = variables.gradients(index, gradient);
            if weight_gradient::is_transposed(&layer) {
                let [rows, columns] = [layer.node.patches().len(), layer.linear.units];
                for gradients in [Some(means), log_spreads.as_deref_mut()].into_iter().flatten() {
                    let copy = &mut self.scratch[..rows * columns];
                    copy.copy_from_slice(&gradients[..rows * columns]);
                    transpose(self.isa, [rows, columns], copy, columns, gradients, rows);
                }
            }
            if let Some(gradients) = log_spreads.filter(|_| layer.draw == Draw::Outputs) {
                let spreads = &variables.spreads[variables.places[index].all()];
                elementwise!(self.isa, |s| (spread = spreads) -> (d = gradients) [d * spread * spread]);
            }
        }
    }

    /// Adds a share of the last evaluation's outputs to their means.
    pub(super) fn add_outputs(&mut self, shares: &Line) {
        elementwise!(self.isa, |s| (output = self.cost.outputs, share = shares) -> (mean = self.mean_outputs) [
            s.mul_add(output, share, mean)
        ]);
    }

    /// Each row's figure times the row's weight in the gradient.
    pub(super) fn weighted(&self, figures: &Line) -> Line {
        core::array::from_fn(|row| figures[row] * self.row_weights[row])
    }
}
