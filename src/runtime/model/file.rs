//! Reading and writing model files.

use super::Model;
use crate::base::error::{Error, ErrorKind, Result};
use alloc::format;
use alloc::vec::Vec;
use core::sync::atomic::{AtomicU32, Ordering};
use std::io::{self, Read, Write};
use std::path::Path;
use std::{fs, process};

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
        write_atomically(path, self.as_bytes()).map_err(|error| failed("write", path, &error))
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

/// Whatever happens, `path` holds the old file or the new, whole.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    static WRITES: AtomicU32 = AtomicU32::new(0);
    // Renaming onto a link or a device would replace it, not write to it.
    let path = fs::canonicalize(path).unwrap_or_else(|_| path.into());
    let existing = fs::metadata(&path).ok();
    if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
        return fs::write(path, bytes);
    }
    let number = WRITES.fetch_add(1, Ordering::Relaxed);
    let partial = path.with_file_name(format!(".certinet-{}-{number}.partial", process::id()));
    let written = fs::File::create(&partial).and_then(|mut file| {
        existing.map_or(Ok(()), |existing| file.set_permissions(existing.permissions()))?;
        file.write_all(bytes)?;
        file.sync_all()
    });
    written.and_then(|()| fs::rename(&partial, path)).inspect_err(|_| {
        // The first error is the one to report.
        let _ = fs::remove_file(&partial);
    })
}
