//! Normals for training alone, at a fifth of the cost.
//!
//! Box and Muller's method again, with short polynomials and uniforms of 15 and 16 bits: each draw
//! is within 0.01 of an exact one, and none exceeds 4.72. The bits come from sixteen generators of
//! Blackman and Vigna's, xoshiro128+, which the stream seeds anew in every call.

use core::f32::consts::LN_2;

use super::chacha::ChaChaBlock;
use crate::math::simd::{MAX_LANES, Simd, skip, skip_mut, vector_starts};

/// Fills whole runs of 32 values. Each lane's draws are the same on every token.
#[inline(always)]
pub fn fill<S: Simd>(s: S, seeds: &[ChaChaBlock; 4], out: &mut [[f32; 2 * MAX_LANES]]) {
    for lane in vector_starts::<S>(MAX_LANES) {
        let mut state = [s.splat_int(0); 4];
        for (word, seed) in state.iter_mut().zip(seeds) {
            *word = s.load_int(skip(seed, lane));
        }
        for run in out.iter_mut() {
            let word = next_word(s, &mut state);
            s.store(squared_radius(s, word), skip_mut(run, lane));
            s.store(s.with_bits(word), skip_mut(run, MAX_LANES + lane));
        }
    }
    // A pass of its own, because the processor overlaps short chains of operations best.
    for run in out {
        for lane in vector_starts::<S>(MAX_LANES) {
            let word = s.bits(s.load(skip(run, MAX_LANES + lane)));
            let radius = s.flip_sign(s.sqrt(s.load(skip(run, lane))), s.shl(word, 15));
            let [sin, cos] = direction(s, word);
            s.store(radius * cos, skip_mut(run, lane));
            s.store(radius * sin, skip_mut(run, MAX_LANES + lane));
        }
    }
}

#[inline(always)]
fn next_word<S: Simd>(s: S, state: &mut [S::Int; 4]) -> S::Int {
    let [a, b, c, d] = *state;
    let (c_a, d_b) = (s.xor(c, a), s.xor(d, b));
    let rotated = s.xor(s.shl(d_b, 11), s.shr(d_b, 21));
    *state = [s.xor(a, d_b), s.xor(b, c_a), s.xor(c_a, s.shl(b, 9)), rotated];
    s.add_int(a, d)
}

/// −2 ln u, where the top 15 bits give u.
#[inline(always)]
fn squared_radius<S: Simd>(s: S, word: S::Int) -> S::F32 {
    const FRACTION: f32 = 8_388_608.0;
    let rank = s.bits(s.to_float(s.shr(word, 17)) + s.splat(0.5));
    // A float's bits are nearly its logarithm, and a cubic in its fraction t makes up the rest.
    let nearly = s.to_float(s.add_int(rank, s.splat_int(32_768.0_f32.to_bits().wrapping_neg())));
    let t = s.to_float(s.and(rank, s.splat_int(0x7f_ffff))) * s.splat(1.0 / FRACTION);
    let scale = -2.0 * LN_2;
    let bend = s.mul_add(t, s.splat(-0.156_4 * scale), s.splat(0.420_8 * scale));
    s.mul_add(s.mul_add(-t, t, t), bend, nearly * s.splat(scale / FRACTION))
}

/// The sine and cosine of an angle within ±π/2, which the low 16 bits give.
#[inline(always)]
fn direction<S: Simd>(s: S, word: S::Int) -> [S::F32; 2] {
    let x = s.to_float(s.shl(word, 16)) * s.splat(1.0 / 4_294_967_296.0);
    let square = x * x;
    let sin = s.mul_add(square, s.splat(2.299_245), s.splat(-5.136_811));
    let cos = s.mul_add(square, s.splat(3.583_835), s.splat(-4.891_188));
    [x * s.mul_add(square, sin, s.splat(3.140_634)), s.mul_add(square, cos, s.splat(0.999_403))]
}

#[cfg(test)]
mod tests {
    use super::{direction, squared_radius};
    use crate::math::noise::{NoiseStream, Purpose, Seed};
    use crate::math::simd::{Isa, Scalar};
    use core::f64::consts::{PI, SQRT_2};
    use std::vec;

    #[test]
    fn every_radius_and_angle_is_near_the_exact_one() {
        let (mut radius_error, mut angle_error) = (0.0_f64, 0.0_f64);
        for bits in 0..1_u32 << 16 {
            let radius = (-2.0 * ((f64::from(bits >> 1) + 0.5) / 32_768.0).ln()).sqrt();
            let found = f64::from(squared_radius(Scalar, bits << 16)).sqrt();
            assert!(found <= 4.72);
            radius_error = radius_error.max((found - radius).abs());
            let (sin, cos) = (PI * f64::from(bits as i16) / 65_536.0).sin_cos();
            for (found, exact) in direction(Scalar, bits).into_iter().zip([sin, cos]) {
                angle_error = angle_error.max((f64::from(found) - exact).abs());
            }
        }
        assert!(radius_error + 4.72 * angle_error < 0.01, "{radius_error}, {angle_error}");
    }

    #[test]
    fn draws_are_nearly_normal_uncorrelated_and_the_same_on_every_token() {
        const DRAWS: usize = 1 << 20;
        let draws = |isa, len| {
            let mut out = vec![0.0; len];
            let mut stream = NoiseStream::new(isa, Seed::from(1), Purpose::Train, 0, 0);
            out.chunks_mut(640).for_each(|out| stream.rough_normal(out));
            out
        };
        let all = draws(Isa::best(), DRAWS);
        for isa in Isa::under_test() {
            assert!(draws(isa, 1920).iter().zip(&all).all(|(own, best)| (own - best).abs() < 1e-4));
        }
        // Hoeffding's limit at 1e-9 for a share; the bias of a draw moves a share by less than 0.001.
        let allowed = (2e9_f64.ln() / (2 * DRAWS) as f64).sqrt() + 0.001;
        let share = |count: usize| count as f64 / DRAWS as f64;
        for z in [-2.5, -1.0, -0.3, 0.0, 0.6, 1.5] {
            let below = share(all.iter().filter(|&&draw| draw < z).count());
            let exact = libm::erfc(-f64::from(z) / SQRT_2) / 2.0;
            assert!((below - exact).abs() < allowed, "{z}: {below}");
        }
        for (lag, cut) in [1, 16, 32, 640].into_iter().flat_map(|lag| [(lag, 0.0), (lag, 1.0)]) {
            let both = all.iter().zip(&all[lag..]).filter(|&(&a, &b)| a > cut && b > cut).count();
            let each = libm::erfc(f64::from(cut) / SQRT_2) / 2.0;
            assert!((share(both) - each * each).abs() < 2.0 * allowed, "{lag}, {cut}");
        }
    }
}
