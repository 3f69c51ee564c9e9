//! Reading and writing model files.

use super::Model;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::replace::Replacement;
use alloc::format;
use alloc::vec::Vec;
use std::fs;
use std::io::{self, Read};
use std::path::Path;

/// Above any file that the limit on weights allows.
const MAX_FILE_LEN: u64 = 2 << 30;

impl Model {
    /// Reads and checks a model file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let bytes = read(path).map_err(|error| failed("read", path, &error))?;
        Self::from_bytes(&bytes).map_err(|error| Error::from(error).at(path.display()))
    }

    /// Writes the model file. Whatever happens, `path` holds the old file or the new, whole.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        Replacement::stage(path, self.as_bytes())
            .and_then(Replacement::commit)
            .map_err(|error| failed("write", path, &error))
    }
}

fn failed(verb: &str, path: &Path, error: &io::Error) -> Error {
    Error::new(ErrorKind::Io, format!("cannot {verb} {}: {error}", path.display()))
}

fn read(path: &Path) -> io::Result<Vec<u8>> {
    let file = fs::File::open(path)?;
    if file.metadata()?.len() > MAX_FILE_LEN {
        return Err(io::Error::other("it is larger than any model can be"));
    }
    let mut bytes = Vec::new();
    file.take(MAX_FILE_LEN).read_to_end(&mut bytes)?;
    Ok(bytes)
}
