//! The 128-bit vectors that the build's target always has, through `wide`.

use wide::{f32x4, i32x4, u32x4};

use super::{Simd, View, ViewMut, first, set_first};

/// Four lanes without FMA.
#[derive(Clone, Copy, Debug)]
pub struct Portable;

impl Simd for Portable {
    const LANES: usize = 4;
    const TILE: [usize; 2] = [6, 2];
    const SQUARE: usize = 4;

    type F32 = f32x4;
    type Int = u32x4;
    type Mask = f32x4;

    #[inline(always)]
    fn splat(self, value: f32) -> f32x4 {
        f32x4::splat(value)
    }

    #[inline(always)]
    fn load(self, from: &[f32]) -> f32x4 {
        f32x4::from_array(first(from))
    }

    #[inline(always)]
    fn store(self, vector: f32x4, to: &mut [f32]) {
        set_first(to, vector.to_array());
    }

    #[inline(always)]
    fn load_le(self, from: &[[u8; 4]]) -> f32x4 {
        let [a, b, c, d] = first(from);
        let float = f32::from_le_bytes;
        f32x4::from_array([float(a), float(b), float(c), float(d)])
    }

    #[inline(always)]
    fn load_i8(self, from: &[u8]) -> f32x4 {
        let [a, b, c, d] = first(from);
        let signed = |byte: u8| i32::from(byte as i8);
        f32x4::from_i32x4(i32x4::from_array([signed(a), signed(b), signed(c), signed(d)]))
    }

    #[inline(always)]
    fn mul_add(self, a: f32x4, b: f32x4, c: f32x4) -> f32x4 {
        a * b + c
    }

    #[inline(always)]
    fn min(self, a: f32x4, b: f32x4) -> f32x4 {
        self.select(a.simd_lt(b), a, b)
    }

    #[inline(always)]
    fn max(self, a: f32x4, b: f32x4) -> f32x4 {
        self.select(b.simd_lt(a), a, b)
    }

    #[inline(always)]
    fn sqrt(self, a: f32x4) -> f32x4 {
        a.sqrt()
    }

    #[inline(always)]
    fn lt(self, a: f32x4, b: f32x4) -> f32x4 {
        a.simd_lt(b)
    }

    #[inline(always)]
    fn le(self, a: f32x4, b: f32x4) -> f32x4 {
        a.simd_le(b)
    }

    #[inline(always)]
    fn select(self, mask: f32x4, if_true: f32x4, if_false: f32x4) -> f32x4 {
        mask.select(if_true, if_false)
    }

    #[inline(always)]
    fn mask_bits(self, mask: f32x4) -> u32 {
        mask.to_bitmask()
    }

    #[inline(always)]
    fn sum(self, a: f32x4) -> f32 {
        let [a, b, c, d] = a.to_array();
        (a + c) + (b + d)
    }

    #[inline(always)]
    fn splat_int(self, value: u32) -> u32x4 {
        u32x4::splat(value)
    }

    #[inline(always)]
    fn load_int(self, from: &[u32]) -> u32x4 {
        u32x4::from_array(first(from))
    }

    #[inline(always)]
    fn bits(self, a: f32x4) -> u32x4 {
        a.to_bits()
    }

    #[inline(always)]
    fn with_bits(self, a: u32x4) -> f32x4 {
        f32x4::from_bits(a)
    }

    #[inline(always)]
    fn to_float(self, a: u32x4) -> f32x4 {
        f32x4::from_i32x4(a.cast_signed())
    }

    #[inline(always)]
    fn add_int(self, a: u32x4, b: u32x4) -> u32x4 {
        a + b
    }

    #[inline(always)]
    fn and(self, a: u32x4, b: u32x4) -> u32x4 {
        a & b
    }

    #[inline(always)]
    fn xor(self, a: u32x4, b: u32x4) -> u32x4 {
        a ^ b
    }

    #[inline(always)]
    fn shl(self, a: u32x4, count: u32) -> u32x4 {
        a << count
    }

    #[inline(always)]
    fn shr(self, a: u32x4, count: u32) -> u32x4 {
        a >> count
    }

    #[inline(always)]
    fn transpose_square(self, from: View, mut to: ViewMut) {
        let row = |i| self.load(from.row(i));
        for (j, &column) in f32x4::transpose([row(0), row(1), row(2), row(3)]).iter().enumerate() {
            self.store(column, to.row_mut(j));
        }
    }
}
