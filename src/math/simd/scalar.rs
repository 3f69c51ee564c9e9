//! One lane of plain IEEE arithmetic.

use super::{Simd, View, ViewMut, first, set_first};

/// One lane without FMA: the same bits on every target.
#[derive(Clone, Copy, Debug)]
pub struct Scalar;

impl Simd for Scalar {
    const LANES: usize = 1;
    const TILE: [usize; 2] = [4, 4];
    const SQUARE: usize = 1;

    type F32 = f32;
    type Int = u32;
    type Mask = bool;

    #[inline(always)]
    fn splat(self, value: f32) -> f32 {
        value
    }

    #[inline(always)]
    fn load(self, from: &[f32]) -> f32 {
        first::<_, 1>(from)[0]
    }

    #[inline(always)]
    fn store(self, vector: f32, to: &mut [f32]) {
        set_first(to, [vector]);
    }

    #[inline(always)]
    fn load_le(self, from: &[[u8; 4]]) -> f32 {
        f32::from_le_bytes(first::<_, 1>(from)[0])
    }

    #[inline(always)]
    fn load_i8(self, from: &[u8]) -> f32 {
        f32::from(i8::from_le_bytes(first(from)))
    }

    #[inline(always)]
    fn mul_add(self, a: f32, b: f32, c: f32) -> f32 {
        a * b + c
    }

    #[inline(always)]
    fn min(self, a: f32, b: f32) -> f32 {
        if a < b { a } else { b }
    }

    #[inline(always)]
    fn max(self, a: f32, b: f32) -> f32 {
        if a > b { a } else { b }
    }

    #[inline(always)]
    fn sqrt(self, a: f32) -> f32 {
        #[cfg(feature = "std")]
        return a.sqrt();
        #[cfg(not(feature = "std"))]
        return software_sqrt(a);
    }

    #[inline(always)]
    fn lt(self, a: f32, b: f32) -> bool {
        a < b
    }

    #[inline(always)]
    fn le(self, a: f32, b: f32) -> bool {
        a <= b
    }

    #[inline(always)]
    fn select(self, mask: bool, if_true: f32, if_false: f32) -> f32 {
        if mask { if_true } else { if_false }
    }

    #[inline(always)]
    fn mask_bits(self, mask: bool) -> u32 {
        mask.into()
    }

    #[inline(always)]
    fn sum(self, a: f32) -> f32 {
        a
    }

    #[inline(always)]
    fn splat_int(self, value: u32) -> u32 {
        value
    }

    #[inline(always)]
    fn load_int(self, from: &[u32]) -> u32 {
        first::<_, 1>(from)[0]
    }

    #[inline(always)]
    fn bits(self, a: f32) -> u32 {
        a.to_bits()
    }

    #[inline(always)]
    fn with_bits(self, a: u32) -> f32 {
        f32::from_bits(a)
    }

    #[inline(always)]
    fn to_float(self, a: u32) -> f32 {
        a as i32 as f32
    }

    #[inline(always)]
    fn add_int(self, a: u32, b: u32) -> u32 {
        a.wrapping_add(b)
    }

    #[inline(always)]
    fn and(self, a: u32, b: u32) -> u32 {
        a & b
    }

    #[inline(always)]
    fn xor(self, a: u32, b: u32) -> u32 {
        a ^ b
    }

    #[inline(always)]
    fn shl(self, a: u32, count: u32) -> u32 {
        a << count
    }

    #[inline(always)]
    fn shr(self, a: u32, count: u32) -> u32 {
        a >> count
    }

    #[inline(always)]
    fn transpose_square(self, from: View, mut to: ViewMut) {
        self.store(from.get(0, 0), to.row_mut(0));
    }
}

/// The correctly rounded square root, which `core` lacks.
#[cfg(any(not(feature = "std"), test))]
pub(super) fn software_sqrt(x: f32) -> f32 {
    const ONE: u32 = 1 << 23;
    if !(x > 0.0 && x < f32::INFINITY) {
        return if x < 0.0 { f32::NAN } else { x };
    }
    let (x, scale) =
        if x < f32::MIN_POSITIVE { (x * 16_777_216.0, 1.0 / 4096.0) } else { (x, 1.0) };

    // Three steps of Heron's method, from a halved exponent, come within a unit in the last place.
    let mut root = f32::from_bits((x.to_bits() >> 1) + 0x1fbb_4000);
    for _ in 0..3 {
        root = 0.5 * (root + x / root);
    }

    // Integers settle that unit: a significand r is too small if x > (r + ½)², on one scale.
    let split = |bits: u32| (u64::from(bits % ONE + ONE), bits / ONE);
    let (square, square_exponent) = split(x.to_bits());
    let mut bits = root.to_bits() - 1;
    for _ in 0..2 {
        let (r, exponent) = split(bits);
        bits += u32::from(square << (square_exponent + 150 - 2 * exponent) > r * r + r);
    }
    f32::from_bits(bits) * scale
}
