//! A layer whose weights are drawn once for many rows, with or without Flipout, and its derivative.
//!
//! The pre-activations are `M·a + r∘(Δ·(a∘s))`, where `Δ = σ∘noise`, and `s` and `r` are each
//! row's random signs, or ones. The signs are per channel, so that a row sees one set of filters.

use super::input_gradient::InputGradient;
use super::layer::{Backward, Signal, scores};
use super::plan::Sampling;
use super::streams::Streams;
use super::weight_gradient::{self, add_weight_gradient};
use crate::base::slices::take;
use crate::math::kernel::{BLOCK, elementwise};
use crate::math::simd::{Isa, Simd};
use crate::runtime::format::Values;
use crate::runtime::infer::affine::Affine;
use crate::runtime::infer::layer::{LayerPass, draw_standard};

/// What a draw leaves for the backward pass.
struct Kept<'a> {
    input_signs: &'a mut [f32],
    output_signs: &'a mut [f32],
    flipped_input: &'a mut [f32],
    noise: &'a mut [f32],
    perturbation: &'a mut [f32],
}

impl<'a> Kept<'a> {
    fn lengths(layer: &LayerPass) -> [usize; 5] {
        let (input, units) = (layer.node.input, layer.linear.units);
        let channels = if layer.node.is_dense() { input.len() } else { input.shape.channels };
        let weights = layer.parameters.weight.mean.len() + layer.parameters.bias.mean.len();
        [channels * BLOCK, units * BLOCK, input.len() * BLOCK, weights, weights]
    }

    fn new(layer: &LayerPass, mut kept: &'a mut [f32]) -> Self {
        let [input_signs, output_signs, flipped_input, noise, perturbation] =
            Self::lengths(layer).map(|len| take(&mut kept, len));
        Self { input_signs, output_signs, flipped_input, noise, perturbation }
    }
}

pub(super) fn kept_len(layer: &LayerPass) -> usize {
    Kept::lengths(layer).iter().sum()
}

pub(super) fn scratch_len(layer: &LayerPass) -> usize {
    let values = (layer.node.input.len() + layer.node.output.len()) * BLOCK;
    let products =
        weight_gradient::scratch_len(layer).max(Affine::scratch_len(layer.lanes, layer.node));
    values + products + Kept::lengths(layer)[3]
}

/// The layer, the spreads of its weights and biases, and how it draws them.
pub(super) fn forward(
    (layer, spreads, sampling): (&LayerPass, &[f32], Sampling),
    input: &[f32],
    output: &mut [f32],
    kept: &mut [f32],
    scratch: &mut [f32],
    streams: &mut Streams,
) {
    let (lanes, isa, kept) = (layer.lanes, layer.lanes.isa, Kept::new(layer, kept));
    let stream = if sampling == Sampling::Block { &mut streams.rows } else { streams.batch(isa) };
    draw_standard(layer.linear.weights, kept.noise, stream);
    elementwise!(isa, |s| (noise = kept.noise, spread = spreads) -> (_ = kept.perturbation) [noise * spread]);
    for signs in [&mut *kept.input_signs, &mut *kept.output_signs] {
        if sampling == Sampling::Flipout { streams.rows.signs(signs) } else { signs.fill(1.0) }
    }
    Affine::means(&layer.parameters, layer.cache).apply(lanes, layer.node, input, output, scratch);

    kept.flipped_input.fill(0.0);
    add_flipped(isa, input, kept.input_signs, kept.flipped_input);
    let (weights, biases) = kept.perturbation.split_at(layer.parameters.weight.mean.len());
    let (shifts, scratch) = scratch.split_at_mut(output.len());
    let perturbation = Affine::new(Values::Native(weights), Values::Native(biases));
    perturbation.apply(lanes, layer.node, kept.flipped_input, shifts, scratch);
    add_flipped(isa, shifts, kept.output_signs, output);
}

pub(super) fn backward(back: &mut Backward, kept: &mut [f32], signal: Signal) {
    let (isa, node, kept) = (back.layer.lanes.isa, back.layer.node, Kept::new(&back.layer, kept));
    let gradient = match signal {
        Signal::Gradient(gradient) => gradient,
        Signal::Cost(cost) => return by_scores(back, kept.noise, cost.iter().sum()),
    };
    back.through_means(gradient);
    let mut scratch = &mut *back.scratch;
    let (flipped, pulled) =
        (take(&mut scratch, gradient.len()), take(&mut scratch, back.input.len()));
    flipped.fill(0.0);
    add_flipped(isa, gradient, kept.output_signs, flipped);
    if let Some(into) = &mut back.into {
        InputGradient::blank(pulled).add(isa, node, kept.perturbation, flipped);
        add_flipped(isa, pulled, kept.input_signs, into.values);
    }
    if let Some(log_spreads) = &mut back.gradients.log_spreads {
        let (scratch, gradients) = scratch.split_at_mut(weight_gradient::scratch_len(&back.layer));
        let gradients = &mut gradients[..log_spreads.len()];
        gradients.fill(0.0);
        add_weight_gradient((&back.layer, false), kept.flipped_input, flipped, gradients, scratch);
        elementwise!(isa, |s| (d = gradients, shift = kept.perturbation) -> (sum = log_spreads) [
            s.mul_add(d, shift, sum)
        ]);
    }
}

fn by_scores(back: &mut Backward, noise: &[f32], cost: f32) {
    let (isa, weight_scores) = (back.layer.lanes.isa, &mut back.scratch[..noise.len()]);
    scores(isa, back.layer.linear.weights, noise, weight_scores);
    elementwise!(isa, |s| (score = weight_scores, spread = back.spreads) -> (sum = back.gradients.means) [
        s.mul_add(s.splat(cost), score / spread, sum)
    ]);
    if let Some(log_spreads) = &mut back.gradients.log_spreads {
        elementwise!(isa, |s| (score = weight_scores, noise = noise) -> (sum = log_spreads) [
            s.mul_add(s.splat(cost), score * noise - s.splat(1.0), sum)
        ]);
    }
}

/// Adds `values∘signs`, the signs repeating at every position.
fn add_flipped(isa: Isa, values: &[f32], signs: &[f32], sums: &mut [f32]) {
    for (values, sums) in values.chunks_exact(signs.len()).zip(sums.chunks_exact_mut(signs.len())) {
        elementwise!(isa, |s| (a = values, sign = signs) -> (sum = sums) [s.mul_add(a, sign, sum)]);
    }
}
