//! The distributions over the patterns of a chain of sign layers, and the cost to expect of each.

use super::patterns;
use super::plan::GradientRule;
use crate::math::kernel::{BLOCK, Line, elementwise};
use crate::math::noise::NoiseStream;
use crate::math::simd::{Isa, Simd};
use crate::math::tensor::Buffer;
use crate::runtime::graph::Node;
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
pub(super) struct Level {
    form: Form,
    /// What each pattern counts for, and the cost to be expected after it.
    weights: Buffer,
    pub costs: Buffer,
    /// In a tree, each unit's chance of +1, and the cost's derivative in that chance.
    pub chances: Buffer,
    gradients: Buffer,
    /// The drawn patterns, if they are drawn.
    signs: Buffer,
}

pub(super) struct Chain {
    /// One for each layer.
    pub levels: Vec<Level>,
    /// The chances of a layer's units given one pattern below.
    pub chances: Buffer,
    pub scratch: Buffer,
}

impl Chain {
    /// `None` if the rule goes draw by draw.
    pub(super) fn new(rule: GradientRule, nodes: &[Node], draws: usize) -> Option<Self> {
        let form = match rule {
            GradientRule::Exact => Form::Joint,
            GradientRule::Tree { is_exact: true } => Form::Independent,
            GradientRule::Tree { is_exact: false } => Form::Drawn,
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
        Self { form, weights, costs, chances: lines(units), gradients: lines(units), signs }
    }

    pub(super) fn patterns(&self) -> usize {
        self.weights.len() / BLOCK
    }

    pub(super) fn weight(&self, pattern: usize) -> Line {
        self.weights.as_chunks().0[pattern]
    }

    pub(super) fn write(&self, pattern: usize, signs: &mut [f32]) {
        match self.form {
            Form::Input => {}
            Form::Joint | Form::Independent => patterns::write(pattern, signs),
            Form::Drawn => {
                signs.copy_from_slice(&self.signs[pattern * signs.len()..][..signs.len()])
            }
        }
    }

    pub(super) fn clear(&mut self) {
        if self.form == Form::Joint { &mut self.weights } else { &mut self.chances }.fill(0.0);
    }

    /// Adds the distribution given one pattern below.
    pub(super) fn add(&mut self, isa: Isa, weight: &Line, chances: &[f32], scratch: &mut [f32]) {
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
    pub(super) fn complete(&mut self, isa: Isa, noise: &mut NoiseStream) {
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

    /// Turns the costs of a tree's patterns into gradients in its chances.
    pub(super) fn settle(&mut self, isa: Isa, scratch: &mut [f32]) {
        if self.form == Form::Independent {
            patterns::contract(isa, &self.chances, &self.costs, &mut self.gradients, scratch);
        } else if self.form == Form::Drawn {
            // Each cost less the mean of the others, times its pattern's score.
            let (draws, mut baseline) = (self.patterns() as f32, [0.0; BLOCK]);
            let (part, share) =
                if draws > 1.0 { (1.0 / draws, 1.0 / (draws - 1.0)) } else { (0.0, 1.0) };
            for cost in self.costs.as_chunks::<BLOCK>().0 {
                baseline.iter_mut().zip(cost).for_each(|(sum, cost)| *sum += part * cost);
            }
            self.gradients.fill(0.0);
            let signs = self.signs.chunks_exact(self.chances.len());
            for (signs, cost) in signs.zip(self.costs.chunks_exact(BLOCK)) {
                elementwise!(isa, |s| (a = signs, chance = self.chances, cost = cost, baseline = baseline)
                    -> (sum = self.gradients) {
                    let own = s.select(s.lt(s.splat(0.0), a), chance, chance - s.splat(1.0));
                    [sum + s.splat(share) * (cost - baseline) / own]
                });
            }
        }
    }

    /// The cost to be expected of units with these chances. It writes that cost's gradients in them.
    pub(super) fn expect(
        &self,
        isa: Isa,
        chances: &[f32],
        gradients: &mut [f32],
        scratch: &mut [f32],
    ) -> Line {
        if self.form == Form::Joint {
            return patterns::contract(isa, chances, &self.costs, gradients, scratch);
        }
        // To first order, and up to a constant that no gradient sees.
        let mut cost = [0.0; BLOCK];
        crate::math::kernel::add_row_dots(isa, chances, &self.gradients, &mut cost);
        gradients.copy_from_slice(&self.gradients);
        cost
    }
}
