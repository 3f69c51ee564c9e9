//! Bisection that ends within 64 steps, whatever the test answers.

/// Moves from `good` towards `bad`, in either direction, as far as `is_good` allows.
///
/// Neither end is tested. The result is `good` itself or a value that passed, so it is safe even
/// where rounding keeps the test from being monotone.
pub(crate) fn furthest_count(mut good: u64, mut bad: u64, is_good: impl Fn(u64) -> bool) -> u64 {
    while good.abs_diff(bad) > 1 {
        let middle = good.midpoint(bad);
        if is_good(middle) {
            good = middle;
        } else {
            bad = middle;
        }
    }
    good
}

/// [`furthest_count`] over the non-negative floats, which are ordered as their bits are.
pub(super) fn furthest(good: f64, bad: f64, is_good: impl Fn(f64) -> bool) -> f64 {
    // `abs` clears the sign of −0.
    let (good, bad) = (good.abs().to_bits(), bad.abs().to_bits());
    f64::from_bits(furthest_count(good, bad, |bits| is_good(f64::from_bits(bits))))
}
