//! A plain `f64` pass through a Gaussian, Laplace or fixed network, to measure the rounding of the real one.
//!
//! It shares no arithmetic with [`infer`](crate::runtime::infer), and takes its noise in the same order.

use crate::math::noise::NoiseStream;
use crate::math::real;
use crate::runtime::format::{ModelView, Parameters};
use crate::runtime::graph::ops::Pointwise;
use crate::runtime::graph::{Activation, Node, Op, Value};
use crate::runtime::infer::layer::{Draw, draw_standard};
use alloc::vec;
use alloc::vec::Vec;

/// A sign unit this many deviations from 0 may fall either way.
const TIE: f64 = 1e-4;

/// All the values of one draw, `[feature][row]`.
pub(super) struct Reference {
    rows: usize,
    values: Vec<f64>,
    /// The latest layer's pre-activations, and the deviation that its own weights give them.
    sums: Vec<f64>,
    deviations: Vec<f64>,
}

impl Reference {
    /// `rounded` has the values of the `f32` pass, which supplies the features and settles ties.
    pub(super) fn run(
        model: &ModelView,
        rows: usize,
        rounded: &[f32],
        mut noise: NoiseStream,
    ) -> Self {
        let features =
            rounded[..model.preprocess.width() * rows].iter().map(|&x| x.into()).collect();
        let mut pass = Self { rows, values: features, sums: Vec::new(), deviations: Vec::new() };
        for (index, node) in model.nodes().enumerate() {
            let parameters = model.posterior(index).unwrap_or_default();
            match node.linear() {
                Some(_) => {
                    pass.layer(&node, parameters, index + 1 == model.node_count(), &mut noise)
                }
                None => pass.sums = pass.operation(&node, parameters),
            }
            for (place, &z) in pass.sums.iter().enumerate() {
                pass.values.push(match node.activation {
                    Activation::Identity => z,
                    Activation::Relu => z.max(0.0),
                    Activation::Sigmoid => 0.5 + 0.5 * real::tanh(z / 2.0),
                    Activation::Tanh => real::tanh(z),
                    Activation::Probit => real::normal_cdf(z),
                    Activation::Sign if z.abs() <= TIE * pass.deviations[place] => {
                        rounded[pass.values.len()].into()
                    }
                    Activation::Sign => z.signum(),
                });
            }
        }
        pass
    }

    /// The last layer's means and deviations for one row.
    pub(super) fn head(&self, row: usize) -> (Vec<f64>, Vec<f64>) {
        let of_row = |values: &[f64]| values.iter().skip(row).step_by(self.rows).copied().collect();
        (of_row(&self.sums), of_row(&self.deviations))
    }

    fn operand(&self, value: Value) -> &[f64] {
        &self.values[value.offset * self.rows..value.end() * self.rows]
    }

    fn layer(
        &mut self,
        node: &Node,
        parameters: Parameters,
        is_head: bool,
        noise: &mut NoiseStream,
    ) {
        let Some(linear) = node.linear() else { return };
        let (rows, patches, Parameters { weight, bias, .. }) =
            (self.rows, node.patches(), parameters);
        let (fan_in, is_local) = (patches.len(), Draw::exact(linear) == Draw::Outputs);
        let (mut sums, mut variances) =
            (vec![0.0; node.output.len() * rows], vec![0.0; node.output.len() * rows]);
        let (ones, mut drawn) = (vec![1.0; rows], vec![0.0; (fan_in + 1) * rows]);
        let inputs = Vec::from_iter(self.operand(node.input).chunks_exact(rows));
        let is_zero = Vec::from_iter(inputs.iter().map(|line| line.iter().all(|&x| x == 0.0)));
        for unit in 0..linear.units {
            if !is_local {
                draw_standard(linear.weights, &mut drawn, noise);
            }
            for position in 0..patches.count() {
                let place = (position * linear.units + unit) * rows;
                let mut add = |mean: f32, spread: f32, slot: usize, inputs: &[f64]| {
                    let (mean, spread) = (f64::from(mean), f64::from(spread));
                    let outputs = sums[place..].iter_mut().zip(&mut variances[place..]);
                    for ((sum, variance), (input, &noise)) in
                        outputs.zip(inputs.iter().zip(&drawn[slot * rows..]))
                    {
                        *sum += (mean + spread * f64::from(noise)) * input;
                        *variance += (spread * input) * (spread * input);
                    }
                };
                add(bias.mean.at(unit), bias.spread.at(unit), fan_in, &ones);
                for run in patches.runs(position) {
                    for (slot, at) in (run.in_patch..).zip(run.in_input..run.in_input + run.len) {
                        if !is_zero[at] {
                            let index = unit * fan_in + slot;
                            add(weight.mean.at(index), weight.spread.at(index), slot, inputs[at]);
                        }
                    }
                }
            }
        }
        self.deviations = variances.into_iter().map(real::sqrt).collect();
        if is_local && !is_head {
            let mut normals = vec![0.0; sums.len()];
            noise.normal(&mut normals);
            for ((sum, deviation), normal) in sums.iter_mut().zip(&self.deviations).zip(normals) {
                *sum += deviation * f64::from(normal);
            }
        }
        self.sums = sums;
    }

    fn operation(&self, node: &Node, Parameters { weight, bias }: Parameters) -> Vec<f64> {
        let (input, other) = (self.operand(node.input), self.operand(node.other));
        match node.op {
            Op::Dense(_) | Op::Convolution(_) | Op::Activate(_) => input.to_vec(),
            Op::Add(_) => input.iter().zip(other).map(|(a, b)| a + b).collect(),
            Op::Multiply(_) => input.iter().zip(other).map(|(a, b)| a * b).collect(),
            Op::Concatenate(_) => [input, other].concat(),
            Op::MaxPool(_) => self.pool(node, |tile| tile.iter().copied().fold(f64::MIN, f64::max)),
            Op::MeanPool(op) => {
                self.pool(node, |tile| tile.iter().sum::<f64>() / op.0.pixels() as f64)
            }
            Op::Rearrange(op) => {
                op.places().flat_map(|at| &input[at * self.rows..][..self.rows]).copied().collect()
            }
            Op::Pointwise(function) => input.iter().map(|&x| pointwise(function, x)).collect(),
            Op::Rescale(_) => {
                let rescaled = |(place, x): (usize, &f64)| {
                    let channel = place / self.rows % node.input.shape.channels;
                    x + x * f64::from(weight.mean.at(channel)) + f64::from(bias.mean.at(channel))
                };
                input.iter().enumerate().map(rescaled).collect()
            }
            Op::GlobalMeanPool(_) => {
                let pixel_len = node.output.len() * self.rows;
                let channel = |place| input[place..].iter().step_by(pixel_len).copied();
                (0..pixel_len).map(|place| mean(&channel(place).collect::<Vec<_>>())).collect()
            }
        }
    }

    /// Reduces each channel of each patch, in each row, to one value.
    fn pool(&self, node: &Node, reduce: impl Fn(&[f64]) -> f64) -> Vec<f64> {
        let (input, pixel_len) = (self.operand(node.input), node.input.shape.channels * self.rows);
        let pooled = |place: usize| {
            let tile = node.patches().runs(place / pixel_len).flat_map(|run| {
                let line = &input[run.in_input * self.rows..][..run.len * self.rows];
                line.iter().skip(place % pixel_len).step_by(pixel_len)
            });
            reduce(&tile.copied().collect::<Vec<_>>())
        };
        (0..node.output.len() * self.rows).map(pooled).collect()
    }
}

fn pointwise(function: Pointwise, x: f64) -> f64 {
    match function {
        Pointwise::LeakyRelu { .. } | Pointwise::Elu { .. } if x > 0.0 => x,
        Pointwise::LeakyRelu { slope } => f64::from(slope) * x,
        Pointwise::Elu { alpha } => f64::from(alpha) * real::exp_m1(x),
        Pointwise::Clip { low, high } => x.max(low.into()).min(high.into()),
        Pointwise::Erf => 2.0 * real::normal_cdf(core::f64::consts::SQRT_2 * x) - 1.0,
        Pointwise::Softplus => x.max(0.0) + real::ln_1p(real::exp(-x.abs())),
    }
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// The chance of a wrong class given the last layer's moments and, with several outputs, the
/// right class's `normal`.
pub(super) fn error(mean: &[f64], deviation: &[f64], class: usize, normal: f64) -> f64 {
    let above = |lead: f64, deviation: f64, wins_tie: bool| match deviation > 0.0 {
        true => real::normal_cdf(lead / deviation),
        false => f64::from(lead > 0.0 || (lead == 0.0 && wins_tie)),
    };
    if let ([mean], [deviation]) = (mean, deviation) {
        return above(if class == 1 { -mean } else { *mean }, *deviation, class == 1);
    }
    let right = mean[class] + deviation[class] * normal;
    let rivals = (0..mean.len()).filter(|&rival| rival != class);
    1.0 - rivals
        .map(|rival| above(right - mean[rival], deviation[rival], class < rival))
        .product::<f64>()
}
