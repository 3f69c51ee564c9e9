//! One draw's backward pass through the graph.

use super::block_tape::{BlockTape, DrawRecord, span};
use super::input_gradient::InputGradient;
use super::layer::{Backward, Signal};
use super::narrow::NarrowWeights;
use super::plan::{GradientRule, PlannedNode, Route};
use super::{Variables, shared_weights, signs};
use crate::math::kernel::{BLOCK, Line, add_row_dots, elementwise};
use crate::math::simd::Simd;
use crate::runtime::graph::Activation;
use crate::runtime::graph::ops::{Pullback, WithRespectTo};
use crate::runtime::infer::Lanes;
use crate::runtime::infer::layer::Draw;
use crate::runtime::infer::operation::{self, Operands};

impl BlockTape {
    /// Adds the current draw's gradient. `excess` is the cost that multiplies a score.
    pub(super) fn backward(&mut self, variables: &Variables, excess: &Line, gradient: &mut [f32]) {
        let (weighted, first) = (self.weighted(excess), self.stem_len());
        for step in self.steps[first.saturating_sub(1)..].iter().filter(|step| step.is_cleared) {
            self.gradients[span(step.node.output)].fill(0.0);
        }
        self.cost.gradients.scale(self.isa, &self.row_weights);
        let head = self.steps.len() - 1;
        self.gradients[span(self.steps[head].node.output)]
            .copy_from_slice(&self.cost.gradients.mean);
        for index in (first..=head).rev() {
            let node = self.steps[index].node;
            if self.replacements[index].is_some() {
                self.backward_through_replacement(index);
                continue;
            }
            match self.scheme.rule {
                _ if index == head => {}
                GradientRule::WeightScores => {}
                GradientRule::SignScores { summed, .. } if node.activation == Activation::Sign => {
                    self.backward_through_drawn_signs(variables, index, summed, &weighted);
                }
                _ => {
                    let (outputs, own) = (&self.current.values, &mut self.gradients);
                    node.activation.pull_back(
                        self.isa,
                        &outputs[span(node.output)],
                        &mut own[span(node.output)],
                    );
                }
            }
            if node.linear().is_some() {
                self.backward_through_layer(variables, index, &weighted, gradient);
            } else {
                self.backward_through_operation(variables, index, gradient);
            }
        }
        if let Some(stem) = &mut self.stem {
            stem.backward(variables, &mut self.gradients[span(stem.result)], gradient);
        }
    }

    fn backward_through_replacement(&mut self, index: usize) {
        let PlannedNode { node, feeds, .. } = &self.steps[index];
        let Some(replacement) = self.replacements[index].as_mut().filter(|_| feeds[0]) else {
            return;
        };
        let [input, output] =
            [node.input, node.output].map(|value| &self.current.values[span(value)]);
        let (earlier, own) = self.gradients.split_at_mut(node.output.offset * BLOCK);
        let operands = [input, output, &own[..output.len()]];
        replacement.backward(self.cost.rows, operands, &mut earlier[span(node.input)]);
    }

    fn backward_through_operation(
        &mut self,
        variables: &Variables,
        index: usize,
        into: &mut [f32],
    ) {
        let (PlannedNode { node, feeds, .. }, lanes) = (&self.steps[index], Lanes::block(self.isa));
        let Operands { input, other, output } =
            Operands::new(lanes, node, &mut self.current.values);
        let parameters = &variables.parameters(index);
        let call = &operation::call(lanes, node, [input, other], parameters);
        let (earlier, own) = self.gradients.split_at_mut(node.output.offset * BLOCK);
        let mut pull = |towards, sums: &mut [f32]| {
            let gradient = &mut own[..output.len()];
            node.op.backward(call, Pullback { output, gradient, towards, sums });
        };
        if node.parameters().is_some() {
            pull(WithRespectTo::Parameters, variables.gradients(index, into).means);
        }
        let operands = [(WithRespectTo::Input, node.input), (WithRespectTo::Other, node.other)];
        for ((towards, operand), &feeds) in operands.into_iter().zip(&feeds[..node.op.operands()]) {
            if feeds {
                pull(towards, &mut earlier[span(operand)]);
            }
        }
    }

    pub(super) fn backward_through_layer(
        &mut self,
        variables: &Variables,
        index: usize,
        cost: &Line,
        gradient: &mut [f32],
    ) {
        let (isa, step, DrawRecord { values, kept, replays, .. }) =
            (self.isa, &self.steps[index], &mut self.current);
        let (earlier, own) = self.gradients.split_at_mut(step.node.output.offset * BLOCK);
        let (own, kept) = (&own[..step.node.output.len() * BLOCK], &mut kept[step.kept.clone()]);
        let Some(layer) = step.layer(isa, variables) else { return };
        let into = step.feeds[0].then(|| InputGradient {
            values: &mut earlier[span(step.node.input)],
            is_blank: step.overwrites,
        });
        let mut back = Backward::new(layer, variables, values, into, gradient, &mut self.scratch);
        back.narrow = NarrowWeights::read(&layer, &self.narrow[step.narrow.clone()]);
        let is_head = index + 1 == self.steps.len();
        let by_scores = self.scheme.rule == GradientRule::WeightScores;
        let signal = if by_scores { Signal::Cost(cost) } else { Signal::Gradient(own) };
        match step.route {
            Route::Batch(_) => shared_weights::backward(&mut back, kept, signal),
            Route::Row(Draw::None) => {
                back.through_means(own);
                if let Some(laplace) = self.laplace.as_mut().filter(|_| is_head) {
                    laplace.backward(&mut back, &self.cost.gradients.deviation);
                }
            }
            Route::Row(Draw::Inputs) => back.through_factors(kept, own),
            Route::Row(Draw::Weights) => {
                replays[index]
                    .take()
                    .into_iter()
                    .for_each(|replay| back.through_drawn_weights(signal, replay));
            }
            Route::Row(Draw::Outputs) => {
                let moments = layer.moments(kept);
                let (at_deviations, at_means) =
                    self.sums[step.sums.clone()].split_at_mut(layer.deviation_len());
                if is_head && self.scheme.aggregates {
                    elementwise!(isa, |s| (d = self.cost.gradients.deviation) -> (sum = at_deviations) [sum + d]);
                } else if at_deviations.len() > BLOCK {
                    elementwise!(isa, |s| (d = own, normal = moments.noise) -> (sum = at_deviations) [
                        s.mul_add(d, normal, sum)
                    ]);
                } else if back.needs_deviations() {
                    add_row_dots(isa, own, moments.noise, at_deviations);
                }
                if step.node.input.is_learnt {
                    back.through_moments(moments.deviation, own, at_deviations);
                } else {
                    elementwise!(isa, |s| (d = own) -> (sum = at_means) [sum + d]);
                }
            }
        }
    }

    /// Takes the gradients that every draw added at a first layer's moments on to its weights.
    pub(super) fn backward_through_first_layers(
        &mut self,
        variables: &Variables,
        gradient: &mut [f32],
    ) {
        let is_first = |step: &&PlannedNode| {
            step.route == Route::Row(Draw::Outputs) && !step.node.input.is_learnt
        };
        for step in self.steps.iter().filter(is_first) {
            let Some(layer) = step.layer(self.isa, variables) else { continue };
            let deviation = layer.moments(&mut self.current.kept[step.kept.clone()]).deviation;
            let (at_deviations, at_means) =
                self.sums[step.sums.clone()].split_at_mut(deviation.len());
            let values = &self.current.values;
            let mut back =
                Backward::new(layer, variables, values, None, gradient, &mut self.scratch);
            back.narrow = NarrowWeights::read(&layer, &self.narrow[step.narrow.clone()]);
            back.through_moments(deviation, at_means, at_deviations);
        }
    }

    /// Sets the gradient at a sign layer's means `M`.
    ///
    /// The gradient at its deviations `s` is `−M/s` times that. For other layers the factor is the
    /// drawn noise, so this stores `−M/s` as the noise, and the same code then serves both.
    fn backward_through_drawn_signs(
        &mut self,
        variables: &Variables,
        index: usize,
        summed: bool,
        cost: &Line,
    ) {
        let (step, head) = (&self.steps[index], &self.steps[self.steps.len() - 1]);
        let (Some(layer), Some(last)) =
            (step.layer(self.isa, variables), head.layer(self.isa, variables))
        else {
            return;
        };
        let (earlier, head_kept) = self.current.kept.split_at_mut(head.kept.start);
        let moments = layer.moments(&mut earlier[step.kept.clone()]);
        let signs = &self.current.values[span(step.node.output)];
        let own = &mut self.gradients[span(step.node.output)];
        let reads_it =
            |other: &&PlannedNode| [other.node.input, other.node.other].contains(&step.node.output);
        let feeds_head_alone =
            self.steps.iter().filter(reads_it).all(|reader| reader.node == head.node);
        if summed && feeds_head_alone && self.laplace.is_none() {
            let weights =
                &variables.means()[variables.places[self.steps.len() - 1].weights.clone()];
            let flips =
                signs::Flips { cost: &mut self.cost, head: last.moments(head_kept), weights };
            flips.differences(self.isa, signs, &self.row_weights, own);
            signs::sum_over_values(self.isa, moments, own);
        } else {
            signs::multiply_scores(self.isa, moments, signs, cost, own);
        }
    }
}
