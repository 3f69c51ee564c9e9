//! Writing a model file. The same contents always give the same bytes.

use super::{
    CHECKSUM_OFFSET, Likelihood, MAGIC, ModelView, Parameters, VERSION, Values, checksum, node,
};
use crate::base::bytes::Writer;
use crate::runtime::certificate::{Certificate, Claim, JsonText};
use crate::runtime::graph::{Node, Weights};
use crate::runtime::preprocess::Outcome;
use alloc::string::String;
use alloc::vec::Vec;
use alloc::{format, vec};

/// Tensors start on a cache line.
const ALIGNMENT: usize = 64;

/// Everything in a model file.
#[derive(Clone)]
pub(crate) struct Contents<'a> {
    pub preprocess: &'a [u8],
    pub outcome: &'a [u8],
    pub likelihood: Likelihood,
    pub noise_deviation: f32,
    pub nodes: Vec<Node>,
    /// One for each node.
    pub posterior: Vec<Parameters<'a>>,
    /// One for each node, or none.
    pub prior: Vec<Parameters<'a>>,
    pub certificates: Vec<Certificate>,
    pub provenance: &'a [u8],
    pub history: &'a [u8],
}

impl<'a> ModelView<'a> {
    pub(crate) fn contents(&self) -> Contents<'a> {
        let indices = || 0..self.node_count();
        Contents {
            preprocess: self.preprocess_bytes,
            outcome: self.outcome_bytes,
            likelihood: self.likelihood,
            noise_deviation: self.noise_deviation,
            nodes: self.nodes().collect(),
            posterior: indices().filter_map(|index| self.posterior(index)).collect(),
            prior: indices().filter_map(|index| self.prior(index)).collect(),
            certificates: self.certificates().collect(),
            provenance: self.provenance,
            history: self.history,
        }
    }

    /// The certificate as a JSON object, as the file's header has it. With one for each class, it
    /// is that with the largest bound, and its member `per_class` lists them all.
    pub fn certificate_json(&self) -> Option<String> {
        certificate_json(&self.certificates().collect::<Vec<_>>(), Some(self.outcome))
    }
}

fn certificate_json(certificates: &[Certificate], outcome: Option<Outcome>) -> Option<String> {
    let members = |certificate: &Certificate| {
        let label = outcome.zip(certificate.class()).and_then(|(all, class)| all.label(class));
        certificate.json_members(label)
    };
    let weakest = certificates.iter().max_by(|a, b| a.bound.total_cmp(&b.bound))?;
    if weakest.claim != Claim::ClassError {
        return Some(format!("{{{}}}", members(weakest)));
    }
    let each: Vec<_> = certificates.iter().map(|one| format!("{{{}}}", members(one))).collect();
    Some(format!("{{{},\"per_class\":[{}]}}", members(weakest), each.join(",")))
}

impl Contents<'_> {
    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        let mut tensors = Tensors::for_layers(self.posterior.iter().chain(&self.prior));
        let posterior = tensors.add_layers("", &self.nodes, &self.posterior);
        let prior = tensors.add_layers("prior.", &self.nodes, &self.prior);
        let mut plan = self.plan(&posterior, &prior);

        let mut header = self.header(plan.len(), &tensors.entries).into_bytes();
        header.resize((8 + header.len()).next_multiple_of(ALIGNMENT) - 8, b' ');
        let plan_start = 8 + header.len();
        let file_len =
            (plan_start + plan.len() + tensors.floats.len() + tensors.bytes.len()) as u64;
        plan[CHECKSUM_OFFSET - 8..CHECKSUM_OFFSET].copy_from_slice(&file_len.to_le_bytes());

        let header_len = (header.len() as u64).to_le_bytes();
        let mut file = [&header_len[..], &header, &plan, &tensors.floats, &tensors.bytes].concat();
        let sum = checksum(&file, plan_start).unwrap_or_default();
        file[plan_start + CHECKSUM_OFFSET..][..8].copy_from_slice(&sum.to_le_bytes());
        file
    }

    /// The plan, with zeros for the file's length and checksum.
    fn plan(&self, posterior: &[u8], prior: &[u8]) -> Vec<u8> {
        let (mut nodes, mut certificates) = (Writer::default(), Writer::default());
        self.nodes.iter().for_each(|one| node::write(one, &mut nodes));
        self.certificates.iter().for_each(|one| one.write(&mut certificates));

        let mut plan = Writer::default();
        plan.raw(MAGIC).u32(VERSION).u64(0).u64(0);
        plan.section(self.preprocess).section(self.outcome);
        plan.u8(self.likelihood as u8).f32(self.noise_deviation);
        plan.section(&nodes.finish()).section(posterior).section(prior);
        plan.section(&certificates.finish()).section(self.provenance).section(self.history);
        let unpadded = plan.len() + 4;
        plan.section(&vec![0; unpadded.next_multiple_of(ALIGNMENT) - unpadded]);
        plan.finish()
    }

    fn header(&self, plan_len: usize, entries: &[Entry]) -> String {
        let mut metadata = format!("\"certinet\":\"{VERSION}\"");
        if let Some(json) = certificate_json(&self.certificates, Outcome::parse(self.outcome).ok())
        {
            metadata += &format!(",\"certificate\":{}", JsonText(&json));
        }
        let plan = Entry::new("certinet.plan".into(), "U8", &[plan_len], 0..plan_len);
        let mut members = vec![format!("\"__metadata__\":{{{metadata}}}"), plan.json(0)];
        members.extend(entries.iter().map(|entry| entry.json(plan_len)));
        format!("{{{}}}", members.join(","))
    }
}

/// A tensor's line in the header.
struct Entry {
    name: String,
    dtype: &'static str,
    shape: Vec<usize>,
    bytes: core::ops::Range<usize>,
}

impl Entry {
    fn new(
        name: String,
        dtype: &'static str,
        shape: &[usize],
        bytes: core::ops::Range<usize>,
    ) -> Self {
        Self { name, dtype, shape: shape.to_vec(), bytes }
    }

    fn json(&self, shift: usize) -> String {
        let Self { name, dtype, shape, bytes } = self;
        let offsets = [bytes.start + shift, bytes.end + shift];
        format!(r#""{name}":{{"dtype":"{dtype}","shape":{shape:?},"data_offsets":{offsets:?}}}"#)
    }
}

/// The tensors that follow the plan. Those of bytes come last, so that every float is aligned.
struct Tensors {
    floats: Vec<u8>,
    bytes: Vec<u8>,
    /// The length that `floats` will reach.
    bytes_start: usize,
    entries: Vec<Entry>,
}

impl Tensors {
    fn for_layers<'a>(layers: impl Iterator<Item = &'a Parameters<'a>>) -> Self {
        let floats = layers
            .flat_map(|layer| [layer.weight, layer.bias])
            .flat_map(|distribution| [distribution.mean, distribution.spread])
            .map(|values| if let Values::Int8(..) = values { 1 } else { values.len() });
        let bytes_start = size_of::<f32>() * floats.sum::<usize>();
        Self { floats: Vec::new(), bytes: Vec::new(), bytes_start, entries: Vec::new() }
    }

    /// Appends the layers' tensors, and returns the plan's table of them.
    fn add_layers(&mut self, prefix: &str, nodes: &[Node], layers: &[Parameters]) -> Vec<u8> {
        let mut table = Writer::default();
        let mut number = 0;
        for (node, layer) in nodes.iter().zip(layers) {
            let Some(linear) = node.linear() else {
                table.raw(&[0; Parameters::RECORD_LEN]);
                continue;
            };
            let weight_shape = match linear.window {
                Some(window) => {
                    vec![linear.units, window.size, window.size, node.input.shape.channels]
                }
                None => vec![linear.units, node.input.len()],
            };
            let spread = if linear.weights == Weights::Laplace { "scale" } else { "std" };
            for (part, distribution, shape) in
                [("weight", layer.weight, &weight_shape[..]), ("bias", layer.bias, &[linear.units])]
            {
                let name = |tensor| format!("{prefix}layers.{number}.{part}.{tensor}");
                let spread_shape = if distribution.spread.len() == 1 { &[1] } else { shape };
                self.add(name("mean"), distribution.mean, shape, &mut table);
                self.add(name(spread), distribution.spread, spread_shape, &mut table);
            }
            number += 1;
        }
        table.finish()
    }

    fn add(&mut self, name: String, values: Values, shape: &[usize], table: &mut Writer) {
        if let Values::Int8(bytes, step) = values {
            let start = self.bytes_start + self.bytes.len();
            table.flag(true).f32(step).count(start).count(bytes.len());
            self.bytes.extend_from_slice(bytes);
            self.entries.push(Entry::new(name.clone(), "I8", shape, start..start + bytes.len()));
            // The plan has the step too. This copy is for readers of the header.
            return self.add(name + ".step", Values::Native(&[step]), &[1], &mut Writer::default());
        }
        let start = self.floats.len();
        table.flag(false).f32(1.0).count(start).count(values.len());
        if !values.is_empty() {
            self.floats.extend(values.iter().flat_map(f32::to_le_bytes));
            self.entries.push(Entry::new(name, "F32", shape, start..self.floats.len()));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::error::ModelError;
    use crate::runtime::preprocess::Preprocess;

    #[test]
    fn a_file_without_layers_is_malformed() {
        let empty = Contents {
            preprocess: &Preprocess::write_numbers(1),
            outcome: &Outcome::write_quantity("", 0.0, 1.0),
            likelihood: Likelihood::Gaussian,
            noise_deviation: 1.0,
            nodes: Vec::new(),
            posterior: Vec::new(),
            prior: Vec::new(),
            certificates: Vec::new(),
            provenance: &[],
            history: &[],
        };
        assert_eq!(ModelView::new(&empty.to_bytes()).unwrap_err(), ModelError::Malformed);
    }
}
