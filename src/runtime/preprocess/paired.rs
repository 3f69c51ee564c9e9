//! Standardising with pairs of `f32`, for a device on which `f64` is slow.
//!
//! It gives the very float that `f64` arithmetic would, or says that it cannot tell (Ziv, 1991).

/// Far more than the relative error of a pair, and far less than that of one float.
const DOUBT: f32 = 1.0 / (1_u64 << 40) as f32;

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

/// A float's first 12 bits and the rest, so that products of the parts are exact.
#[inline(always)]
fn halves(number: f32) -> [f32; 2] {
    let first = f32::from_bits(number.to_bits() & !0xFFF);
    [first, number - first]
}

/// `((x − centre) · factor) as f32`, unless that lies too near the middle of two floats.
#[inline(always)]
pub(super) fn score([x, x_rest]: [f32; 2], centre: f64, factor: f64) -> Option<f32> {
    let ([c, c_rest], [f, f_rest]) = (split(centre)?, split(factor)?);
    // Knuth's exact difference, and Dekker's exact product.
    let difference = x - c;
    let taken = x - difference;
    let rest = (x - (difference + taken)) + (taken - c) + (x_rest - c_rest);
    let ([d1, d2], [f1, f2], product) = (halves(difference), halves(f), difference * f);
    let rest = (d1 * f1 - product)
        + d1 * f2
        + d2 * f1
        + d2 * f2
        + (rest * f + (difference + rest) * f_rest);
    let doubt = (x.abs() + c.abs()) * f.abs() * DOUBT;
    let (low, high) = (product + (rest - doubt), product + (rest + doubt));
    (low == high && doubt > 1e-30).then_some(high)
}

#[cfg(all(test, feature = "alloc"))]
mod tests {
    use super::{of_f32, score, split};
    use rand_chacha::ChaCha8Rng;
    use rand_core::{Rng, SeedableRng};

    #[test]
    fn it_is_the_float_that_f64_gives_and_seldom_in_doubt() {
        let mut random = ChaCha8Rng::seed_from_u64(0);
        let mut uniform = || random.next_u64() as i64 as f64 / i64::MAX as f64;
        let mut decided = 0;
        for round in 0..1_000_000 {
            let spread = uniform().abs() * 2_f64.powi(round % 61 - 30);
            let centre = spread * uniform() * 2_f64.powi(round % 7);
            let number = centre + 3.0 * spread * uniform();
            let number = if round % 2 == 0 { number } else { f64::from(number as f32) };
            let pair = if round % 2 == 0 { split(number) } else { of_f32(number as f32) };
            if let Some(found) = pair.and_then(|pair| score(pair, centre, 1.0 / spread)) {
                assert_eq!(found, ((number - centre) * (1.0 / spread)) as f32, "{number} {centre}");
                decided += 1;
            }
        }
        assert!(decided > 990_000, "{decided}");
        for odd in [f64::NAN, f64::INFINITY, 1e300, 1e-300] {
            assert_eq!(split(odd), None);
        }
    }
}
