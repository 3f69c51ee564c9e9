//! The plan's tables, which say where each node's tensors lie.

use crate::base::bytes::ByteReader;
use crate::base::error::ModelError;
use crate::runtime::graph::{Distribution, Parameters, Values};

/// A node's record: the means and spreads of its weights, and those of its biases.
pub(super) const RECORD_LEN: usize = 4 * (1 + 4 + 4 + 4);

/// Where one tensor lies.
#[derive(Clone, Copy)]
pub(super) struct Location {
    /// What each of its bytes is multiplied by, unless it is of floats.
    pub step: Option<f32>,
    /// In bytes from the plan's end.
    pub offset: usize,
    pub len: usize,
}

impl Location {
    pub(super) fn read(reader: &mut ByteReader) -> Result<Self, ModelError> {
        let step = reader.flag()?.then_some(reader.f32()?);
        Ok(Self { step, offset: reader.count()?, len: reader.count()? })
    }

    fn values(self, tensors: &[u8]) -> Option<Values<'_>> {
        let bytes = tensors.get(self.offset..)?;
        match self.step {
            Some(step) => Some(Values::Int8(bytes.get(..self.len)?, step)),
            None => bytes.as_chunks().0.get(..self.len).map(floats),
        }
    }
}

#[cfg(feature = "alloc")]
fn floats(words: &[[u8; 4]]) -> Values<'_> {
    let in_place =
        wide::bytemuck::try_cast_slice(words).ok().filter(|_| cfg!(target_endian = "little"));
    in_place.map_or(Values::LittleEndian(words), Values::Native)
}

/// A device reads all floats as bytes.
#[cfg(not(feature = "alloc"))]
use Values::LittleEndian as floats;

/// The parameters of node `index`.
pub(super) fn read<'a>(table: &[u8], index: usize, tensors: &'a [u8]) -> Option<Parameters<'a>> {
    let mut record = ByteReader::new(table.as_chunks::<RECORD_LEN>().0.get(index)?);
    let mut values = || Location::read(&mut record).ok()?.values(tensors);
    let mut distribution = || Some(Distribution { mean: values()?, spread: values()? });
    Some(Parameters { weight: distribution()?, bias: distribution()? })
}
