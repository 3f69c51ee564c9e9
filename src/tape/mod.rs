//! Reverse-mode differentiation of a graph, a block of rows at a time, in buffers made once.
//!
//! The way forward is [`infer`](crate::infer)'s. Each draw goes forward and straight back, so that
//! its values are still in cache, and memory does not grow with the number of draws. A first layer
//! has the same moments in every draw, so its products run once each way.

mod affine;
mod backward;
mod batch;
mod chain;
mod laplace;
mod layer;
pub(crate) mod loss;
mod patterns;
mod plan;
mod signs;
#[cfg(test)]
mod tests;
mod variables;

pub(crate) use batch::Streams;
pub(crate) use loss::Loss;
pub use plan::Sampling;
pub(crate) use plan::{MAX_EXACT_WIDTH, Rule, Scheme};
pub(crate) use variables::Variables;

use crate::graph::{Activation, Node, Weights};
use crate::infer::Lanes;
use crate::infer::layer::{Draw, Layer};
use crate::infer::operation::{self, Operands};
use crate::kernel::{BLOCK, Line, elementwise, gather_block, transpose};
use crate::noise::Noise;
use crate::simd::{Isa, Simd};
use crate::tensor::Buffer;
use alloc::vec;
use alloc::vec::Vec;
use chain::Chain;
use laplace::LaplaceHead;
use loss::{Cost, Outputs};
use plan::{Route, Step};
use variables::Slopes;

/// Estimates a loss, and its gradient, on one block of rows after another.
pub(crate) struct Tape {
    isa: Isa,
    scheme: Scheme,
    steps: Vec<Step>,
    draws: usize,
    cost: Cost,
    /// For the rules that go layer by layer, and not draw by draw.
    chain: Option<Chain>,
    /// For an aggregated last layer with Laplace weights.
    laplace: Option<LaplaceHead>,
    /// What each row's cost counts for in the gradient.
    row_weights: Line,
    current: Record,
    /// Every draw of the block, if a baseline needs all the costs before any gradient.
    history: Vec<Record>,
    /// Laid out as the values are.
    gradients: Buffer,
    /// For layers drawn locally, the gradients at their moments.
    sums: Buffer,
    /// The weights of the layers that go by input, as [`prepare`](Self::prepare) last saw them.
    by_input: Buffer,
    scratch: Buffer,
    /// For [`Loss::Outputs`], the mean of the activated outputs, `[output][row]`.
    pub mean_outputs: Buffer,
}

/// All that one draw leaves for the way back.
#[derive(Clone)]
struct Record {
    values: Buffer,
    kept: Buffer,
    /// For each node that draws weights for each row, the noise as it stood before.
    replays: Vec<Option<Noise>>,
    cost: Line,
}

impl Record {
    /// Copies what differs between draws and is read on the way back.
    fn copy_draw(&mut self, from: &Self, steps: &[Step]) {
        let drawn = steps[0].node.output.offset * BLOCK..;
        self.values[drawn.clone()].copy_from_slice(&from.values[drawn]);
        for Step { recalled, .. } in steps {
            self.kept[recalled.clone()].copy_from_slice(&from.kept[recalled.clone()]);
        }
        self.replays.clone_from(&from.replays);
        self.cost = from.cost;
    }
}

impl Step {
    fn layer<'a>(&'a self, isa: Isa, variables: &'a Variables) -> Option<Layer<'a>> {
        let draw = match self.route {
            Route::Row(draw) => draw,
            Route::Batch { .. } => Draw::None,
        };
        let (lanes, node, linear) = (Lanes::block(isa), &self.node, self.node.linear()?);
        Some(Layer {
            lanes,
            node,
            linear,
            draw,
            is_taped: true,
            parameters: variables.parameters(node.output.id - 1),
        })
    }

    /// The same with its weights by input, for the way forward.
    fn prepared_layer<'a>(
        &'a self,
        isa: Isa,
        variables: &'a Variables,
        by_input: &'a [f32],
    ) -> Option<Layer<'a>> {
        let mut layer = self.layer(isa, variables)?;
        let own = Some(&by_input[self.by_input.clone()]);
        layer.parameters.weight_by_input = own.filter(|own| !own.is_empty());
        Some(layer)
    }
}

impl Tape {
    /// `nodes` end in a dense layer, and `scheme` has passed its checks on them.
    pub(crate) fn new(
        isa: Isa,
        nodes: &[Node],
        variables: &Variables,
        scheme: Scheme,
        loss: Loss,
        draws: usize,
    ) -> Self {
        let scheme = scheme.simplified(nodes);
        let mut steps = scheme.steps(nodes);
        let (mut kept, mut sums, mut by_input) = (0..0, 0..0, 0..0);
        let mut scratch = 0;
        for step in &mut steps {
            let Some(layer) = step.layer(isa, variables) else { continue };
            let (kept_len, scratch_len) = match step.route {
                Route::Row(_) => {
                    (layer.kept_len(), layer.scratch_len().max(layer::scratch_len(&layer)))
                }
                Route::Batch { .. } => (batch::kept_len(&layer), batch::scratch_len(&layer)),
            };
            kept = kept.end..kept.end + kept_len.next_multiple_of(BLOCK);
            sums = sums.end..sums.end + backward::sums_len(&layer);
            by_input = by_input.end..by_input.end + layer.by_input_len();
            scratch = scratch.max(scratch_len).max(by_input.len());
            let recalled = backward::recalled(&layer, kept_len);
            step.recalled = kept.start + recalled.start..kept.start + recalled.end;
            step.kept = kept.start..kept.start + kept_len;
            (step.sums, step.by_input) = (sums.clone(), by_input.clone());
        }
        let head = nodes[nodes.len() - 1];
        let replayed = steps.iter().rposition(|step| step.route == Route::Row(Draw::Weights));
        let current = Record {
            values: Buffer::zeros(head.output.end() * BLOCK),
            kept: Buffer::zeros(kept.end),
            replays: vec![None; replayed.map_or(0, |last| last + 1)],
            cost: [0.0; BLOCK],
        };
        let has_baseline = scheme.has_baseline() && draws > 1;
        let chain = Chain::new(scheme.rule, nodes, draws);
        let is_laplace = head.linear().is_some_and(|linear| linear.weights == Weights::Laplace);
        let mut tape = Self {
            isa,
            scheme,
            steps,
            draws: if chain.is_some() { 1 } else { draws },
            chain,
            laplace: (scheme.aggregates && is_laplace)
                .then(|| LaplaceHead::new(&variables.places[nodes.len() - 1], head.output.len())),
            cost: Cost::new(loss, head.activation, head.output.len()),
            row_weights: [0.0; BLOCK],
            history: vec![current.clone(); if has_baseline { draws } else { 0 }],
            gradients: current.values.clone(),
            current,
            sums: Buffer::zeros(sums.end),
            by_input: Buffer::zeros(by_input.end),
            scratch: Buffer::zeros(scratch),
            mean_outputs: Buffer::zeros(head.output.len() * BLOCK),
        };
        tape.prepare(variables);
        tape
    }

    /// Must follow every change to the variables.
    pub(crate) fn prepare(&mut self, variables: &Variables) {
        for step in &self.steps {
            if let Some(layer) = step.layer(self.isa, variables) {
                layer.write_by_input(&mut self.by_input[step.by_input.clone()], &mut self.scratch);
            }
        }
    }

    /// Takes up to a block of rows: the features, targets and weight in the gradient of each.
    pub(crate) fn load<'r>(&mut self, rows: impl Iterator<Item = (&'r [f32], &'r [f32], f32)>) {
        let mut features = [&[][..]; BLOCK];
        self.row_weights = [0.0; BLOCK];
        for (lane, (row, targets, weight)) in rows.take(BLOCK).enumerate() {
            features[lane] = row;
            let lines = self.cost.targets.chunks_exact_mut(BLOCK);
            lines.zip(targets).for_each(|(line, &target)| line[lane] = target);
            self.row_weights[lane] = weight / self.draws as f32;
        }
        let width = self.steps[0].node.output.offset;
        gather_block(self.isa, &features, &mut self.current.values[..width * BLOCK]);
    }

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
            if self.cost.loss == Loss::Outputs {
                self.add_outputs(&[share; BLOCK]);
            }
            match (&mut gradient, self.history.get_mut(draw)) {
                (None, _) => {}
                (Some(_), Some(record)) => record.copy_draw(&self.current, &self.steps),
                (Some(gradient), None) => {
                    // The paper's estimators multiply a score by the output, which is centred.
                    let centre = if self.cost.loss == Loss::Error { 0.5 } else { 0.0 };
                    self.backward(
                        variables,
                        &self.current.cost.map(|cost| cost - centre),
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
        for (index, step) in self.steps.iter().enumerate() {
            let Some(layer) = step.layer(self.isa, variables) else { continue };
            let Slopes { means, mut log_spreads } = variables.slopes(index, gradient);
            if layer.goes_by_input() {
                let [rows, columns] = affine::gradient_shape(&layer);
                for slopes in [Some(means), log_spreads.as_deref_mut()].into_iter().flatten() {
                    let copy = &mut self.scratch[..rows * columns];
                    copy.copy_from_slice(&slopes[..rows * columns]);
                    transpose(self.isa, [rows, columns], copy, columns, slopes, rows);
                }
            }
            if let Some(slopes) = log_spreads.filter(|_| layer.draw == Draw::Outputs) {
                let spreads = &variables.spreads[variables.places[index].all()];
                elementwise!(self.isa, |s| (spread = spreads) -> (d = slopes) [d * spread * spread]);
            }
        }
    }

    /// Adds a share of the last evaluation's outputs to their means.
    fn add_outputs(&mut self, shares: &Line) {
        elementwise!(self.isa, |s| (output = self.cost.outputs, share = shares) -> (mean = self.mean_outputs) [
            s.mul_add(output, share, mean)
        ]);
    }

    /// Each row's figure times the row's weight in the gradient.
    fn weighted(&self, figures: &Line) -> Line {
        core::array::from_fn(|row| figures[row] * self.row_weights[row])
    }

    fn forward(&mut self, variables: &Variables, streams: &mut Streams, is_first_draw: bool) {
        let (lanes, Record { values, kept, replays, .. }) =
            (Lanes::block(self.isa), &mut self.current);
        for (index, step) in self.steps.iter().enumerate() {
            let is_head = index + 1 == self.steps.len();
            let Operands { input, other, output } = Operands::new(lanes, &step.node, values);
            let (kept, scratch) = (&mut kept[step.kept.clone()], &mut self.scratch[..]);
            let activation = if is_head { Activation::Identity } else { step.node.activation };
            match (step.prepared_layer(self.isa, variables, &self.by_input), step.route) {
                (None, _) => {
                    operation::forward(lanes, &step.node, Operands { input, other, output });
                    activation.apply(self.isa, output);
                }
                (Some(layer), Route::Row(draw)) => {
                    if draw == Draw::Weights {
                        replays[index] = Some(streams.rows.clone());
                    }
                    layer.forward(input, output, kept, scratch, &mut streams.rows, is_first_draw);
                    if !(is_head && self.scheme.aggregates) {
                        layer.sample(activation, output, kept, &mut streams.rows);
                    }
                }
                (Some(layer), Route::Batch { flips }) => {
                    let spreads = &variables.spreads[variables.places[index].all()];
                    batch::forward((&layer, spreads, flips), input, output, kept, scratch, streams);
                    activation.apply(self.isa, output);
                }
            }
        }
    }

    /// The cost of the current draw. Its slopes are left in `self.cost`.
    fn evaluate(&mut self, variables: &Variables, noise: &mut Noise) -> Line {
        if self.cost.takes_normals() && self.scheme.aggregates {
            noise.normal(&mut self.cost.normals);
        }
        let head = &self.steps[self.steps.len() - 1];
        if let Some(laplace) = &mut self.laplace {
            let [input, mean] = [head.node.input, head.node.output]
                .map(|value| &self.current.values[backward::span(value)]);
            laplace.load(input, &variables.spreads[variables.places[self.steps.len() - 1].all()]);
            return laplace.evaluate(self.isa, mean, &mut self.cost, noise);
        }
        let outputs = match head.layer(self.isa, variables) {
            Some(layer) if self.scheme.aggregates => {
                let moments = layer.moments(&mut self.current.kept[head.kept.clone()]);
                Outputs { mean: moments.mean, deviation: moments.deviation }
            }
            _ => Outputs {
                mean: &self.current.values[head.node.output.offset * BLOCK..],
                deviation: &[],
            },
        };
        self.cost.evaluate(self.isa, outputs)
    }
}
