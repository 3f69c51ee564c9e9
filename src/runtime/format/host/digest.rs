//! Digests of a model's stored bytes.

use super::tensors::Tensors;
use super::{file, header};
use crate::base::bytes::{Crc64, SectionWriter};
use crate::runtime::format::format_1::write::bare_plan;
use crate::runtime::format::{ModelView, tag};
use crate::runtime::graph::{Parameters, Values};
use alloc::vec::Vec;

impl ModelView<'_> {
    /// Two digests: of all that decides a prediction, and of the same with the prior's weights.
    pub(crate) fn digests(&self) -> [u64; 2] {
        let digest = if self.format_version() == 1 { Self::digest_as_file } else { Self::digest };
        self.distributions().map(|layers| digest(self, &layers))
    }

    /// Where the tensors lie is left out, since that depends on whether there is a prior.
    fn digest(&self, layers: &[Parameters]) -> u64 {
        let mut sections = SectionWriter::default();
        for (tag, bytes) in self.parts.sections.iter() {
            if tag.is_required() && ![tag::POSTERIOR, tag::CERTIFICATES].contains(&tag) {
                sections.start(tag).raw(bytes);
            }
        }
        let mut digest = Crc64::new();
        digest.update(&sections.finish());
        for values in layers.iter().flat_map(Parameters::tensors) {
            digest.update(&(values.len() as u64).to_le_bytes());
            match values {
                Values::Int8(levels, step) => digest.update(&step.to_le_bytes()).update(levels),
                _ => digest.update(&values.iter().flat_map(f32::to_le_bytes).collect::<Vec<_>>()),
            };
        }
        digest.finish()
    }

    /// Format 1's is that of a file with these layers, and no certificate. So what the functions
    /// here write for version 1 is frozen.
    fn digest_as_file(&self, layers: &[Parameters]) -> u64 {
        let nodes: Vec<_> = self.nodes().collect();
        let tensors = Tensors::of([layers, &[]], &nodes);
        let plan = bare_plan(&self.parts, &tensors.tables[0], &[]);
        let file = file::assemble(1, &header::metadata(1, None), &plan, &nodes, &tensors);
        Crc64::new().update(&file).finish()
    }
}
