//! Instruction sets as zero-sized tokens.
//!
//! Holding a token proves that the processor has its instructions, so a kernel is safe code, written
//! once against [`Simd`] and run through [`dispatch!`]. This is the crate's only `unsafe`.

#![allow(unsafe_code)]

use core::ops::{Add, Div, Mul, Neg, Sub};

/// Implements methods of [`Simd`] that are each one expression of intrinsics on registers.
#[cfg(any(
    all(target_arch = "x86_64", target_feature = "sse2"),
    all(target_arch = "aarch64", target_feature = "neon")
))]
macro_rules! intrinsics {
    ($(fn $name:ident($($argument:ident: $type:ty),*) -> $result:ty = $body:expr;)*) => {$(
        #[inline(always)]
        fn $name(self, $($argument: $type),*) -> $result {
            // SAFETY: `self` proves that the processor has these instructions, which touch no memory.
            unsafe { $body }
        }
    )*};
}

/// Defines `Vector`, a register of floats with the arithmetic operators.
#[cfg(any(
    all(target_arch = "x86_64", target_feature = "sse2"),
    all(target_arch = "aarch64", target_feature = "neon")
))]
macro_rules! vector {
    ($register:ty, $token:expr, $($trait:ident::$method:ident = $intrinsic:ident),*) => {
        #[derive(Clone, Copy)]
        pub struct Vector($register);

        $(impl core::ops::$trait for Vector {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                // SAFETY: only a token makes a `Vector`, so the processor has the instruction.
                Self(unsafe { $intrinsic(self.0, other.0) })
            }
        })*

        impl core::ops::Neg for Vector {
            type Output = Self;

            #[inline(always)]
            fn neg(self) -> Self {
                let s = $token;
                s.with_bits(s.xor(s.bits(self), s.splat_int(super::SIGN_BIT)))
            }
        }
    };
}

#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
mod avx2;
#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
mod avx512;
#[cfg(test)]
mod emulated;
mod isa;
#[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
mod neon;
#[cfg(any(target_feature = "sse2", target_feature = "neon", target_feature = "simd128"))]
mod portable;
mod scalar;
#[cfg(test)]
mod tests;
mod view;

pub(crate) use isa::dispatch;
pub use isa::{InstructionSet, Isa};
pub use scalar::Scalar;
pub use view::{View, ViewMut};

/// The most lanes that any token has. Every token's count divides it.
pub const MAX_LANES: usize = 16;

/// The sign of an `f32`, among its bits.
pub const SIGN_BIT: u32 = 1 << 31;

/// The operations of one instruction set, lane by lane unless stated.
///
/// Code that is generic over this trait must be `#[inline(always)]`, closures included: a function
/// left out of line lacks the token's target features, and pays a call for every operation.
///
/// Loads and stores take the first `LANES` values of a slice. On a shorter one they are memory-safe
/// and do not panic in a release build, but only the `_partial` forms say what happens.
pub trait Simd: Copy {
    /// How many values a vector holds.
    const LANES: usize;
    /// The rows, and vectors per row, of a product's main tile: `[6, 2]` or `[4, 4]`.
    const TILE: [usize; 2];

    /// A vector of floats.
    type F32: Copy
        + Add<Output = Self::F32>
        + Sub<Output = Self::F32>
        + Mul<Output = Self::F32>
        + Div<Output = Self::F32>
        + Neg<Output = Self::F32>;
    /// A vector of 32-bit integers.
    type Int: Copy;
    /// The result of a comparison.
    type Mask: Copy;

    /// Calls `f`, which must be `#[inline(always)]`, with this token's target features enabled.
    #[inline(always)]
    fn run<R>(self, f: impl FnOnce() -> R) -> R {
        f()
    }

    /// `value` in every lane.
    fn splat(self, value: f32) -> Self::F32;
    /// Reads floats.
    fn load(self, from: &[f32]) -> Self::F32;
    /// Writes floats.
    fn store(self, vector: Self::F32, to: &mut [f32]);
    /// Reads little-endian floats, whatever their alignment.
    fn load_le(self, from: &[[u8; 4]]) -> Self::F32;
    /// Reads signed bytes as floats.
    fn load_i8(self, from: &[u8]) -> Self::F32;

    /// Reads up to `LANES` floats, and pads them with zeros.
    #[inline(always)]
    fn load_partial(self, from: &[f32]) -> Self::F32 {
        if from.len() >= Self::LANES {
            return self.load(from);
        }
        self.load(&core::array::from_fn::<_, MAX_LANES, _>(|i| from.get(i).copied().unwrap_or(0.0)))
    }

    /// Writes as many lanes as `to` has room for.
    #[inline(always)]
    fn store_partial(self, vector: Self::F32, to: &mut [f32]) {
        if to.len() >= Self::LANES {
            return self.store(vector, to);
        }
        let mut lanes = [0.0; MAX_LANES];
        self.store(vector, &mut lanes);
        to.iter_mut().zip(lanes).for_each(|(to, lane)| *to = lane);
    }

    /// `a * b + c`, rounded once on the tokens that have FMA.
    fn mul_add(self, a: Self::F32, b: Self::F32, c: Self::F32) -> Self::F32;
    /// `if a < b { a } else { b }`, so `b` when either is NaN: `min(limit, x)` keeps a NaN `x`.
    fn min(self, a: Self::F32, b: Self::F32) -> Self::F32;
    /// `if a > b { a } else { b }`, so `b` when either is NaN: `max(limit, x)` keeps a NaN `x`.
    fn max(self, a: Self::F32, b: Self::F32) -> Self::F32;
    /// The correctly rounded square root.
    fn sqrt(self, a: Self::F32) -> Self::F32;
    /// `a < b`; false when either is NaN.
    fn lt(self, a: Self::F32, b: Self::F32) -> Self::Mask;
    /// `a <= b`; false when either is NaN.
    fn le(self, a: Self::F32, b: Self::F32) -> Self::Mask;
    /// Chooses by `mask`.
    fn select(self, mask: Self::Mask, if_true: Self::F32, if_false: Self::F32) -> Self::F32;
    /// A bit for each lane where `mask` holds, from the lowest.
    fn mask_bits(self, mask: Self::Mask) -> u32;
    /// The sum of all lanes, in an order fixed for each token.
    fn sum(self, a: Self::F32) -> f32;

    /// The absolute value.
    #[inline(always)]
    fn abs(self, a: Self::F32) -> Self::F32 {
        self.with_bits(self.and(self.bits(a), self.splat_int(!SIGN_BIT)))
    }

    /// `a`, negated where the top bit of `signs` is set.
    #[inline(always)]
    fn flip_sign(self, a: Self::F32, signs: Self::Int) -> Self::F32 {
        self.with_bits(self.xor(self.bits(a), self.and(signs, self.splat_int(SIGN_BIT))))
    }

    /// `value` in every lane.
    fn splat_int(self, value: u32) -> Self::Int;
    /// Reads integers.
    fn load_int(self, from: &[u32]) -> Self::Int;
    /// As [`f32::to_bits`].
    fn bits(self, a: Self::F32) -> Self::Int;
    /// As [`f32::from_bits`].
    fn with_bits(self, a: Self::Int) -> Self::F32;
    /// The float nearest to `a`, read as a signed integer.
    fn to_float(self, a: Self::Int) -> Self::F32;
    /// The wrapping sum.
    fn add_int(self, a: Self::Int, b: Self::Int) -> Self::Int;
    /// `a & b`.
    fn and(self, a: Self::Int, b: Self::Int) -> Self::Int;
    /// `a ^ b`.
    fn xor(self, a: Self::Int, b: Self::Int) -> Self::Int;
    /// `a << count`, for a count under 32.
    fn shl(self, a: Self::Int, count: u32) -> Self::Int;
    /// `a >> count`, filling with zeros, for a count under 32.
    fn shr(self, a: Self::Int, count: u32) -> Self::Int;

    /// Whether [`Simd::dot_pairs`] is one instruction, and so worth training with.
    const HAS_PAIRS: bool = false;

    /// Reads each lane as two signed 16-bit integers, and gives the sum of the two products.
    #[inline(always)]
    #[cfg_attr(not(feature = "alloc"), allow(dead_code, reason = "only training multiplies pairs"))]
    fn dot_pairs(self, a: Self::Int, b: Self::Int) -> Self::Int {
        let mut lanes = [[0.0; MAX_LANES]; 2];
        self.store(self.with_bits(a), &mut lanes[0]);
        self.store(self.with_bits(b), &mut lanes[1]);
        self.load_int(&core::array::from_fn::<_, MAX_LANES, _>(|lane| {
            let half =
                |of: usize, shift: u32| i32::from((lanes[of][lane].to_bits() >> shift) as i16);
            (half(0, 0) * half(1, 0)).wrapping_add(half(0, 16) * half(1, 16)) as u32
        }))
    }

    /// The side of the square that [`Simd::transpose_square`] moves.
    const SQUARE: usize;
    /// Writes the transpose of one row-major square to another.
    fn transpose_square(self, from: View, to: ViewMut);
}

/// The first `N` values, or zeros if there are fewer, which is the caller's mistake.
#[inline(always)]
fn first<T: Copy + Default, const N: usize>(values: &[T]) -> [T; N] {
    debug_assert!(values.len() >= N);
    values.first_chunk().copied().unwrap_or([T::default(); N])
}

/// Overwrites the first `N` values, or none if there are fewer, which is the caller's mistake.
#[inline(always)]
fn set_first<const N: usize>(values: &mut [f32], lanes: [f32; N]) {
    debug_assert!(values.len() >= N);
    if let Some(first) = values.first_chunk_mut() {
        *first = lanes;
    }
}

/// The width of a token whose type has no name at the place of use.
#[inline(always)]
pub fn lanes<S: Simd>(_: S) -> usize {
    S::LANES
}

/// Where each whole vector starts in `length` values.
///
/// A zip of `chunks_exact` does the same, but links a panic when optimised for size.
#[inline(always)]
pub fn vector_starts<S: Simd>(length: usize) -> impl Iterator<Item = usize> {
    (0..length / S::LANES).map(|i| i * S::LANES)
}

/// The values from `start` on; none if that is past the end.
#[inline(always)]
pub fn skip<T>(values: &[T], start: usize) -> &[T] {
    values.get(start..).unwrap_or_default()
}

/// The values from `start` on; none if that is past the end.
#[inline(always)]
pub fn skip_mut<T>(values: &mut [T], start: usize) -> &mut [T] {
    values.get_mut(start..).unwrap_or_default()
}
