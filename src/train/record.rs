//! The record of a prior's training, as a model file keeps it.

use super::prior_training::PriorTraining;
use super::schedule::Schedule;
use super::stored::Stored;
use super::validated::Validation;
use crate::base::bytes::{ByteReader, SectionWriter, Sections, Tag};
use crate::base::error::{ModelError, Result, bail};
use crate::learn::tape::GradientRule;
use crate::runtime::graph::Node;
use alloc::vec::Vec;

/// The settings, each in a section of its own within this one.
const SCHEDULE: Tag = Tag::required(0);
/// All else that [`PriorTraining`] holds.
const RUN: Tag = Tag::required(1);
/// Stands alone, and is empty, if the caller's own code trained the prior.
const BY_CALLER: Tag = Tag::required(2);
/// If validation stopped and chose networks without noise, what it was free to choose.
const VALIDATION: Tag = Tag::required(3);

/// The record of a prior that no [`Trainer`](super::Trainer) trained.
pub(super) fn by_caller() -> Vec<u8> {
    let mut sections = SectionWriter::default();
    sections.start(BY_CALLER);
    sections.finish()
}

impl PriorTraining {
    pub(super) fn to_bytes(self) -> Vec<u8> {
        let mut sections = SectionWriter::default();
        sections.start(SCHEDULE).raw(&self.schedule.to_bytes());
        let run = sections.start(RUN).flag(self.learns_spreads).flag(self.per_class);
        run.f64(self.delta).u8(self.inequality as u8).u64(self.steps_done);
        if let Some(Validation { free_layers, max_weights, is_prior }) = self.validation {
            let section = sections.start(VALIDATION);
            section.optional(free_layers, |writer, activation| writer.u8(activation as u8));
            max_weights.write(section).flag(is_prior);
        }
        sections.finish()
    }

    pub(super) fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let sections = Sections::new(bytes, &[SCHEDULE, RUN, BY_CALLER, VALIDATION])?;
        if sections.get(BY_CALLER).is_some() {
            bail!(Model, "its maker's own code did it, and a model file holds no code");
        }
        let schedule = sections.read(SCHEDULE, |reader| Schedule::from_bytes(reader.rest()))?;
        let validation = sections.optional(VALIDATION, |reader| {
            let (free_layers, max_weights) =
                (reader.optional(ByteReader::choice)?, Stored::read(reader)?);
            Ok(Validation { free_layers, max_weights, is_prior: reader.flag()? })
        })?;
        Ok(Self { validation, ..sections.read(RUN, |reader| Self::read_run(schedule, reader))? })
    }

    /// Format 1 has the first 13 settings in a row, without tags. That is frozen.
    pub(super) fn from_format_1(bytes: &[u8], nodes: &[Node]) -> Result<Self, ModelError> {
        let (reader, mut schedule) = (&mut ByteReader::new(bytes), Schedule::PAPER);
        macro_rules! read {
            ($($name:ident)*) => {$(schedule.$name = Stored::read(reader)?;)*};
        }
        read!(objective loss scheme samples epochs batch rate spread_rate annealing);
        read!(lambda kl_discount narrowing anchor);
        // The first release took conditional-sign without sign units, where it is the chain rule.
        if schedule.scheme.sign_fault(nodes).is_some() {
            schedule.scheme.rule = GradientRule::Pathwise;
        }
        let training = Self::read_run(schedule, reader)?;
        reader.finish().map(|()| training)
    }

    fn read_run(schedule: Schedule, reader: &mut ByteReader) -> Result<Self, ModelError> {
        Ok(Self {
            schedule,
            validation: None,
            learns_spreads: reader.flag()?,
            per_class: reader.flag()?,
            delta: reader.f64()?,
            inequality: reader.choice()?,
            steps_done: reader.u64()?,
        })
    }
}
