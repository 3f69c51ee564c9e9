//! Limits on data, well above real use. Past one, certinet refuses with a message.

/// The most rows in a data set.
pub const ROWS: usize = 1 << 30;

/// The most columns in a table.
pub const COLUMNS: usize = 1 << 20;

/// The most values in an image, and the most features that preprocessing may produce.
pub const FEATURES: usize = crate::preprocess::MAX_WIDTH;

/// The most classes.
pub const CLASSES: usize = 1000;

/// The most categories that a column keeps. Rarer ones count as unknown.
pub const CATEGORIES: usize = 256;

/// The most bytes in one row of a text file.
pub const LINE_BYTES: usize = 16 << 20;

/// The most bytes that a compressed file may unpack to.
pub const UNPACKED_BYTES: u64 = 16 << 30;

/// The bytes of memory that the contents of any file may take, however small it is.
pub const EXPANDED_BYTES: u64 = 1 << 30;

/// Past [`EXPANDED_BYTES`], the most bytes of memory for each byte of a compressed file.
pub const EXPANSION: u64 = 100;
