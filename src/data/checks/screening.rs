//! What the checks told of a data set, and did to it, as a model stores it for its reviewer.

use crate::base::bytes::{ByteReader, ByteWriter};
use crate::base::error::{ModelError, Result};
use crate::base::warning::Warning;
use crate::data::Dataset;
use alloc::borrow::Cow;
use alloc::format;
use alloc::string::ToString;
use alloc::vec::Vec;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Screening {
    pub warnings: Vec<Warning>,
    /// If copies were left out, the columns in which they were equal.
    pub copies_dropped_by: Option<Vec<usize>>,
}

impl Screening {
    /// Keeps these warnings about `data` without its file's name, on which a model's bytes must not
    /// depend.
    pub(crate) fn keep_warnings(&mut self, warnings: &[Warning], data: &Dataset) {
        self.warnings = warnings.iter().map(|warning| without_file_name(warning, data)).collect();
    }

    /// The rows of `data` that were used.
    pub(crate) fn apply<'d>(&self, data: &'d Dataset) -> Result<Cow<'d, Dataset>> {
        match &self.copies_dropped_by {
            Some(columns) if columns.iter().all(|&column| column < data.inputs()) => {
                data.without_copies(columns).map(Cow::Owned)
            }
            Some(_) => Err(ModelError::Malformed.into()),
            None => Ok(Cow::Borrowed(data)),
        }
    }

    pub(crate) fn read(reader: &mut ByteReader) -> Result<Self, ModelError> {
        Ok(Self {
            warnings: (0..reader.count()?)
                .map(|_| Warning::from_bytes(reader.section()?).ok_or(ModelError::Malformed))
                .collect::<Result<_, _>>()?,
            copies_dropped_by: reader
                .optional(|reader| (0..reader.count()?).map(|_| reader.count()).collect())?,
        })
    }

    pub(crate) fn write(&self, writer: &mut ByteWriter) {
        writer.count(self.warnings.len());
        self.warnings.iter().for_each(|warning| _ = writer.section(&warning.to_bytes()));
        writer.optional(self.copies_dropped_by.as_ref(), |writer, columns| {
            columns.iter().fold(writer.count(columns.len()), |writer, &at| writer.count(at))
        });
    }
}

pub(crate) fn without_file_name(warning: &Warning, data: &Dataset) -> Warning {
    let file = data.source();
    warning.with_text(|text| {
        let text = text.strip_prefix(&format!("{file}: ")).unwrap_or(text).to_string();
        ["line", "row"]
            .iter()
            .fold(text, |text, unit| text.replace(&format!("{file}, {unit} "), &format!("{unit} ")))
    })
}
