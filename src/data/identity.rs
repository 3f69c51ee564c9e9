//! What a model keeps of a data set to read it again, and to know it.

use super::Dataset;
use super::origin::Hints;
use crate::base::bytes::{Reader, Writer};
use crate::base::error::ModelError;

/// Which data set it was.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Identity {
    pub rows: u64,
    pub units: u64,
    pub is_grouped: bool,
    pub fingerprint: u64,
    pub hints: Hints,
}

impl Identity {
    pub(crate) fn of(data: &Dataset) -> Self {
        Self {
            rows: data.len() as u64,
            units: data.units() as u64,
            is_grouped: data.has_groups(),
            fingerprint: data.fingerprint(),
            hints: data.origin.hints.clone(),
        }
    }

    pub(crate) fn read(reader: &mut Reader) -> Result<Self, ModelError> {
        let text = |reader: &mut Reader| Ok(reader.text()?.into());
        Ok(Self {
            rows: reader.u64()?,
            units: reader.u64()?,
            is_grouped: reader.flag()?,
            fingerprint: reader.u64()?,
            hints: Hints {
                target: reader.optional(text)?,
                group: reader.optional(text)?,
                subgroups: None,
                decimal_comma: reader.optional(Reader::flag)?,
            },
        })
    }

    pub(crate) fn write(&self, writer: &mut Writer) {
        writer.u64(self.rows).u64(self.units).flag(self.is_grouped).u64(self.fingerprint);
        writer.optional(self.hints.target.as_deref(), Writer::text);
        writer.optional(self.hints.group.as_deref(), Writer::text);
        writer.optional(self.hints.decimal_comma, Writer::flag);
    }
}
