//! An export is made of the model's stored bytes, so every release gives the same one.

use super::tensors::Tensors;
use super::{file, header};
use crate::base::bytes::SectionWriter;
use crate::runtime::format::format_1::write::bare_plan;
use crate::runtime::format::{ModelView, tag};
use alloc::string::String;
use alloc::vec::Vec;

impl ModelView<'_> {
    /// The file without its prior and the host's sections, in the same format version.
    pub(crate) fn export_bytes(&self) -> Vec<u8> {
        let (version, nodes) = (self.format_version(), self.nodes().collect::<Vec<_>>());
        let tensors = Tensors::of([&self.distributions()[0], &[]], &nodes);
        let plan = if version == 1 {
            bare_plan(&self.parts, &tensors.tables[0], self.parts.certificates)
        } else {
            let mut sections = SectionWriter::default();
            for (tag, bytes) in self.parts.sections.iter().filter(|(tag, _)| !tag.is_host_only()) {
                sections.start(tag).raw(bytes);
            }
            sections.start(tag::POSTERIOR).raw(&tensors.tables[0]);
            file::plan_of(sections)
        };
        let truthful = || header::metadata(version, self.certificate_json().as_deref());
        let metadata = self.checked_metadata().map_or_else(truthful, String::from);
        file::assemble(version, &metadata, &plan, &nodes, &tensors)
    }
}
