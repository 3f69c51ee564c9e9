//! AArch64 with NEON and FMA.

use core::arch::aarch64::*;
use core::mem::transmute;

use super::portable::Portable;
use super::{Simd, View, ViewMut, first, set_first};

/// NEON, which this module's target always has.
#[derive(Clone, Copy, Debug)]
pub struct Neon;

vector!(
    float32x4_t,
    Neon,
    Add::add = vaddq_f32,
    Sub::sub = vsubq_f32,
    Mul::mul = vmulq_f32,
    Div::div = vdivq_f32
);

impl Simd for Neon {
    const LANES: usize = 4;
    const TILE: [usize; 2] = [4, 4];
    const SQUARE: usize = Portable::SQUARE;

    type F32 = Vector;
    type Int = uint32x4_t;
    type Mask = uint32x4_t;

    intrinsics! {
        fn splat(value: f32) -> Vector = Vector(vdupq_n_f32(value));
        fn mul_add(a: Vector, b: Vector, c: Vector) -> Vector = Vector(vfmaq_f32(c.0, a.0, b.0));
        fn min(a: Vector, b: Vector) -> Vector = Vector(vbslq_f32(vcltq_f32(a.0, b.0), a.0, b.0));
        fn max(a: Vector, b: Vector) -> Vector = Vector(vbslq_f32(vcgtq_f32(a.0, b.0), a.0, b.0));
        fn sqrt(a: Vector) -> Vector = Vector(vsqrtq_f32(a.0));
        fn splat_int(value: u32) -> uint32x4_t = vdupq_n_u32(value);
        fn bits(a: Vector) -> uint32x4_t = vreinterpretq_u32_f32(a.0);
        fn with_bits(a: uint32x4_t) -> Vector = Vector(vreinterpretq_f32_u32(a));
        fn to_float(a: uint32x4_t) -> Vector = Vector(vcvtq_f32_s32(vreinterpretq_s32_u32(a)));
        fn add_int(a: uint32x4_t, b: uint32x4_t) -> uint32x4_t = vaddq_u32(a, b);
        fn and(a: uint32x4_t, b: uint32x4_t) -> uint32x4_t = vandq_u32(a, b);
        fn xor(a: uint32x4_t, b: uint32x4_t) -> uint32x4_t = veorq_u32(a, b);
        fn shl(a: uint32x4_t, count: u32) -> uint32x4_t = vshlq_u32(a, vdupq_n_s32(count as i32));
        fn shr(a: uint32x4_t, count: u32) -> uint32x4_t =
            vshlq_u32(a, vdupq_n_s32(-(count as i32)));
        fn lt(a: Vector, b: Vector) -> uint32x4_t = vcltq_f32(a.0, b.0);
        fn le(a: Vector, b: Vector) -> uint32x4_t = vcleq_f32(a.0, b.0);
        fn select(mask: uint32x4_t, if_true: Vector, if_false: Vector) -> Vector =
            Vector(vbslq_f32(mask, if_true.0, if_false.0));
        fn mask_bits(mask: uint32x4_t) -> u32 =
            vaddvq_u32(vandq_u32(mask, Neon.load_int(&[1, 2, 4, 8])));
        fn sum(a: Vector) -> f32 = vaddvq_f32(a.0);
    }

    #[inline(always)]
    fn load(self, from: &[f32]) -> Vector {
        // SAFETY: the types have the same size, and any bits are valid in both.
        Vector(unsafe { transmute::<[f32; 4], float32x4_t>(first(from)) })
    }

    #[inline(always)]
    fn store(self, vector: Vector, to: &mut [f32]) {
        // SAFETY: the types have the same size, and any bits are valid in both.
        set_first(to, unsafe { transmute::<float32x4_t, [f32; 4]>(vector.0) });
    }

    #[inline(always)]
    fn load_int(self, from: &[u32]) -> uint32x4_t {
        // SAFETY: the types have the same size, and any bits are valid in both.
        unsafe { transmute::<[u32; 4], uint32x4_t>(first(from)) }
    }

    #[inline(always)]
    fn load_le(self, from: &[[u8; 4]]) -> Vector {
        self.load(&Portable.load_le(from).to_array())
    }

    #[inline(always)]
    fn load_i8(self, from: &[u8]) -> Vector {
        let bytes = u64::from(u32::from_le_bytes(first(from)));
        // SAFETY: the target has these instructions, which touch no memory.
        Vector(unsafe { vcvtq_f32_s32(vmovl_s16(vget_low_s16(vmovl_s8(vcreate_s8(bytes))))) })
    }

    #[inline(always)]
    fn transpose_square(self, from: View, to: ViewMut) {
        Portable.transpose_square(from, to);
    }
}
