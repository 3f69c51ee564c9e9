//! The floor under every room: errors, named choices, byte fields and slices.

pub(crate) mod bytes;
pub(crate) mod error;
pub(crate) mod named;
pub(crate) mod slices;
