//! The floor under every room: errors, warnings, named choices, byte fields and slices.

pub(crate) mod bytes;
pub(crate) mod error;
#[cfg(feature = "alloc")]
pub(crate) mod message;
pub(crate) mod named;
#[cfg(feature = "std")]
pub(crate) mod replace;
pub(crate) mod slices;
#[cfg(feature = "alloc")]
pub(crate) mod warning;
