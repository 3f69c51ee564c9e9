//! Limits on a file, and on the work that it can ask for.

use crate::base::error::{Result, bail};
use crate::runtime::graph::{MAX_NODES, MAX_VALUES, MAX_WEIGHTS};

/// Room for the most weights that a model may have, even as doubles.
pub(super) const FILE_BYTES: u64 = 1 << 30;
/// The most nodes, initializers, inputs or outputs. Several nodes may become one operation.
pub(super) const ENTRIES: usize = 8 * MAX_NODES;
/// The most numbers that a file may store, inside it and beside it.
pub(super) const STORED_NUMBERS: usize = 2 * MAX_WEIGHTS;
/// The most dimensions of a tensor.
pub(super) const RANK: usize = 8;

/// The elements that translation may still read or write, so that a few bytes of broadcasts cannot
/// take all memory or time.
pub(super) struct Budget(usize);

impl Budget {
    /// Enough to pass over the largest network's values many times.
    pub(super) fn new() -> Self {
        Self(16 * MAX_VALUES)
    }

    /// Stored weights are transposed, scaled and copied a few times.
    pub(super) fn grant_for(&mut self, stored_numbers: usize) {
        self.0 += 8 * stored_numbers;
    }

    /// Pays for a tensor before it is made, and returns its number of elements.
    pub(super) fn spend(&mut self, dims: &[usize]) -> Result<usize> {
        let len = element_count(dims)?;
        let Some(left) = self.0.checked_sub(len) else {
            bail!(Model, "the network is too large: a row may take {MAX_VALUES} values in all")
        };
        self.0 = left;
        Ok(len)
    }
}

/// Afterwards no product of some of `dims` overflows, even if another of them is 0.
pub(super) fn element_count(dims: &[usize]) -> Result<usize> {
    if dims.len() > RANK {
        bail!(Model, "a tensor has {} dimensions; the limit is {RANK}", dims.len());
    }
    if dims.iter().fold(1_usize, |len, &dim| len.saturating_mul(dim.max(1))) > MAX_WEIGHTS {
        bail!(Model, "a tensor of shape {dims:?} is past the limit of {MAX_WEIGHTS} values");
    }
    Ok(dims.iter().product())
}
