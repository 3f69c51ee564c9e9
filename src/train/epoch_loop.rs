//! The epochs of one stage: batches, the learning rate, and keeping the best weights.

use super::descent::Descent;
use super::examples::Examples;
use super::progress::Watcher;
use super::schedule::{Annealing, Schedule};
use super::tradeoff::{Goal, Tradeoff};
use super::{Epoch, Stage};
use crate::base::error::{Result, bail};
use crate::learn::net::Network;
use crate::learn::tape::{Loss, Variables};
use crate::math::compute::Compute;
use crate::math::noise::{NoiseStream, Purpose, Seed};
use crate::math::real;
use alloc::vec::Vec;

/// The caller hears of progress, and can stop, after about so many multiplications.
const WORK_BETWEEN_REPORTS: usize = 1 << 30;
/// The paper evaluates its bound after so many epochs.
const EVALUATION_PERIOD: usize = 5;

/// One stage of training, ready to run.
pub(super) struct EpochLoop<'a> {
    pub stage: Stage,
    pub schedule: &'a Schedule,
    pub examples: &'a Examples,
    pub prior: &'a Variables,
    /// Whether the network has learnt already, so that it may be best left as it is.
    pub starts_learnt: bool,
    pub goal: Goal,
    pub seed: Seed,
    pub compute: &'a Compute,
}

impl EpochLoop<'_> {
    /// Trains `network` until the epochs run out or the watcher stops it, and adds to `history`.
    pub(super) fn run(
        &self,
        network: Network,
        watcher: &mut Watcher,
        history: &mut Vec<Epoch>,
    ) -> Result<Network> {
        let Self { stage, schedule, examples, compute, .. } = *self;
        let seed = self.seed.derive(stage as u64);
        let per_row = network.multiplications();
        let batch = schedule.batch.min(examples.len()).max(1);
        let stretch = batch
            * (WORK_BETWEEN_REPORTS / per_row.saturating_mul(batch * schedule.samples)).max(1);
        let steps = (schedule.epochs as u64).saturating_mul(examples.len().div_ceil(batch) as u64);
        let mut descent = Descent::new(network, self.prior, examples, schedule, seed, compute);
        let mut tradeoff = Tradeoff::new(schedule, self.goal);
        let mut order: Vec<u32> = (0..examples.len() as u32).collect();
        let mut selection = Selection::default();
        let mut latest = None;
        watcher.report(stage, [0, steps], latest);
        if self.starts_learnt {
            self.consider(&mut selection, &mut descent, &order, 0);
        }
        for epoch in 1..=schedule.epochs {
            NoiseStream::new(compute.isa, seed, Purpose::Shuffle, epoch as u64, 0)
                .shuffle(&mut order);
            let (mut loss, mut kl) = (0.0, 0.0);
            for rows in order.chunks(stretch) {
                if watcher.is_stopped {
                    self.consider(&mut selection, &mut descent, &order, schedule.epochs);
                    return Ok(selection.best_or(descent.network));
                }
                compute.enter(descent.workers(), || {
                    for rows in rows.chunks(batch) {
                        let rate = schedule.rate
                            * selection.rate_factor(schedule.annealing, descent.steps, steps);
                        let measured = descent.step(rows, rate, (1.0 / tradeoff.lambda) as f32);
                        tradeoff.observe(&measured);
                        (loss, kl) = (
                            loss + measured.cost * rows.len() as f64 / order.len() as f64,
                            measured.kl,
                        );
                    }
                });
                if !(loss + kl).is_finite() {
                    bail!(
                        Numeric,
                        "training diverged in epoch {epoch}; lower the learning rate, or scale the inputs"
                    );
                }
                watcher.report(stage, [descent.steps, steps], latest);
            }
            let bound = self.estimates_bound().then(|| self.goal.estimate(loss, kl)).flatten();
            let [loss, kl, lambda] = [loss, kl, tradeoff.lambda].map(|figure| figure as f32);
            latest =
                Some(Epoch { stage, loss, kl, lambda, bound: bound.map(|bound| bound as f32) });
            history.extend(latest);
            self.consider(&mut selection, &mut descent, &order, epoch);
        }
        Ok(selection.best_or(descent.network))
    }

    fn estimates_bound(&self) -> bool {
        self.stage == Stage::Posterior && self.schedule.loss == Loss::Error
    }

    /// Evaluates the weights at the start, at the end, and as often as the annealing needs. The bound
    /// holds for all posteriors at once, so choosing one by it is free.
    fn consider(
        &self,
        selection: &mut Selection,
        descent: &mut Descent,
        rows: &[u32],
        epoch: usize,
    ) {
        let halves = self.schedule.annealing == Annealing::Halving;
        let is_due = epoch == 0
            || epoch == self.schedule.epochs
            || (halves && epoch.is_multiple_of(EVALUATION_PERIOD));
        if !is_due || !(halves || self.estimates_bound()) {
            return;
        }
        let measured = descent.evaluate(rows);
        let bound =
            self.goal.estimate(measured.cost, measured.kl).filter(|_| self.estimates_bound());
        // As in the paper, the training loss decides where the bound is missing or vacuous.
        selection.offer(
            bound.filter(|&bound| bound < 1.0).unwrap_or(1.0 + measured.cost),
            &descent.network,
        );
    }
}

/// The best weights so far, and the paper's halving of the learning rate.
#[derive(Default)]
struct Selection {
    best: Option<(f64, Variables)>,
    previous: [Option<f64>; 2],
    halvings: u32,
}

impl Selection {
    fn offer(&mut self, score: f64, network: &Network) {
        if self.previous.iter().all(|previous| previous.is_some_and(|previous| score >= previous)) {
            self.halvings += 1;
        }
        self.previous = [self.previous[1], Some(score)];
        if score < self.best.as_ref().map_or(f64::INFINITY, |best| best.0) {
            self.best = Some((score, network.variables.clone()));
        }
    }

    fn rate_factor(&self, annealing: Annealing, step: u64, steps: u64) -> f32 {
        let factor = match annealing {
            Annealing::Halving => real::exp(-core::f64::consts::LN_2 * f64::from(self.halvings)),
            Annealing::Constant => 1.0,
            Annealing::Cosine => {
                0.5 + 0.5 * real::cos(core::f64::consts::PI * step as f64 / steps as f64)
            }
        };
        factor as f32
    }

    fn best_or(self, last: Network) -> Network {
        match self.best {
            Some((_, variables)) => Network { variables, ..last },
            None => last,
        }
    }
}
