//! Results go to standard output, as text or JSON; all else goes to standard error.

use crate::command::failure::{Failure, Result};
use crate::command::prelude::*;
use crate::present::{Description, Style};
use crate::{Message, Warning};
use std::fmt::Display;
use std::io::{self, IsTerminal, Write};

/// Settings are spelt as flags. A terminal gets prose in lines, and a program gets it on one.
pub fn style() -> Style {
    const WIDTH: usize = 78;
    let style = Style::new().spell(|setting| format!("--{}", setting.replace('_', "-")));
    if io::stdout().is_terminal() { style.width(WIDTH) } else { style }
}

/// Writes one line to standard error. If that is closed, there is nobody left to tell.
pub fn tell(message: impl Display) {
    let _ = writeln!(io::stderr(), "{}", style().line(&Message::new(message)));
}

/// Writes to standard output as it is.
pub fn print(text: &str) -> Result {
    let mut stdout = io::stdout().lock();
    stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()).map_err(Failure::printing)
}

pub struct Output {
    is_json: bool,
    warnings: Vec<Warning>,
}

impl Output {
    pub fn new(is_json: bool) -> Self {
        Self { is_json, warnings: Vec::new() }
    }

    pub fn is_json(&self) -> bool {
        self.is_json
    }

    /// Shows each warning now, once, and keeps it for the JSON.
    pub fn warn(&mut self, warnings: impl IntoIterator<Item = Warning>) {
        for warning in warnings {
            if !self.warnings.contains(&warning) {
                tell(format_args!("warning: {warning}"));
                self.warnings.push(warning);
            }
        }
    }

    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// Shows a result's warnings, and returns what standard output should get.
    pub fn render(&mut self, description: Description) -> String {
        self.warn(description.warnings().to_vec());
        let description = description.warn(&self.warnings);
        if self.is_json {
            description.to_json(style()) + "\n"
        } else {
            description.to_text(style())
        }
    }

    /// Prints a subcommand's result.
    pub fn finish(&mut self, description: Description) -> Result {
        print(&self.render(description))
    }
}
