//! Putting a file together from its header, its plan and its tensors.

use super::header;
use super::tensors::Tensors;
use crate::base::bytes::{ByteWriter, SectionWriter};
use crate::runtime::format::envelope::{CHECKSUM_OFFSET, MAGIC, checksum};
use crate::runtime::graph::Node;
use alloc::vec::Vec;
use alloc::{format, vec};

/// Tensors start on a cache line.
const ALIGNMENT: usize = 64;

pub(super) fn plan_of(sections: SectionWriter) -> Vec<u8> {
    let mut plan = ByteWriter::default();
    plan.section(&sections.finish());
    plan.finish()
}

/// `plan` is what lies between the checksum and the padding.
pub(super) fn assemble(
    version: u32,
    metadata: &str,
    plan: &[u8],
    nodes: &[Node],
    Tensors { tables, data }: &Tensors,
) -> Vec<u8> {
    let unpadded = CHECKSUM_OFFSET + 8 + plan.len() + 4;
    let plan_len = unpadded.next_multiple_of(ALIGNMENT);
    let list = header::tensor_list(plan_len, nodes, [&tables[0], &tables[1]], data);
    let mut header = format!("{metadata}{}", list.unwrap_or_default()).into_bytes();
    let plan_start = (8 + header.len()).next_multiple_of(ALIGNMENT);
    header.resize(plan_start - 8, b' ');

    let mut file = ByteWriter::default();
    file.u64(header.len() as u64).raw(&header);
    file.raw(MAGIC).u32(version).u64((plan_start + plan_len + data.len()) as u64).u64(0);
    file.raw(plan).section(&vec![0; plan_len - unpadded]).raw(data);
    let mut file = file.finish();
    let sum = checksum(&file, plan_start).unwrap_or_default();
    file[plan_start + CHECKSUM_OFFSET..][..8].copy_from_slice(&sum.to_le_bytes());
    file
}
