//! The training of a prior. All that decides it is stored in the model, so that an auditor can
//! repeat it whatever the recipes have since become.

use super::epoch_loop::EpochLoop;
use super::examples::Examples;
use super::plan::Plan;
use super::progress::Watcher;
use super::schedule::Schedule;
use super::tradeoff::Goal;
use super::{Epoch, Stage};
use crate::base::bytes::{Reader, Writer, well_formed};
use crate::base::error::{ModelError, Result};
use crate::data::{Encoding, PriorRows};
use crate::learn::net::Network;
use crate::learn::tape::Loss;
use crate::math::compute::Compute;
use crate::math::noise::Seed;
use crate::runtime::certificate::Inequality;
use alloc::vec::Vec;
use core::ops::ControlFlow;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct PriorTraining {
    schedule: Schedule,
    pub learns_spreads: bool,
    per_class: bool,
    /// One try's share.
    delta: f64,
    inequality: Inequality,
    /// Fewer than the schedule's if the run was stopped.
    steps_done: u64,
}

/// All that a prior may learn from, beside its settings.
#[derive(Clone, Copy)]
pub(crate) struct PriorInputs<'a> {
    pub rows: &'a PriorRows<'a>,
    pub encoding: &'a Encoding,
    pub seed: Seed,
    pub compute: &'a Compute,
}

impl PriorTraining {
    /// `None` if the plan's prior sees no data.
    pub(super) fn of(plan: &Plan) -> Option<Self> {
        Some(Self {
            schedule: plan.prior?,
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
        PriorInputs { rows, encoding, seed, compute }: PriorInputs,
        watcher: &mut Watcher,
        history: &mut Vec<Epoch>,
    ) -> Result<Network> {
        let prior = &self.schedule.anchor.variables(&network)?;
        let examples = &Examples::new(rows.selection(), encoding, self.per_class, compute)?;
        let goal = Goal { units: examples.units, delta: self.delta, inequality: self.inequality };
        let (stage, schedule) = (Stage::Prior, &self.schedule);
        let epochs = EpochLoop {
            stage,
            schedule,
            examples,
            prior,
            starts_learnt: false,
            goal,
            seed,
            compute,
        };
        let mut network = epochs.run(network, watcher, history)?;
        for index in 0..network.variables.len() {
            network.variables.set_spread(index, network.spreads()[index] * schedule.narrowing);
        }
        self.steps_done = watcher.step;
        Ok(network)
    }

    /// Repeats a stored training, and stops where it stopped.
    pub(crate) fn repeat(mut self, network: Network, inputs: PriorInputs) -> Result<Network> {
        let is_regression = inputs.encoding.options.regress;
        well_formed(match self.schedule.loss {
            Loss::Error | Loss::Softmax => !is_regression,
            Loss::Squared { .. } => is_regression && network.outputs() == 1,
            Loss::Outputs => false,
        })?;
        self.schedule.check(&network.nodes)?;
        let last = self.steps_done;
        let mut watch = |progress: &super::Progress| match progress.step < last {
            true => ControlFlow::Continue(()),
            false => ControlFlow::Break(()),
        };
        self.train(network, inputs, &mut Watcher::new(&mut watch), &mut Vec::new())
    }

    pub(crate) fn read(bytes: &[u8]) -> Result<Self, ModelError> {
        let reader = &mut Reader::new(bytes);
        let training = Self {
            schedule: Schedule::read(reader)?,
            learns_spreads: reader.flag()?,
            per_class: reader.flag()?,
            delta: reader.f64()?,
            inequality: reader.choice()?,
            steps_done: reader.u64()?,
        };
        reader.finish().map(|()| training)
    }

    pub(crate) fn to_bytes(self) -> Vec<u8> {
        let mut writer = Writer::default();
        self.schedule.write(&mut writer);
        writer.flag(self.learns_spreads).flag(self.per_class);
        writer.f64(self.delta).u8(self.inequality as u8).u64(self.steps_done);
        writer.finish()
    }
}
