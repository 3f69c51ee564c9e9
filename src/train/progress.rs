//! Telling the caller how far training has come.

use crate::base::error::{Error, ErrorKind};
use crate::base::named::named;
use alloc::format;
use core::ops::ControlFlow;

named! {
    /// A part of a run.
    pub enum Stage {
        /// Fitting on the rows that the bound does not count: the prior, or a hold-out's model.
        Prior = (0, "prior"),
        /// Moving the posterior from the prior, on the bound's rows.
        Posterior = (1, "posterior"),
        /// Measuring the finished model.
        Certificate = (2, "certificate"),
        /// Trying drop rates and τ on the prior's rows, before all else.
        Choice = (3, "choice"),
    }
}

/// What training measured over one epoch. These are estimates: none is a certificate.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Epoch {
    /// Whether the prior or the posterior was being trained.
    pub stage: Stage,
    /// The mean cost of the epoch's batches: the error, or for the ELBO the negative log-likelihood.
    pub loss: f32,
    /// The divergence from the stage's own prior at the end.
    pub kl: f32,
    /// The weight of the loss against the divergence at the end.
    pub lambda: f32,
    /// The bound at that loss and divergence, while a posterior trains on its error.
    pub bound: Option<f32>,
}

/// How far a run has come.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Progress {
    /// What is being done.
    pub stage: Stage,
    /// How many [tries](crate::Trainer::tries) came before this one.
    pub tries_done: u32,
    /// How many of the stage's steps are done.
    pub step: u64,
    /// How many it has.
    pub steps: u64,
    /// The stage's latest whole epoch.
    pub epoch: Option<Epoch>,
}

/// The caller hears of progress, and can stop, after about so many multiplications.
pub(super) const WORK_BETWEEN_REPORTS: usize = 1 << 30;

/// The callback of a run that nobody watches.
pub(super) fn go_on(_: &Progress) -> ControlFlow<()> {
    ControlFlow::Continue(())
}

/// The caller's callback, and whether it has asked to stop.
pub(super) struct Watcher<'a> {
    callback: &'a mut dyn FnMut(&Progress) -> ControlFlow<()>,
    pub attempt: u32,
    pub is_stopped: bool,
    /// The steps done at the latest report.
    pub step: u64,
}

impl<'a> Watcher<'a> {
    pub(super) fn new(callback: &'a mut dyn FnMut(&Progress) -> ControlFlow<()>) -> Self {
        Self { callback, attempt: 0, is_stopped: false, step: 0 }
    }

    pub(super) fn report(&mut self, stage: Stage, [step, steps]: [u64; 2], epoch: Option<Epoch>) {
        let progress = Progress { stage, tries_done: self.attempt, step, steps, epoch };
        self.step = step;
        self.is_stopped |= (self.callback)(&progress).is_break();
    }

    /// Reports a step of one of so many trials as progress of the whole choice.
    pub(super) fn relay(
        &mut self,
        progress: &Progress,
        [trial, trials]: [u64; 2],
    ) -> ControlFlow<()> {
        let [before, all] = [trial, trials].map(|count| progress.steps.saturating_mul(count));
        self.report(Stage::Choice, [before.saturating_add(progress.step), all], None);
        if self.is_stopped { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }
}

/// A trainer's user sets no weight, so one that is not finite has this cause.
pub(super) fn diverged(error: Error, epoch: Option<usize>) -> Error {
    if error.kind() != ErrorKind::Numeric {
        return error;
    }
    let when = epoch.map(|epoch| format!(" in epoch {epoch}")).unwrap_or_default();
    let advice = "lower the learning rate, or scale the inputs";
    Error::new(ErrorKind::Numeric, format!("training diverged{when}; {advice}"))
}
