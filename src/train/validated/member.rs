//! One network in training: AdamW, a learnt scale for each input, and a moving average of the weights.

use super::candidates::Candidate;
use super::folds::Folds;
use crate::base::error::Result;
use crate::learn::net::Network;
use crate::learn::{Adam, Examples, RateSchedule, Tape};
use crate::math::compute::Compute;
use crate::math::kernel::elementwise;
use crate::math::noise::{NoiseStream, Purpose, Seed};
use crate::math::simd::{Isa, Simd};
use crate::math::{Kernels, real};
use crate::runtime::graph::{Activation, Node, Weights};
use crate::train::progress::diverged;
use crate::train::retyping::retyped;
use crate::train::schedule::Schedule;
use alloc::boxed::Box;
use alloc::vec;
use alloc::vec::Vec;
use core::ops::Range;

/// The moving average takes in the weights after so many steps.
const AVERAGING_PERIOD: u64 = 4;
/// Its time constant is the run's steps divided by this.
const AVERAGING_SPANS: f32 = 20.0;
/// The typical size of a bias.
const BIAS_SIZE: f32 = 0.3;
/// Adam's β₂. A short memory suits short runs.
const SECOND_DECAY: f64 = 0.95;
const DROP_RATE: f32 = 0.1;
/// Narrower layers cannot spare an input.
const NARROWEST_DROPPED: usize = 48;

pub(super) struct Member<'a> {
    candidate: &'a Candidate,
    schedule: &'a Schedule,
    examples: &'a Examples,
    left_out: Range<usize>,
    /// The other rows, and how many of them this pass has used.
    order: Vec<usize>,
    used: usize,
    /// It has dropout. Its first layer is `unscaled` times the inputs' scales.
    network: Network,
    tape: Tape,
    unscaled: Vec<f32>,
    /// What each input's first scale has been multiplied by.
    factors: Vec<f32>,
    /// Of the means and then the factors.
    gradient: Vec<f32>,
    /// One for each tensor, and then one for the factors.
    optimizers: Vec<Adam>,
    /// Each tensor, with its typical size, which scales its steps, and whether it decays.
    tensors: Vec<(Range<usize>, f32, bool)>,
    average: Vec<f32>,
    /// The least share of the average that new weights get.
    forgetting: f32,
    rates: Box<dyn RateSchedule + Send + Sync>,
    seed: Seed,
    isa: Isa,
}

impl<'a> Member<'a> {
    pub(super) fn new(
        candidate: &'a Candidate,
        (folds, left_out): (&Folds<'a>, Range<usize>),
        schedule: &'a Schedule,
        seed: Seed,
        compute: &Compute,
    ) -> Result<Self> {
        let Candidate { shape, scales, .. } = candidate;
        let family = |node: &Node| {
            let is_dropped = node.is_dense() && node.input.is_learnt;
            match is_dropped && node.input.len() >= NARROWEST_DROPPED {
                true => Weights::Dropout { drop_rate: DROP_RATE },
                false => Weights::Fixed,
            }
        };
        let nodes = retyped(shape, family, Activation::Identity)?;
        let mut network = Network::from_layers(nodes, &shape.layers());
        let (examples, order) = (folds.examples, folds.others(&left_out));
        let tensors = initialise(&mut network, squared_length(examples, scales), seed);
        let first = tensors.first().filter(|_| !scales.is_empty());
        let unscaled = first.map_or(Vec::new(), |first| network.means()[first.0.clone()].to_vec());
        let tape = schedule.tape(&network, seed)?;
        let alone = Compute::new(compute.instruction_set(), 1)?;
        let (len, steps) = (network.means().len() + scales.len(), folds.steps(schedule));
        let adam = Adam::new().kernels(Kernels(compute.isa)).second_decay(SECOND_DECAY);
        let mut member = Self {
            candidate,
            schedule,
            examples,
            left_out,
            used: order.len(),
            order,
            tape: tape.compute(&alone),
            unscaled,
            factors: vec![1.0; scales.len()],
            gradient: vec![0.0; len],
            optimizers: vec![adam; tensors.len() + 1],
            tensors,
            average: Vec::new(),
            forgetting: (AVERAGING_SPANS * AVERAGING_PERIOD as f32 / steps as f32).min(1.0),
            network,
            rates: schedule.annealing.over(steps),
            seed,
            isa: compute.isa,
        };
        member.scale_first_layer();
        member.average = member.network.means().to_vec();
        Ok(member)
    }

    pub(super) fn steps(&self) -> u64 {
        self.tape.steps()
    }

    pub(super) fn work(&self) -> usize {
        self.network.multiplications() * self.schedule.batch.min(self.order.len())
    }

    /// Trains until it has taken so many steps in all.
    pub(super) fn advance(&mut self, steps: u64) -> Result<()> {
        while self.steps() < steps {
            let batch = self.schedule.batch.min(self.order.len());
            if self.used + batch > self.order.len() {
                NoiseStream::new(self.isa, self.seed, Purpose::Shuffle, self.steps(), 0)
                    .shuffle(&mut self.order);
                self.used = 0;
            }
            let (rows, len) = (&self.order[self.used..][..batch], self.network.means().len());
            self.used += batch;
            self.tape
                .gradient(&self.network, self.examples, rows, &mut self.gradient[..len])
                .map_err(|error| diverged(error, None))?;
            self.descend()?;
            if self.steps().is_multiple_of(AVERAGING_PERIOD) || self.steps() == steps {
                let share =
                    self.forgetting.max(4.0 * AVERAGING_PERIOD as f32 / self.steps() as f32);
                let means = self.network.means();
                elementwise!(self.isa, |s| (mean = means) -> (average = self.average) [
                    s.mul_add(mean - average, s.splat(share.min(1.0)), average)
                ]);
            }
        }
        Ok(())
    }

    fn descend(&mut self) -> Result<()> {
        let (isa, len, scales) = (self.isa, self.network.means().len(), &self.candidate.scales);
        let (of_means, of_factors) = self.gradient.split_at_mut(len);
        of_factors.fill(0.0);
        let inputs = scales.len().max(1);
        for (unit, gradient) in self.unscaled.chunks(inputs).zip(of_means.chunks_mut(inputs)) {
            elementwise!(isa, |s| (weight = unit, scale = scales, factor = self.factors) -> (d = gradient, sum = of_factors) [
                d * scale * factor, s.mul_add(d * scale, weight, sum)
            ]);
        }
        let rate = self.schedule.rate * self.rates.factor(self.tape.steps() - 1);
        let decay = self.candidate.decay * rate;
        for (index, (range, size, decays)) in self.tensors.iter().cloned().enumerate() {
            let values = match index == 0 && !scales.is_empty() {
                true => &mut self.unscaled[..],
                false => &mut self.network.means_mut()[range.clone()],
            };
            let sizes = [rate * size, if decays { decay } else { 0.0 }];
            self.optimizers[index].step_and_shrink(values, &self.gradient[range], sizes)?;
        }
        let of_factors = &mut self.optimizers[self.tensors.len()];
        of_factors.step_and_shrink(&mut self.factors, &self.gradient[len..], [rate, decay])?;
        self.scale_first_layer();
        Ok(())
    }

    fn scale_first_layer(&mut self) {
        let (scales, inputs) = (&self.candidate.scales, self.factors.len().max(1));
        let units = self.unscaled.chunks(inputs).zip(self.network.means_mut().chunks_mut(inputs));
        for (unscaled, scaled) in units {
            elementwise!(self.isa, |s| (weight = unscaled, scale = scales, factor = self.factors) -> (_ = scaled) [
                weight * scale * factor
            ]);
        }
    }

    /// The moving average, as a network without noise.
    pub(super) fn averaged(&self) -> Network {
        let mut averaged = self.candidate.shape.clone();
        averaged.means_mut().copy_from_slice(&self.average);
        for (node, place) in self.network.nodes.iter().zip(&self.network.variables.places) {
            let kept = node.family().map_or(1.0, Weights::mean_factor);
            averaged.means_mut()[place.weights.clone()].iter_mut().for_each(|mean| *mean *= kept);
        }
        averaged
    }

    /// The outputs of `network` on the rows that this member leaves out.
    pub(super) fn sums(&self, network: &Network) -> Vec<f32> {
        network.sums((self.examples, &Vec::from_iter(self.left_out.clone())), self.isa)
    }
}

/// Draws weights under which each unit's sum starts with a variance near 1, and lists the tensors.
/// `input` is the mean squared length of a row.
fn initialise(network: &mut Network, input: f32, seed: Seed) -> Vec<(Range<usize>, f32, bool)> {
    let (mut tensors, last) = (Vec::new(), network.nodes.len() - 1);
    for (index, node) in network.nodes.clone().iter().enumerate() {
        let (place, patch) = (network.variables.places[index].clone(), node.patches().len() as f32);
        let squared_length = match node.input.is_learnt {
            true => patch,
            false => input * patch / node.input.len() as f32,
        };
        let size = real::sqrt(1.0 / f64::from(squared_length.max(1e-6))) as f32;
        let size = if node.linear().is_some() { size } else { 0.1 };
        let spread = f32::from(index < last && node.linear().is_some());
        let mut noise = NoiseStream::new(Isa::scalar(), seed, Purpose::Initialise, index as u64, 0);
        for (range, deviation) in [(place.weights.clone(), size), (place.biases.clone(), BIAS_SIZE)]
        {
            let means = &mut network.means_mut()[range];
            noise.normal(means);
            means.iter_mut().for_each(|mean| *mean *= spread * deviation);
        }
        tensors.extend([(place.weights, size, true), (place.biases, BIAS_SIZE, false)]);
    }
    tensors.retain(|(range, ..)| !range.is_empty());
    tensors
}

/// The mean over some rows of the squared length of their scaled features.
fn squared_length(examples: &Examples, scales: &[f32]) -> f32 {
    let (rows, mut buffer) = (Vec::from_iter(0..examples.len().min(64)), Vec::new());
    let squares = examples.get(&rows, &mut buffer).flat_map(|(features, ..)| {
        let scales = scales.iter().chain(core::iter::repeat(&1.0));
        features.iter().zip(scales).map(|(feature, scale)| feature * scale * feature * scale)
    });
    squares.sum::<f32>() / rows.len() as f32
}
