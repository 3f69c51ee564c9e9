//! The sizes of rows.

use crate::base::bytes::well_formed;
use crate::base::error::ModelError;

/// The most values in a row, before and after preprocessing.
pub(crate) const MAX_WIDTH: usize = 1 << 24;

/// The number of values in a block, which must be from 1 to [`MAX_WIDTH`].
pub(crate) fn volume(shape: [usize; 3]) -> Result<usize, ModelError> {
    let volume = shape.into_iter().try_fold(1, usize::checked_mul).unwrap_or(0);
    well_formed((1..=MAX_WIDTH).contains(&volume))?;
    Ok(volume)
}
