//! From random words to draws: a vector at a time, and the same on every token.

use core::f32::consts::LN_2;

use super::chacha::ChaChaBlock;
use crate::math::kernel::math::{sin_cos_pi, split_ln};
use crate::math::simd::{MAX_LANES, Simd, skip, skip_mut, vector_starts};

/// How many normal draws three blocks make.
pub const NORMALS: usize = 4 * MAX_LANES;

/// Cuts each three words into four uniforms of 24 bits, which serve in turn as radius and angle.
///
/// A radius is written to `out` as its [`rank`], and an angle as the low bits of a float.
#[inline(always)]
pub fn uniforms<S: Simd>(s: S, lines: &[ChaChaBlock; 3], out: &mut [f32; NORMALS]) {
    for lane in vector_starts::<S>(MAX_LANES) {
        let mut top_bytes = s.splat_int(0);
        for (i, line) in lines.iter().enumerate() {
            let word = s.load_int(skip(line, lane));
            top_bytes = s.xor(top_bytes, s.shl(s.shr(word, 24), 8 * i as u32));
            let uniform = if i % 2 == 0 { rank(s, word, 24) } else { s.with_bits(word) };
            s.store(uniform, skip_mut(out, i * MAX_LANES + lane));
        }
        s.store(s.with_bits(top_bytes), skip_mut(out, 3 * MAX_LANES + lane));
    }
}

/// Turns each run of 16 radii and 16 angles from [`uniforms`] into 32 independent normals.
///
/// It takes two passes, because the processor overlaps short chains of operations best.
#[inline(always)]
pub fn box_muller<S: Simd>(s: S, values: &mut [f32]) {
    let pairs = values.as_chunks_mut::<MAX_LANES>().0.as_chunks_mut().0;
    for [radii, _] in pairs.iter_mut() {
        for radii in radii.chunks_exact_mut(S::LANES) {
            s.store(exponential(s, s.load(radii), 24, 2.0), radii);
        }
    }
    for [radii, angles] in pairs {
        for lane in vector_starts::<S>(MAX_LANES) {
            let (x, y) = (skip_mut(radii, lane), skip_mut(angles, lane));
            // 23 bits give a point on the right half of the circle, and the last may turn it by π.
            let angle = s.bits(s.load(y));
            let (sin, cos) = sin_cos_pi(s, one_to_two(s, angle) - s.splat(1.5));
            let radius = s.flip_sign(s.sqrt(s.load(x)), s.shl(angle, 8));
            s.store(radius * cos, x);
            s.store(radius * sin, y);
        }
    }
}

/// An exponential draw from the low 31 bits, with the top bit as its sign.
#[inline(always)]
pub fn laplace<S: Simd>(s: S, word: S::Int) -> S::F32 {
    s.flip_sign(exponential(s, rank(s, word, 31), 31, 1.0), word)
}

/// One more than so many low bits of the word.
#[inline(always)]
pub fn rank<S: Simd>(s: S, word: S::Int, bits: u32) -> S::F32 {
    s.to_float(s.and(word, s.splat_int((1 << bits) - 1))) + s.splat(1.0)
}

/// −`mean` ln u, where u = `rank` / 2^`bits`.
#[inline(always)]
pub fn exponential<S: Simd>(s: S, rank: S::F32, bits: u32, mean: f32) -> S::F32 {
    let (n, ln_m) = split_ln(s, rank, bits);
    s.mul_add(n, s.splat(LN_2), ln_m) * s.splat(-mean)
}

/// The middle of one of 2²³ equal parts of (0, 1).
#[inline(always)]
pub fn uniform<S: Simd>(s: S, word: S::Int) -> S::F32 {
    one_to_two(s, word) - s.splat(1.0 - f32::EPSILON / 2.0)
}

/// The float in [1, 2) whose fraction is the low 23 bits of the word.
#[inline(always)]
fn one_to_two<S: Simd>(s: S, word: S::Int) -> S::F32 {
    s.with_bits(s.xor(s.and(word, s.splat_int(0x7f_ffff)), s.bits(s.splat(1.0))))
}

/// Zero with probability `drop_rate`, to the nearest 2⁻¹⁶, and else one; from the low 16 bits.
#[inline(always)]
pub fn keep<S: Simd>(s: S, word: S::Int, drop_rate: f32) -> S::F32 {
    let k = s.to_float(s.and(word, s.splat_int(0xffff)));
    s.select(s.lt(k, s.splat(drop_rate * 65_536.0 - 0.5)), s.splat(0.0), s.splat(1.0))
}

/// −1 for each set bit of the word and 1 for each clear one, from the lowest.
#[inline(always)]
pub fn signs(word: u32, out: &mut [f32]) {
    for (out, bit) in out.iter_mut().zip(0..u32::BITS) {
        *out =
            f32::from_bits(1.0_f32.to_bits() | ((word >> bit) << 31) & crate::math::simd::SIGN_BIT);
    }
}
