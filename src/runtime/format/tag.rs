//! The sections of a plan. A tag's number is never used again for something else.
//!
//! To add one, list it here, put its bytes in `Contents::sections` and read them with
//! `ModelView::section`. Digests cover a required one, and exports keep all but the host's.

use crate::base::bytes::Tag;

pub(super) const PREPROCESS: Tag = Tag::required(0);
pub(super) const OUTCOME: Tag = Tag::required(1);
pub(super) const LIKELIHOOD: Tag = Tag::required(2);
pub(super) const NODES: Tag = Tag::required(3);
pub(super) const POSTERIOR: Tag = Tag::required(4);
pub(super) const CERTIFICATES: Tag = Tag::required(5);
pub(crate) const DECISION_RULE: Tag = Tag::required(6);
pub(crate) const SUBGROUPS: Tag = Tag::required(7);
pub(crate) const ASSESSED: Tag = Tag::required(8);
pub(crate) const INTEGER: Tag = Tag::required(12);

pub(super) const CAPABILITIES: Tag = Tag::skippable(0);

pub(super) const PRIOR: Tag = Tag::host_only(0);
pub(super) const PROVENANCE: Tag = Tag::host_only(1);
#[cfg(feature = "alloc")]
pub(super) const HISTORY: Tag = Tag::host_only(2);
#[cfg(feature = "alloc")]
pub(crate) const RANGES: Tag = Tag::host_only(3);
#[cfg(feature = "alloc")]
pub(crate) const COLUMN_SHARES: Tag = Tag::host_only(8);
#[cfg(feature = "alloc")]
pub(crate) const ANNOTATION: Tag = Tag::host_only(16);

/// The required sections that this release knows.
pub(super) const KNOWN: &[Tag] = &[
    PREPROCESS,
    OUTCOME,
    LIKELIHOOD,
    NODES,
    POSTERIOR,
    CERTIFICATES,
    DECISION_RULE,
    SUBGROUPS,
    ASSESSED,
    INTEGER,
];
