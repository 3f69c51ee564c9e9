//! A batch on several threads, with the same result on any number of them.
//!
//! A batch is cut into shards by its size alone. Each shard's gradient is computed from nothing,
//! with noise addressed by step and block, and the shards are added in order.

use super::block_tape::BlockTape;
use super::streams::Streams;
use super::variables::Variables;
use crate::learn::examples::Examples;
use crate::math::compute::Compute;
use crate::math::kernel::{BLOCK, elementwise};
use crate::math::noise::{Purpose, Seed};
use crate::math::simd::Simd;
use crate::math::tensor::Buffer;
use alloc::vec::Vec;

const MAX_SHARDS: usize = 16;

/// What one thread works with.
pub(super) struct ShardWorker {
    tape: BlockTape,
    /// Where packed features are spread out.
    features: Vec<f32>,
    shards: Vec<Shard>,
}

struct Shard {
    /// All zeros between steps. It is empty until a gradient is asked for.
    gradient: Buffer,
    cost: f64,
}

/// The rows of a step or an evaluation, and where their noise comes from.
#[derive(Clone, Copy)]
pub(super) struct Sweep<'a> {
    pub compute: &'a Compute,
    pub variables: &'a Variables,
    pub examples: &'a Examples,
    pub rows: &'a [usize],
    pub address: (Seed, Purpose, u64),
}

fn shard_len(rows: usize) -> usize {
    rows.div_ceil(BLOCK).div_ceil(MAX_SHARDS).max(1) * BLOCK
}

/// How many shards a batch of so many rows has.
pub(super) fn count(rows: usize) -> usize {
    rows.div_ceil(shard_len(rows))
}

impl ShardWorker {
    pub(super) fn new(tape: BlockTape) -> Self {
        Self { tape, features: Vec::new(), shards: Vec::new() }
    }

    fn make_room(&mut self, shards: usize, gradient_len: usize) {
        let most = shards.max(self.shards.len());
        self.shards.resize_with(most, || Shard { gradient: Buffer::default(), cost: 0.0 });
        for shard in
            self.shards[..shards].iter_mut().filter(|shard| shard.gradient.len() < gradient_len)
        {
            shard.gradient = Buffer::zeros(gradient_len);
        }
    }
}

impl Sweep<'_> {
    /// The mean cost of the rows. It writes that cost's gradient too, if there is room for one.
    pub(super) fn run(&self, workers: &mut [ShardWorker], mut gradient: Option<&mut [f32]>) -> f64 {
        let (count, wants_gradient) = (count(self.rows.len()), gradient.is_some());
        // A lone worker empties its one shard each time, so that the shard stays in cache.
        let each = if workers.len() == 1 { 1 } else { count.div_ceil(workers.len()) };
        let gradient_len = gradient.as_deref().map_or(0, <[f32]>::len);
        workers.iter_mut().for_each(|worker| worker.make_room(each, gradient_len));
        gradient.iter_mut().for_each(|gradient| gradient.fill(0.0));
        let (mut cost, mut done) = (0.0, 0);
        if let [ShardWorker { tape, features, .. }] = workers {
            // The total is still zero, so the first shard needs no buffer of its own.
            tape.prepare(self.variables);
            (cost, done) = (self.run_shard(0, tape, features, gradient.as_deref_mut()), 1);
        }
        for first in (done..count).step_by(workers.len() * each) {
            self.compute.each(workers, |position, ShardWorker { tape, features, shards }| {
                if first == 0 {
                    tape.prepare(self.variables);
                }
                for (index, shard) in (first + position * each..count).zip(&mut shards[..each]) {
                    let gradient = wants_gradient.then_some(&mut shard.gradient[..]);
                    shard.cost = self.run_shard(index, tape, features, gradient);
                }
            });
            let shards = workers.iter_mut().flat_map(|worker| &mut worker.shards[..each]);
            for shard in shards.take(count - first) {
                cost += shard.cost;
                let Some(gradient) = &mut gradient else { continue };
                elementwise!(self.compute.isa, |s| () -> (total = gradient, part = shard.gradient) {
                    [total + part, s.splat(0.0)]
                });
            }
        }
        if let Some(gradient) = gradient {
            workers[0].tape.finish(self.variables, gradient);
        }
        cost
    }

    /// One shard's part of the mean cost.
    fn run_shard(
        &self,
        shard: usize,
        tape: &mut BlockTape,
        buffer: &mut Vec<f32>,
        mut gradient: Option<&mut [f32]>,
    ) -> f64 {
        let (len, (seed, purpose, step)) = (shard_len(self.rows.len()), self.address);
        let blocks =
            self.rows.chunks(BLOCK).enumerate().skip(shard * len / BLOCK).take(len / BLOCK);
        let (share, weights, mut total) =
            (1.0 / self.rows.len() as f32, self.examples.weights(), 0.0);
        for (block, rows) in blocks {
            let examples = self.examples.get(rows, buffer);
            tape.load(
                examples.map(|(features, targets, weight)| (features, targets, weight * share)),
            );
            let mut streams = Streams::new(self.compute.isa, seed, purpose, step, block);
            let costs = tape.run(self.variables, &mut streams, gradient.as_deref_mut());
            total += rows
                .iter()
                .zip(costs)
                .map(|(&row, cost)| f64::from(weights[row] * cost))
                .sum::<f64>();
        }
        total / self.rows.len() as f64
    }
}
