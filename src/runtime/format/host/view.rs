//! The parts of a model that prediction does not read.

use crate::base::bytes::Tag;
use crate::runtime::certificate::{Certificate, Names};
use crate::runtime::format::envelope::Envelope;
use crate::runtime::format::{ModelView, format_1, tag};
use crate::runtime::graph::{Node, Parameters};
use alloc::{format, string::String, vec::Vec};

impl<'a> ModelView<'a> {
    pub(crate) fn nodes(&self) -> impl Iterator<Item = Node> {
        (0..self.node_count()).filter_map(|index| self.node(index))
    }

    /// The certificate as a JSON object, as the file's header has it. With one for each class or
    /// subgroup, it is that with the largest bound, and its member `per_class` or `per_subgroup`
    /// lists them all.
    pub fn certificate_json(&self) -> Option<String> {
        let (subgroup_column, subgroups) =
            (self.subgroup_column().unwrap_or_default(), self.subgroups().collect());
        Names { outcome: self.outcome, rule: self.rule, subgroup_column, subgroups }
            .json(&self.certificates().collect::<Vec<_>>())
    }

    /// Whose rows one of the model's certificates is about, such as `class fault, site north`,
    /// unless it is about all.
    #[doc(hidden)]
    pub fn scope_of(&self, certificate: &Certificate) -> Option<String> {
        let class = certificate.class().and_then(|class| self.label(class));
        let subgroup = certificate.subgroup().and_then(|at| self.subgroups().nth(at));
        let column = self.subgroup_column().filter(|name| !name.is_empty()).unwrap_or("subgroup");
        let parts = [
            class.map(|label| format!("class {label}")),
            subgroup.map(|name| format!("{column} {name}")),
        ];
        parts.into_iter().flatten().reduce(|class, subgroup| format!("{class}, {subgroup}"))
    }

    /// About how many multiplications one row and draw takes.
    pub(crate) fn multiplications(&self) -> usize {
        self.nodes().map(|node| node.multiplications()).sum()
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
