//! What a tile can multiply. Every element takes 32 bits, and is kept and moved as an `f32`.

use crate::math::simd::Simd;

/// A type of element of A and B. C is always of floats.
pub trait Element: Copy {
    /// Whether sums are floats all along, so that a bias can be their start.
    const SUMS_FLOATS: bool;

    /// `sum + a·b`, where a sum of nothing has the bits of 0.
    fn multiply_add<S: Simd>(s: S, a: S::F32, b: S::F32, sum: S::F32) -> S::F32;

    /// The sums for the columns of C from `left` on, as floats.
    fn finish<S: Simd>(self, s: S, sums: S::F32, left: usize) -> S::F32;
}

/// An `f32`.
#[derive(Clone, Copy)]
pub struct Float;

impl Element for Float {
    const SUMS_FLOATS: bool = true;

    #[inline(always)]
    fn multiply_add<S: Simd>(s: S, a: S::F32, b: S::F32, sum: S::F32) -> S::F32 {
        s.mul_add(a, b, sum)
    }

    #[inline(always)]
    fn finish<S: Simd>(self, _: S, sums: S::F32, _: usize) -> S::F32 {
        sums
    }
}
