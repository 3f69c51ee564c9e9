//! Writing a model in the current format. The same contents always give the same bytes.

use super::tensors::Tensors;
use super::{file, header};
use crate::base::bytes::{ByteWriter, SectionWriter, Tag};
use crate::runtime::certificate::Certificate;
use crate::runtime::format::capabilities::part;
use crate::runtime::format::envelope::VERSION;
use crate::runtime::format::node::ATTRIBUTES_OFFSET;
use crate::runtime::format::{Capabilities, ModelView, OutputMeaning, tag};
use crate::runtime::graph::{Node, Parameters, Value, Weights};
use crate::runtime::preprocess::Preprocess;
use crate::runtime::preprocess::column::{ColumnRule, DateFormat};
use alloc::collections::BTreeMap;
use alloc::vec::Vec;

/// Everything in a model file.
#[derive(Clone)]
pub(crate) struct Contents<'a> {
    pub preprocess: &'a [u8],
    pub outcome: &'a [u8],
    pub likelihood: OutputMeaning,
    pub noise_deviation: f32,
    pub nodes: Vec<Node>,
    /// One for each node.
    pub posterior: Vec<Parameters<'a>>,
    /// One for each node, or none.
    pub prior: Vec<Parameters<'a>>,
    pub certificates: Vec<Certificate>,
    pub provenance: &'a [u8],
    pub history: &'a [u8],
    /// All further sections, with those that this release does not know.
    pub sections: BTreeMap<Tag, &'a [u8]>,
}

/// The sections that have a field of their own above, or follow from those.
const FIELDS: [Tag; 10] = [
    tag::CAPABILITIES,
    tag::PREPROCESS,
    tag::OUTCOME,
    tag::LIKELIHOOD,
    tag::NODES,
    tag::POSTERIOR,
    tag::PRIOR,
    tag::CERTIFICATES,
    tag::PROVENANCE,
    tag::HISTORY,
];

impl<'a> ModelView<'a> {
    /// The model's parts, to write again. A format 1 provenance keeps its old layout, so the
    /// caller must replace it.
    pub(crate) fn contents(&self) -> Contents<'a> {
        let [posterior, prior] = self.distributions();
        Contents {
            preprocess: self.parts.preprocess,
            outcome: self.parts.outcome,
            likelihood: self.likelihood,
            noise_deviation: self.noise_deviation,
            nodes: self.nodes().collect(),
            posterior,
            prior,
            certificates: self.certificates().collect(),
            provenance: self.provenance(),
            history: self.history(),
            sections: self.parts.sections.iter().filter(|(tag, _)| !FIELDS.contains(tag)).collect(),
        }
    }
}

impl Contents<'_> {
    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        let tensors = Tensors::of([&self.posterior, &self.prior], &self.nodes);
        let mut sections = SectionWriter::default();
        let stored = [
            (tag::PREPROCESS, self.preprocess),
            (tag::OUTCOME, self.outcome),
            (tag::POSTERIOR, &tensors.tables[0]),
            (tag::PRIOR, &tensors.tables[1]),
            (tag::PROVENANCE, self.provenance),
            (tag::HISTORY, self.history),
        ];
        let stored = stored.into_iter().filter(|(_, bytes)| !bytes.is_empty());
        for (tag, bytes) in self.sections.clone().into_iter().chain(stored) {
            sections.start(tag).raw(bytes);
        }
        sections.start(tag::LIKELIHOOD).u8(self.likelihood as u8).f32(self.noise_deviation);
        sections.start(tag::CAPABILITIES).raw(&self.needed_parts().to_le_bytes());
        write_nodes(&self.nodes, sections.start(tag::NODES));
        let list = sections.start(tag::CERTIFICATES);
        for certificate in &self.certificates {
            let mut record = ByteWriter::default();
            certificate.write(&mut record);
            list.section(&record.finish());
        }
        let plan = file::plan_of(sections);
        let with_header = |nodes: &[Node], tensors: &Tensors, certificate: Option<&str>| {
            file::assemble(VERSION, &header::metadata(VERSION, certificate), &plan, nodes, tensors)
        };
        // The header's certificate is read back from a file with the plan alone, so the two agree.
        let bare = with_header(&[], &Tensors::of([&[], &[]], &[]), None);
        let certificate = ModelView::reopen(&bare, &Capabilities::ALL)
            .ok()
            .and_then(|view| view.certificate_json());
        with_header(&self.nodes, &tensors, certificate.as_deref())
    }

    /// What [`Capabilities::needed_by`] reads.
    fn needed_parts(&self) -> u16 {
        let Ok(preprocess) = Preprocess::parse(self.preprocess) else { return 0 };
        let signals = preprocess.signal().map(|_| part::SIGNALS);
        if self.sections.contains_key(&tag::INTEGER) {
            return part::INTEGERS | signals.unwrap_or(0);
        } else if self.sections.contains_key(&tag::ASSESSED) {
            return part::ASSESSED;
        }
        let inputs = signals.or(preprocess.image().map(|_| part::IMAGES)).unwrap_or(part::TABLES);
        let columns = preprocess.columns().map(|column| match column.rule {
            ColumnRule::Date(_, format) | ColumnRule::Time(_, format) => match format {
                DateFormat::Pattern(_) => part::DATE_FORMATS,
                _ => part::DATES,
            },
            _ => 0,
        });
        let nodes = self.nodes.iter().map(|node| match node.linear() {
            Some(layer) if layer.weights == Weights::Fixed => 0,
            Some(_) => part::RANDOM_WEIGHTS,
            None => part::OPERATIONS[node.op.group() as usize],
        });
        columns.chain(nodes).fold(inputs, |parts, part| parts | part)
    }
}

/// Every record is as long as the longest, whose last attribute is not 0.
fn write_nodes(nodes: &[Node], writer: &mut ByteWriter) {
    let last_word = |node: &Node| node.op.encode().0.iter().rposition(|&word| word != 0);
    let words = nodes.iter().filter_map(last_word).max().map_or(0, |last| last + 1);
    writer.count(ATTRIBUTES_OFFSET + size_of::<u32>() * words);
    for Node { op, activation, input, other, output } in nodes {
        let Value { shape, offset, drawn, is_learnt, .. } = *output;
        writer.count(shape.height).count(shape.width).count(shape.channels).count(offset);
        writer.flag(drawn).flag(is_learnt).count(input.id).count(other.id);
        writer.u8(*activation as u8).u8(op.kind() as u8);
        op.encode().0[..words].iter().fold(&mut *writer, |writer, &word| writer.u32(word));
    }
}
