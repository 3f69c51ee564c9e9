//! Replacing a file, so that its path holds the old contents or the new, whole.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
#[cfg(not(feature = "io"))]
use with_std::{beside, rename};
#[cfg(feature = "io")]
use with_tempfile::{beside, rename};

/// New contents that are on the disk, and not yet in the old file's place. Dropping it leaves
/// nothing behind.
pub struct Replacement<'a> {
    path: PathBuf,
    bytes: &'a [u8],
    /// `None` for a device or a pipe, which is written to and not replaced.
    staged: Option<Staged>,
}

#[cfg(feature = "io")]
type Staged = tempfile::TempPath;
#[cfg(not(feature = "io"))]
type Staged = with_std::TempPath;

impl<'a> Replacement<'a> {
    /// Writes `bytes` beside `path`, or beside the file that `path` links to.
    pub fn stage(path: &Path, bytes: &'a [u8]) -> io::Result<Self> {
        let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        let existing = fs::metadata(&path).ok();
        if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
            return Ok(Self { path, bytes, staged: None });
        }
        let (mut file, staged): (File, _) = beside(&path)?;
        existing.map_or(Ok(()), |existing| file.set_permissions(existing.permissions()))?;
        file.write_all(bytes)?;
        file.sync_all()?;
        Ok(Self { path, bytes, staged: Some(staged) })
    }

    /// Puts the new contents in place.
    pub fn commit(self) -> io::Result<()> {
        match self.staged {
            Some(staged) => rename(staged, &self.path),
            None => fs::write(self.path, self.bytes),
        }
    }
}

#[cfg(feature = "io")]
mod with_tempfile {
    use super::{File, Path, io};
    use tempfile::{Builder, TempPath};

    pub(super) fn beside(path: &Path) -> io::Result<(File, TempPath)> {
        let folder = path.parent().unwrap_or(path);
        // `tempfile_in` would make a file that only its owner can read.
        let file =
            Builder::new().prefix(".certinet-").make_in(folder, |new| File::create_new(new))?;
        Ok(file.into_parts())
    }

    pub(super) fn rename(staged: TempPath, path: &Path) -> io::Result<()> {
        Ok(staged.persist(path)?)
    }
}

/// The default features take no crate for files, yet they have `Model::save`.
#[cfg(any(not(feature = "io"), test))]
mod with_std {
    use super::{File, Path, PathBuf, fs, io};
    use std::hash::{BuildHasher, RandomState};

    pub(super) struct TempPath(PathBuf);

    impl Drop for TempPath {
        fn drop(&mut self) {
            // After a rename there is nothing to remove.
            let _ = fs::remove_file(&self.0);
        }
    }

    pub(super) fn beside(path: &Path) -> io::Result<(File, TempPath)> {
        let name = alloc::format!(".certinet-{:x}", RandomState::new().hash_one(()));
        let new = path.with_file_name(name);
        Ok((File::create_new(&new)?, TempPath(new)))
    }

    pub(super) fn rename(staged: TempPath, path: &Path) -> io::Result<()> {
        fs::rename(&staged.0, path)
    }

    #[test]
    fn a_staged_file_takes_its_place_or_vanishes() {
        let folder = tempfile::tempdir().unwrap();
        let (file, taken) = (folder.path().join("file"), folder.path().join("taken"));
        fs::create_dir(&taken).unwrap();
        rename(beside(&file).unwrap().1, &file).unwrap();
        rename(beside(&taken).unwrap().1, &taken).unwrap_err();
        assert!(file.is_file() && taken.is_dir());
        assert_eq!(folder.path().read_dir().unwrap().count(), 2);
    }
}
