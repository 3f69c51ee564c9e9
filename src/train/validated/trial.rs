//! One candidate's members, which take their steps together and stop together.

use super::candidates::Candidate;
use super::folds::Folds;
use super::member::Member;
use crate::base::error::Result;
use crate::learn::net::Network;
use crate::math::compute::Compute;
use crate::math::noise::Seed;
use crate::train::calibration::Fit;
use crate::train::schedule::Schedule;
use alloc::vec::Vec;

/// A trial ends when so many checks in a row have found nothing better.
const PATIENCE: usize = 6;

pub(super) struct Trial<'a> {
    folds: &'a Folds<'a>,
    /// One for each fold, and then perhaps one that leaves nothing out.
    members: Vec<Member<'a>>,
    /// How many of them, from the end, make up the result.
    kept: usize,
    best: Option<TrialResult>,
    checks_since_best: usize,
}

/// A candidate at the step where it did best.
pub(super) struct TrialResult {
    /// Their mean output is the candidate's.
    pub networks: Vec<Network>,
    /// The outputs on the folds' rows.
    pub sums: Vec<f32>,
    pub fit: Fit,
}

impl<'a> Trial<'a> {
    /// Unless it `keeps_folds`, the result is one more member, which learns from every row.
    pub(super) fn new(
        candidate: &'a Candidate,
        (folds, keeps_folds): (&'a Folds<'a>, bool),
        schedule: &'a Schedule,
        seed: Seed,
        compute: &Compute,
    ) -> Result<Self> {
        let spans = folds.spans.iter().cloned().chain((!keeps_folds).then_some(0..0));
        let member = |(index, span)| {
            Member::new(candidate, (folds, span), schedule, seed.derive(index), compute)
        };
        let members = (0..).zip(spans).map(member).collect::<Result<Vec<_>>>()?;
        let kept = if keeps_folds { members.len() } else { 1 };
        Ok(Self { folds, members, kept, best: None, checks_since_best: 0 })
    }

    /// The multiplications of one step's forward passes.
    pub(super) fn work(&self) -> usize {
        self.members.iter().map(Member::work).sum()
    }

    pub(super) fn goes_on(&self) -> bool {
        self.checks_since_best < PATIENCE
    }

    /// Validates the members, and keeps them if they are the best so far. It gives the best loss.
    pub(super) fn check(&mut self) -> f32 {
        if self.goes_on() {
            let now = self.result();
            self.checks_since_best += 1;
            if self.best.as_ref().is_none_or(|best| now.fit.squared_error < best.fit.squared_error)
            {
                (self.best, self.checks_since_best) = (Some(now), 0);
            }
        }
        self.best.as_ref().map_or(f32::MAX, |best| best.fit.squared_error as f32)
    }

    fn result(&self) -> TrialResult {
        let mut networks: Vec<_> = self.members.iter().map(Member::averaged).collect();
        let sums = self.members.iter().zip(&networks).flat_map(|(own, network)| own.sums(network));
        let sums: Vec<_> = sums.collect();
        let guess = self.best.as_ref().map_or(1.0, |best| best.fit.factor);
        let fit = self.folds.validated(&sums).fit(guess);
        let networks = networks.split_off(networks.len() - self.kept);
        TrialResult { networks, sums, fit }
    }

    pub(super) fn finish(mut self) -> TrialResult {
        self.best.take().unwrap_or_else(|| self.result())
    }
}

/// Brings the members of all trials that go on to this step.
pub(super) fn advance(trials: &mut [Trial], step: u64, compute: &Compute) -> Result<()> {
    let members = trials.iter_mut().filter(|trial| trial.goes_on());
    let mut tasks: Vec<_> =
        members.flat_map(|trial| &mut trial.members).map(|member| (member, Ok(()))).collect();
    let run = |(member, result): &mut (&mut Member, Result<()>)| *result = member.advance(step);
    match compute.threads() {
        1 => tasks.iter_mut().for_each(run),
        _ => compute.each(&mut tasks, |_, task| run(task)),
    }
    tasks.into_iter().try_for_each(|(_, result)| result)
}
