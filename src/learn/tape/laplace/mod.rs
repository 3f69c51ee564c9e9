//! The aggregate of a last layer with Laplace weights, whose output is `M + Σ c_j·L_j` for
//! `c_j = b_j·a_j`. It serves training only: certification draws the weights.
//!
//! A sign has a quadrature. For anything else, `L = √(2E)·ε` with an exponential `E` and a normal
//! `ε`: given the drawn `E`, the output is normal, and the Gaussian aggregates apply.

mod quadrature;

use super::layer::Backward;
use super::loss::{Cost, HeadSums};
use super::variables::Place;
use crate::math::kernel::{BLOCK, Line, add_feature_dots, add_row_dots, elementwise};
use crate::math::noise::NoiseStream;
use crate::math::simd::{Isa, Simd};
use crate::math::tensor::Buffer;
use quadrature::Quadrature;

pub(super) struct LaplaceHead {
    quadrature: Quadrature,
    fan_in: usize,
    /// `c_j²`, `[output][input, then bias][row]`.
    squares: Buffer,
    /// The gradients in those of what the cost takes for a deviation.
    gradients: Buffer,
    deviations: Buffer,
}

impl LaplaceHead {
    pub(super) fn new(place: &Place, outputs: usize) -> Self {
        let fan_in = place.weights.len() / outputs;
        let squares = Buffer::zeros(outputs * (fan_in + 1) * BLOCK);
        let (gradients, deviations) = (squares.clone(), Buffer::zeros(outputs * BLOCK));
        Self { quadrature: Quadrature::new(), fan_in, squares, gradients, deviations }
    }

    /// Takes the layer's input, and the scales of its weights and then of its biases.
    pub(super) fn load(&mut self, input: &[f32], scales: &[f32]) {
        let (weights, biases) = scales.split_at(self.deviations.len() / BLOCK * self.fan_in);
        let outputs = self.squares.as_chunks_mut().0.chunks_exact_mut(self.fan_in + 1);
        for (output, (squares, weights)) in outputs.zip(weights.chunks(self.fan_in)).enumerate() {
            let inputs = input.as_chunks::<BLOCK>().0.iter().chain([&[1.0; BLOCK]]);
            let scales = weights.iter().chain(biases.get(output));
            for ((square, input), scale) in squares.iter_mut().zip(inputs).zip(scales) {
                *square = input.map(|a| scale * a * (scale * a));
            }
        }
    }

    /// Each row's cost, given the outputs' means. It leaves the gradients in `cost`.
    pub(super) fn evaluate(
        &mut self,
        isa: Isa,
        mean: &[f32],
        cost: &mut Cost,
        noise: &mut NoiseStream,
    ) -> Line {
        let len = (self.fan_in + 1) * BLOCK;
        let outputs = self.squares.chunks_exact(len).zip(self.gradients.chunks_exact_mut(len));
        if cost.is_linear_in_signs() {
            for (output, (squares, gradients)) in outputs.enumerate() {
                let [value, derivative] =
                    self.quadrature.sign(isa, &mean[output * BLOCK..], squares, gradients);
                cost.outputs.as_chunks_mut().0[output] = value;
                cost.gradients.mean.as_chunks_mut().0[output] = derivative;
            }
            cost.gradients.deviation.fill(1.0);
            return cost.combine_outputs(isa);
        }
        for ((squares, gradients), deviation) in
            outputs.zip(self.deviations.chunks_exact_mut(BLOCK))
        {
            noise.laplace(gradients);
            elementwise!(isa, |s| () -> (laplace = gradients) [s.abs(laplace)]);
            deviation.fill(0.0);
            add_row_dots(isa, squares, gradients, deviation);
            elementwise!(isa, |s| () -> (half = deviation) [s.sqrt(half + half)]);
            elementwise!(isa, |s| (deviation = deviation) -> (exponential = gradients) [
                s.select(s.lt(s.splat(0.0), deviation), exponential / deviation, s.splat(0.0))
            ]);
        }
        cost.evaluate(isa, HeadSums { mean, deviation: &self.deviations })
    }

    /// Takes the gradient at the deviations on to the scales and the input.
    pub(super) fn backward(&mut self, back: &mut Backward, at_deviations: &[f32]) {
        let (isa, fan_in, len) = (back.layer.lanes.isa, self.fan_in, (self.fan_in + 1) * BLOCK);
        let count = self.deviations.len() / BLOCK;
        let outputs = self.squares.chunks_exact(len).zip(self.gradients.chunks_exact_mut(len));
        for (output, (squares, gradients)) in outputs.enumerate() {
            let d = &at_deviations[output * BLOCK..][..BLOCK];
            elementwise!(isa, |s| (d = d) -> (derivative = gradients) [(d + d) * derivative]);
            if let Some(log_spreads) = &mut back.gradients.log_spreads {
                let sums = &mut back.scratch[..=fan_in];
                sums.fill(0.0);
                add_feature_dots(isa, gradients, squares, sums);
                super::layer::add_to_unit(log_spreads, count, output, sums);
            }
            let Some(into) = &mut back.into else { continue };
            let lines = into.values.chunks_exact_mut(BLOCK).zip(back.input.chunks_exact(BLOCK));
            let terms = gradients.chunks_exact(BLOCK).zip(&back.spreads[output * fan_in..]);
            for ((sum, a), (derivative, scale)) in lines.zip(terms) {
                (0..BLOCK).for_each(|row| sum[row] += scale * scale * a[row] * derivative[row]);
            }
        }
    }
}
