//! The hot loops, each written once over a [`Simd`] token.
//!
//! Nothing here allocates. A wrong shape is a debug assertion; a release build does less work.

#[cfg(feature = "alloc")]
mod adam;
#[cfg(feature = "alloc")]
mod gemm;
pub mod math;
mod one_row;
mod reduce;
#[cfg(all(test, feature = "alloc"))]
mod tests;
mod transpose;
mod zip;

#[cfg(feature = "alloc")]
pub use adam::{AdamStep, adam};
#[cfg(feature = "alloc")]
pub use gemm::{Start, Strided, density, gemm, is_wide};
pub use one_row::multiply_row;
#[cfg(feature = "alloc")]
pub use reduce::{add_feature_dots, dot};
pub use reduce::{add_row_dots, shift_and_scale};
pub use transpose::transpose;
#[cfg(feature = "alloc")]
pub use transpose::{gather_block, transpose_on};
pub(crate) use zip::elementwise;
pub use zip::{Line, zip};

#[cfg(any(feature = "std", all(test, feature = "alloc")))]
use crate::math::simd::{Isa, Simd, dispatch};

/// How many rows go through a network together. Values are laid out `[feature][BLOCK]`.
pub const BLOCK: usize = 32;

/// Replaces each value by its image under `f`, which should be an `#[inline(always)]` closure.
#[inline(always)]
#[cfg(any(feature = "std", all(test, feature = "alloc")))]
pub fn map<S: Simd>(s: S, values: &mut [f32], f: impl Fn(S::F32) -> S::F32) {
    for chunk in values.chunks_mut(S::LANES) {
        s.store_partial(f(s.load_partial(chunk)), chunk);
    }
}

#[cfg(any(feature = "std", all(test, feature = "alloc")))]
macro_rules! on_slices {
    ($($name:ident),*) => {$(
        #[doc = concat!("Applies `math::", stringify!($name), "` to each value.")]
        pub fn $name(isa: Isa, values: &mut [f32]) {
            dispatch!(isa, |s| map(s, values, #[inline(always)] |x| math::$name(s, x)))
        }
    )*};
}

#[cfg(any(feature = "std", all(test, feature = "alloc")))]
on_slices!(erf, erfc, exp, ln);
