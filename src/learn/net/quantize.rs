//! Weights as signed bytes, on a grid that the prior and the posterior share.
//!
//! Rounding a posterior away from a narrow prior would cost hundreds of nats. So the prior moves
//! onto the grid before the posterior trains, and a weight that has not moved costs nothing.

use super::Network;
use crate::base::named::named;
use crate::math::real;
use crate::runtime::format::{Distribution, Parameters, Values};
use alloc::vec::Vec;

named! {
    /// A smaller form for a model's weights.
    pub enum Quantization {
        /// A byte for each weight's mean and one for its spread, with a step for each tensor.
        /// Biases, and a spread that a whole tensor shares, stay as they are.
        Int8 = (0, "int8"),
        /// The mean weights as bytes, and a pass from 16-bit readings to the class that uses no
        /// floating point. It takes a hold-out certificate, which is about those very integers.
        Integer = (1, "integer"),
    }
}

/// The most steps that a value lies from 0.
const LEVELS: f32 = 127.0;

/// For each node, the distance between the values that its weights' means and spreads can take.
pub(crate) struct Grid(Vec<Steps>);

#[derive(Clone, Copy)]
struct Steps {
    mean: f32,
    spread: f32,
}

impl Grid {
    /// Fits a grid to `prior`, and rounds `prior` onto it.
    ///
    /// It reads nothing but the prior, and gives the same bits on every machine. For a prior that
    /// is not learnt this is frozen with the file format, since verification repeats it.
    pub(crate) fn impose(prior: &mut Network, is_learnt: bool) -> Self {
        let layers = prior.layers();
        let grid = Self(layers.iter().map(|layer| Steps::fit(layer.weight, is_learnt)).collect());
        for (index, RoundedLayer { steps, means, spreads }) in
            grid.round(prior).into_iter().enumerate()
        {
            let weights = prior.variables.places[index].weights.clone();
            Values::Int8(&means, steps.mean).decode(0, &mut prior.means_mut()[weights.clone()]);
            for (index, spread) in weights.zip(Values::Int8(&spreads, steps.spread).iter()) {
                prior.variables.set_spread(index, spread);
            }
        }
        grid
    }

    fn round(&self, network: &Network) -> Vec<RoundedLayer> {
        let layers = self.0.iter().zip(network.layers()).map(|(&steps, layer)| {
            let Distribution { mean, spread } = layer.weight;
            // No spread rounds to 0, where the divergence would be infinite.
            let spreads =
                if spread.len() > 1 { levels(spread, steps.spread, 1.0) } else { Vec::new() };
            RoundedLayer { steps, means: levels(mean, steps.mean, -LEVELS), spreads }
        });
        layers.collect()
    }
}

impl Steps {
    fn fit(Distribution { mean, spread }: Distribution, is_learnt: bool) -> Self {
        // The room, in spreads, for the posterior's means to move in. They stay near a learnt prior.
        // From any other they go far, and the fewer they are, the less a coarse grid costs.
        let far = (1000.0 / real::sqrt(mean.len() as f64)).clamp(4.0, 32.0) as f32;
        let room = if is_learnt { 1.0 } else { far };
        let reaches = (0..mean.len()).map(|index| mean.at(index).abs() + room * spread.at(index));
        Self { mean: step_for(reaches), spread: step_for(spread.iter()) }
    }
}

fn step_for(sizes: impl Iterator<Item = f32>) -> f32 {
    (sizes.fold(0.0, f32::max) / LEVELS).max(*Distribution::SPREADS.start())
}

/// The nearest whole number of steps, from `lowest` to [`LEVELS`].
fn levels(values: Values, step: f32, lowest: f32) -> Vec<u8> {
    let level = |value: f32| real::round((value / step).clamp(lowest, LEVELS).into()) as i8 as u8;
    values.iter().map(level).collect()
}

struct RoundedLayer {
    steps: Steps,
    means: Vec<u8>,
    /// Empty unless each weight has a spread of its own.
    spreads: Vec<u8>,
}

/// A network's weights in the form that its file has them.
pub(crate) struct StoredWeights<'a> {
    network: &'a Network,
    rounded: Vec<RoundedLayer>,
}

impl Network {
    /// The weights as they are, or at the nearest points of `grid`.
    pub(crate) fn stored(&self, grid: Option<&Grid>) -> StoredWeights<'_> {
        StoredWeights {
            network: self,
            rounded: grid.map(|grid| grid.round(self)).unwrap_or_default(),
        }
    }
}

impl StoredWeights<'_> {
    pub(crate) fn parameters(&self) -> Vec<Parameters<'_>> {
        let mut all = self.network.layers();
        for (parameters, RoundedLayer { steps, means, spreads }) in
            all.iter_mut().zip(&self.rounded)
        {
            if !means.is_empty() {
                parameters.weight.mean = Values::Int8(means, steps.mean);
            }
            if !spreads.is_empty() {
                parameters.weight.spread = Values::Int8(spreads, steps.spread);
            }
        }
        all
    }
}
