//! Results go to standard output, as text or JSON; all else goes to standard error.

use crate::failure::{Failure, Result};
use crate::text::{inert, inert_json, with_flags};
use certinet::Warning;
use serde_json::Value;
use std::io::{self, IsTerminal, Write};

/// Writes one line to standard error. If that is closed, there is nobody left to tell.
pub fn tell(message: &str) {
    let _ = writeln!(io::stderr(), "{}", inert(message));
}

/// Writes to standard output as it is.
pub fn print(text: &str) -> Result {
    let mut stdout = io::stdout().lock();
    stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()).map_err(Failure::printing)
}

pub struct Output {
    is_json: bool,
    warnings: Vec<String>,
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
        self.warn_in_words(warnings.into_iter().map(|warning| with_flags(warning.message())));
    }

    pub fn warn_in_words(&mut self, warnings: impl IntoIterator<Item = String>) {
        for warning in warnings {
            if !self.warnings.contains(&warning) {
                tell(&format!("warning: {warning}"));
                self.warnings.push(warning);
            }
        }
    }

    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Prints a subcommand's result: the page, or the object with `warnings` added.
    pub fn finish(&self, page: &Page, mut object: Value) -> Result {
        if !self.is_json {
            return print(&page.0);
        }
        object["warnings"] = self.warnings().into();
        print(&(inert_json(&object) + "\n"))
    }
}

/// Text for people, in sections. Whatever goes in comes out inert.
#[derive(Default)]
pub struct Page(String);

impl Page {
    /// Starts a section.
    pub fn heading(&mut self, heading: &str) -> &mut Self {
        let gap = if self.0.is_empty() { "" } else { "\n" };
        self.0 += &format!("{gap}{}\n", inert(heading));
        self
    }

    /// One line of a section.
    pub fn line(&mut self, line: &str) -> &mut Self {
        self.0 += &format!("  {}\n", inert(line.trim_end()));
        self
    }

    /// Prose. A terminal gets it broken between words, and a program on one line.
    pub fn paragraph(&mut self, text: &str) -> &mut Self {
        const WIDTH: usize = 78;
        let width = if io::stdout().is_terminal() { WIDTH } else { usize::MAX };
        let mut line = String::new();
        for word in text.split_inclusive(' ') {
            if !line.is_empty() && line.len() + word.len() > width {
                self.line(&std::mem::take(&mut line));
            }
            line += word;
        }
        self.line(&line)
    }

    /// Lines of a name and a value, with the values aligned.
    pub fn pairs(
        &mut self,
        pairs: impl IntoIterator<Item = (impl AsRef<str>, String)>,
    ) -> &mut Self {
        /// One long name should not push every value off the screen.
        const WIDEST: usize = 40;
        let pairs: Vec<_> =
            pairs.into_iter().map(|(name, value)| (inert(name.as_ref()), value)).collect();
        let widest = pairs.iter().map(|(name, _)| name.chars().count()).max();
        let width = widest.unwrap_or(0).min(WIDEST);
        for (name, value) in pairs {
            self.line(&format!("{name:width$}  {value}"));
        }
        self
    }
}
