//! The derivatives of a layer whose rows each have their own draw.

use super::input_gradient::InputGradient;
use super::narrow::NarrowWeights;
use super::variables::{LayerGradients, Variables};
use super::weight_gradient::{self, add_weight_gradient};
use crate::base::slices::take;
use crate::math::kernel::{BLOCK, Line, add_feature_dots, elementwise};
use crate::math::noise::NoiseStream;
use crate::math::simd::{Isa, Simd};
use crate::runtime::graph::Weights;
use crate::runtime::infer::activation::sign;
use crate::runtime::infer::layer::{Draw, LayerPass, UnitWeights};

/// A layer in the backward pass.
pub(super) struct Backward<'a> {
    pub layer: LayerPass<'a>,
    /// The means of its weights, without the biases.
    pub weights: &'a [f32],
    /// The spreads of its weights, then of its biases.
    pub spreads: &'a [f32],
    /// The same means as integers, if its products with them may be narrow.
    pub narrow: Option<NarrowWeights<'a>>,
    pub input: &'a [f32],
    /// `None` if the input depends on no weight.
    pub into: Option<InputGradient<'a>>,
    pub gradients: LayerGradients<'a>,
    pub scratch: &'a mut [f32],
}

pub(super) fn scratch_len(layer: &LayerPass) -> usize {
    let own = match layer.draw {
        Draw::Weights => UnitWeights::len(layer) + (layer.node.patches().len() + 1) * (BLOCK + 1),
        _ => layer.node.input.len() * BLOCK,
    };
    own + weight_gradient::scratch_len(layer)
}

/// What moves a layer's drawn weights.
#[derive(Clone, Copy)]
pub(super) enum Signal<'a> {
    /// The gradient at the pre-activations.
    Gradient(&'a [f32]),
    /// Each row's cost, to be multiplied by the score.
    Cost(&'a Line),
}

impl<'a> Backward<'a> {
    /// `values` are all those of the draw, and `gradient` is that of the whole network.
    pub(super) fn new(
        layer: LayerPass<'a>,
        variables: &'a Variables,
        values: &'a [f32],
        into: Option<InputGradient<'a>>,
        gradient: &'a mut [f32],
        scratch: &'a mut [f32],
    ) -> Self {
        let (index, input) = (layer.node.output.id - 1, layer.node.input);
        let place = &variables.places[index];
        Self {
            layer,
            weights: &variables.values[place.weights.clone()],
            spreads: &variables.spreads[place.all()],
            narrow: None,
            input: &values[input.offset * BLOCK..input.end() * BLOCK],
            into,
            gradients: variables.gradients(index, gradient),
            scratch,
        }
    }

    fn isa(&self) -> Isa {
        self.layer.lanes.isa
    }

    /// Through `W·a + b` with the means for `W` and `b`.
    pub(super) fn through_means(&mut self, gradient: &[f32]) {
        let layer = (&self.layer, self.narrow.is_some());
        add_weight_gradient(layer, self.input, gradient, self.gradients.means, self.scratch);
        if let Some(into) = &mut self.into {
            pull_through(&self.layer, (self.weights, self.narrow), gradient, into, self.scratch);
        }
    }

    /// Whether anything depends on the gradient at the deviations.
    pub(super) fn needs_deviations(&self) -> bool {
        self.into.is_some() || self.gradients.log_spreads.is_some()
    }

    /// Through both moments of a local layer. It clears the gradient at the deviations.
    pub(super) fn through_moments(
        &mut self,
        deviation: &[f32],
        at_means: &[f32],
        at_deviations: &mut [f32],
    ) {
        self.through_means(at_means);
        if self.needs_deviations() {
            self.through_deviations(deviation, at_deviations);
            at_deviations.fill(0.0);
        }
    }

    /// Through `s = √(Σ σ²a²)`. The gradients in the log spreads still lack their factor `σ²`, which
    /// comes once a step.
    fn through_deviations(&mut self, deviation: &[f32], gradient: &mut [f32]) {
        let (isa, node, input) = (self.isa(), self.layer.node, self.input);
        elementwise!(isa, |s| (deviation = deviation) -> (d = gradient) [
            s.select(s.lt(s.splat(0.0), deviation), d / deviation, s.splat(0.0))
        ]);
        let mut scratch = &mut *self.scratch;
        let squares = take(&mut scratch, input.len());
        if let Some(log_spreads) = &mut self.gradients.log_spreads {
            elementwise!(isa, |s| (a = input) -> (_ = squares) [a * a]);
            // Squares span too many orders of magnitude for integers.
            add_weight_gradient((&self.layer, false), squares, gradient, log_spreads, scratch);
        }
        let Some(into) = &mut self.into else { return };
        let pulled = if self.layer.shares_spread() {
            let variance = self.spreads[0] * self.spreads[0];
            gradient.iter_mut().for_each(|d| *d *= variance);
            gradient
        } else {
            let variances = self.layer.cache.variance.unwrap_or_default();
            InputGradient::blank(squares).add(isa, node, variances, gradient);
            squares
        };
        elementwise!(isa, |s| (a = input, d = pulled) -> (sum = into.values) [s.mul_add(a, d, sum)]);
    }

    /// Through `W·(a∘factors) + b`, where `kept` has the factors and then that product.
    pub(super) fn through_factors(&mut self, kept: &[f32], gradient: &[f32]) {
        let (isa, layer) = (self.isa(), (&self.layer, self.narrow.is_some()));
        let (factors, masked) = kept.split_at(self.input.len());
        add_weight_gradient(layer, masked, gradient, self.gradients.means, self.scratch);
        if let Some(into) = &mut self.into {
            let (pulled, scratch) = self.scratch.split_at_mut(factors.len());
            let (means, blank) = ((self.weights, self.narrow), &mut InputGradient::blank(pulled));
            pull_through(&self.layer, means, gradient, blank, scratch);
            elementwise!(isa, |s| (factor = factors, d = pulled) -> (sum = into.values) [
                s.mul_add(factor, d, sum)
            ]);
        }
    }

    /// Through weights drawn for each row. They are too many to keep, so `replay` draws them again.
    pub(super) fn through_drawn_weights(&mut self, signal: Signal, mut replay: NoiseStream) {
        let (isa, layer, patches) = (self.isa(), &self.layer, self.layer.node.patches());
        let (units, fan_in, family) = (layer.linear.units, patches.len(), layer.linear.weights);
        let mut scratch = &mut *self.scratch;
        // The gradient in each row's own weights and bias, and its sum over the rows.
        let (by_row, sums) =
            (take(&mut scratch, (fan_in + 1) * BLOCK), take(&mut scratch, fan_in + 1));
        let mut filter = UnitWeights::new(layer, scratch);
        for unit in 0..units {
            filter.draw_noise(layer, unit, &mut replay);
            let runs = |position| {
                patches.runs(position).map(|run| {
                    [run.in_patch, run.in_input]
                        .map(|start| start * BLOCK..(start + run.len) * BLOCK)
                })
            };
            let lines = |gradient| unit_lines(gradient, units, unit).enumerate();
            let mut total_cost = 0.0;
            match signal {
                Signal::Gradient(gradient) => {
                    by_row.fill(0.0);
                    for (position, d) in lines(gradient) {
                        for [weights, inputs] in runs(position) {
                            elementwise!(isa, |s| (a = self.input[inputs.clone()], d = d)
                                -> (sum = by_row[weights.clone()]) [s.mul_add(a, d, sum)]);
                        }
                        elementwise!(isa, |s| (d = d) -> (sum = by_row[fan_in * BLOCK..]) [sum + d]);
                    }
                }
                Signal::Cost(cost) => {
                    total_cost = cost.iter().sum();
                    scores(isa, family, filter.drawn, by_row);
                    for (line, spread) in by_row.chunks_exact_mut(BLOCK).zip(&*filter.scale) {
                        line.iter_mut().zip(cost).for_each(|(score, cost)| *score *= cost / spread);
                    }
                }
            }
            if !family.has_spread() {
                let mask = &filter.drawn[..fan_in * BLOCK];
                elementwise!(isa, |s| (kept = mask) -> (d = by_row[..mask.len()]) [d * kept]);
            }
            sums.fill(0.0);
            add_feature_dots(isa, by_row, &[1.0; BLOCK], sums);
            add_to_unit(self.gradients.means, units, unit, sums);
            if let Some(log_spreads) = &mut self.gradients.log_spreads {
                sums.fill(0.0);
                add_feature_dots(isa, by_row, filter.drawn, sums);
                sums.iter_mut()
                    .zip(&*filter.scale)
                    .for_each(|(sum, spread)| *sum = *sum * spread - total_cost);
                add_to_unit(log_spreads, units, unit, sums);
            }
            if let (Some(into), Signal::Gradient(gradient)) = (&mut self.into, signal) {
                filter.turn_into_weights(layer);
                for (position, d) in lines(gradient) {
                    for [weights, inputs] in runs(position) {
                        elementwise!(isa, |s| (w = filter.drawn[weights.clone()], d = d)
                            -> (sum = into.values[inputs.clone()]) [s.mul_add(w, d, sum)]);
                    }
                }
            }
        }
    }
}

/// Adds `Wᵀ · gradient`, with the means for `W`.
fn pull_through(
    layer: &LayerPass,
    (weights, narrow): (&[f32], Option<NarrowWeights>),
    gradient: &[f32],
    into: &mut InputGradient,
    scratch: &mut [f32],
) {
    match narrow {
        Some(weights) => into.add_narrow(layer.lanes.isa, layer.node, weights, gradient, scratch),
        None => into.add(layer.lanes.isa, layer.node, weights, gradient),
    }
}

/// One unit's line at each position.
fn unit_lines(values: &[f32], units: usize, unit: usize) -> impl Iterator<Item = &Line> {
    values.as_chunks().0.iter().skip(unit).step_by(units)
}

/// Adds one unit's gradients, those of its weights and then that of its bias, to a layer's.
pub(super) fn add_to_unit(gradients: &mut [f32], units: usize, unit: usize, own: &[f32]) {
    let fan_in = own.len() - 1;
    let (weights, biases) = gradients.split_at_mut(units * fan_in);
    let places = weights[unit * fan_in..][..fan_in].iter_mut().chain(biases.get_mut(unit));
    places.zip(own).for_each(|(derivative, own)| *derivative += own);
}

/// The derivative of a weight's log density in its mean, times its spread, given its noise:
/// `(w − μ)/σ` for a normal, and the sign of that for a Laplace.
pub(super) fn scores(isa: Isa, family: Weights, noise: &[f32], out: &mut [f32]) {
    if family == Weights::Laplace {
        elementwise!(isa, |s| (noise = noise) -> (_ = out) [sign(s, noise)]);
    } else {
        out.copy_from_slice(noise);
    }
}
