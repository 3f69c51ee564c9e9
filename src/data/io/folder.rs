//! Folders with the four MNIST-style IDX files.

use super::input::{failure, name_of};
use super::options::Part;
use crate::base::error::{Result, bail};
use std::path::{Path, PathBuf};
use std::vec::Vec;

/// The images and the labels of one part, if the folder has it.
pub(super) fn pair(folder: &Path, part: Part) -> Result<Option<[PathBuf; 2]>> {
    let entries = folder.read_dir().and_then(|list| list.map(|entry| Ok(entry?.path())).collect());
    let mut files: Vec<PathBuf> = entries.map_err(|error| failure(&name_of(folder), &error))?;
    files.retain(|path| path.is_file());
    files.sort();
    let prefixes: &[&str] = if part == Part::Train { &["train"] } else { &["t10k", "test"] };
    let find = |kind: &str| {
        let matches = |path: &&PathBuf| {
            let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
            let words: Vec<&str> = name.split(['-', '_', '.']).collect();
            let is_it = |pair: &[&str]| prefixes.contains(&pair[0]) && pair[1] == kind;
            !name.starts_with('.') && words.windows(2).any(is_it)
        };
        let found: Vec<_> = files.iter().filter(matches).collect();
        // A file beside its own gzipped copy is no conflict.
        let is_other =
            |path: &&&PathBuf| **path != found[0] && path.with_extension("") != *found[0];
        match found.iter().find(is_other) {
            Some(other) => {
                bail!(Data, "{} or {}? Name the file to read", name_of(found[0]), name_of(other))
            }
            None => Ok(found.first().copied().cloned()),
        }
    };
    match (find("images")?, find("labels")?) {
        (Some(images), Some(labels)) => Ok(Some([images, labels])),
        (Some(images), None) => bail!(Data, "{} has no labels file beside it", name_of(&images)),
        (None, Some(labels)) => bail!(Data, "{} has no images file beside it", name_of(&labels)),
        (None, None) => Ok(None),
    }
}
