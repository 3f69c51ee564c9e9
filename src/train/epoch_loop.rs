//! The epochs of one stage: batches, the learning rate, and keeping the best weights.

use super::descent::{Descent, LossAndKl};
use super::progress::Watcher;
use super::progress::{WORK_BETWEEN_REPORTS, diverged};
use super::schedule::Schedule;
use super::tradeoff::{Goal, Tradeoff};
use super::{Annealing, Epoch, Stage};
use crate::base::error::Result;
use crate::learn::augmentation::Augmentation;
use crate::learn::net::Network;
use crate::learn::tape::StemTraining;
use crate::learn::{Divergence, Examples, RateSchedule, StandardLoss, Tape};
use crate::math::Kernels;
use crate::math::compute::Compute;
use crate::math::noise::{NoiseStream, Purpose, Seed};
use alloc::boxed::Box;
use alloc::vec::Vec;

/// The paper evaluates its bound after so many epochs.
const EVALUATION_PERIOD: usize = 5;
/// Batch normalisation ends with the statistics of so many rows. The split has shuffled them.
const NORMALISING_ROWS: usize = 4096;

/// One stage of training, ready to run.
pub(super) struct EpochLoop<'a> {
    pub stage: Stage,
    pub schedule: &'a Schedule,
    pub examples: &'a Examples,
    /// From the stage's own prior.
    pub divergence: &'a Divergence,
    /// Whether the network has learnt already, so that it may be best left as it is.
    pub starts_learnt: bool,
    pub goal: Goal,
    pub seed: Seed,
    pub compute: &'a Compute,
}

/// All that changes as the epochs go by.
struct LoopState<'a> {
    descent: Descent<'a>,
    tape: Tape,
    rates: Box<dyn RateSchedule + Send + Sync>,
    /// The best weights that were evaluated, with their score.
    best: Option<(f64, Network)>,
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
        let seed = self.stage_seed();
        let batch = schedule.batch.min(examples.len()).max(1);
        let work = network.multiplications().saturating_mul(batch * schedule.samples);
        let rows_between_reports = batch * (WORK_BETWEEN_REPORTS / work).max(1);
        let steps = (schedule.epochs as u64).saturating_mul(examples.len().div_ceil(batch) as u64);
        let (tape, kernels) = (self.tape(&network, false)?, Kernels(compute.isa));
        let mut state = LoopState {
            descent: Descent::new(network, self.divergence, examples, schedule, kernels),
            tape,
            rates: schedule.annealing.over(steps),
            best: None,
        };
        let mut tradeoff = Tradeoff::new(schedule, self.goal);
        let mut order: Vec<usize> = (0..examples.len()).collect();
        let (mut latest, mut steps_done) = (None, 0);
        watcher.report(stage, [0, steps], latest);
        if self.starts_learnt {
            self.consider(&mut state, &order, 0)?;
        }
        for epoch in 1..=schedule.epochs {
            // The last epoch is always on the stage's own loss.
            let warms_up = epoch <= schedule.likelihood_epochs && epoch < schedule.epochs;
            let mut warming =
                warms_up.then(|| self.tape(&state.descent.network, true)).transpose()?;
            NoiseStream::new(compute.isa, seed, Purpose::Shuffle, epoch as u64, 0)
                .shuffle(&mut order);
            let (mut loss, mut kl) = (0.0, 0.0);
            for rows in order.chunks(rows_between_reports) {
                if watcher.is_stopped {
                    self.consider(&mut state, &order, schedule.epochs)?;
                    return Ok(self.finish(state));
                }
                let LoopState { descent, tape, rates, .. } = &mut state;
                let tape = warming.as_mut().unwrap_or(tape);
                tape.set_stem(self.stem(epoch));
                tape.set_steps(steps_done);
                let run_batches = |tape: &mut Tape| {
                    for rows in rows.chunks(batch) {
                        let rate = schedule.rate * rates.factor(tape.steps());
                        let terms =
                            descent.step(tape, rows, rate, (1.0 / tradeoff.lambda) as f32)?;
                        if !warms_up {
                            tradeoff.observe(&terms);
                        }
                        loss += terms.loss * rows.len() as f64 / order.len() as f64;
                        kl = terms.kl;
                    }
                    Ok(())
                };
                tape.scope(batch, run_batches).map_err(|error| diverged(error, Some(epoch)))?;
                steps_done = tape.steps();
                watcher.report(stage, [steps_done, steps], latest);
            }
            let has_bound = self.estimates_bound() && !warms_up;
            let bound = has_bound.then(|| self.goal.estimate(loss, kl)).flatten();
            let [loss, kl, lambda] = [loss, kl, tradeoff.lambda].map(|figure| figure as f32);
            latest =
                Some(Epoch { stage, loss, kl, lambda, bound: bound.map(|bound| bound as f32) });
            history.extend(latest);
            self.consider(&mut state, &order, epoch)?;
        }
        Ok(self.finish(state))
    }

    fn stage_seed(&self) -> Seed {
        self.seed.derive(self.stage as u64)
    }

    /// A tape for the stage's loss, or for the cross-entropy that it `warms_up` on.
    fn tape(&self, network: &Network, warms_up: bool) -> Result<Tape> {
        let mut schedule = *self.schedule;
        if warms_up {
            (schedule.scheme.aggregates, schedule.loss) = (false, StandardLoss::CrossEntropy);
        }
        Ok(schedule.tape(network, self.stage_seed())?.compute(self.compute))
    }

    fn stem(&self, epoch: usize) -> StemTraining {
        let Schedule { augmentation, epochs, plain_epochs, .. } = *self.schedule;
        let is_plain = epochs - epoch < plain_epochs;
        StemTraining {
            augmentation: if is_plain { Augmentation::NONE } else { augmentation },
            normalises: self.schedule.normalises,
            drop_rate: self.schedule.stem_drop_rate,
        }
    }

    /// The best weights, or else the last, as they work without batch normalisation.
    fn finish(&self, LoopState { descent, tape, best, .. }: LoopState) -> Network {
        let mut network = best.map_or(descent.network, |(_, network)| network);
        if self.schedule.normalises {
            let rows = Vec::from_iter(0..self.examples.len().min(NORMALISING_ROWS));
            tape.fold_normalisation(&mut network, self.examples, &rows);
        }
        network
    }

    fn estimates_bound(&self) -> bool {
        self.stage == Stage::Posterior && self.schedule.loss == StandardLoss::ZeroOne
    }

    /// Evaluates the weights at the start, at the end, and as often as the annealing needs. The bound
    /// holds for all posteriors at once, so choosing one by it is free.
    fn consider(&self, state: &mut LoopState, rows: &[usize], epoch: usize) -> Result<()> {
        let halves = self.schedule.annealing == Annealing::Halving;
        let is_due = epoch == 0
            || epoch == self.schedule.epochs
            || (halves && epoch.is_multiple_of(EVALUATION_PERIOD));
        if !is_due || !(halves || self.estimates_bound()) {
            return Ok(());
        }
        let terms = state.descent.evaluate(&mut state.tape, rows);
        let LossAndKl { loss, kl } = terms.map_err(|error| diverged(error, Some(epoch)))?;
        let bound = self.goal.estimate(loss, kl).filter(|_| self.estimates_bound());
        // As in the paper, the training loss decides where the bound is missing or vacuous.
        let score = bound.filter(|&bound| bound < 1.0).unwrap_or(1.0 + loss);
        state.rates.observe(score);
        if state.best.as_ref().is_none_or(|best| score < best.0) {
            state.best = Some((score, state.descent.network.clone()));
        }
        Ok(())
    }
}
