//! Where a model came from: what certification and verification need beside its weights.

mod adaptation;
mod format_1;
mod record;

pub(crate) use adaptation::Adaptation;
pub(crate) use record::{Digests, Measurement, Provenance};

use crate::base::error::{Result, bail};
use crate::base::warning::Warning;
use crate::base::warning::WarningKind::{
    ContradictedBound, NoBetterThanGuessing, RareClass, ReusedRows,
};
use crate::runtime::format::{Contents, ModelView};
use crate::runtime::model::Model;
use alloc::vec::Vec;

impl Adaptation {
    /// The record of an adaptation that starts from `base`. An export keeps no record of its rows.
    pub(crate) fn of(base: &ModelView) -> Result<Self> {
        let record = Provenance::of(base)?;
        Ok(Self {
            digest: Digests::of(base).predictor,
            is_trained_elsewhere: record.is_trained_elsewhere(),
            seen_sets: record.seen.sets(),
        })
    }
}

impl Provenance {
    pub(crate) fn of(model: &ModelView) -> Result<Self> {
        if model.is_export() {
            bail!(
                Model,
                "this is an export, which lacks the prior and the record of its training; use the \
                 full model file that it was exported from"
            );
        }
        let read = if model.format_version() == 1 { format_1::read } else { Self::read };
        Ok(read(model.provenance())?)
    }

    /// The model, with this as the first of its warnings.
    pub(crate) fn with_warning(model: &Model, warning: Warning) -> Result<Model> {
        Self::amend(model, |record| record.screening.warnings.insert(0, warning))
    }

    /// A model of the current format with its record edited. No digest covers the record.
    pub(crate) fn amend(model: &Model, edit: impl FnOnce(&mut Self)) -> Result<Model> {
        let view = model.view();
        let mut provenance = Self::of(&view)?;
        edit(&mut provenance);
        Model::from_contents(&Contents { provenance: &provenance.to_bytes(), ..view.contents() })
    }

    /// What the model's makers were told, but for remarks on a certificate that was replaced.
    pub(crate) fn warnings(&self) -> Vec<Warning> {
        if self.measurement.as_ref().is_none_or(|it| it.new_rows.is_none()) {
            return self.screening.warnings.clone();
        }
        let earlier = self.screening.warnings.iter();
        let earlier = earlier.filter(|it| {
            !matches!(it.kind(), ContradictedBound | NoBetterThanGuessing | RareClass | ReusedRows)
        });
        let earlier = earlier.map(|it| it.prefixed("in the training data"));
        self.new_rows_screening.warnings.iter().cloned().chain(earlier).collect()
    }
}

#[cfg(feature = "io")]
impl crate::data::io::Reader {
    /// For rows with the model's columns. The first release kept the decimal mark and the targets'
    /// array in the record of training, where later ones have them in the layout.
    pub(crate) fn for_model(self, model: &ModelView) -> Self {
        let record = Provenance::of(model).ok().filter(|record| record.format == 1);
        let hints = record.map(|record| record.data.hints).unwrap_or_default();
        self.trained_with(hints).aligned_to(&model.layout())
    }
}
