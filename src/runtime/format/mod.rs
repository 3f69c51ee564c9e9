//! The model file, and a view of it that borrows its bytes.
//!
//! A model is a safetensors file. Its first tensor, the plan, holds everything that we read, so a
//! device skips the JSON header by its length and parses no text. `docs/format.md` has the layout.

pub(crate) mod capabilities;
mod check;
mod envelope;
mod format_1;
#[cfg(feature = "alloc")]
mod host;
mod node;
mod parts;
mod table;
pub(crate) mod tag;
mod view;

pub use capabilities::Capabilities;
pub(crate) use parts::OutputMeaning;
pub use view::ModelView;
#[cfg(feature = "alloc")]
pub(crate) use {envelope::VERSION, host::Contents};

// A model's tensors are read as these.
#[cfg(feature = "alloc")]
pub(crate) use super::graph::{Distribution, Parameters, Values};
