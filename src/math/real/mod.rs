//! Elementary functions of an `f64`, which `core` lacks.
//!
//! None of them calls the platform's mathematics library, so a build gives the same values with
//! and without `std`. Each is within a few ULP unless it says otherwise.

use core::f64::consts::LN_2;
use wide::f64x2;

macro_rules! from_wide {
    ($($(#[$doc:meta])* $name:ident,)+) => {$(
        $(#[$doc])*
        pub(crate) fn $name(x: f64) -> f64 {
            f64x2::splat(x).$name().to_array()[0]
        }
    )+};
}

#[cfg(feature = "alloc")]
mod host;
#[cfg(all(test, feature = "alloc"))]
mod tests;

#[cfg(feature = "alloc")]
pub(crate) use host::*;

from_wide! {
    /// eˣ.
    exp,
    /// eˣ − 1, accurate near 0.
    exp_m1,
    /// ln(1 + x), accurate near 0.
    ln_1p,
    /// The square root, correctly rounded.
    sqrt,
    /// The nearest integer; halves go away from 0.
    round,
    /// The least integer not below `x`.
    ceil,
}

/// The natural logarithm.
pub(crate) fn ln(x: f64) -> f64 {
    let of_normal = |x| f64x2::splat(x).ln().to_array()[0];
    // `wide` takes a subnormal for 0.
    if x.is_subnormal() { of_normal(x / f64::EPSILON) - 52.0 * LN_2 } else { of_normal(x) }
}
