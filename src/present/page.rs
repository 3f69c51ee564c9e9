//! Plain text in sections.

use super::Style;
use super::text::inert;
use crate::base::message::{Message, message};
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::Display;

/// Text for people, in sections. Nothing that goes in can act on a terminal.
#[derive(Clone, Debug, Default)]
pub struct Page(Vec<(Block, Message)>);

#[derive(Clone, Copy, Debug)]
enum Block {
    Heading,
    Line,
    Paragraph,
}

impl Page {
    /// An empty page.
    pub fn new() -> Self {
        Self::default()
    }

    /// Starts a section.
    pub fn heading(&mut self, heading: impl Display) -> &mut Self {
        self.push(Block::Heading, heading)
    }

    /// One line of a section.
    pub fn line(&mut self, line: impl Display) -> &mut Self {
        self.push(Block::Line, line)
    }

    /// Prose, which is broken between words at the style's width.
    pub fn paragraph(&mut self, text: impl Display) -> &mut Self {
        self.push(Block::Paragraph, text)
    }

    /// Lines of a name and a value, with the values aligned.
    pub fn pairs(
        &mut self,
        pairs: impl IntoIterator<Item = (impl AsRef<str>, impl Display)>,
    ) -> &mut Self {
        /// One long name should not push every value off the screen.
        const WIDEST: usize = 40;
        let pairs: Vec<_> =
            pairs.into_iter().map(|(name, value)| (inert(name.as_ref()), value)).collect();
        let widest = pairs.iter().map(|(name, _)| name.chars().count()).max();
        let width = widest.unwrap_or(0).min(WIDEST);
        for (name, value) in pairs {
            self.line(message!("{name:width$}  {value}"));
        }
        self
    }

    /// Adds the sections of another page.
    pub fn append(&mut self, other: &Self) -> &mut Self {
        self.0.extend_from_slice(&other.0);
        self
    }

    fn push(&mut self, block: Block, text: impl Display) -> &mut Self {
        self.0.push((block, Message::new(text)));
        self
    }

    /// The page, with a line break after every line.
    pub fn to_text(&self, style: Style) -> String {
        let mut page = String::new();
        for (block, message) in &self.0 {
            let text = style.line(message);
            match block {
                Block::Heading => {
                    page.extend([if page.is_empty() { "" } else { "\n" }, &text, "\n"])
                }
                Block::Line => indent(&mut page, &text, usize::MAX),
                Block::Paragraph => indent(&mut page, &text, style.width),
            }
        }
        page
    }
}

fn indent(page: &mut String, text: &str, width: usize) {
    let mut line = String::new();
    for word in text.split_inclusive(' ') {
        if !line.is_empty() && line.len() + word.len() > width {
            page.extend(["  ", line.trim_end(), "\n"]);
            line.clear();
        }
        line += word;
    }
    page.extend(["  ", line.trim_end(), "\n"]);
}
