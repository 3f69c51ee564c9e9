//! Rounding in the direction that keeps a claim true.
//!
//! Comments throughout `bound` count rounding errors in u = 2⁻⁵³, the relative error of one
//! operation. `ln` costs at most 3u, `exp` 5u, and `ln_1p` and `exp_m1` 7u.

/// 128u: more than twice the relative error of any expression that it is applied to.
const MARGIN: f64 = 64.0 * f64::EPSILON;

/// Covers the absolute error of 2⁻¹⁰⁷⁵ in each operation whose result is subnormal.
const UNDERFLOW: f64 = 1e-320;

/// An upper limit of the non-negative quantity that was computed as `value`.
pub(super) fn above(value: f64) -> f64 {
    value * (1.0 + MARGIN) + UNDERFLOW
}

/// A lower limit of the non-negative quantity that was computed as `value`.
pub(super) fn below(value: f64) -> f64 {
    value * (1.0 - MARGIN) - UNDERFLOW
}

/// An upper limit of a sum or mean of non-negative terms that was computed as `value`, if no term
/// went through more than so many `roundings`. Each costs u and is paid twice, which leaves enough
/// for this product's own.
pub(crate) fn after_roundings(value: f64, roundings: u64) -> f64 {
    value * (1.0 + roundings as f64 * f64::EPSILON)
}

/// The least float not below a + b. A value that is not finite passes through.
pub(crate) fn add_up(a: f64, b: f64) -> f64 {
    let (large, small) = if a.abs() >= b.abs() { (a, b) } else { (b, a) };
    let sum = large + small;
    // `sum - large` is exact (Dekker): it is the part of `small` that reached the sum.
    if sum - large < small { sum.next_up() } else { sum }
}

/// The greatest float not above a − b. A value that is not finite passes through.
pub(crate) fn subtract_down(a: f64, b: f64) -> f64 {
    // Subtracting from 0, unlike negating, does not make −0.
    0.0 - add_up(b, -a)
}

/// The greatest float not above a/b, for positive `a` and `b`; perhaps the one before it if `a` is
/// subnormal. A value that is not finite passes through.
pub(crate) fn divide_down(a: f64, b: f64) -> f64 {
    let quotient = a / b;
    let product = quotient * b;
    // Where the product rounds to `a`, only the bits that it lost can tell.
    let exact = significand(quotient) * significand(b);
    let has_lost_bits = a.is_subnormal() || exact > exact as f64 as u128;
    let too_large = product > a || (product == a && has_lost_bits);
    if too_large { quotient.next_down() } else { quotient }
}

/// The integer that `value` is a power-of-two multiple of.
fn significand(value: f64) -> u128 {
    let fraction = value.to_bits() & ((1 << 52) - 1);
    u128::from(fraction + (u64::from(value.is_normal()) << 52))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Pairs of floats between 2⁻¹⁰ and 1, which are therefore whole multiples of 2⁻⁶².
    fn pairs() -> impl Iterator<Item = (f64, f64)> {
        let values = || (1..=200).map(|i| f64::from(i) / 200.0);
        values().flat_map(move |a| values().map(move |b| (a, b)))
    }

    fn scaled(value: f64) -> i128 {
        (value * 2f64.powi(62)) as i128
    }

    #[test]
    fn margins_are_as_wide_as_the_comments_count_on() {
        let u = f64::EPSILON / 2.0;
        assert_eq!([above(4.0), below(4.0)], [4.0 + 512.0 * u, 4.0 - 512.0 * u]);
        assert_eq!([above(0.0), below(0.0)], [1e-320, -1e-320]);
        assert_eq!(after_roundings(4.0, 3), 4.0 + 24.0 * u);
    }

    #[test]
    fn sums_and_differences_are_the_nearest_floats_on_the_safe_side() {
        for (a, b) in pairs() {
            let (sum, exact) = (add_up(a, b), scaled(a) + scaled(b));
            assert!(scaled(sum.next_down()) < exact && exact <= scaled(sum), "{a} + {b}");
            let (rest, exact) = (subtract_down(a, b), scaled(a) - scaled(b));
            assert!(scaled(rest) <= exact, "{a} - {b}");
            assert!(a == b || exact < scaled(rest.next_up()), "{a} - {b}");
        }
        assert_eq!(add_up(1e-300, 0.5), 0.5f64.next_up());
        assert_eq!(subtract_down(0.5, 1e-300), 0.5f64.next_down());
    }

    #[test]
    fn quotients_are_the_nearest_floats_on_the_safe_side() {
        for (a, b) in pairs().map(|(a, b)| (a, 200.0 * b)) {
            let quotient = divide_down(a, b);
            // A fused multiply-add gives the sign of the residual exactly.
            assert!(libm::fma(quotient, b, -a) <= 0.0, "{a} / {b}");
            assert!(libm::fma(quotient.next_up(), b, -a) > 0.0, "{a} / {b}");
        }
        assert_eq!(divide_down(f64::from_bits(5), 3.0), f64::from_bits(1));
        assert_eq!(divide_down(f64::from_bits(1), 3.0), 0.0);
    }

    #[test]
    fn values_that_are_not_finite_pass_through() {
        for operation in [add_up, subtract_down, divide_down] {
            assert!(operation(f64::NAN, 1.0).is_nan() && operation(1.0, f64::NAN).is_nan());
            assert_eq!(operation(f64::INFINITY, 1.0), f64::INFINITY);
        }
    }
}
