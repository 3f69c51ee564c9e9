//! The hot loops, each written once over a [`Simd`](crate::math::simd::Simd) token.
//!
//! Only large products allocate. Operands that do not fit each other are a bug of the crate's own, which
//! [`wrong_shape`](crate::math::platform::wrong_shape) reports in every build.

#[cfg(feature = "alloc")]
mod adam;
#[cfg(feature = "alloc")]
mod block;
mod gemm;
pub mod math;
mod one_row;
mod peak;
mod reduce;
mod slices;
#[cfg(all(test, feature = "alloc"))]
mod tests;
mod transpose;
mod zip;

pub use gemm::{Addend, Strided, gemm};
pub use one_row::multiply_row;
pub use peak::run_at_peak;
pub use reduce::{add_row_dots, dot, shift_and_scale};
#[cfg(all(test, feature = "alloc"))]
use slices::map;
pub use slices::{erf, erfc, exp, ln, normal_cdf, normal_density, sigmoid, softmax, tanh};
pub use transpose::transpose;
pub(crate) use zip::elementwise;
pub use zip::{Line, zip};
#[cfg(feature = "alloc")]
pub use {
    adam::{AdamStep, adam},
    block::{add_feature_dots, gather_block},
    gemm::{Element, Float, Segment, density, gemm_of_segments, is_wide, narrow, tuning},
    transpose::transpose_on,
};

/// How many rows go through a network together. Values are laid out `[feature][BLOCK]`.
pub const BLOCK: usize = 32;
