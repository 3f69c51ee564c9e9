//! ChaCha8's output, a word or a block of 16 at a time.

#[cfg(not(feature = "alloc"))]
mod device;
#[cfg(feature = "alloc")]
mod host;

#[cfg(not(feature = "alloc"))]
pub use device::*;
#[cfg(feature = "alloc")]
pub use host::*;
