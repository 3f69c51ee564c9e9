//! Limits on files, well above real use, beside those on any data set.

pub(super) use crate::data::limits::{COLUMNS, FEATURES, ROWS};

/// The most bytes in one row of a text file.
pub(super) const LINE_BYTES: usize = 16 << 20;

/// The most bytes that a compressed file may unpack to.
pub(super) const UNPACKED_BYTES: u64 = 16 << 30;

/// The bytes of memory that the contents of any file may take, however small it is.
pub(super) const EXPANDED_BYTES: u64 = 1 << 30;

/// Past [`EXPANDED_BYTES`], the most bytes of memory for each byte of a compressed file.
pub(super) const EXPANSION: u64 = 100;
