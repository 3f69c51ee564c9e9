//! A chain of sign layers, one layer at a time: Equation 9 by dynamic programming, and PBGNet.
//!
//! The forward pass carries a distribution over each layer's patterns of signs. The backward pass carries
//! each pattern's expected cost, from which the layer below gets its gradient.

use super::block_tape::{BlockTape, span};
use super::chain::{Chain, Level};
use super::loss::standardised;
use super::{StandardLoss, Streams, Variables, patterns, signs};
use crate::math::kernel::math::normal_cdf;
use crate::math::kernel::{BLOCK, Line, elementwise};
use crate::math::noise::NoiseStream;
use crate::runtime::infer::layer::Moments;
use crate::runtime::infer::operation::Operands;

impl BlockTape {
    /// [`run`](Self::run) for a chain.
    pub(super) fn run_chain(
        &mut self,
        chain: &mut Chain,
        variables: &Variables,
        streams: &mut Streams,
        mut gradient: Option<&mut [f32]>,
    ) -> Line {
        let (isa, head) = (self.isa, self.steps.len() - 1);
        for index in 0..head {
            let Ok([below, above]) = chain.levels.get_disjoint_mut([index, index + 1]) else {
                break;
            };
            let chances = &mut chain.chances[..above.chances.len()];
            above.clear();
            for pattern in 0..below.patterns() {
                self.condition(variables, index, (below, pattern), &mut streams.rows, true);
                self.write_chances(variables, index, chances);
                above.add(isa, &below.weight(pattern), chances, &mut chain.scratch);
            }
            above.complete(isa, &mut streams.rows);
        }
        let last = &mut chain.levels[head];
        let total = self.run_head(last, variables, &mut streams.rows, gradient.as_deref_mut());
        if let Some(gradient) = gradient {
            for index in (0..head).rev() {
                self.backward_through_signs(chain, index, variables, &mut streams.rows, gradient);
            }
            self.backward_through_first_layers(variables, gradient);
        }
        total
    }

    /// The mean cost over the last hidden layer's patterns, and the last layer's own gradient.
    fn run_head(
        &mut self,
        level: &mut Level,
        variables: &Variables,
        noise: &mut NoiseStream,
        mut gradient: Option<&mut [f32]>,
    ) -> Line {
        let (isa, head, mut total) = (self.isa, self.steps.len() - 1, [0.0; BLOCK]);
        for pattern in 0..level.patterns() {
            self.condition(variables, head, (level, pattern), noise, true);
            let (cost, weight) = (self.evaluate(variables, noise), level.weight(pattern));
            level.costs.as_chunks_mut().0[pattern] = cost;
            (0..BLOCK).for_each(|row| total[row] += weight[row] * cost[row]);
            if self.cost.standard == Some(StandardLoss::Linear) {
                self.add_outputs(&weight);
            }
            if let Some(gradient) = &mut gradient {
                self.cost.gradients.scale(isa, &self.weighted(&weight));
                let own = &mut self.gradients[span(self.steps[head].node.output)];
                own.copy_from_slice(&self.cost.gradients.mean);
                self.backward_through_layer(variables, head, &cost, gradient);
            }
        }
        total
    }

    fn backward_through_signs(
        &mut self,
        chain: &mut Chain,
        index: usize,
        variables: &Variables,
        noise: &mut NoiseStream,
        gradient: &mut [f32],
    ) {
        let Ok([below, above]) = chain.levels.get_disjoint_mut([index, index + 1]) else { return };
        let (isa, chances) = (self.isa, &mut chain.chances[..above.chances.len()]);
        above.settle(isa, &mut chain.scratch);
        for pattern in 0..below.patterns() {
            self.condition(variables, index, (below, pattern), noise, false);
            self.write_chances(variables, index, chances);
            let (step, weight) = (&self.steps[index], self.weighted(&below.weight(pattern)));
            let own = &mut self.gradients[span(step.node.output)];
            let cost = above.expect(isa, chances, own, &mut chain.scratch);
            below.costs.as_chunks_mut().0[pattern] = cost;
            elementwise!(isa, |s| (weight = weight) -> (derivative = own) [derivative * weight]);
            if let Some(layer) = step.layer(isa, variables) {
                let moments = layer.moments(&mut self.current.kept[step.kept.clone()]);
                signs::sum_over_values(isa, moments, own);
            }
            self.backward_through_layer(variables, index, &cost, gradient);
        }
    }

    /// Computes the means and deviations of a layer's sums, given one pattern at its input.
    ///
    /// The first layer reads the row, which never changes, so it computes them only on its first
    /// visit.
    fn condition(
        &mut self,
        variables: &Variables,
        index: usize,
        (level, pattern): (&Level, usize),
        noise: &mut NoiseStream,
        is_first_visit: bool,
    ) {
        let (step, record) = (&self.steps[index], &mut self.current);
        let Some(layer) = step.prepared_layer(self.isa, variables, &self.by_input) else { return };
        level.write(pattern, &mut record.values[span(step.node.input)]);
        let Operands { input, output, .. } =
            Operands::new(layer.lanes, &step.node, &mut record.values);
        let kept = &mut record.kept[step.kept.clone()];
        layer.forward(input, output, kept, &mut self.scratch, noise, is_first_visit);
    }

    /// Each unit's chance of +1 under the layer's present moments, `Φ(M/s)`.
    fn write_chances(&mut self, variables: &Variables, index: usize, chances: &mut [f32]) {
        let step = &self.steps[index];
        let Some(layer) = step.layer(self.isa, variables) else { return };
        let Moments { mean, deviation, .. } =
            layer.moments(&mut self.current.kept[step.kept.clone()]);
        elementwise!(self.isa, |s| (mean = mean, deviation = deviation) -> (_ = chances) [
            patterns::flushed(s, normal_cdf(s, standardised(s, mean, deviation).0))
        ]);
    }
}
