//! Limits on data, well above real use. Past one, certinet refuses with a message.

/// The most rows in a data set.
pub const ROWS: usize = 1 << 30;

/// The most columns in a table.
pub const COLUMNS: usize = 1 << 20;

/// The most values in an image, and the most features that preprocessing may produce.
pub const FEATURES: usize = crate::runtime::preprocess::sizes::MAX_WIDTH;

/// The most classes.
pub const CLASSES: usize = 1000;

/// The most categories that a column keeps. Rarer ones count as unknown.
pub const CATEGORIES: usize = 256;
