//! The parts of a model that prediction does not read.

use crate::base::bytes::Tag;
use crate::runtime::format::envelope::Envelope;
use crate::runtime::format::{ModelView, format_1, tag};
use crate::runtime::graph::{Node, Parameters};
use alloc::vec::Vec;

impl<'a> ModelView<'a> {
    pub(crate) fn nodes(&self) -> impl Iterator<Item = Node> {
        (0..self.node_count()).filter_map(|index| self.node(index))
    }

    /// The posterior and the prior, each with one entry for each node. There may be no prior.
    pub(super) fn distributions(&self) -> [Vec<Parameters<'a>>; 2] {
        [Self::posterior, Self::prior]
            .map(|of| (0..self.node_count()).filter_map(|index| of(self, index)).collect())
    }

    /// A tagged section, if the model has it. Format 1 has none.
    pub(crate) fn section(&self, tag: Tag) -> Option<&'a [u8]> {
        self.parts.sections.get(tag)
    }

    /// What verification needs to know of the data and the split. An export has none.
    pub(crate) fn provenance(&self) -> &'a [u8] {
        self.parts.provenance
    }

    /// The training history. An export has none.
    pub(crate) fn history(&self) -> &'a [u8] {
        let history = match Envelope::open(self.as_bytes()) {
            Ok(Envelope { version: 1, rest, .. }) => {
                format_1::read_parts(rest).ok().map(|all| all.1)
            }
            _ => self.section(tag::HISTORY),
        };
        history.unwrap_or_default()
    }
}
