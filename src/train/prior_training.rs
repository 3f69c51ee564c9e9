//! The training of a prior. All that decides it is stored in the model, so that an auditor can
//! repeat it whatever the recipes have since become.

use super::convolutional::ConvolutionalRun;
use super::epoch_loop::EpochLoop;
use super::plan::Plan;
pub(super) use super::prior_inputs::PriorInputs;
use super::progress::Watcher;
use super::schedule::Schedule;
use super::tradeoff::Goal;
use super::validated::Validation;
use super::{Epoch, Stage};
use crate::base::bytes::well_formed;
use crate::base::error::Result;
use crate::guarantee::audit::Learnt;
use crate::learn::net::Network;
use crate::learn::{Examples, StandardLoss};
use crate::runtime::certificate::Inequality;
use alloc::vec::Vec;
use core::ops::ControlFlow;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct PriorTraining {
    pub(super) schedule: Schedule,
    pub(super) validation: Option<Validation>,
    pub learns_spreads: bool,
    pub(super) per_class: bool,
    /// One try's share.
    pub(super) delta: f64,
    pub(super) inequality: Inequality,
    /// Fewer than the schedule's if the run was stopped.
    pub(super) steps_done: u64,
}

impl PriorTraining {
    /// `None` if the plan's prior sees no data.
    pub(super) fn of(plan: &Plan) -> Option<Self> {
        Some(Self {
            schedule: plan.prior?,
            validation: plan.validation,
            learns_spreads: plan.style.learns_spreads,
            per_class: plan.terms.per_class,
            delta: plan.terms.delta / f64::from(plan.terms.tries),
            inequality: plan.terms.inequality,
            steps_done: 0,
        })
    }

    /// Trains a freshly initialised network, and notes how far that went.
    pub(super) fn train(
        &mut self,
        network: Network,
        inputs: PriorInputs,
        watcher: &mut Watcher,
        history: &mut Vec<Epoch>,
    ) -> Result<Learnt> {
        let learnt = match self.validation {
            Some(validation) if self.schedule.normalises => {
                let goal = self.goal(inputs.rows.units() as u64);
                let run = ConvolutionalRun::new(&network, inputs, self.per_class, goal)?;
                run.train(validation, &self.schedule, (watcher, history))?
            }
            Some(validation) => validation.train(
                (&self.schedule, self.per_class),
                &network,
                inputs,
                (watcher, history),
            )?,
            None => self.train_with_noise(network, inputs, watcher, history)?.into(),
        };
        self.steps_done = watcher.step;
        Ok(learnt)
    }

    fn goal(&self, units: u64) -> Goal {
        Goal { units, delta: self.delta, inequality: self.inequality, expected_error: None }
    }

    fn train_with_noise(
        &self,
        network: Network,
        PriorInputs { rows, encoding, seed, compute }: PriorInputs,
        watcher: &mut Watcher,
        history: &mut Vec<Epoch>,
    ) -> Result<Network> {
        let divergence =
            &self.schedule.anchor.divergence(&network)?.estimator(self.schedule.scheme);
        let examples =
            &Examples::preprocessed(rows.selection(), encoding, self.per_class, compute)?;
        let goal = self.goal(examples.units());
        let (stage, schedule) = (Stage::Prior, &self.schedule);
        let epochs = EpochLoop {
            stage,
            schedule,
            examples,
            divergence,
            starts_learnt: false,
            goal,
            seed,
            compute,
        };
        let mut network = epochs.run(network, watcher, history)?;
        for index in 0..network.variables.len() {
            network.variables.set_spread(index, network.spreads()[index] * schedule.narrowing);
        }
        Ok(network)
    }

    /// Repeats a stored training, and stops where it stopped.
    pub(crate) fn repeat(mut self, network: Network, inputs: PriorInputs) -> Result<Learnt> {
        let is_regression = inputs.encoding.options.regress;
        well_formed(match self.schedule.loss {
            StandardLoss::ZeroOne | StandardLoss::CrossEntropy => !is_regression,
            StandardLoss::Squared { .. } => is_regression && network.outputs() == 1,
            StandardLoss::Linear => false,
        })?;
        self.schedule.check(&network.nodes)?;
        let last = self.steps_done;
        let mut watch = |progress: &super::Progress| match progress.stage != Stage::Prior
            || progress.step < last
        {
            true => ControlFlow::Continue(()),
            false => ControlFlow::Break(()),
        };
        self.train(network, inputs, &mut Watcher::new(&mut watch), &mut Vec::new())
    }
}
