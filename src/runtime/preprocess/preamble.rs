//! What a model was told about how its data spell their values.

use super::Field;
use super::key::{Key, Matching};
use crate::base::bytes::{ByteReader, well_formed};
use crate::base::error::ModelError;

/// The part that stands before an image's or a table's preprocessing. Format 1 has none.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Preamble<'a> {
    pub(crate) matching: Matching,
    /// The keys of values that were declared to mean "missing".
    pub(crate) missing: &'a [[u8; 8]],
    /// How to read a file, which only a host needs.
    pub(crate) conventions: Option<&'a [u8]>,
}

impl<'a> Preamble<'a> {
    pub(super) const TAG: u8 = 2;

    pub(super) fn read(reader: &mut ByteReader<'a>) -> Result<Self, ModelError> {
        let matching = Matching::exact_if(reader.flag()?);
        let (missing, rest) = reader.section()?.as_chunks();
        well_formed(rest.is_empty())?;
        Ok(Self { matching, missing, conventions: Some(reader.section()?) })
    }

    /// The field, or nothing if its value was declared to be missing.
    pub(crate) fn screen<'f>(&self, field: Field<'f>) -> Field<'f> {
        let is_declared = !self.missing.is_empty()
            && self.missing.contains(&Key::matching(field, self.matching).0.to_le_bytes());
        if is_declared { Field::Missing } else { field }
    }
}
