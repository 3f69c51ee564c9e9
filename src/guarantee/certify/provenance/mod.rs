//! Where a model came from: what certification and verification need beside its weights.

mod format_1;
mod record;

pub(crate) use record::{Digests, Measurement, Provenance};

use crate::base::error::{Result, bail};
use crate::runtime::format::ModelView;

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
}
