//! From random words to draws: a vector at a time, and the same on every token.

use core::f32::consts::LN_2;

use super::words::Line;
use crate::kernel::math::{sin_cos_pi, split_ln};
use crate::simd::{MAX_LANES, SIGN_BIT, Simd, skip, skip_mut};

/// How many normal draws three lines make.
pub const NORMALS: usize = 4 * MAX_LANES;

/// Cuts each three words into four uniforms of 24 bits, and makes those two pairs of normals.
#[inline(always)]
pub fn normals<S: Simd>(s: S, [a, b, c]: &[Line; 3], out: &mut [f32; NORMALS]) {
    // The radii come first, side by side, because each is one long chain of dependent steps.
    let mut radii = [[0.0; MAX_LANES]; 2];
    for (radii, line) in radii.iter_mut().zip([a, c]) {
        for (radii, words) in radii.chunks_exact_mut(S::LANES).zip(line.chunks_exact(S::LANES)) {
            s.store(s.sqrt(exponential(s, s.load_int(words), 24, 2.0)), radii);
        }
    }
    for lane in (0..MAX_LANES / S::LANES).map(|i| i * S::LANES) {
        let (a, b, c) =
            (s.load_int(skip(a, lane)), s.load_int(skip(b, lane)), s.load_int(skip(c, lane)));
        let top_bytes = s.xor(s.shr(a, 24), s.shl(s.shr(b, 24), 8));
        let top_bytes = s.xor(top_bytes, s.shl(s.shr(c, 24), 16));
        for ((radii, angle), out) in
            radii.iter().zip([b, top_bytes]).zip(out.chunks_exact_mut(2 * MAX_LANES))
        {
            // 23 bits give a point on the right half of the circle, and the last may turn it by π.
            let (sin, cos) = sin_cos_pi(s, one_to_two(s, angle) - s.splat(1.5));
            let radius = s.flip_sign(s.load(skip(radii, lane)), s.shl(angle, 8));
            s.store(radius * cos, skip_mut(out, lane));
            s.store(radius * sin, skip_mut(out, MAX_LANES + lane));
        }
    }
}

/// An exponential draw from the low 31 bits, with the top bit as its sign.
#[inline(always)]
pub fn laplace<S: Simd>(s: S, word: S::Int) -> S::F32 {
    s.flip_sign(exponential(s, word, 31, 1.0), word)
}

/// −`mean` ln u, where u = (k + 1) / 2^`bits` and k is that many low bits of the word.
#[inline(always)]
fn exponential<S: Simd>(s: S, word: S::Int, bits: u32, mean: f32) -> S::F32 {
    let k = s.to_float(s.and(word, s.splat_int((1 << bits) - 1)));
    let (n, ln_m) = split_ln(s, k + s.splat(1.0), bits);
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
        *out = f32::from_bits(1.0_f32.to_bits() | ((word >> bit) << 31) & SIGN_BIT);
    }
}
