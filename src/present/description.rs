//! One result, in words and as JSON.

use super::text::inert_json;
use super::{Page, Style};
use crate::base::warning::Warning;
use alloc::string::String;
use alloc::vec::Vec;
use serde_json::Value;

/// A result in words and as a JSON object, with its warnings. Each kind of result has an `of_`
/// function.
#[derive(Clone, Debug)]
#[must_use]
pub struct Description {
    page: Page,
    object: Value,
    warnings: Vec<Warning>,
    /// The JSON member that says where the result is saved.
    file_member: &'static str,
}

impl Description {
    pub(super) fn new(page: Page, object: Value) -> Self {
        Self { page, object, warnings: Vec::new(), file_member: "model" }
    }

    pub(super) fn file_member(self, file_member: &'static str) -> Self {
        Self { file_member, ..self }
    }

    #[cfg(feature = "onnx")]
    pub(super) fn member(mut self, name: &str, value: &str) -> Self {
        self.object[name] = value.into();
        self
    }

    /// Adds those of these warnings that it does not have yet.
    pub fn warn<'w>(mut self, warnings: impl IntoIterator<Item = &'w Warning>) -> Self {
        for warning in warnings {
            if !self.warnings.contains(warning) {
                self.warnings.push(warning.clone());
            }
        }
        self
    }

    /// Records in the JSON how long a stage took, such as `load`.
    pub fn seconds(mut self, stage: &str, seconds: f64) -> Self {
        self.object["seconds"][stage] = seconds.into();
        self
    }

    /// Records in the JSON where the result is saved.
    pub fn saved_as(mut self, file: &str) -> Self {
        self.object[self.file_member] = file.into();
        self
    }

    /// Its warnings. The JSON has them too, but the text does not.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// Its text, to add to.
    pub fn page_mut(&mut self) -> &mut Page {
        &mut self.page
    }

    /// The result for people.
    pub fn to_text(&self, style: Style) -> String {
        self.page.to_text(style)
    }

    /// The result as one JSON object on one line.
    pub fn to_json(&self, style: Style) -> String {
        let mut object = self.object.clone();
        for (name, member) in style.warnings_json(&self.warnings) {
            object[name] = member;
        }
        inert_json(&object)
    }
}
