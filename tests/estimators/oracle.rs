//! Small networks in `f64`, by enumeration and quadrature. It shares no arithmetic with the crate.

use certinet::{Activation, Body, Layer, Network};
use std::f64::consts::{SQRT_2, TAU};

/// The error of a quadrature here, and of `f32` in the crate.
pub const ALLOWANCE: f64 = 5e-4;

/// A chain of dense Gaussian layers with one output, and the row that it is given.
#[derive(Clone, Debug)]
pub struct Spec {
    pub x: Vec<f64>,
    pub widths: Vec<usize>,
    pub hidden: Activation,
    pub output: Activation,
    pub biased: bool,
    /// For each layer the weights, `[unit][input]`, and then the biases.
    pub means: Vec<f64>,
    pub spreads: Vec<f64>,
}

/// Values with their probabilities.
pub type Law<T> = Vec<(f64, T)>;

/// Moments over the last layer's weights, given its input `η`. The sum is `M + s·ξ`.
pub struct Given {
    /// `η/s`, with the bias's 1.
    pub scaled: Vec<f64>,
    /// `E[A]`, which is the aggregate `I`.
    pub mean: f64,
    /// `E[A²]`, `E[Aξ]` and `E[A²ξ²]`.
    pub square: f64,
    pub score: f64,
    pub squared_score: f64,
}

pub fn erf_of(z: f64) -> f64 {
    libm::erf(z / SQRT_2)
}

pub fn density(z: f64) -> f64 {
    (-z * z / 2.0).exp() / TAU.sqrt()
}

pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// Simpson's rule, as weights and points.
pub fn simpson(from: f64, to: f64, intervals: usize) -> impl Iterator<Item = (f64, f64)> {
    let step = (to - from) / intervals as f64;
    (0..=intervals).map(move |i| {
        let factor = if i % intervals == 0 { 1.0 } else { [2.0, 4.0][i % 2] };
        (factor * step / 3.0, from + step * i as f64)
    })
}

/// Central differences.
pub fn slopes(at: &[f64], f: impl Fn(Vec<f64>) -> f64) -> Vec<f64> {
    let moved = |index: usize, step: f64| {
        let mut point = at.to_vec();
        point[index] += step;
        f(point)
    };
    (0..at.len()).map(|index| (moved(index, 1e-5) - moved(index, -1e-5)) / 2e-5).collect()
}

/// The law of `[A(M + s·ξ), ξ]`. Where `A` is flat, `ξ` is only a stand-in.
fn unit(activation: Activation, mean: f64, deviation: f64) -> Law<[f64; 2]> {
    let (z, reach) = (mean / deviation, 6.0);
    let negative = (1.0 - erf_of(z)) / 2.0;
    let smooth = |from: f64, f: fn(f64) -> f64| {
        simpson(from, reach, 48)
            .map(move |(w, xi)| (w * density(xi), [f(mean + deviation * xi), xi]))
    };
    match activation {
        Activation::Sign => vec![(negative, [-1.0, 0.0]), (1.0 - negative, [1.0, 0.0])],
        Activation::Relu => {
            smooth((-z).clamp(-reach, reach), |sum| sum).chain([(negative, [0.0; 2])]).collect()
        }
        Activation::Identity => smooth(-reach, |sum| sum).collect(),
        Activation::Tanh => smooth(-reach, f64::tanh).collect(),
        Activation::Sigmoid => smooth(-reach, |sum| 1.0 / (1.0 + (-sum).exp())).collect(),
        Activation::Probit => smooth(-reach, |sum| (1.0 + erf_of(sum)) / 2.0).collect(),
        other => unimplemented!("{other}"),
    }
}

/// The joint law of independent units.
fn product(weight: f64, units: impl Iterator<Item = Law<[f64; 2]>>) -> Law<Vec<f64>> {
    units.fold(vec![(weight, Vec::new())], |joint, unit| {
        let extend = |(p, values): (f64, Vec<f64>)| {
            unit.iter().map(move |(q, [value, _])| (p * q, [&values[..], &[*value]].concat()))
        };
        joint.into_iter().flat_map(extend).collect()
    })
}

impl Spec {
    /// Sign units with unit variances and no biases.
    pub fn signs(x: &[f64], widths: &[usize], means: &[f64]) -> Self {
        let (x, widths, spreads) = (x.to_vec(), widths.to_vec(), vec![1.0; means.len()]);
        let (hidden, output) = (Activation::Sign, Activation::Sign);
        Self { x, widths, hidden, output, biased: false, means: means.to_vec(), spreads }
    }

    /// Two hidden layers whose units depend strongly on one another.
    pub fn worked_example() -> Self {
        let means = [0.6, 0.2, -0.3, 0.4, 2.0, -1.0, 1.5, -2.0, 1.0, 0.5, 1.5, 1.0, 2.0];
        Self::signs(&[1.0, -0.5], &[2, 3], &means)
    }

    /// Biased layers with uneven means and spreads.
    pub fn uneven(widths: &[usize], hidden: Activation, output: Activation) -> Self {
        let mut spec =
            Self { hidden, output, biased: true, ..Self::signs(&[1.0, -0.5], widths, &[]) };
        let places = (0..spec.start(widths.len() + 1)).map(|index| index as f64);
        spec.means = places.clone().map(|index| 1.2 * (0.5 + 2.1 * index).cos()).collect();
        spec.spreads = places.map(|index| 0.8 + 0.3 * (1.7 * index).sin()).collect();
        spec
    }

    /// The inputs and units of a layer.
    fn shape(&self, layer: usize) -> [usize; 2] {
        let inputs = layer.checked_sub(1).map_or(self.x.len(), |below| self.widths[below]);
        [inputs, self.widths.get(layer).copied().unwrap_or(1)]
    }

    /// Where a layer's parameters start.
    pub fn start(&self, layer: usize) -> usize {
        let len = |[inputs, units]: [usize; 2]| units * (inputs + usize::from(self.biased));
        (0..layer).map(|layer| len(self.shape(layer))).sum()
    }

    /// The parameters of the last layer.
    pub fn last(&self) -> std::ops::Range<usize> {
        self.start(self.widths.len())..self.means.len()
    }

    pub fn row(&self) -> Vec<f32> {
        self.x.iter().map(|&x| x as f32).collect()
    }

    pub fn network(&self) -> Network {
        let layer = |units, activation| {
            let layer = Layer::dense(units).activation(activation);
            if self.biased { layer } else { layer.without_bias() }
        };
        let mut body = Body::new();
        for &units in &self.widths {
            body.layer(body.output(), layer(units, self.hidden));
        }
        let network = Network::new(&body, self.x.len(), layer(1, self.output), 0).unwrap();
        with_parameters(network, &self.means, &self.spreads)
    }

    /// The mean and deviation of a unit's sum.
    fn moments(&self, layer: usize, unit: usize, input: &[f64]) -> [f64; 2] {
        let (start, [inputs, units]) = (self.start(layer), self.shape(layer));
        let weights = (start + unit * inputs..).zip(input.iter().copied());
        let terms = weights.chain(self.biased.then_some((start + units * inputs + unit, 1.0)));
        let mean = terms.clone().map(|(index, a)| self.means[index] * a).sum();
        [mean, terms.map(|(index, a)| (self.spreads[index] * a).powi(2)).sum::<f64>().sqrt()]
    }

    /// The law of the last layer's input, path by path. In a tree, only each unit's own law counts.
    fn activations(&self, is_tree: bool) -> Law<Vec<f64>> {
        let mut law = vec![(1.0, self.x.clone())];
        for (layer, &width) in self.widths.iter().enumerate() {
            let given = |input: &[f64], index: usize| {
                let [mean, deviation] = self.moments(layer, index, input);
                unit(self.hidden, mean, deviation)
            };
            law = if is_tree {
                let mixture = |index| {
                    let part = |(p, input): &(f64, Vec<f64>)| {
                        given(input, index).into_iter().map(|(q, a)| (p * q, a)).collect::<Vec<_>>()
                    };
                    let parts: Law<[f64; 2]> = law.iter().flat_map(part).collect();
                    let plus: f64 = parts.iter().map(|(p, [a, _])| p * (1.0 + a) / 2.0).sum();
                    vec![(plus, [1.0, 0.0]), (1.0 - plus, [-1.0, 0.0])]
                };
                product(1.0, (0..width).map(mixture))
            } else {
                let paths = |(p, input): &(f64, Vec<f64>)| {
                    product(*p, (0..width).map(|index| given(input, index)))
                };
                law.iter().flat_map(paths).collect()
            };
        }
        law
    }

    fn given(&self, input: &[f64]) -> Given {
        let [mean, deviation] = self.moments(self.widths.len(), 0, input);
        let law = unit(self.output, mean, deviation);
        let over = |f: fn(f64, f64) -> f64| law.iter().map(|&(p, [a, xi])| p * f(a, xi)).sum();
        let [score, squared_score] = match self.output {
            Activation::Sign => [2.0 * density(mean / deviation), 1.0],
            _ => [over(|a, xi| a * xi), over(|a, xi| (a * xi).powi(2))],
        };
        let scaled =
            input.iter().chain(self.biased.then_some(&1.0)).map(|a| a / deviation).collect();
        Given { scaled, mean: over(|a, _| a), square: over(|a, _| a * a), score, squared_score }
    }

    /// The expectation of `f` over the last layer's input.
    pub fn expect(&self, f: impl Fn(&Given) -> f64) -> f64 {
        self.activations(false).iter().map(|(p, input)| p * f(&self.given(input))).sum()
    }

    /// `F(x)`.
    pub fn mean(&self) -> f64 {
        self.expect(|given| given.mean)
    }

    /// The mean output of PBGNet's tree of sign units.
    pub fn tree_mean(&self) -> f64 {
        self.activations(true).iter().map(|(p, input)| p * self.given(input).mean).sum()
    }

    /// The slopes of `f` in the means, and then in the logarithms of the spreads.
    pub fn gradient(&self, f: impl Fn(&Self) -> f64) -> Vec<f64> {
        gradient(&self.means, &self.spreads, |means, spreads| {
            f(&Self { means: means.to_vec(), spreads: spreads.to_vec(), ..self.clone() })
        })
    }
}

/// The slopes of `f(means, spreads)` in the means, and then in the logarithms of the spreads.
pub fn gradient(means: &[f64], spreads: &[f64], f: impl Fn(&[f64], &[f64]) -> f64) -> Vec<f64> {
    let at: Vec<_> =
        means.iter().copied().chain(spreads.iter().map(|spread| spread.ln())).collect();
    slopes(&at, |point| {
        let (means, logs) = point.split_at(means.len());
        f(means, &logs.iter().map(|log| log.exp()).collect::<Vec<_>>())
    })
}

pub fn with_parameters(mut network: Network, means: &[f64], spreads: &[f64]) -> Network {
    let narrow = |values: &[f64]| values.iter().map(|&value| value as f32).collect::<Vec<_>>();
    network.means_mut().copy_from_slice(&narrow(means));
    network.set_spreads(&narrow(spreads)).unwrap();
    network
}
