//! A plan's parts as they are stored, whatever the format version.

use super::tag;
use crate::base::bytes::{ByteReader, Sections, well_formed};
use crate::base::error::ModelError;
use crate::base::named::named;

named! {
    /// What a network's outputs mean.
    pub(crate) enum OutputMeaning {
        /// Scores of which only the sign, or the largest, matters.
        Margin = (0, "margin"),
        /// Logits. A single one stands against 0.
        Softmax = (1, "softmax"),
        /// The mean of a normal distribution.
        Gaussian = (2, "gaussian"),
    }
}

#[derive(Clone, Copy)]
#[cfg_attr(not(feature = "alloc"), allow(dead_code, reason = "a device reads fewer of them"))]
pub(super) struct Parts<'a> {
    pub preprocess: &'a [u8],
    pub outcome: &'a [u8],
    pub likelihood: &'a [u8],
    pub nodes: Records<'a>,
    /// One record for each node; that of a node without weights is zeros.
    pub posterior: &'a [u8],
    /// The same, or nothing.
    pub prior: &'a [u8],
    pub certificates: &'a [u8],
    /// The length of every certificate's record, unless each follows its own.
    pub certificate_len: Option<usize>,
    pub provenance: &'a [u8],
    /// Every tagged section, those above among them.
    pub sections: Sections<'a>,
    pub tensors: &'a [u8],
}

impl<'a> Parts<'a> {
    pub(super) fn read(mut plan: ByteReader<'a>) -> Result<Self, ModelError> {
        let sections = Sections::new(plan.section()?, tag::KNOWN)?;
        let part = |tag| sections.get(tag).unwrap_or_default();
        let mut nodes = ByteReader::new(part(tag::NODES));
        Ok(Self {
            preprocess: part(tag::PREPROCESS),
            outcome: part(tag::OUTCOME),
            likelihood: part(tag::LIKELIHOOD),
            nodes: Records::new(nodes.count()?, nodes.rest())?,
            posterior: part(tag::POSTERIOR),
            prior: part(tag::PRIOR),
            certificates: part(tag::CERTIFICATES),
            certificate_len: None,
            provenance: part(tag::PROVENANCE),
            sections,
            // Zeros pad the plan so that the tensors are aligned.
            tensors: plan.section().map(|_| plan.rest())?,
        })
    }

    pub(super) fn certificate_records(
        &self,
    ) -> impl Iterator<Item = Result<&'a [u8], ModelError>> + use<'a> {
        let (mut reader, len) = (ByteReader::new(self.certificates), self.certificate_len);
        core::iter::from_fn(move || {
            let mut rest = core::mem::replace(&mut reader, ByteReader::new(&[]));
            (!rest.rest().is_empty()).then(|| {
                let len = len.map_or_else(|| rest.count(), Ok)?;
                rest.raw(len).inspect(|_| reader = rest)
            })
        })
    }
}

/// Records of one length, so that any is found at once.
#[derive(Clone, Copy)]
pub(super) struct Records<'a> {
    pub bytes: &'a [u8],
    record_len: usize,
    pub count: usize,
}

impl<'a> Records<'a> {
    pub(super) fn new(record_len: usize, bytes: &'a [u8]) -> Result<Self, ModelError> {
        let count = bytes.len().checked_div(record_len).ok_or(ModelError::Malformed)?;
        well_formed(count * record_len == bytes.len()).map(|()| Self { bytes, record_len, count })
    }

    pub(super) fn get(&self, index: usize) -> Option<&'a [u8]> {
        self.bytes.get(index.checked_mul(self.record_len)?..)?.get(..self.record_len)
    }
}
