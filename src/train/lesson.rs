//! The training of a prior. All that decides it is stored in the model, so that an auditor can
//! repeat it whatever the recipes have since become.

use super::examples::Examples;
use super::objective::Goal;
use super::plan::{Anchor, Plan, Schedule};
use super::progress::Watcher;
use super::stage::Course;
use super::{Epoch, Stage};
use crate::bytes::{Reader, Writer, well_formed};
use crate::certificate::Inequality;
use crate::compute::Compute;
use crate::data::{Encoding, PriorRows};
use crate::error::{ModelError, Result};
use crate::net::Network;
use crate::noise::Seed;
use crate::tape::{Loss, Rule, Scheme};
use alloc::vec::Vec;
use core::ops::ControlFlow;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Lesson {
    schedule: Schedule,
    pub learns_spreads: bool,
    per_class: bool,
    /// One try's share.
    delta: f64,
    inequality: Inequality,
    /// Fewer than the schedule's if the run was stopped.
    steps_done: u64,
}

/// All that a prior may learn from, beside its lesson.
#[derive(Clone, Copy)]
pub(crate) struct Material<'a> {
    pub rows: &'a PriorRows<'a>,
    pub encoding: &'a Encoding,
    pub seed: Seed,
    pub compute: &'a Compute,
}

impl Lesson {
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
    pub(super) fn teach(
        &mut self,
        network: Network,
        Material { rows, encoding, seed, compute }: Material,
        watcher: &mut Watcher,
        history: &mut Vec<Epoch>,
    ) -> Result<Network> {
        let prior = &self.schedule.anchor.variables(&network)?;
        let examples =
            &Examples::new(rows.dataset(), rows.indices(), encoding, self.per_class, compute)?;
        let goal = Goal { units: examples.units, delta: self.delta, inequality: self.inequality };
        let (stage, schedule) = (Stage::Prior, &self.schedule);
        let course = Course { stage, schedule, examples, prior, goal, seed, compute };
        let mut network = course.run(network, watcher, history)?;
        for index in 0..network.variables.len() {
            network.variables.set_spread(index, network.spreads()[index] * schedule.narrowing);
        }
        self.steps_done = watcher.step;
        Ok(network)
    }

    /// Teaches a stored lesson again, and stops where it stopped.
    pub(crate) fn repeat(mut self, network: Network, material: Material) -> Result<Network> {
        let is_regression = material.encoding.options.regress;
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
        self.teach(network, material, &mut Watcher::new(&mut watch), &mut Vec::new())
    }

    pub(crate) fn read(bytes: &[u8]) -> Result<Self, ModelError> {
        let reader = &mut Reader::new(bytes);
        let lesson = Self {
            schedule: read_schedule(reader)?,
            learns_spreads: reader.flag()?,
            per_class: reader.flag()?,
            delta: reader.f64()?,
            inequality: reader.choice()?,
            steps_done: reader.u64()?,
        };
        reader.finish().map(|()| lesson)
    }

    pub(crate) fn to_bytes(self) -> Vec<u8> {
        let mut writer = Writer::default();
        write_schedule(self.schedule, &mut writer);
        writer.flag(self.learns_spreads).flag(self.per_class);
        writer.f64(self.delta).u8(self.inequality as u8).u64(self.steps_done);
        writer.finish()
    }
}

fn read_schedule(reader: &mut Reader) -> Result<Schedule, ModelError> {
    let size = |reader: &mut Reader| Ok(usize::try_from(reader.u64()?).unwrap_or(usize::MAX));
    Ok(Schedule {
        objective: reader.choice()?,
        loss: match reader.u8()? {
            0 => Loss::Error,
            1 => Loss::Outputs,
            2 => Loss::Softmax,
            3 => Loss::Squared { precision: reader.f32()? },
            _ => return Err(ModelError::Malformed),
        },
        scheme: Scheme {
            aggregates: reader.flag()?,
            sampling: reader.choice()?,
            rule: match reader.u8()? {
                0 => Rule::Pathwise,
                1 => Rule::WeightScores,
                2 => Rule::SignScores { baseline: reader.flag()?, summed: reader.flag()? },
                3 => Rule::Exact,
                4 => Rule::Tree { is_exact: reader.flag()? },
                _ => return Err(ModelError::Malformed),
            },
        },
        samples: size(reader)?,
        epochs: size(reader)?,
        batch: size(reader)?,
        rate: reader.f32()?,
        spread_rate: reader.f32()?,
        annealing: reader.choice()?,
        lambda: reader.optional(Reader::f64)?,
        kl_discount: reader.f64()?,
        narrowing: reader.f32()?,
        anchor: match reader.u8()? {
            0 => Anchor::Start,
            1 => Anchor::LengthScale(reader.f32()?),
            2 => Anchor::WeightDecay(reader.f32()?),
            _ => return Err(ModelError::Malformed),
        },
    })
}

fn write_schedule(schedule: Schedule, writer: &mut Writer) {
    writer.u8(schedule.objective as u8);
    match schedule.loss {
        Loss::Error => writer.u8(0),
        Loss::Outputs => writer.u8(1),
        Loss::Softmax => writer.u8(2),
        Loss::Squared { precision } => writer.u8(3).f32(precision),
    };
    writer.flag(schedule.scheme.aggregates).u8(schedule.scheme.sampling as u8);
    match schedule.scheme.rule {
        Rule::Pathwise => writer.u8(0),
        Rule::WeightScores => writer.u8(1),
        Rule::SignScores { baseline, summed } => writer.u8(2).flag(baseline).flag(summed),
        Rule::Exact => writer.u8(3),
        Rule::Tree { is_exact } => writer.u8(4).flag(is_exact),
    };
    writer.u64(schedule.samples as u64).u64(schedule.epochs as u64).u64(schedule.batch as u64);
    writer.f32(schedule.rate).f32(schedule.spread_rate).u8(schedule.annealing as u8);
    writer.optional(schedule.lambda, Writer::f64).f64(schedule.kl_discount).f32(schedule.narrowing);
    match schedule.anchor {
        Anchor::Start => writer.u8(0),
        Anchor::LengthScale(scale) => writer.u8(1).f32(scale),
        Anchor::WeightDecay(decay) => writer.u8(2).f32(decay),
    };
}
