//! A chain of sign layers, one layer at a time: Equation 9 by dynamic programming, and PBGNet.
//!
//! The way forward carries a distribution over each layer's patterns of signs. The way back carries
//! each pattern's expected cost, from which the layer below gets its gradient.

use super::backward::span;
use super::loss::standardised;
use super::plan::Rule;
use super::{Loss, Streams, Tape, Variables, patterns, signs};
use crate::graph::Node;
use crate::infer::activation::normal_cdf;
use crate::infer::layer::Moments;
use crate::infer::operation::Operands;
use crate::kernel::{BLOCK, Line, elementwise};
use crate::noise::Noise;
use crate::simd::{Isa, Simd};
use crate::tensor::Buffer;
use alloc::vec::Vec;

/// What a layer's distribution is, and how it is summed over.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    /// The row itself, which is certain.
    Input,
    /// The true distribution of the patterns.
    Joint,
    /// Independent units with the true chances, as in a tree.
    Independent,
    /// Draws from that.
    Drawn,
}

/// The distribution of one layer's input.
struct Level {
    form: Form,
    /// What each pattern counts for, and the cost to be expected after it.
    weights: Buffer,
    costs: Buffer,
    /// In a tree, each unit's chance of +1, and the cost's slope in that chance.
    chances: Buffer,
    slopes: Buffer,
    /// The drawn patterns, if they are drawn.
    signs: Buffer,
}

pub(super) struct Chain {
    /// One for each layer.
    levels: Vec<Level>,
    /// The chances of a layer's units given one pattern below.
    chances: Buffer,
    scratch: Buffer,
}

impl Chain {
    /// `None` if the rule goes draw by draw.
    pub(super) fn new(rule: Rule, nodes: &[Node], draws: usize) -> Option<Self> {
        let form = match rule {
            Rule::Exact => Form::Joint,
            Rule::Tree { is_exact: true } => Form::Independent,
            Rule::Tree { is_exact: false } => Form::Drawn,
            _ => return None,
        };
        let mut levels = Vec::from([Level::new(Form::Input, 0, 1)]);
        levels.extend(nodes[1..].iter().map(|node| Level::new(form, node.input.len(), draws)));
        let most = |len: fn(&Level) -> usize| levels.iter().map(len).max().unwrap_or(0);
        Some(Self {
            chances: Buffer::zeros(most(|level| level.chances.len())),
            scratch: Buffer::zeros(2 * most(|level| level.costs.len())),
            levels,
        })
    }
}

impl Level {
    fn new(form: Form, units: usize, draws: usize) -> Self {
        let (patterns, drawn) = if form == Form::Drawn { (draws, draws) } else { (1 << units, 0) };
        let lines = |count: usize| Buffer::zeros(count * BLOCK);
        let mut weights = lines(patterns);
        weights.fill(1.0 / patterns as f32);
        let (costs, signs) = (lines(patterns), lines(drawn * units));
        Self { form, weights, costs, chances: lines(units), slopes: lines(units), signs }
    }

    fn patterns(&self) -> usize {
        self.weights.len() / BLOCK
    }

    fn weight(&self, pattern: usize) -> Line {
        self.weights.as_chunks().0[pattern]
    }

    fn write(&self, pattern: usize, signs: &mut [f32]) {
        match self.form {
            Form::Input => {}
            Form::Joint | Form::Independent => patterns::write(pattern, signs),
            Form::Drawn => {
                signs.copy_from_slice(&self.signs[pattern * signs.len()..][..signs.len()])
            }
        }
    }

    fn clear(&mut self) {
        if self.form == Form::Joint { &mut self.weights } else { &mut self.chances }.fill(0.0);
    }

    /// Adds the distribution given one pattern below.
    fn add(&mut self, isa: Isa, weight: &Line, chances: &[f32], scratch: &mut [f32]) {
        if self.form == Form::Joint {
            let shares = &mut scratch[..self.weights.len()];
            patterns::expand(isa, weight, chances, shares);
            elementwise!(isa, |s| (share = shares) -> (sum = self.weights) [sum + share]);
        } else {
            elementwise!(isa, |s| (weight = weight, chance = chances) -> (sum = self.chances) [
                s.mul_add(weight, chance, sum)
            ]);
        }
    }

    /// Turns a tree's chances into patterns.
    fn complete(&mut self, isa: Isa, noise: &mut Noise) {
        if self.form == Form::Independent {
            patterns::expand(isa, &[1.0; BLOCK], &self.chances, &mut self.weights);
        }
        for signs in self.signs.chunks_exact_mut(self.chances.len()) {
            noise.uniform(signs);
            elementwise!(isa, |s| (chance = self.chances) -> (uniform = signs) [
                s.select(s.lt(uniform, chance), s.splat(1.0), s.splat(-1.0))
            ]);
        }
    }

    /// Turns the costs of a tree's patterns into slopes in its chances.
    fn settle(&mut self, isa: Isa, scratch: &mut [f32]) {
        if self.form == Form::Independent {
            patterns::contract(isa, &self.chances, &self.costs, &mut self.slopes, scratch);
        } else if self.form == Form::Drawn {
            // Each cost less the mean of the others, times its pattern's score.
            let (draws, mut baseline) = (self.patterns() as f32, [0.0; BLOCK]);
            let (part, share) =
                if draws > 1.0 { (1.0 / draws, 1.0 / (draws - 1.0)) } else { (0.0, 1.0) };
            for cost in self.costs.as_chunks::<BLOCK>().0 {
                baseline.iter_mut().zip(cost).for_each(|(sum, cost)| *sum += part * cost);
            }
            self.slopes.fill(0.0);
            let signs = self.signs.chunks_exact(self.chances.len());
            for (signs, cost) in signs.zip(self.costs.chunks_exact(BLOCK)) {
                elementwise!(isa, |s| (a = signs, chance = self.chances, cost = cost, baseline = baseline)
                    -> (sum = self.slopes) {
                    let own = s.select(s.lt(s.splat(0.0), a), chance, chance - s.splat(1.0));
                    [sum + s.splat(share) * (cost - baseline) / own]
                });
            }
        }
    }

    /// The cost to be expected of units with these chances. It writes that cost's slopes in them.
    fn expect(&self, isa: Isa, chances: &[f32], slopes: &mut [f32], scratch: &mut [f32]) -> Line {
        if self.form == Form::Joint {
            return patterns::contract(isa, chances, &self.costs, slopes, scratch);
        }
        // To first order, and up to a constant that no gradient sees.
        let mut cost = [0.0; BLOCK];
        crate::kernel::add_row_dots(isa, chances, &self.slopes, &mut cost);
        slopes.copy_from_slice(&self.slopes);
        cost
    }
}

impl Tape {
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
        noise: &mut Noise,
        mut gradient: Option<&mut [f32]>,
    ) -> Line {
        let (isa, head, mut total) = (self.isa, self.steps.len() - 1, [0.0; BLOCK]);
        for pattern in 0..level.patterns() {
            self.condition(variables, head, (level, pattern), noise, true);
            let (cost, weight) = (self.evaluate(variables, noise), level.weight(pattern));
            level.costs.as_chunks_mut().0[pattern] = cost;
            (0..BLOCK).for_each(|row| total[row] += weight[row] * cost[row]);
            if self.cost.loss == Loss::Outputs {
                self.add_outputs(&weight);
            }
            if let Some(gradient) = &mut gradient {
                self.cost.slopes.scale(isa, &self.weighted(&weight));
                let own = &mut self.gradients[span(self.steps[head].node.output)];
                own.copy_from_slice(&self.cost.slopes.mean);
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
        noise: &mut Noise,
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
            elementwise!(isa, |s| (weight = weight) -> (slope = own) [slope * weight]);
            if let Some(layer) = step.layer(isa, variables) {
                let moments = layer.moments(&mut self.current.kept[step.kept.clone()]);
                signs::sum_over_values(isa, moments, own);
            }
            self.backward_through_layer(variables, index, &cost, gradient);
        }
    }

    /// Computes a layer's moments given one pattern at its input. The first layer's last from its
    /// first visit on.
    fn condition(
        &mut self,
        variables: &Variables,
        index: usize,
        (level, pattern): (&Level, usize),
        noise: &mut Noise,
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
