//! A text that a front end keeps in a model's file.

use super::Model;
use crate::base::error::{Result, bail};
use crate::runtime::format::tag;

impl Model {
    /// The same model with a text of the caller's, such as the types that its labels have in
    /// another language. No prediction or certificate depends on it, and an export leaves it out.
    ///
    /// # Errors
    ///
    /// If the model has format 1, which has no room for it.
    #[doc(hidden)]
    pub fn with_annotation(&self, text: &str) -> Result<Self> {
        let view = self.view();
        if view.format_version() == 1 {
            bail!(Model, "a model of format 1 has no room for an annotation");
        }
        let mut contents = view.contents();
        contents.sections.insert(tag::ANNOTATION, text.as_bytes());
        Self::from_contents(&contents)
    }

    /// The text that [`with_annotation`](Self::with_annotation) stored.
    #[doc(hidden)]
    pub fn annotation(&self) -> Option<&str> {
        core::str::from_utf8(self.view().section(tag::ANNOTATION)?).ok()
    }
}
