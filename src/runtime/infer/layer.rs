//! Draws a layer's pre-activations, in each of the ways that give every row weights of its own.

use super::affine::{Affine, WeightCache};
use super::{Lanes, platform};
use crate::base::slices::{part, part_mut, pieces_mut, take};
use crate::math::kernel::{add_row_dots, elementwise, shift_and_scale};
use crate::math::noise::NoiseStream;
use crate::math::simd::{Scalar, Simd};
use crate::runtime::graph::{Activation, Linear, Node, Weights};
use crate::runtime::graph::{Parameters, Values};

/// How a layer's noise is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Draw {
    /// On the pre-activations, which are Gaussian given the input: local reparameterisation.
    Outputs,
    /// On the weights, one unit's at a time, for each row.
    Weights,
    /// On the inputs, as factors.
    Inputs,
    /// Not at all: the weights take their means.
    None,
}

impl Draw {
    /// The cheapest way that is exact. A filter serves many positions, so noise on its outputs
    /// would be a different network, and a sum of Laplace weights is not Laplace.
    pub(crate) fn exact(linear: Linear) -> Self {
        match linear.weights {
            Weights::Gaussian if linear.window.is_none() => Self::Outputs,
            Weights::Gaussian | Weights::Laplace | Weights::DropConnect { .. } => Self::Weights,
            Weights::Dropout { .. } | Weights::GaussianNoise { .. } => Self::Inputs,
            Weights::Fixed => Self::None,
        }
    }
}

/// A linear node with its parameters, ready to run.
#[derive(Clone, Copy)]
pub(crate) struct LayerPass<'a> {
    pub lanes: Lanes,
    pub node: &'a Node,
    pub linear: Linear,
    pub draw: Draw,
    /// Whether a backward pass follows, which reads the factors of [`Draw::Inputs`].
    pub is_taped: bool,
    pub parameters: Parameters<'a>,
    pub cache: WeightCache<'a>,
}

/// What [`Draw::Outputs`] keeps: the pre-activations are `mean + deviation · noise`.
pub(crate) struct Moments<'a> {
    pub mean: &'a mut [f32],
    /// In a block whose weights share a spread, one line serves every unit.
    pub deviation: &'a mut [f32],
    pub noise: &'a mut [f32],
}

/// Runs a layer with noise: on an input, with its output, what it keeps and its scratch, and
/// whether this is the first draw. Without an activation it may stop at the moments.
pub(crate) type LayerDrawer =
    fn(&LayerPass, Option<Activation>, &[f32], [&mut [f32]; 3], &mut NoiseStream, bool);

pub(crate) const DRAW_LAYER: LayerDrawer =
    |layer, activation, input, [output, kept, scratch], noise, is_first_draw| {
        layer.forward(input, output, kept, scratch, noise, is_first_draw);
        if let Some(activation) = activation {
            layer.sample(activation, output, kept, noise);
        }
    };

impl LayerPass<'_> {
    fn output_len(&self) -> usize {
        self.node.output.len() * self.lanes.rows()
    }

    fn input_len(&self) -> usize {
        self.node.input.len() * self.lanes.rows()
    }

    pub(crate) fn shares_spread(&self) -> bool {
        self.parameters.weight.spread.len() <= 1 && self.parameters.bias.spread.len() <= 1
    }

    pub(crate) fn deviation_len(&self) -> usize {
        let rows = self.lanes.rows();
        if rows > 1 && self.shares_spread() { rows } else { self.output_len() }
    }

    /// How many values the layer keeps beside its output: between draws, and for the tape.
    pub(crate) fn kept_len(&self) -> usize {
        match self.draw {
            Draw::Outputs => 2 * self.output_len() + self.deviation_len(),
            Draw::Inputs => 2 * self.input_len(),
            Draw::Weights | Draw::None => 0,
        }
    }

    pub(crate) fn scratch_len(&self) -> usize {
        let affine = Affine::scratch_len(self.lanes, self.node);
        match self.draw {
            Draw::Outputs if !self.shares_spread() => self.input_len() + affine,
            Draw::Weights => UnitWeights::len(self),
            _ => affine,
        }
    }

    #[inline(never)]
    pub(crate) fn moments<'k>(&self, mut kept: &'k mut [f32]) -> Moments<'k> {
        Moments {
            mean: take(&mut kept, self.output_len()),
            deviation: take(&mut kept, self.deviation_len()),
            noise: take(&mut kept, self.output_len()),
        }
    }

    /// Writes one draw of the pre-activations, or with [`Draw::Outputs`] only their moments, for
    /// [`sample`](Self::sample). If the input has no noise, the first draw's moments serve all.
    pub(crate) fn forward(
        &self,
        input: &[f32],
        output: &mut [f32],
        kept: &mut [f32],
        scratch: &mut [f32],
        noise: &mut NoiseStream,
        is_first_draw: bool,
    ) {
        let buffers = [output, kept, scratch];
        self.forward_by(Self::apply_means, input, buffers, noise, is_first_draw);
    }

    /// `W·a + b` with the means for `W` and `b`.
    pub(crate) fn apply_means(&self, input: &[f32], output: &mut [f32], scratch: &mut [f32]) {
        let means = Affine::means(&self.parameters, self.cache);
        means.apply(self.lanes, self.node, input, output, scratch);
    }

    /// [`forward`](Self::forward), with the caller's way to [apply the means](Self::apply_means).
    #[inline(never)]
    pub(crate) fn forward_by(
        &self,
        apply_means: impl Fn(&Self, &[f32], &mut [f32], &mut [f32]),
        input: &[f32],
        [output, mut kept, scratch]: [&mut [f32]; 3],
        noise: &mut NoiseStream,
        is_first_draw: bool,
    ) {
        let (lanes, node) = (self.lanes, self.node);
        match self.draw {
            Draw::Outputs if is_first_draw || node.input.drawn => {
                let Moments { mean, deviation, .. } = self.moments(kept);
                apply_means(self, input, mean, scratch);
                self.variance(input, deviation, scratch);
                elementwise!(lanes.isa, |s| () -> (variance = deviation) [s.sqrt(variance)]);
            }
            Draw::Outputs => {}
            Draw::Weights => self.draw_weights(input, output, scratch, noise),
            Draw::Inputs => {
                let (factors, masked) =
                    (take(&mut kept, input.len()), take(&mut kept, input.len()));
                match self.linear.weights {
                    // A device saves the code of the short cut.
                    Weights::Dropout { drop_rate } if cfg!(feature = "alloc") && !self.is_taped => {
                        noise.drop_out(drop_rate, input, masked);
                    }
                    _ => {
                        self.draw_factors(factors, noise);
                        elementwise!(lanes.isa, |s| (a = input, factor = factors) -> (_ = masked) [a * factor]);
                    }
                }
                apply_means(self, masked, output, scratch);
            }
            Draw::None => {
                apply_means(self, input, output, scratch);
                self.shrink_to_mean(output);
            }
        }
    }

    /// Completes [`forward`](Self::forward), which may have stopped at the moments, and applies
    /// `activation`.
    #[inline(never)]
    pub(crate) fn sample(
        &self,
        activation: Activation,
        output: &mut [f32],
        kept: &mut [f32],
        noise: &mut NoiseStream,
    ) {
        if self.draw == Draw::Outputs {
            let Moments { mean, deviation, noise: normals } = self.moments(kept);
            noise.normal(normals);
            platform::activate_draws(
                activation,
                self.lanes.isa,
                [mean, deviation, normals],
                output,
            );
        } else {
            activation.apply(self.lanes.isa, output);
        }
    }

    /// `Σ σ²a²`, the bias being a weight on 1. With a shared `σ` it costs a norm, not a product.
    fn variance(&self, input: &[f32], variance: &mut [f32], mut scratch: &mut [f32]) {
        let Self { lanes, parameters: Parameters { weight, bias, .. }, .. } = *self;
        if self.shares_spread() {
            let norms = part_mut(variance, 0, lanes.rows());
            norms.fill(0.0);
            add_row_dots(lanes.isa, input, input, norms);
            let (weight, bias) = (weight.spread.at(0), bias.spread.at(0));
            norms.iter_mut().for_each(|norm| *norm = weight * weight * *norm + bias * bias);
            if let [only] = *norms {
                variance.fill(only);
            }
        } else {
            let squares = take(&mut scratch, input.len());
            elementwise!(lanes.isa, |s| (a = input) -> (_ = squares) [a * a]);
            Affine::variances(&self.parameters, self.cache)
                .apply(lanes, self.node, squares, variance, scratch);
        }
    }

    fn draw_factors(&self, factors: &mut [f32], noise: &mut NoiseStream) {
        if let Weights::GaussianNoise { drop_rate } = self.linear.weights {
            let deviation = Scalar.sqrt(drop_rate / (1.0 - drop_rate));
            noise.normal(factors);
            elementwise!(self.lanes.isa, |s| () -> (normal = factors) [
                s.mul_add(s.splat(deviation), normal, s.splat(1.0))
            ]);
        } else {
            draw_standard(self.linear.weights, factors, noise);
        }
    }

    fn draw_weights(
        &self,
        input: &[f32],
        output: &mut [f32],
        scratch: &mut [f32],
        noise: &mut NoiseStream,
    ) {
        let (isa, rows, patches) = (self.lanes.isa, self.lanes.rows(), self.node.patches());
        let mut filter = UnitWeights::new(self, scratch);
        for unit in 0..self.linear.units {
            filter.draw_noise(self, unit, noise);
            filter.turn_into_weights(self);
            let bias = part(filter.drawn, patches.len() * rows, rows);
            for (position, outputs) in pieces_mut(output, self.linear.units * rows).enumerate() {
                let sums = part_mut(outputs, unit * rows, rows);
                crate::base::slices::copy(bias, sums);
                for run in patches.runs(position) {
                    let weights = part(filter.drawn, run.in_patch * rows, run.len * rows);
                    add_row_dots(
                        isa,
                        weights,
                        part(input, run.in_input * rows, run.len * rows),
                        sums,
                    );
                }
            }
        }
    }

    /// A weight that is sometimes dropped has a smaller mean than its stored value; a bias has not.
    pub(super) fn shrink_to_mean(&self, output: &mut [f32]) {
        let factor = self.linear.weights.mean_factor();
        if factor == 1.0 {
            return;
        }
        for position in pieces_mut(output, self.linear.units * self.lanes.rows()) {
            for (unit, outputs) in pieces_mut(position, self.lanes.rows()).enumerate() {
                let bias = self.parameters.bias.mean.at(unit);
                outputs.iter_mut().for_each(|output| *output = factor * (*output - bias) + bias);
            }
        }
    }
}

/// Fills `out` with a family's noise: standard normal or Laplace, or a mask.
pub(crate) fn draw_standard(weights: Weights, out: &mut [f32], noise: &mut NoiseStream) {
    match weights {
        Weights::Gaussian | Weights::GaussianNoise { .. } => noise.normal(out),
        Weights::Laplace => noise.laplace(out),
        Weights::Dropout { drop_rate } | Weights::DropConnect { drop_rate } => {
            noise.keep_mask(drop_rate, out);
        }
        Weights::Fixed => out.fill(0.0),
    }
}

/// One unit's weights and then its bias, drawn for each row as `centre + scale · noise`.
pub(crate) struct UnitWeights<'a> {
    centre: &'a mut [f32],
    pub scale: &'a mut [f32],
    /// The noise, and then the weights.
    pub drawn: &'a mut [f32],
}

impl<'a> UnitWeights<'a> {
    pub(crate) fn len(layer: &LayerPass) -> usize {
        (layer.node.patches().len() + 1) * (2 + layer.lanes.rows())
    }

    pub(crate) fn new(layer: &LayerPass, mut scratch: &'a mut [f32]) -> Self {
        let len = layer.node.patches().len() + 1;
        let drawn = take(&mut scratch, len * layer.lanes.rows());
        Self { centre: take(&mut scratch, len), scale: take(&mut scratch, len), drawn }
    }

    pub(crate) fn draw_noise(&mut self, layer: &LayerPass, unit: usize, noise: &mut NoiseStream) {
        let Parameters { weight, bias, .. } = layer.parameters;
        // A mask multiplies the stored weight, and leaves the bias alone.
        let (centre, scale) = if layer.linear.weights.has_spread() {
            (weight.mean, weight.spread)
        } else {
            (Values::default(), weight.mean)
        };
        for (out, weights, biases) in
            [(&mut *self.centre, centre, bias.mean), (&mut *self.scale, scale, bias.spread)]
        {
            if let Some((last, out)) = out.split_last_mut() {
                weights.decode(unit * out.len(), out);
                *last = biases.at(unit);
            }
        }
        draw_standard(layer.linear.weights, self.drawn, noise);
    }

    pub(crate) fn turn_into_weights(&mut self, layer: &LayerPass) {
        shift_and_scale(layer.lanes.isa, layer.lanes.rows(), self.centre, self.scale, self.drawn);
    }
}
