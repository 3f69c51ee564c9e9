//! Steps of Adam on a network, with the same result on any number of threads.
//!
//! A batch is cut into shards by its size alone. Each shard's gradient is computed from nothing,
//! with noise addressed by step and block, and the shards are added in order.

use super::examples::Examples;
use super::schedule::Schedule;
use crate::learn::net::{Network, divergence};
use crate::learn::tape::{Scheme, Streams, Tape, Variables};
use crate::math::compute::Compute;
use crate::math::kernel::{AdamStep, BLOCK, adam, elementwise};
use crate::math::noise::{Purpose, Seed};
use crate::math::simd::{Isa, Simd};
use crate::math::tensor::Buffer;
use alloc::vec::Vec;

const MAX_SHARDS: usize = 16;

/// A network in training.
pub(super) struct Descent<'a> {
    pub network: Network,
    prior: &'a Variables,
    examples: &'a Examples,
    compute: &'a Compute,
    seed: Seed,
    scheme: Scheme,
    spread_rate: f32,
    pub steps: u64,
    workers: Vec<Worker>,
    gradient: Buffer,
    first_moments: Buffer,
    second_moments: Buffer,
}

struct Worker {
    tape: Tape,
    /// A lone worker has one, which it empties after each shard, so that it stays in cache.
    shards: Vec<Shard>,
}

struct Shard {
    /// All zeros between steps.
    gradient: Buffer,
    cost: f64,
}

/// What a step measured, before it moved the weights.
pub(super) struct Measured {
    pub cost: f64,
    pub kl: f64,
}

/// The rows of a step or an evaluation, and where their noise comes from.
#[derive(Clone, Copy)]
struct Job<'a> {
    isa: Isa,
    variables: &'a Variables,
    examples: &'a Examples,
    rows: &'a [u32],
    address: (Seed, Purpose, u64),
}

fn shard_len(rows: usize) -> usize {
    rows.div_ceil(BLOCK).div_ceil(MAX_SHARDS) * BLOCK
}

impl<'a> Descent<'a> {
    pub(super) fn new(
        network: Network,
        prior: &'a Variables,
        examples: &'a Examples,
        schedule: &Schedule,
        seed: Seed,
        compute: &'a Compute,
    ) -> Self {
        let batch = schedule.batch.min(examples.len()).max(1);
        let shards = batch.div_ceil(BLOCK).min(MAX_SHARDS);
        let per_row = network.multiplications();
        let workers = compute.workers_for(shards, per_row.saturating_mul(batch * schedule.samples));
        let blank = || Buffer::zeros(network.variables.gradient_len());
        let Network { nodes, variables, .. } = &network;
        let worker = |_| Worker {
            tape: Tape::new(
                compute.isa,
                nodes,
                variables,
                schedule.scheme,
                schedule.loss,
                schedule.samples,
            ),
            shards: (0..if workers == 1 { 1 } else { shards.div_ceil(workers) })
                .map(|_| Shard { gradient: blank(), cost: 0.0 })
                .collect(),
        };
        Self {
            workers: (0..workers).map(worker).collect(),
            gradient: blank(),
            first_moments: blank(),
            second_moments: blank(),
            scheme: schedule.scheme,
            spread_rate: schedule.spread_rate,
            steps: 0,
            network,
            prior,
            examples,
            compute,
            seed,
        }
    }

    pub(super) fn workers(&self) -> usize {
        self.workers.len()
    }

    /// One step on `mean cost + kl_weight · KL` over the rows of a batch.
    pub(super) fn step(&mut self, rows: &[u32], rate: f32, kl_weight: f32) -> Measured {
        self.steps += 1;
        let cost = self.sweep(rows, Purpose::Train);
        self.workers[0].tape.finish(&self.network.variables, &mut self.gradient);
        let kl = divergence(
            self.compute.isa,
            &self.network,
            self.prior,
            self.scheme,
            kl_weight,
            &mut self.gradient,
        );
        self.update(rate);
        Measured { cost, kl }
    }

    /// The mean cost of `rows` and the KL, as they stand.
    pub(super) fn evaluate(&mut self, rows: &[u32]) -> Measured {
        let kl = divergence(
            self.compute.isa,
            &self.network,
            self.prior,
            self.scheme,
            0.0,
            &mut self.gradient,
        );
        Measured { cost: self.sweep(rows, Purpose::Evaluate), kl }
    }

    /// The mean cost of `rows`. When training, it leaves that cost's gradient too.
    fn sweep(&mut self, rows: &[u32], purpose: Purpose) -> f64 {
        let (isa, address) = (self.compute.isa, (self.seed, purpose, self.steps));
        let job =
            Job { isa, variables: &self.network.variables, examples: self.examples, rows, address };
        let (count, each) =
            (rows.len().div_ceil(shard_len(rows.len())), self.workers[0].shards.len());
        let mut cost = 0.0;
        self.gradient.fill(0.0);
        for first in (0..count).step_by(self.workers.len() * each) {
            self.compute.each(&mut self.workers, |position, Worker { tape, shards }| {
                if first == 0 {
                    tape.prepare(job.variables);
                }
                for (index, shard) in (first + position * each..count).zip(shards) {
                    shard.cost = job.run(
                        index,
                        tape,
                        (purpose == Purpose::Train).then_some(&mut shard.gradient),
                    );
                }
            });
            for shard in
                self.workers.iter_mut().flat_map(|worker| &mut worker.shards).take(count - first)
            {
                cost += shard.cost;
                elementwise!(isa, |s| () -> (total = self.gradient, part = shard.gradient) {
                    [total + part, s.splat(0.0)]
                });
            }
        }
        cost
    }

    fn update(&mut self, rate: f32) {
        let Self {
            network: Network { variables, inits, .. },
            gradient,
            first_moments,
            second_moments,
            ..
        } = self;
        let (isa, len) = (self.compute.isa, variables.len());
        let means = variables.places.iter().zip(&*inits).flat_map(|(place, init)| {
            [(place.weights.clone(), init.weight.step), (place.biases.clone(), init.bias.step)]
        });
        for (range, factor) in means.chain([(len..gradient.len(), self.spread_rate)]) {
            let (first, second) =
                (&mut first_moments[range.clone()], &mut second_moments[range.clone()]);
            let step = AdamStep::new(rate * factor, self.steps);
            adam(isa, step, &mut variables.values[range.clone()], &gradient[range], first, second);
        }
        variables.refresh(isa);
    }
}

impl Job<'_> {
    /// One shard's part of the mean cost.
    fn run(&self, shard: usize, tape: &mut Tape, mut gradient: Option<&mut [f32]>) -> f64 {
        let (len, (seed, purpose, step)) = (shard_len(self.rows.len()), self.address);
        let blocks =
            self.rows.chunks(BLOCK).enumerate().skip(shard * len / BLOCK).take(len / BLOCK);
        let (share, mut total) = (1.0 / self.rows.len() as f32, 0.0);
        let mut buffer = Vec::new();
        for (block, rows) in blocks {
            let examples = self.examples.get(rows, &mut buffer);
            tape.load(
                examples.map(|(features, target, weight)| (features, target, weight * share)),
            );
            let mut streams = Streams::new(self.isa, seed, purpose, step, block);
            let costs = tape.run(self.variables, &mut streams, gradient.as_deref_mut());
            let weighted = |(&row, cost): (&u32, f32)| f64::from(self.examples.weight(row) * cost);
            total += rows.iter().zip(costs).map(weighted).sum::<f64>();
        }
        total / self.rows.len() as f64
    }
}
