//! The result of comparing rows with a record of others.

use alloc::vec::Vec;

/// The chance of taking new rows for training rows.
pub(super) const FALSE_RECOGNITION: f64 = 1e-4;

/// What another data set has in common with the training rows.
#[derive(Clone, Debug, Default)]
pub(crate) struct SharedRows {
    /// The positions of the rows that match a training row.
    pub rows: Vec<usize>,
    /// About how many would if all were new.
    pub expected: f64,
    pub is_beyond_chance: bool,
    /// Whether it is the training data, in any order.
    pub has_same_rows: bool,
    /// The first row of a group whose name the training data had.
    pub known_group: Option<usize>,
}
