//! What an adapted model records of the model that it started from.

use crate::base::bytes::{ByteReader, ByteWriter};
use crate::base::error::ModelError;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Adaptation {
    /// Of all that decides that model's predictions.
    pub digest: u64,
    /// Whether that model learnt from rows of which there is no record.
    pub is_trained_elsewhere: bool,
    /// How many of the data sets that the adapted model has seen were that model's. They come first.
    pub seen_sets: usize,
}

impl Adaptation {
    pub(super) fn read(reader: &mut ByteReader) -> Result<Self, ModelError> {
        Ok(Self {
            digest: reader.u64()?,
            is_trained_elsewhere: reader.flag()?,
            seen_sets: reader.count()?,
        })
    }

    pub(super) fn write(self, writer: &mut ByteWriter) {
        writer.u64(self.digest).flag(self.is_trained_elsewhere).count(self.seen_sets);
    }
}
