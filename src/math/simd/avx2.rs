//! x86-64 with AVX2 and FMA.

use core::arch::x86_64::*;
use core::mem::transmute;

use super::{Simd, View, ViewMut, first, set_first, skip};

/// Proof that the processor has AVX2 and FMA.
#[derive(Clone, Copy, Debug)]
pub struct Avx2(pub(super) ());

impl Avx2 {
    pub fn detect() -> Option<Self> {
        #[cfg(feature = "std")]
        let found = std::is_x86_feature_detected!("avx2") && std::is_x86_feature_detected!("fma");
        #[cfg(not(feature = "std"))]
        let found = cfg!(all(target_feature = "avx2", target_feature = "fma"));
        found.then_some(Self(()))
    }

    /// All ones in the first `count` lanes, for a count under 8.
    #[inline(always)]
    fn first_lanes(self, count: usize) -> __m256i {
        let lanes = self.load_int(&[0, 1, 2, 3, 4, 5, 6, 7]);
        // SAFETY: `self` proves that the processor has the instruction.
        unsafe { _mm256_cmpgt_epi32(self.splat_int(count as u32), lanes) }
    }
}

vector!(
    __m256,
    Avx2(()),
    Add::add = _mm256_add_ps,
    Sub::sub = _mm256_sub_ps,
    Mul::mul = _mm256_mul_ps,
    Div::div = _mm256_div_ps
);

impl Simd for Avx2 {
    const LANES: usize = 8;
    const TILE: [usize; 2] = [6, 2];
    const SQUARE: usize = 8;
    const HAS_PAIRS: bool = true;

    type F32 = Vector;
    type Int = __m256i;
    type Mask = __m256;

    #[inline(always)]
    fn run<R>(self, f: impl FnOnce() -> R) -> R {
        #[target_feature(enable = "avx2,fma")]
        fn enabled<R>(f: impl FnOnce() -> R) -> R {
            f()
        }
        // SAFETY: `self` proves that the processor has these features.
        unsafe { enabled(f) }
    }

    intrinsics! {
        fn splat(value: f32) -> Vector = Vector(_mm256_set1_ps(value));
        fn mul_add(a: Vector, b: Vector, c: Vector) -> Vector =
            Vector(_mm256_fmadd_ps(a.0, b.0, c.0));
        fn min(a: Vector, b: Vector) -> Vector = Vector(_mm256_min_ps(a.0, b.0));
        fn max(a: Vector, b: Vector) -> Vector = Vector(_mm256_max_ps(a.0, b.0));
        fn sqrt(a: Vector) -> Vector = Vector(_mm256_sqrt_ps(a.0));
        fn splat_int(value: u32) -> __m256i = _mm256_set1_epi32(value as i32);
        fn bits(a: Vector) -> __m256i = _mm256_castps_si256(a.0);
        fn with_bits(a: __m256i) -> Vector = Vector(_mm256_castsi256_ps(a));
        fn to_float(a: __m256i) -> Vector = Vector(_mm256_cvtepi32_ps(a));
        fn add_int(a: __m256i, b: __m256i) -> __m256i = _mm256_add_epi32(a, b);
        fn dot_pairs(a: __m256i, b: __m256i) -> __m256i = _mm256_madd_epi16(a, b);
        fn and(a: __m256i, b: __m256i) -> __m256i = _mm256_and_si256(a, b);
        fn xor(a: __m256i, b: __m256i) -> __m256i = _mm256_xor_si256(a, b);
        fn shl(a: __m256i, count: u32) -> __m256i =
            _mm256_sllv_epi32(a, _mm256_set1_epi32(count as i32));
        fn shr(a: __m256i, count: u32) -> __m256i =
            _mm256_srlv_epi32(a, _mm256_set1_epi32(count as i32));
        fn lt(a: Vector, b: Vector) -> __m256 = _mm256_cmp_ps::<_CMP_LT_OQ>(a.0, b.0);
        fn le(a: Vector, b: Vector) -> __m256 = _mm256_cmp_ps::<_CMP_LE_OQ>(a.0, b.0);
        fn select(mask: __m256, if_true: Vector, if_false: Vector) -> Vector =
            Vector(_mm256_blendv_ps(if_false.0, if_true.0, mask));
        fn mask_bits(mask: __m256) -> u32 = _mm256_movemask_ps(mask) as u32;
        fn sum(a: Vector) -> f32 = {
            let four = _mm_add_ps(_mm256_castps256_ps128(a.0), _mm256_extractf128_ps::<1>(a.0));
            let two = _mm_add_ps(four, _mm_movehl_ps(four, four));
            _mm_cvtss_f32(_mm_add_ss(two, _mm_movehdup_ps(two)))
        };
    }

    #[inline(always)]
    fn load(self, from: &[f32]) -> Vector {
        // SAFETY: the types have the same size, and any bits are valid in both.
        Vector(unsafe { transmute::<[f32; 8], __m256>(first(from)) })
    }

    #[inline(always)]
    fn store(self, vector: Vector, to: &mut [f32]) {
        // SAFETY: the types have the same size, and any bits are valid in both.
        set_first(to, unsafe { transmute::<__m256, [f32; 8]>(vector.0) });
    }

    #[inline(always)]
    fn load_int(self, from: &[u32]) -> __m256i {
        // SAFETY: the types have the same size, and any bits are valid in both.
        unsafe { transmute::<[u32; 8], __m256i>(first(from)) }
    }

    #[inline(always)]
    fn load_le(self, from: &[[u8; 4]]) -> Vector {
        // SAFETY: the types have the same size, and any bits are valid in both.
        Vector(unsafe { transmute::<[[u8; 4]; 8], __m256>(first(from)) })
    }

    #[inline(always)]
    fn load_i8(self, from: &[u8]) -> Vector {
        let bytes = i64::from_le_bytes(first(from));
        // SAFETY: `self` proves that the processor has these instructions.
        self.to_float(unsafe { _mm256_cvtepi8_epi32(_mm_cvtsi64_si128(bytes)) })
    }

    #[inline(always)]
    fn load_partial(self, from: &[f32]) -> Vector {
        if from.len() >= 8 {
            return self.load(from);
        }
        // SAFETY: `self` proves the instruction, which reads only the lanes that `from` has.
        Vector(unsafe { _mm256_maskload_ps(from.as_ptr(), self.first_lanes(from.len())) })
    }

    #[inline(always)]
    fn store_partial(self, vector: Vector, to: &mut [f32]) {
        if to.len() >= 8 {
            return self.store(vector, to);
        }
        // A masked store takes a dozen cycles on AMD's processors, and stalls a load that follows.
        // SAFETY: the types have the same size, and any bits are valid in both.
        let lanes = unsafe { transmute::<__m256, [f32; 8]>(vector.0) };
        let (mut from, mut to) = (&lanes[..], to);
        for count in [4, 2, 1] {
            if let Some(part) = to.split_off_mut(..count) {
                part.copy_from_slice(&from[..count]);
                from = &from[count..];
            }
        }
    }

    #[inline(always)]
    fn transpose_square(self, from: View, mut to: ViewMut) {
        // Rows i and i + 4 share a register, so that only shuffles within its halves remain.
        for left in [0, 4] {
            let mut rows = [self.splat(0.0).0; 4];
            for (i, row) in rows.iter_mut().enumerate() {
                let (low, high) =
                    (first(skip(from.row(i), left)), first(skip(from.row(i + 4), left)));
                // SAFETY: `self` proves the instruction, and any four floats are a valid `__m128`.
                *row = unsafe {
                    _mm256_set_m128(
                        transmute::<[f32; 4], __m128>(high),
                        transmute::<[f32; 4], __m128>(low),
                    )
                };
            }
            // SAFETY: `self` proves that the processor has these instructions.
            let columns = unsafe {
                let [a, b, c, d] = rows;
                let (ab_low, ab_high) = (_mm256_unpacklo_ps(a, b), _mm256_unpackhi_ps(a, b));
                let (cd_low, cd_high) = (_mm256_unpacklo_ps(c, d), _mm256_unpackhi_ps(c, d));
                [
                    _mm256_shuffle_ps::<0x44>(ab_low, cd_low),
                    _mm256_shuffle_ps::<0xee>(ab_low, cd_low),
                    _mm256_shuffle_ps::<0x44>(ab_high, cd_high),
                    _mm256_shuffle_ps::<0xee>(ab_high, cd_high),
                ]
            };
            for (j, &column) in columns.iter().enumerate() {
                self.store(Vector(column), to.row_mut(left + j));
            }
        }
    }
}
