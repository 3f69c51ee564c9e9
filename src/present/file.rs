//! Saving a result.

use crate::base::replace::Replacement;
use std::io;
use std::path::Path;

/// Writes a report or an export. Whatever happens, `path` holds the old file or the new, whole.
pub fn write_file(path: impl AsRef<Path>, contents: &[u8]) -> io::Result<()> {
    Replacement::stage(path.as_ref(), contents)?.commit()
}
