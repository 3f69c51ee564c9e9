//! The epochs of one stage: batches, the learning rate, and keeping the best weights.

use super::descent::{Descent, LossAndKl};
use super::progress::Watcher;
use super::schedule::Schedule;
use super::tradeoff::{Goal, Tradeoff};
use super::{Annealing, Epoch, Stage};
use crate::base::error::{Error, ErrorKind, Result};
use crate::learn::net::Network;
use crate::learn::{Divergence, Examples, RateSchedule, StandardLoss, Tape};
use crate::math::Kernels;
use crate::math::compute::Compute;
use crate::math::noise::{NoiseStream, Purpose, Seed};
use alloc::boxed::Box;
use alloc::format;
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
        let seed = self.seed.derive(stage as u64);
        let batch = schedule.batch.min(examples.len()).max(1);
        let work = network.multiplications().saturating_mul(batch * schedule.samples);
        let rows_between_reports = batch * (WORK_BETWEEN_REPORTS / work).max(1);
        let steps = (schedule.epochs as u64).saturating_mul(examples.len().div_ceil(batch) as u64);
        let tape = Tape::new(&network, schedule.scheme, schedule.samples, schedule.loss, seed)?;
        let kernels = Kernels(compute.isa);
        let mut state = LoopState {
            descent: Descent::new(
                network,
                self.divergence,
                examples,
                schedule.spread_rate,
                kernels,
            ),
            tape: tape.compute(compute).mixed_precision(!schedule.full_precision),
            rates: schedule.annealing.over(steps),
            best: None,
        };
        let mut tradeoff = Tradeoff::new(schedule, self.goal);
        let mut order: Vec<usize> = (0..examples.len()).collect();
        let mut latest = None;
        watcher.report(stage, [0, steps], latest);
        if self.starts_learnt {
            self.consider(&mut state, &order, 0)?;
        }
        for epoch in 1..=schedule.epochs {
            NoiseStream::new(compute.isa, seed, Purpose::Shuffle, epoch as u64, 0)
                .shuffle(&mut order);
            let (mut loss, mut kl) = (0.0, 0.0);
            for rows in order.chunks(rows_between_reports) {
                if watcher.is_stopped {
                    self.consider(&mut state, &order, schedule.epochs)?;
                    return Ok(state.finish());
                }
                let LoopState { descent, tape, rates, .. } = &mut state;
                let run_batches = |tape: &mut Tape| {
                    for rows in rows.chunks(batch) {
                        let rate = schedule.rate * rates.factor(tape.steps());
                        let terms =
                            descent.step(tape, rows, rate, (1.0 / tradeoff.lambda) as f32)?;
                        tradeoff.observe(&terms);
                        loss += terms.loss * rows.len() as f64 / order.len() as f64;
                        kl = terms.kl;
                    }
                    Ok(())
                };
                tape.scope(batch, run_batches).map_err(|error| diverged(error, epoch))?;
                watcher.report(stage, [tape.steps(), steps], latest);
            }
            let bound = self.estimates_bound().then(|| self.goal.estimate(loss, kl)).flatten();
            let [loss, kl, lambda] = [loss, kl, tradeoff.lambda].map(|figure| figure as f32);
            latest =
                Some(Epoch { stage, loss, kl, lambda, bound: bound.map(|bound| bound as f32) });
            history.extend(latest);
            self.consider(&mut state, &order, epoch)?;
        }
        Ok(state.finish())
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
        let LossAndKl { loss, kl } = terms.map_err(|error| diverged(error, epoch))?;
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

impl LoopState<'_> {
    fn finish(self) -> Network {
        self.best.map_or(self.descent.network, |(_, network)| network)
    }
}

/// A trainer's user sets no weight, so one that is not finite has this cause.
fn diverged(error: Error, epoch: usize) -> Error {
    if error.kind() != ErrorKind::Numeric {
        return error;
    }
    let advice = "lower the learning rate, or scale the inputs";
    Error::new(ErrorKind::Numeric, format!("training diverged in epoch {epoch}; {advice}"))
}
