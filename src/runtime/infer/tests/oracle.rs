//! A network from its definition, in `f64`. It shares only the order of its noise with `infer`.

use crate::math::noise::NoiseStream;
use crate::runtime::format::ModelView;
use crate::runtime::graph::Parameters;
use crate::runtime::graph::ops::{Pointwise, Rearrange};
use crate::runtime::graph::{Activation, Axis, Linear, Node, Op, Pooling, Shape, Weights, Window};
use std::vec;
use std::vec::Vec;

/// The noise of one row, which is `lane` of the `rows` that draw together.
pub struct Draws {
    pub noise: NoiseStream,
    pub lane: usize,
    pub rows: usize,
}

impl Draws {
    fn take(&mut self, family: Weights, count: usize) -> Vec<f64> {
        let mut all = vec![0.0; count * self.rows];
        match (family, family.drop_rate()) {
            (Weights::Laplace, _) => self.noise.laplace(&mut all),
            (Weights::GaussianNoise { .. }, _) | (_, None) => self.noise.normal(&mut all),
            (_, Some(rate)) => self.noise.keep_mask(rate, &mut all),
        }
        all.into_iter().skip(self.lane).step_by(self.rows).map(f64::from).collect()
    }
}

/// The last layer's sums: one draw, or without `draws` those of the mean weights.
pub fn outputs(model: &ModelView, row: &[f32], mut draws: Option<&mut Draws>) -> Vec<f64> {
    let mut values = vec![row.iter().copied().map(f64::from).collect::<Vec<_>>()];
    let mut sums = Vec::new();
    for (index, node) in model.nodes().enumerate() {
        let (input, other) = (&values[node.input.id], &values[node.other.id]);
        sums = match node.op {
            Op::Dense(_) | Op::Convolution(_) => {
                let (linear, stored) = (node.linear().unwrap(), model.posterior(index).unwrap());
                layer(&node, linear, stored, input, draws.as_deref_mut())
            }
            Op::MaxPool(op) => pool(&node, Pooling::Max, op.0, input),
            Op::MeanPool(op) => pool(&node, Pooling::Mean, op.0, input),
            Op::GlobalMeanPool(_) => {
                let Shape { height, width, .. } = node.input.shape;
                let whole = Window { height: Axis::of(height), width: Axis::of(width) };
                pool(&node, Pooling::Mean, whole, input)
            }
            Op::Rescale(_) => {
                let Parameters { weight, bias } = model.posterior(index).unwrap();
                let channels = weight.mean.iter().zip(bias.mean.iter()).collect::<Vec<_>>();
                let rescaled =
                    |(x, &(w, b)): (&f64, &(f32, f32))| f64::from(1.0 + w) * x + f64::from(b);
                input.iter().zip(channels.iter().cycle()).map(rescaled).collect()
            }
            Op::Rearrange(Rearrange { shape, start, strides: [down, across, deeper] }) => {
                let pixels = (0..shape.height).flat_map(|y| (0..shape.width).map(move |x| (y, x)));
                let pixel = |(y, x)| {
                    (0..shape.channels).map(move |c| start + y * down + x * across + c * deeper)
                };
                pixels.flat_map(pixel).map(|at: usize| input[at]).collect()
            }
            Op::Pointwise(function) => input.iter().map(|&x| pointwise(function, x)).collect(),
            Op::Activate(_) => input.clone(),
            Op::Add(_) => input.iter().zip(other).map(|(a, b)| a + b).collect(),
            Op::Multiply(_) => input.iter().zip(other).map(|(a, b)| a * b).collect(),
            Op::Concatenate(_) => [&input[..], other].concat(),
        };
        values.push(sums.iter().map(|&z| activate(node.activation, z)).collect());
    }
    sums
}

fn activate(activation: Activation, z: f64) -> f64 {
    match activation {
        Activation::Identity => z,
        Activation::Relu => z.max(0.0),
        Activation::Sigmoid => 1.0 / (1.0 + (-z).exp()),
        Activation::Tanh => z.tanh(),
        Activation::Sign if z > 0.0 => 1.0,
        Activation::Sign => -1.0,
        Activation::Probit => 0.5 * libm::erfc(-z / 2_f64.sqrt()),
    }
}

fn pointwise(function: Pointwise, x: f64) -> f64 {
    match function {
        Pointwise::LeakyRelu { slope } if x < 0.0 => f64::from(slope) * x,
        Pointwise::Elu { alpha } if x < 0.0 => f64::from(alpha) * x.exp_m1(),
        Pointwise::LeakyRelu { .. } | Pointwise::Elu { .. } => x,
        Pointwise::Clip { low, high } => x.clamp(low.into(), high.into()),
        Pointwise::Erf => libm::erf(x),
        Pointwise::Softplus => x.exp().ln_1p(),
    }
}

/// What the window at each position sees, with `border` beyond the edges.
fn patches(node: &Node, window: Window, input: &[f64], border: f64) -> Vec<Vec<f64>> {
    let (Shape { height, width, channels }, across) = (node.input.shape, node.output.shape.width);
    let patch = |position: usize| {
        let mut patch = Vec::new();
        let Window { height: down, width: along } = window;
        for (dy, dx) in (0..down.size).flat_map(|dy| (0..along.size).map(move |dx| (dy, dx))) {
            let y = (position / across * down.stride + dy).wrapping_sub(down.padding[0]);
            let x = (position % across * along.stride + dx).wrapping_sub(along.padding[0]);
            patch.extend((0..channels).map(|channel| {
                if y < height && x < width {
                    input[(y * width + x) * channels + channel]
                } else {
                    border
                }
            }));
        }
        patch
    };
    (0..node.output.shape.height * across).map(patch).collect()
}

fn pool(node: &Node, pooling: Pooling, window: Window, input: &[f64]) -> Vec<f64> {
    let (channels, mut pooled) = (node.input.shape.channels, Vec::new());
    let border = if pooling == Pooling::Max { f64::MIN } else { 0.0 };
    for patch in patches(node, window, input, border) {
        pooled.extend((0..channels).map(|channel| {
            let tile = patch.iter().copied().skip(channel).step_by(channels);
            match pooling {
                Pooling::Max => tile.fold(f64::MIN, f64::max),
                Pooling::Mean => tile.sum::<f64>() / (patch.len() / channels) as f64,
            }
        }));
    }
    pooled
}

fn layer(
    node: &Node,
    Linear { units, window, weights: family, .. }: Linear,
    Parameters { weight, bias, .. }: Parameters,
    input: &[f64],
    mut draws: Option<&mut Draws>,
) -> Vec<f64> {
    let rate = f64::from(family.drop_rate().unwrap_or(0.0));
    let factors = match (family, &mut draws) {
        (Weights::Dropout { .. }, Some(draws)) => draws.take(family, input.len()),
        (Weights::GaussianNoise { .. }, Some(draws)) => {
            let normals = draws.take(family, input.len());
            normals.iter().map(|normal| 1.0 + (rate / (1.0 - rate)).sqrt() * normal).collect()
        }
        (Weights::Dropout { .. } | Weights::DropConnect { .. }, None) => {
            vec![1.0 - rate; input.len()]
        }
        _ => vec![1.0; input.len()],
    };
    let input: Vec<_> = input.iter().zip(factors).map(|(a, factor)| a * factor).collect();
    let patches =
        window.map_or_else(|| vec![input.clone()], |window| patches(node, window, &input, 0.0));
    let (fan_in, is_local) = (patches[0].len(), family == Weights::Gaussian && window.is_none());
    let normals = draws.as_mut().filter(|_| is_local).map(|draws| draws.take(family, units));

    let mut sums = vec![0.0; patches.len() * units];
    for unit in 0..units {
        // The bias is a last weight, on a constant 1.
        let stored = |slot: usize| {
            let (of, at) =
                if slot < fan_in { (weight, unit * fan_in + slot) } else { (bias, unit) };
            (f64::from(of.mean.at(at)), f64::from(of.spread.at(at)))
        };
        let draws_weights =
            !is_local && (family.has_spread() || matches!(family, Weights::DropConnect { .. }));
        let noise =
            draws.as_mut().filter(|_| draws_weights).map(|draws| draws.take(family, fan_in + 1));
        for (position, patch) in patches.iter().enumerate() {
            let (mut sum, mut variance) = (0.0, 0.0);
            for (slot, a) in patch.iter().chain(&[1.0]).enumerate() {
                let (mean, spread) = stored(slot);
                variance += (spread * a).powi(2);
                sum += a * match &noise {
                    Some(noise) if family.has_spread() => mean + spread * noise[slot],
                    Some(mask) if slot < fan_in => mean * mask[slot],
                    _ => mean,
                };
            }
            sums[position * units + unit] =
                sum + normals.as_ref().map_or(0.0, |normals| variance.sqrt() * normals[unit]);
        }
    }
    sums
}
