//! Folders with the four MNIST-style IDX files, or with the parts of a Parquet table.

use super::input::{failure, name_of};
use super::options::Part;
use crate::base::error::{Result, bail};
use std::path::{Path, PathBuf};
use std::vec::Vec;

fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = folder.read_dir().and_then(|list| list.map(|entry| Ok(entry?.path())).collect());
    entries.map_err(|error| failure(&name_of(folder), &error))
}

/// Whether `path` is a folder, and not one of Parquet files alone.
pub(super) fn may_hold_images(path: &Path) -> bool {
    let has_parts = || parquet_parts(path).is_ok_and(|parts| !parts.is_empty());
    path.is_dir() && (!matches!(pair(path, Part::Train), Ok(None)) || !has_parts())
}

/// The Parquet files in a folder and in its partitions, such as `site=north`, in counting order.
pub(super) fn parquet_parts(folder: &Path) -> Result<Vec<PathBuf>> {
    /// Links could make a folder endless.
    const DEEPEST: usize = 8;
    let (mut parts, mut folders) = (Vec::new(), std::vec![(folder.to_path_buf(), 0)]);
    while let Some((folder, depth)) = folders.pop() {
        for path in entries(&folder)? {
            let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
            // Spark keeps its checksums and markers in such files.
            if name.starts_with('.') || name.starts_with('_') && !name.contains('=') {
                continue;
            }
            if path.is_dir() && name.contains('=') && depth < DEEPEST {
                folders.push((path, depth + 1));
            } else if path.is_file()
                && [".parquet", ".parq", ".pq"].iter().any(|end| name.ends_with(end))
            {
                parts.push(path);
            }
        }
    }
    parts.sort_by_cached_key(|path| counting_order(path.as_os_str().as_encoded_bytes()));
    Ok(parts)
}

/// A key by which `part-2` comes before `part-10`: each run of digits, after its length.
fn counting_order(name: &[u8]) -> Vec<(usize, Vec<u8>)> {
    let runs = name.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    runs.map(|run| (if run[0].is_ascii_digit() { run.len() } else { usize::MAX }, run.into()))
        .collect()
}

/// The images and the labels of one part, if the folder has it.
pub(super) fn pair(folder: &Path, part: Part) -> Result<Option<[PathBuf; 2]>> {
    let mut files = entries(folder)?;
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
