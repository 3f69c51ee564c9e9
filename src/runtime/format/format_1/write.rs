//! The plan of a format 1 file without a prior, a provenance or a history.

use crate::base::bytes::ByteWriter;
use crate::runtime::format::parts::Parts;
use alloc::vec::Vec;

/// The stored parts, with this table for the posterior and these certificates.
pub(in crate::runtime::format) fn bare_plan(
    parts: &Parts,
    posterior: &[u8],
    certificates: &[u8],
) -> Vec<u8> {
    let mut plan = ByteWriter::default();
    plan.section(parts.preprocess).section(parts.outcome).raw(parts.likelihood);
    plan.section(parts.nodes.bytes).section(posterior).section(&[]);
    plan.section(certificates).section(&[]).section(&[]);
    plan.finish()
}
