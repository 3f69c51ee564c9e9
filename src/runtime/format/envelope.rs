//! What every format version starts with: the header's length, and the plan's first fields.

use crate::base::bytes::{ByteReader, Crc64};
use crate::base::error::ModelError;

pub(super) const MAGIC: &[u8; 8] = b"certinet";
/// The version that new models are written in.
pub(crate) const VERSION: u32 = 2;
/// Where the checksum stands in the plan: after the magic, the version and the file's length.
pub(super) const CHECKSUM_OFFSET: usize = 8 + 4 + 8;

pub(super) struct Envelope<'a> {
    pub version: u32,
    file_len: u64,
    checksum: u64,
    /// The rest of the plan, and the tensors after it.
    pub rest: ByteReader<'a>,
}

impl<'a> Envelope<'a> {
    pub(super) fn open(file: &'a [u8]) -> Result<Self, ModelError> {
        let mut rest = ByteReader::new(file.get(plan_start(file)?..).unwrap_or_default());
        let cut = |_| ModelError::Truncated;
        if rest.raw(MAGIC.len()).map_err(cut)? != MAGIC {
            return Err(ModelError::NotAModel);
        }
        let version = rest.u32().map_err(cut)?;
        if !(1..=VERSION).contains(&version) {
            return Err(ModelError::UnknownVersion(version));
        }
        let (file_len, checksum) = (rest.u64().map_err(cut)?, rest.u64().map_err(cut)?);
        Ok(Self { version, file_len, checksum, rest })
    }

    /// Fails unless the file is whole and unchanged.
    pub(super) fn check(&self, file: &[u8]) -> Result<(), ModelError> {
        if self.file_len > file.len() as u64 {
            Err(ModelError::Truncated)
        } else if Some(self.checksum) != checksum(file, plan_start(file)?) {
            Err(ModelError::Checksum)
        } else {
            Ok(())
        }
    }
}

/// Skips the safetensors header.
pub(super) fn plan_start(file: &[u8]) -> Result<usize, ModelError> {
    /// The safetensors format allows no longer header.
    const MAX_HEADER_LEN: u64 = 100_000_000;
    let mut reader = ByteReader::new(file);
    let header_len = reader.u64().map_err(|_| ModelError::NotAModel)?;
    if header_len > MAX_HEADER_LEN || reader.u8() != Ok(b'{') {
        return Err(ModelError::NotAModel);
    }
    Ok(header_len as usize + 8)
}

/// The checksum of a file whose plan starts at `plan_start`: of every byte but its own eight.
pub(super) fn checksum(file: &[u8], plan_start: usize) -> Option<u64> {
    let (before, rest) = file.split_at_checked(plan_start.checked_add(CHECKSUM_OFFSET)?)?;
    Some(Crc64::new().update(before).update(rest.get(8..)?).finish())
}
