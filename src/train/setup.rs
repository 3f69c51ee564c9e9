//! What comes before any training: the checks, the split and the preprocessing.

use super::choice;
use super::fitting::{DataRecord, Fitting};
use super::plan::Plan;
use super::progress::Watcher;
use super::recipe::Outline;
use crate::base::error::Result;
use crate::base::warning::Warning;
use crate::data::checks::{self, Screening};
use crate::data::{Copies, Dataset, Encoding, Identity, SeenRows, Selection, Split};
use crate::learn::Examples;
use crate::runtime::preprocess::{Outcome, Preprocess};
use alloc::borrow::Cow;
use alloc::vec::Vec;

pub(super) struct Setup<'a> {
    pub outline: Outline,
    pub split: Split<'a>,
    pub encoding: Encoding,
    record: DataRecord,
    pub warnings: Vec<Warning>,
}

impl<'a> Setup<'a> {
    pub(super) fn new(outline: Outline, data: &'a Dataset) -> Result<Self> {
        let trainer = &outline.trainer.clone();
        let given = Cow::Borrowed(data);
        let given = if outline.encoding.regress { Dataset::without_codes(given) } else { given };
        let (data, warnings) = (&*given, checks::training(&given, &outline.encoding)?);
        let split = Split::of(given.clone(), trainer.seed, outline.prior_units);
        let mut setup = Self::under(outline, split)?;
        let copies = trainer.copies.unwrap_or_default();
        let mut screening = copies.screen(data, &setup.preprocess()?, &setup.outcome()?)?;
        if let Cow::Owned(distinct) = screening.apply(data)? {
            // These rows are the sample now, so all starts again, and the first split is forgotten.
            let outline = Outline::new(trainer, &distinct)?;
            let split = Split::of(Cow::Owned(distinct), trainer.seed, outline.prior_units);
            setup = Self::under(outline, split)?;
        } else if !screening.warnings.is_empty() {
            // Kept copies pass for chance repeats, and would hide these rows in a later file.
            let (preprocess, outcome) = (setup.preprocess()?, setup.outcome()?);
            let dropping = Copies::Drop.screen(data, &preprocess, &outcome)?;
            let distinct = SeenRows::of(&*dropping.apply(data)?, &preprocess, &outcome);
            setup.record.seen = [setup.record.seen.clone(), distinct].into_iter().collect();
        }
        let order = checks::order(setup.split.dataset(), &setup.preprocess()?, &setup.outcome()?);
        let skipped = checks::skipped_columns(data, &setup.preprocess()?);
        setup.warnings = [warnings, skipped, screening.warnings.clone(), order].concat();
        screening.keep_warnings(&setup.warnings, data);
        setup.record.screening = screening;
        Ok(setup)
    }

    fn under(mut outline: Outline, split: Split<'a>) -> Result<Self> {
        let encoding = match &outline.trainer.prior {
            Some(model) => Encoding::inherited(&model.view(), &split.prior()),
            None => {
                super::signal::settle(&mut outline, &split.prior())?;
                Encoding::fit(&split.prior(), &outline.encoding)?
            }
        };
        let data = split.dataset();
        let preprocess = Preprocess::parse(&encoding.preprocess)?;
        checks::row_numbers(data, &preprocess)?;
        let record = DataRecord {
            identity: Identity::of(data),
            seen: SeenRows::of(data, &preprocess, &Outcome::parse(&encoding.outcome)?),
            screening: Screening::default(),
        };
        Ok(Self { outline, split, encoding, record, warnings: Vec::new() })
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

    /// One side of the split, as the plan's stages take it.
    pub(super) fn examples(&self, rows: Selection, plan: &Plan) -> Result<Examples> {
        let compute = &self.outline.trainer.compute;
        Examples::preprocessed(rows, &self.encoding, plan.terms.per_class, compute)
    }

    pub(super) fn fitting<'p>(&'p self, plan: &'p Plan) -> Fitting<'p> {
        Fitting::new(&self.outline.trainer, plan, &self.encoding, &self.record)
    }
}

#[cfg(test)]
mod tests;
