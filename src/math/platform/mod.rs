//! What the kernels do differently on a host, which has an allocator, and on a device.

#[cfg(not(feature = "alloc"))]
mod device;
#[cfg(feature = "alloc")]
mod host;

#[cfg(not(feature = "alloc"))]
pub(crate) use device::*;
#[cfg(feature = "alloc")]
pub(crate) use host::*;
