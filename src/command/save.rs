//! The end of a subcommand that writes a file.
//!
//! Exit status 0 means that the file was replaced, and any other that the old one is untouched. So
//! whatever can fail comes before the rename, printing included.

use crate::base::replace::Replacement;
use crate::command::failure::{Failure, Result};
use crate::command::output::{Output, print, style, tell};
use crate::command::prelude::*;
use crate::present::Description;
use crate::{Message, Model};
use signal_hook::consts::TERM_SIGNALS;
use signal_hook::flag;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Prints the result, and puts `bytes` at `path`.
pub fn file(path: &Path, bytes: &[u8], description: Description, output: &mut Output) -> Result {
    let name = path.display().to_string();
    let mut text = output.render(description.saved_as(&name));
    // A reader may take the end of the text as its signal to open the file, so that comes last.
    let end = if output.is_json() {
        text.split_off(text.len() - "}\n".len())
    } else {
        let gap = if text.is_empty() { "" } else { "\n" };
        format!("{gap}Saved {}\n", style().line(&Message::from(name.as_str())))
    };
    let failed = |error| Failure::writing(path, error);
    outlast_one_signal().map_err(failed)?;
    let replacement = Replacement::stage(path, bytes).map_err(failed)?;
    if let Err(failure) = print(&text)
        && failure.message().is_some()
    {
        return Err(failure.and(format_args!("{name} was not written")));
    }
    replacement.commit().map_err(failed)?;
    if let Some(cause) = print(&end).err().as_ref().and_then(Failure::message) {
        tell(format_args!("note: {name} is saved, but {cause}"));
    }
    Ok(())
}

/// Like [`file`], but whatever fails, the work that made the model is kept under another name.
pub fn model(
    path: &Path,
    model: &Model,
    description: std::result::Result<Description, crate::Error>,
    output: &mut Output,
) -> Result {
    let described = description.map_err(Failure::from);
    described.and_then(|it| file(path, model.as_bytes(), it, output)).map_err(|failure| {
        let beside = path.parent().unwrap_or(path);
        let folders = [beside, Path::new("."), &std::env::temp_dir()];
        match folders.iter().find_map(|folder| keep(model, folder).ok()) {
            Some(kept) => failure.and(format_args!("the new model is kept in {}", kept.display())),
            None => failure.and("nor could the new model be kept anywhere else"),
        }
    })
}

fn keep(model: &Model, folder: &Path) -> io::Result<PathBuf> {
    let mut names = tempfile::Builder::new();
    let mut file = names.prefix("unsaved-").suffix(".safetensors").tempfile_in(folder)?;
    file.write_all(model.as_bytes())?;
    file.as_file().sync_all()?;
    Ok(file.keep()?.1)
}

/// The command is about to end anyway, and ending it now would leave a half-written file.
fn outlast_one_signal() -> io::Result<()> {
    let signalled = Arc::default();
    TERM_SIGNALS.iter().try_for_each(|&signal| {
        flag::register_conditional_default(signal, Arc::clone(&signalled))?;
        flag::register(signal, Arc::clone(&signalled)).map(drop)
    })
}
