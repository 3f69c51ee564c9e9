//! What a model keeps of a data set to read it again, and to know it.

use super::Dataset;
use super::conventions::read_text;
use super::origin::Hints;
use crate::base::bytes::{ByteReader, ByteWriter};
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

    pub(crate) fn read(reader: &mut ByteReader) -> Result<Self, ModelError> {
        let mut identity = Self::read_format_1(reader)?;
        let lines = |reader: &mut ByteReader| Ok(reader.u64()?..=reader.u64()?);
        identity.hints = Hints {
            subgroups: reader.optional(read_text)?,
            skip_lines: (0..reader.count()?)
                .map(|_| lines(reader))
                .collect::<Result<_, ModelError>>()?,
            header: reader.optional(ByteReader::flag)?,
            sheet: reader.optional(read_text)?,
            missing: reader.texts()?,
            drop_unlabelled: reader.flag()?,
            ..identity.hints
        };
        Ok(identity)
    }

    /// The fields that format 1 has, with which later formats begin.
    pub(crate) fn read_format_1(reader: &mut ByteReader) -> Result<Self, ModelError> {
        Ok(Self {
            rows: reader.u64()?,
            units: reader.u64()?,
            is_grouped: reader.flag()?,
            fingerprint: reader.u64()?,
            hints: Hints {
                target: reader.optional(read_text)?,
                group: reader.optional(read_text)?,
                decimal_comma: reader.optional(ByteReader::flag)?,
                ..Hints::default()
            },
        })
    }

    pub(crate) fn write(&self, writer: &mut ByteWriter) {
        writer.u64(self.rows).u64(self.units).flag(self.is_grouped).u64(self.fingerprint);
        writer.optional(self.hints.target.as_deref(), ByteWriter::text);
        writer.optional(self.hints.group.as_deref(), ByteWriter::text);
        writer.optional(self.hints.decimal_comma, ByteWriter::flag);
        writer.optional(self.hints.subgroups.as_deref(), ByteWriter::text);
        writer.count(self.hints.skip_lines.len());
        for lines in &self.hints.skip_lines {
            writer.u64(*lines.start()).u64(*lines.end());
        }
        writer.optional(self.hints.header, ByteWriter::flag);
        writer.optional(self.hints.sheet.as_deref(), ByteWriter::text);
        writer.texts(&self.hints.missing);
        writer.flag(self.hints.drop_unlabelled);
    }
}
