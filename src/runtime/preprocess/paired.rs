//! Standardising with pairs of `f32`, for a device on which `f64` is slow.
//!
//! The difference from the centre keeps 48 bits, so a score is within a few units in the last place
//! of the host's. That is less than the two differ by in a layer's sums.

/// With a centre of more spreads than this, 48 bits would be too few.
const FARTHEST_CENTRE: f32 = 1e6;

/// A number as its first 24 bits and the rest. Only those from 2⁻⁴⁰ to 2⁴⁰ and 0 have one.
#[inline(always)]
pub(super) fn split(number: f64) -> Option<[f32; 2]> {
    let (high, low) = ((number.to_bits() >> 32) as u32, number.to_bits() as u32);
    let (sign, exponent) = (high & 1 << 31, (high >> 20 & 0x7FF).wrapping_sub(1023 - 127));
    if exponent.wrapping_sub(127 - 40) > 80 {
        return (high << 1 | low == 0).then_some([0.0; 2]);
    }
    let first = f32::from_bits(sign | exponent << 23 | (high & 0xF_FFFF) << 3 | low >> 29);
    Some([first, (low & 0x1FFF_FFFF) as i32 as f32 * f32::from_bits(sign | (exponent - 52) << 23)])
}

/// The same for a float, which has no rest.
#[inline(always)]
pub(super) fn of_f32(number: f32) -> Option<[f32; 2]> {
    (number.abs() < 1e12).then_some([number, 0.0])
}

/// `(x − centre) · factor`
#[inline(always)]
pub(super) fn score([x, x_rest]: [f32; 2], centre: f64, factor: f64) -> Option<f32> {
    let ([c, c_rest], [f, _]) = (split(centre)?, split(factor)?);
    ((c * f).abs() < FARTHEST_CENTRE).then_some(((x - c) + (x_rest - c_rest)) * f)
}

#[cfg(all(test, feature = "alloc"))]
mod tests {
    use super::{of_f32, score, split};
    use rand_chacha::ChaCha8Rng;
    use rand_core::{Rng, SeedableRng};

    #[test]
    fn it_is_within_rounding_of_what_f64_gives() {
        let mut random = ChaCha8Rng::seed_from_u64(0);
        let mut uniform = || random.next_u64() as i64 as f64 / i64::MAX as f64;
        let mut decided = 0;
        for round in 0..100_000 {
            let spread = uniform().abs() * 2_f64.powi(round % 61 - 30);
            let centre = spread * uniform() * 2_f64.powi(round % 19);
            let number = centre + 3.0 * spread * uniform();
            let number = if round % 2 == 0 { number } else { f64::from(number as f32) };
            let pair = if round % 2 == 0 { split(number) } else { of_f32(number as f32) };
            if let Some(found) = pair.and_then(|pair| score(pair, centre, 1.0 / spread)) {
                let exact = (number - centre) / spread;
                let error = (f64::from(found) - exact).abs();
                assert!(error <= 4e-7 * exact.abs() + 1e-8, "{number} {centre}: {error}");
                decided += 1;
            }
        }
        assert!(decided > 98_000, "{decided}");
        for odd in [f64::NAN, f64::INFINITY, 1e300, 1e-300] {
            assert_eq!(split(odd), None);
        }
    }
}
