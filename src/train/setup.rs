//! What comes before any training: the checks, the split and the preprocessing.

use super::choice;
use super::fitting::{DataRecord, Fitting};
use super::plan::Plan;
use super::progress::Watcher;
use super::recipe::Outline;
use crate::base::error::Result;
use crate::base::warning::Warning;
use crate::data::{Dataset, Encoding, Identity, RowSample, Split, checks};
use crate::runtime::preprocess::{Outcome, Preprocess};
use alloc::vec::Vec;

pub(super) struct Setup<'a> {
    pub outline: Outline<'a>,
    pub split: Split<'a>,
    pub encoding: Encoding,
    record: DataRecord,
    pub warnings: Vec<Warning>,
}

impl<'a> Setup<'a> {
    pub(super) fn new(outline: Outline<'a>, data: &'a Dataset) -> Result<Self> {
        let warnings = checks::training(data, &outline.encoding)?;
        let split = Split::new(data, outline.trainer.seed, outline.prior_units);
        let encoding = Encoding::fit(&split.prior(), &outline.encoding)?;
        let preprocess = Preprocess::parse(&encoding.preprocess)?;
        checks::row_numbers(data, &preprocess)?;
        let sample = RowSample::of(data, &preprocess, outline.trainer.seed);
        let record = DataRecord { identity: Identity::of(data), sample };
        Ok(Self { outline, split, encoding, record, warnings })
    }

    pub(super) fn preprocess(&self) -> Result<Preprocess<'_>> {
        Ok(Preprocess::parse(&self.encoding.preprocess)?)
    }

    pub(super) fn outcome(&self) -> Result<Outcome<'_>> {
        Ok(Outcome::parse(&self.encoding.outcome)?)
    }

    /// The recipe's plan, once trials on the prior's rows have settled what it leaves open.
    pub(super) fn plan(&self, watcher: &mut Watcher) -> Result<Plan> {
        let rows = &self.split.prior();
        let plan = self.outline.plan(rows, &self.preprocess()?, &self.outcome()?)?;
        choice::settle(self.fitting(&plan), rows, watcher)
    }

    pub(super) fn fitting<'p>(&'p self, plan: &'p Plan) -> Fitting<'p> {
        Fitting::new(self.outline.trainer, plan, &self.encoding, &self.record)
    }
}
