//! The model file, and a view of it that borrows its bytes.
//!
//! A model is a safetensors file. Its first tensor, the plan, holds everything that we read, so a
//! device skips the JSON header by its length and parses no text. `docs/format.md` has the layout.

mod node;
mod tensor;
mod view;
#[cfg(feature = "alloc")]
mod write;

pub(crate) use tensor::{Distribution, Parameters, Values};
pub use view::ModelView;
#[cfg(feature = "alloc")]
pub(crate) use write::Contents;

use crate::base::bytes::Crc64;
use crate::base::named::named;

const MAGIC: &[u8; 8] = b"certinet";
const VERSION: u32 = 1;
/// Where the checksum stands in the plan: after the magic, the version and the file's length.
const CHECKSUM_OFFSET: usize = 8 + 4 + 8;

named! {
    /// What a network's outputs mean.
    pub(crate) enum Likelihood {
        /// Scores of which only the sign, or the largest, matters.
        Margin = (0, "margin"),
        /// Logits. A single one stands against 0.
        Softmax = (1, "softmax"),
        /// The mean of a normal distribution.
        Gaussian = (2, "gaussian"),
    }
}

/// The checksum of a file whose plan starts at `plan_start`: of every byte but its own eight.
fn checksum(file: &[u8], plan_start: usize) -> Option<u64> {
    let (before, rest) = file.split_at_checked(plan_start.checked_add(CHECKSUM_OFFSET)?)?;
    Some(Crc64::new().update(before).update(rest.get(8..)?).finish())
}
