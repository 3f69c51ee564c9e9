//! The elementary functions, applied to each value of a slice in place.

use super::math;
use crate::math::simd::{Isa, Simd, dispatch, lanes};

/// Replaces each value by its image under `f`, which should be an `#[inline(always)]` closure.
#[inline(always)]
pub fn map<S: Simd>(s: S, values: &mut [f32], f: impl Fn(S::F32) -> S::F32) {
    for chunk in values.chunks_mut(S::LANES) {
        s.store_partial(f(s.load_partial(chunk)), chunk);
    }
}

macro_rules! on_slices {
    ($($name:ident),*) => {$(
        #[doc = concat!("Applies `math::", stringify!($name), "` to each value.")]
        pub fn $name(isa: Isa, values: &mut [f32]) {
            dispatch!(isa, |s| map(s, values, #[inline(always)] |x| math::$name(s, x)))
        }
    )*};
}

on_slices!(erf, erfc, exp, ln, normal_cdf, normal_density, sigmoid, tanh);

/// Turns logits into probabilities.
pub fn softmax(isa: Isa, values: &mut [f32]) {
    let largest = values.iter().copied().fold(f32::NEG_INFINITY, f32::max);
    dispatch!(isa, |s| {
        map(
            s,
            values,
            #[inline(always)]
            |x| math::exp(s, x - s.splat(largest)),
        );
        // In `f64`, so that the error does not grow with the length.
        let mut total = 0.0;
        for chunk in values.chunks(lanes(s)) {
            total += f64::from(s.sum(s.load_partial(chunk)));
        }
        map(
            s,
            values,
            #[inline(always)]
            |x| x / s.splat(total as f32),
        );
    })
}
