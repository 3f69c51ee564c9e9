//! Elementary functions of a vector.
//!
//! Each stated error is relative, and holds on every token wherever the result is a normal float.
//! NaN gives NaN. The coefficients are minimax fits, lowest power first.

use core::f32::consts::{FRAC_1_SQRT_2, LOG2_E};

use crate::math::simd::Simd;

/// ln 2 in two parts. The first is short enough that its product with an exponent is exact.
const LN_2_HIGH: f32 = 355.0 / 512.0;
const LN_2_LOW: f32 = -2.121_944_4e-4;

/// The logarithms of the least and greatest normal floats, rounded inwards.
const EXP_DOMAIN: [f32; 2] = [-87.336_54, 88.722_83];

const FRACTION_BITS: u32 = 23;

/// eˣ, within 1.5e-7. A result too small to be a normal float is zero, as subnormals are slow.
#[inline(always)]
pub fn exp<S: Simd>(s: S, x: S::F32) -> S::F32 {
    let y = s.select(s.lt(x, s.splat(EXP_DOMAIN[0])), s.splat(0.0), exp_of_sum(s, x, None));
    s.select(s.le(x, s.splat(EXP_DOMAIN[1])), y, x + s.splat(f32::INFINITY))
}

/// The exponential of `x + correction`, a sum inside `EXP_DOMAIN` that is never rounded.
#[inline(always)]
fn exp_of_sum<S: Simd>(s: S, x: S::F32, correction: Option<S::F32>) -> S::F32 {
    const EXP: [f32; 7] =
        [1.0, 1.0, 0.499_999_97, 0.166_665_43, 0.041_667_2, 0.008_366_538, 0.001_388_251_8];
    // Adding 1.5 · 2²³ rounds to an integer, and leaves it in the low bits.
    let rounder = s.splat(12_582_912.0);
    let sum = if let Some(correction) = correction { x + correction } else { x };
    let rounded = s.mul_add(sum, s.splat(LOG2_E), rounder);
    let n = rounded - rounder;
    let r = s.mul_add(n, s.splat(-LN_2_HIGH), x);
    let r = if let Some(correction) = correction { r + correction } else { r };
    let y = polynomial(s, s.mul_add(n, s.splat(-LN_2_LOW), r), &EXP);
    s.with_bits(s.add_int(s.bits(y), s.shl(s.bits(rounded), FRACTION_BITS)))
}

/// The natural logarithm, within 2.5e-7, of any float: −∞ at zero, and NaN below.
#[inline(always)]
pub fn ln<S: Simd>(s: S, x: S::F32) -> S::F32 {
    let (zero, infinity) = (s.splat(0.0), s.splat(f32::INFINITY));
    let subnormal = s.lt(x, s.splat(f32::MIN_POSITIVE));
    let (n, ln_m) = split_ln(s, s.select(subnormal, x * s.splat(8_388_608.0), x), 0);
    let n = n - s.select(subnormal, s.splat(23.0), zero);
    let y = s.mul_add(n, s.splat(LN_2_HIGH), s.mul_add(n, s.splat(LN_2_LOW), ln_m));
    let y = s.select(s.le(x, zero), s.select(s.lt(x, zero), s.splat(f32::NAN), -infinity), y);
    s.select(s.lt(x, infinity), y, x)
}

/// Writes a positive normal float, over 2^`scale`, as 2ⁿ m with √½ ≤ m < √2; gives n and ln m.
#[inline(always)]
pub fn split_ln<S: Simd>(s: S, x: S::F32, scale: u32) -> (S::F32, S::F32) {
    // ln(1 + f) = f + f² (even(f²) + f odd(f²)): two short chains, as the sampler waits on them.
    const EVEN: [f32; 4] = [-0.499_999_9, -0.250_017_55, -0.165_705_08, -0.143_075_21];
    const ODD: [f32; 4] = [0.333_339_5, 0.199_620_72, 0.149_179_74, 0.087_348_41];
    const LEAST: u32 = FRAC_1_SQRT_2.to_bits();
    const FRACTION: u32 = (1 << FRACTION_BITS) - 1;
    let offset =
        s.add_int(s.bits(x), s.splat_int((LEAST + (scale << FRACTION_BITS)).wrapping_neg()));
    let n = s.to_float(s.and(offset, s.splat_int(!FRACTION))) * s.splat(1.0 / 8_388_608.0);
    let m = s.with_bits(s.add_int(s.and(offset, s.splat_int(FRACTION)), s.splat_int(LEAST)));
    let f = m - s.splat(1.0);
    let square = f * f;
    let rest = s.mul_add(polynomial(s, square, &ODD), f, polynomial(s, square, &EVEN));
    (n, s.mul_add(rest, square, f))
}

/// The error function, within 5e-7. It is odd, and never outside [−1, 1].
#[inline(always)]
pub fn erf<S: Simd>(s: S, x: S::F32) -> S::F32 {
    const ABOVE: [f32; 6] = [
        core::f32::consts::FRAC_2_SQRT_PI,
        0.190_406_89,
        0.052_748_784,
        0.003_765_636_8,
        2.848_834_6e-4,
        2.050_087_7e-6,
    ];
    const BELOW: [f32; 6] =
        [1.0, 0.502_076_45, 0.114_109_29, 0.014_969_256, 0.001_162_540_9, 3.809_175_5e-5];
    saturating(s, x, 4.2, &ABOVE, &BELOW)
}

/// The hyperbolic tangent, within 5e-7. It is odd, and never outside [−1, 1].
#[inline(always)]
pub fn tanh<S: Simd>(s: S, x: S::F32) -> S::F32 {
    const ABOVE: [f32; 5] = [1.0, 0.133_826_88, 0.003_497_458, 2.063_582_9e-5, 1.338_43e-8];
    const BELOW: [f32; 5] = [1.0, 0.467_160_08, 0.025_884_362, 3.288_518e-4, 7.790_253e-7];
    saturating(s, x, 10.0, &ABOVE, &BELOW)
}

/// x · above(x²) / below(x²), held within [−1, 1]. The ratio must have passed 1 at `limit`.
#[inline(always)]
fn saturating<S: Simd, const N: usize>(
    s: S,
    x: S::F32,
    limit: f32,
    above: &[f32; N],
    below: &[f32; N],
) -> S::F32 {
    let size = s.min(s.splat(limit), s.abs(x));
    let square = size * size;
    let y = size * polynomial(s, square, above) / polynomial(s, square, below);
    s.flip_sign(s.min(s.splat(1.0), y), s.bits(x))
}

/// 1 − erf x, within 6e-7 all along the tail. It is zero past 9.194, where it would be subnormal.
#[inline(always)]
pub fn erfc<S: Simd>(s: S, x: S::F32) -> S::F32 {
    let limit = s.splat(9.194_549);
    let size = s.min(limit, s.abs(x));
    // Rounding x² would cost x² units in the last place; the square of its top 12 bits is exact.
    let high = s.with_bits(s.and(s.bits(size), s.splat_int(!0xfff)));
    let gaussian = exp_of_sum(s, -high * high, Some((high - size) * (high + size)));
    let tail = gaussian * scaled_erfc(s, size);
    let tail = s.select(s.lt(limit, s.abs(x)), s.splat(0.0), tail);
    s.select(s.lt(x, s.splat(0.0)), s.splat(2.0) - tail, tail)
}

/// exp(x²) erfc x, for x from 0 to 9.194.
#[inline(always)]
pub fn scaled_erfc<S: Simd>(s: S, x: S::F32) -> S::F32 {
    const ABOVE: [f32; 5] = [1.0, 1.229_392_8, 0.722_094_83, 0.224_658_44, 0.031_827_033];
    const BELOW: [f32; 6] =
        [1.0, 2.357_772_4, 2.382_549_3, 1.307_603_7, 0.398_227_36, 0.056_411_095];
    polynomial(s, x, &ABOVE) / polynomial(s, x, &BELOW)
}

/// Φ(z), the standard normal distribution function, with a small relative error in the lower tail too.
#[inline(always)]
pub fn normal_cdf<S: Simd>(s: S, z: S::F32) -> S::F32 {
    s.splat(0.5) * erfc(s, z * s.splat(-FRAC_1_SQRT_2))
}

/// φ(z), the standard normal density.
#[inline(always)]
pub fn normal_density<S: Simd>(s: S, z: S::F32) -> S::F32 {
    const PEAK: f32 = 0.398_942_3;
    s.splat(PEAK) * exp(s, s.splat(-0.5) * z * z)
}

/// 1 / (1 + e⁻ˣ), within 3e-7.
#[inline(always)]
pub fn sigmoid<S: Simd>(s: S, x: S::F32) -> S::F32 {
    let (one, small) = (s.splat(1.0), exp(s, -s.abs(x)));
    s.select(s.lt(x, s.splat(0.0)), small, one) / (one + small)
}

/// sin πx and cos πx for |x| ≤ ½, each within an absolute 2.5e-7.
#[inline(always)]
pub fn sin_cos_pi<S: Simd>(s: S, x: S::F32) -> (S::F32, S::F32) {
    const SIN: [f32; 5] =
        [core::f32::consts::PI, -5.167_71, 2.550_069_8, -0.598_242_16, 0.077_560_47];
    const COS: [f32; 5] = [1.0, -4.934_795_4, 4.058_451, -1.332_093_8, 0.220_080_66];
    let square = x * x;
    (x * polynomial(s, square, &SIN), polynomial(s, square, &COS))
}

#[inline(always)]
fn polynomial<S: Simd, const N: usize>(s: S, x: S::F32, coefficients: &[f32; N]) -> S::F32 {
    let mut y = s.splat(coefficients[N - 1]);
    for &coefficient in coefficients[..N - 1].iter().rev() {
        y = s.mul_add(y, x, s.splat(coefficient));
    }
    y
}
