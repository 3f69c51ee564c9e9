//! SIMD tokens, kernels, tensors, noise and the inequalities.

pub mod bound;
#[cfg(feature = "alloc")]
pub(crate) mod compute;
pub(crate) mod kernel;
pub(crate) mod noise;
pub(crate) mod real;
pub(crate) mod simd;
#[cfg(feature = "alloc")]
pub(crate) mod tensor;
