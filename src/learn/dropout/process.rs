//! The Gaussian process that a wide hidden layer approximates.

use super::decay::positive;
use crate::base::error::Result;
use crate::learn::estimator::{Estimator, MonteCarlo};
use crate::learn::net::{Body, Layer, LayerDefaults, Network, Scale};
use crate::math::noise::Seed;
use crate::math::real;
use crate::runtime::graph::{Activation, Weights};
use alloc::vec::Vec;

/// The model `f(x) = √(1/K) · M₂ σ(M₁x + m)` of Gal and Ghahramani, with `M₁` and `m` drawn.
///
/// With standard normal `M₂`, `f` is a Gaussian process whose covariance function is
/// `k(x, y) = σ(M₁x + m)·σ(M₁y + m) / K`. As the `K` units grow in number, `k` tends to its
/// expectation over `M₁` and `m`: for ReLU units, the arc-cosine kernel of Cho and Saul.
///
/// ```
/// use certinet::Activation;
/// use certinet::dropout::RandomFeatures;
///
/// let process = RandomFeatures::new(2, 10_000, Activation::Relu, 1.0, 7)?;
/// let variance = process.covariance(&[1.0, 0.0], &[1.0, 0.0])?[0];
/// assert!((variance - 1.0).abs() < 0.1); // (‖x‖²/ℓ² + 1)/2
/// # Ok::<(), certinet::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct RandomFeatures {
    /// `σ(M₁x + m)`.
    hidden: Network,
    activation: Activation,
    seed: Seed,
}

impl RandomFeatures {
    /// Draws `units` hidden units: `M₁` from `N(0, 1/ℓ²)` and `m` from `N(0, 1)`.
    pub fn new(
        inputs: usize,
        units: usize,
        activation: Activation,
        length_scale: f64,
        seed: impl Into<Seed>,
    ) -> Result<Self> {
        let (length_scale, seed) = (positive("the length scale", length_scale)?, seed.into());
        let layer = Layer::dense(units).initial_deviation(1.0).activation(activation);
        let mut hidden = untruncated(&Body::new(), inputs, layer, Weights::Fixed, seed)?;
        let weights = hidden.variables.places[0].weights.clone();
        hidden.means_mut()[weights].iter_mut().for_each(|weight| *weight /= length_scale as f32);
        Ok(Self { hidden, activation, seed })
    }

    /// `√(1/K) · σ(M₁x + m)` for each of the `rows`, which lie one after another.
    pub fn features(&self, rows: &[f32]) -> Result<Vec<f32>> {
        let mut features = MonteCarlo::new().on(&self.hidden, 1, self.seed)?.outputs(rows)?;
        let factor = self.factor();
        features.iter_mut().for_each(|feature| *feature *= factor);
        Ok(features)
    }

    /// `k(x, y)` for each row `x` of `left` and `y` of `right`, as a matrix `[left][right]`.
    pub fn covariance(&self, left: &[f32], right: &[f32]) -> Result<Vec<f64>> {
        let (left, right, units) =
            (self.features(left)?, self.features(right)?, self.hidden.outputs());
        let dot = |x: &[f32], y: &[f32]| {
            x.iter().zip(y).map(|(&x, &y)| f64::from(x) * f64::from(y)).sum::<f64>()
        };
        let row = |x| right.chunks(units).map(move |y| dot(x, y));
        Ok(left.chunks(units).flat_map(row).collect())
    }

    /// The whole model as a network with `outputs` outputs, `√(1/K)` folded into its last layer.
    ///
    /// With Gaussian or Laplace `weights`, every draw has a fresh `M₂` of mean 0 and spread 1. With
    /// the dropout family, `M₂` is drawn once and the noise is on both matrices, as in the paper's
    /// approximating distribution.
    pub fn network(&self, outputs: usize, weights: Weights) -> Result<Network> {
        let last = Layer::dense(outputs).activation(Activation::Identity).without_bias();
        let (first, last) = if weights.has_spread() {
            (Weights::Fixed, last.initial_deviation(0.0).spread(self.factor()))
        } else {
            (weights, last.initial_deviation(self.factor()))
        };
        let (mut body, hidden) = (Body::new(), Layer::dense(self.hidden.outputs()));
        body.layer(Body::INPUT, hidden.activation(self.activation).weights(first));
        let mut network = untruncated(&body, self.hidden.inputs(), last, weights, self.seed)?;
        let drawn = self.hidden.means();
        network.means_mut()[..drawn.len()].copy_from_slice(drawn);
        Ok(network)
    }

    fn factor(&self) -> f32 {
        real::sqrt(1.0 / self.hidden.outputs() as f64) as f32
    }
}

/// A network whose first means are plain normal draws.
fn untruncated(
    body: &Body,
    inputs: usize,
    last: Layer,
    weights: Weights,
    seed: Seed,
) -> Result<Network> {
    let style = LayerDefaults { weights, scale: Scale::Ordinary, ..LayerDefaults::PAPER };
    Network::styled(body, [1, 1, inputs].into(), last, &style, seed)
}
