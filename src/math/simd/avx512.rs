//! x86-64 with AVX-512F and BW.

use core::arch::x86_64::*;
use core::mem::transmute;

use super::avx2::Avx2;
use super::{Simd, View, ViewMut, first, set_first};

/// Proof that the processor has AVX-512F and BW, besides AVX2 and FMA.
#[derive(Clone, Copy, Debug)]
pub struct Avx512(Avx2);

impl Avx512 {
    pub fn detect() -> Option<Self> {
        #[cfg(feature = "std")]
        let found =
            std::is_x86_feature_detected!("avx512f") && std::is_x86_feature_detected!("avx512bw");
        #[cfg(not(feature = "std"))]
        let found = cfg!(all(target_feature = "avx512f", target_feature = "avx512bw"));
        Avx2::detect().filter(|_| found).map(Self)
    }
}

/// A bit for each of the first `count` lanes.
#[inline(always)]
fn first_lanes(count: usize) -> __mmask16 {
    ((1_u32 << count.min(16)) - 1) as __mmask16
}

vector!(
    __m512,
    Avx512(Avx2(())),
    Add::add = _mm512_add_ps,
    Sub::sub = _mm512_sub_ps,
    Mul::mul = _mm512_mul_ps,
    Div::div = _mm512_div_ps
);

impl Simd for Avx512 {
    const LANES: usize = 16;
    const TILE: [usize; 2] = [6, 2];
    const SQUARE: usize = Avx2::SQUARE;
    const HAS_PAIRS: bool = true;

    type F32 = Vector;
    type Int = __m512i;
    type Mask = __mmask16;

    #[inline(always)]
    fn run<R>(self, f: impl FnOnce() -> R) -> R {
        #[target_feature(enable = "avx512f,avx512bw,avx2,fma")]
        fn enabled<R>(f: impl FnOnce() -> R) -> R {
            f()
        }
        // SAFETY: `self` proves that the processor has these features.
        unsafe { enabled(f) }
    }

    intrinsics! {
        fn splat(value: f32) -> Vector = Vector(_mm512_set1_ps(value));
        fn mul_add(a: Vector, b: Vector, c: Vector) -> Vector =
            Vector(_mm512_fmadd_ps(a.0, b.0, c.0));
        fn min(a: Vector, b: Vector) -> Vector = Vector(_mm512_min_ps(a.0, b.0));
        fn max(a: Vector, b: Vector) -> Vector = Vector(_mm512_max_ps(a.0, b.0));
        fn sqrt(a: Vector) -> Vector = Vector(_mm512_sqrt_ps(a.0));
        fn splat_int(value: u32) -> __m512i = _mm512_set1_epi32(value as i32);
        fn bits(a: Vector) -> __m512i = _mm512_castps_si512(a.0);
        fn with_bits(a: __m512i) -> Vector = Vector(_mm512_castsi512_ps(a));
        fn to_float(a: __m512i) -> Vector = Vector(_mm512_cvtepi32_ps(a));
        fn add_int(a: __m512i, b: __m512i) -> __m512i = _mm512_add_epi32(a, b);
        fn dot_pairs(a: __m512i, b: __m512i) -> __m512i = _mm512_madd_epi16(a, b);
        fn and(a: __m512i, b: __m512i) -> __m512i = _mm512_and_si512(a, b);
        fn xor(a: __m512i, b: __m512i) -> __m512i = _mm512_xor_si512(a, b);
        fn shl(a: __m512i, count: u32) -> __m512i =
            _mm512_sllv_epi32(a, _mm512_set1_epi32(count as i32));
        fn shr(a: __m512i, count: u32) -> __m512i =
            _mm512_srlv_epi32(a, _mm512_set1_epi32(count as i32));
        fn lt(a: Vector, b: Vector) -> __mmask16 = _mm512_cmp_ps_mask::<_CMP_LT_OQ>(a.0, b.0);
        fn le(a: Vector, b: Vector) -> __mmask16 = _mm512_cmp_ps_mask::<_CMP_LE_OQ>(a.0, b.0);
        fn select(mask: __mmask16, if_true: Vector, if_false: Vector) -> Vector =
            Vector(_mm512_mask_blend_ps(mask, if_false.0, if_true.0));
        fn sum(a: Vector) -> f32 = _mm512_reduce_add_ps(a.0);
    }

    #[inline(always)]
    fn mask_bits(self, mask: __mmask16) -> u32 {
        mask.into()
    }

    #[inline(always)]
    fn load(self, from: &[f32]) -> Vector {
        // SAFETY: the types have the same size, and any bits are valid in both.
        Vector(unsafe { transmute::<[f32; 16], __m512>(first(from)) })
    }

    #[inline(always)]
    fn store(self, vector: Vector, to: &mut [f32]) {
        // SAFETY: the types have the same size, and any bits are valid in both.
        set_first(to, unsafe { transmute::<__m512, [f32; 16]>(vector.0) });
    }

    #[inline(always)]
    fn load_int(self, from: &[u32]) -> __m512i {
        // SAFETY: the types have the same size, and any bits are valid in both.
        unsafe { transmute::<[u32; 16], __m512i>(first(from)) }
    }

    #[inline(always)]
    fn load_le(self, from: &[[u8; 4]]) -> Vector {
        // SAFETY: the types have the same size, and any bits are valid in both.
        Vector(unsafe { transmute::<[[u8; 4]; 16], __m512>(first(from)) })
    }

    #[inline(always)]
    fn load_i8(self, from: &[u8]) -> Vector {
        // SAFETY: `self` proves the instruction, and any 16 bytes are a valid `__m128i`.
        self.to_float(unsafe { _mm512_cvtepi8_epi32(transmute::<[u8; 16], __m128i>(first(from))) })
    }

    #[inline(always)]
    fn load_partial(self, from: &[f32]) -> Vector {
        // SAFETY: `self` proves the instruction, which reads only the lanes that `from` has.
        Vector(unsafe { _mm512_maskz_loadu_ps(first_lanes(from.len()), from.as_ptr()) })
    }

    #[inline(always)]
    fn store_partial(self, vector: Vector, to: &mut [f32]) {
        // SAFETY: `self` proves the instruction, which writes only the lanes that `to` has.
        unsafe { _mm512_mask_storeu_ps(to.as_mut_ptr(), first_lanes(to.len()), vector.0) }
    }

    #[inline(always)]
    fn transpose_square(self, from: View, to: ViewMut) {
        self.0.transpose_square(from, to);
    }
}
