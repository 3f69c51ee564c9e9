//! What differs between front ends.

use super::text::inert;
use crate::base::message::Message;
use crate::base::warning::Warning;
use alloc::format;
use alloc::string::String;
use serde_json::{Value, json};

/// How settings are spelt, and where prose is broken.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Style {
    spell: fn(&str) -> String,
    pub(super) width: usize,
}

impl Default for Style {
    fn default() -> Self {
        Self { spell: |setting| format!("`{setting}`"), width: usize::MAX }
    }
}

impl Style {
    /// Settings by the names of their methods, and each paragraph on one line.
    pub fn new() -> Self {
        Self::default()
    }

    /// How to write a setting, given the name of its method.
    pub fn spell(self, spell: fn(&str) -> String) -> Self {
        Self { spell, ..self }
    }

    /// Breaks prose between words, into lines of about so many characters.
    pub fn width(self, width: usize) -> Self {
        Self { width, ..self }
    }

    /// A message on one line, in which nothing can act on a terminal.
    pub fn line(self, message: &Message) -> String {
        inert(&self.words(message))
    }

    pub(super) fn words(self, message: &Message) -> String {
        message.spelt(self.spell)
    }

    /// The members that end every JSON object.
    pub(super) fn warnings_json(self, warnings: &[Warning]) -> [(&'static str, Value); 2] {
        let sentence = |warning: &Warning| self.words(warning.message());
        let typed = |one: &Warning| json!({ "kind": one.name(), "message": sentence(one) });
        [
            ("warnings", warnings.iter().map(sentence).collect()),
            ("typed_warnings", warnings.iter().map(typed).collect()),
        ]
    }
}
