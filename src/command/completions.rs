//! `certinet completions`

use crate::command::failure::Result;
use crate::command::output::{Output, print};
use crate::command::prelude::*;
use clap::Args;
use clap_complete::Shell;
use serde_json::json;

const EXAMPLES: &str = "\
Examples:
  source <(certinet completions bash)
  certinet completions fish > ~/.config/fish/completions/certinet.fish";

/// Print a script that completes certinet's flags in a shell
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Completions {
    /// The shell
    shell: Shell,
}

impl Completions {
    pub fn run(self, mut command: clap::Command, output: &Output) -> Result {
        // The generator panics if a write fails, so it does not get standard output.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut command, "certinet", &mut script);
        let script = String::from_utf8_lossy(&script);
        if output.is_json() {
            let object = json!({ "shell": self.shell.to_string(), "script": script, "warnings": [], "typed_warnings": [] });
            return print(&format!("{object}\n"));
        }
        print(&script)
    }
}
