//! The flags that cut a table of samples into windows.

use crate::command::flags::With;
use crate::command::prelude::*;
use crate::data::io::Reader;
use clap::Args;

#[derive(Args)]
#[command(next_help_heading = "Data")]
pub struct WindowFlags {
    /// Read rows as a signal, in windows of N samples
    #[arg(long, value_name = "N")]
    window: Option<usize>,
    /// The samples from the start of one window to that of the next [default: half a window]
    #[arg(long, value_name = "N", requires = "window", hide_short_help = true)]
    hop: Option<usize>,
    /// The column whose value changes where a recording ends. No window crosses that
    #[arg(long, value_name = "COLUMN", requires = "window", hide_short_help = true)]
    recording: Option<String>,
}

impl WindowFlags {
    pub fn apply(&self, reader: Reader) -> Reader {
        let reader = reader.with(self.window, Reader::window).with(self.hop, Reader::hop);
        reader.with(self.recording.as_ref(), Reader::recording)
    }
}
