//! Finds out, before any work is done, whether an output may be written.

use crate::base::replace::Replacement;
use crate::command::failure::{Failure, Result};
use crate::command::prelude::*;
use same_file::Handle;
use std::fs;
use std::io;
use std::path::{Path, PathBuf, is_separator};

/// Refuses an output file that cannot be written, or that is one of `inputs` under any name.
/// It checks standard output too.
pub fn check(path: &Path, inputs: &[PathBuf]) -> Result {
    if path == Path::new("-") {
        return Err(Failure::writing(path, "the output must be a file"));
    }
    if let Some(input) = regular_file(path).and_then(|file| find(&file, inputs)) {
        return Err(Failure::writing(
            path,
            format!("that would overwrite the input {}", input.display()),
        ));
    }
    // With a handler, a file-size limit is an error to report and tidy up after, not a kill.
    #[cfg(unix)]
    let _ = signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Default::default());
    probe(path).map_err(|error| Failure::writing(path, error))?;
    check_standard_output(inputs)
}

pub fn has_ending(path: &Path, endings: &[&str]) -> bool {
    path.extension().is_some_and(|end| endings.iter().any(|own| end.eq_ignore_ascii_case(own)))
}

/// Refuses standard output if the shell has pointed it at one of `inputs`.
pub fn check_standard_output(inputs: &[PathBuf]) -> Result {
    match Handle::stdout().ok().filter(is_regular).and_then(|file| find(&file, inputs)) {
        Some(input) => Err(Failure::input(format!(
            "standard output is the input {}; send it to another file",
            input.display()
        ))),
        None => Ok(()),
    }
}

fn find<'a>(file: &Handle, inputs: &'a [PathBuf]) -> Option<&'a PathBuf> {
    let open = |path: &Path| {
        if path == Path::new("-") { Handle::stdin().ok() } else { regular_file(path) }
    };
    inputs.iter().find(|input| open(input).as_ref() == Some(file))
}

/// Opening anything else, such as a pipe, could wait or take data away.
fn regular_file(path: &Path) -> Option<Handle> {
    path.is_file().then(|| Handle::from_path(path).ok())?
}

fn is_regular(file: &Handle) -> bool {
    file.as_file().metadata().is_ok_and(|metadata| metadata.is_file())
}

/// Goes as far towards replacing the file as can be undone.
fn probe(path: &Path) -> io::Result<()> {
    if path.is_dir() || path.to_string_lossy().ends_with(is_separator) {
        return Err(io::Error::other("it is a folder; name a file"));
    }
    match fs::metadata(path) {
        Ok(existing) if existing.is_file() && existing.permissions().readonly() => {
            Err(io::Error::other("it is read-only"))
        }
        Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error),
        _ => Replacement::stage(path, &[]).map(drop),
    }
}
