//! What an adapted model records of the model that it started from.

use crate::base::bytes::{ByteReader, ByteWriter};
use crate::base::error::ModelError;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Adaptation {
    /// Of all that decides that model's predictions.
    pub digest: u64,
    /// Whether that model learnt from rows of which there is no record.
    pub is_trained_elsewhere: bool,
}

impl Adaptation {
    pub(super) fn read(reader: &mut ByteReader) -> Result<Self, ModelError> {
        Ok(Self { digest: reader.u64()?, is_trained_elsewhere: reader.flag()? })
    }

    pub(super) fn write(self, writer: &mut ByteWriter) {
        writer.u64(self.digest).flag(self.is_trained_elsewhere);
    }
}
