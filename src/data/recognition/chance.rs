//! How surprising a number of matches is.

use crate::math::real::{exp_m1, ln_1p};

/// Chernoff's upper limit on the log of the chance of at least `successes` among independent
/// trials. Each entry of `trials` is a number of them and their chance of success.
pub(super) fn log_tail(successes: f64, trials: &[(f64, f64)]) -> f64 {
    // Every tilt gives a valid limit, so the least of a few will do.
    let tilts = core::iter::successors(Some(0.002), |tilt| Some(tilt * 1.2)).take(54);
    let limit = |tilt: f64| {
        let growth = exp_m1(tilt);
        let each = trials.iter().map(|&(count, chance)| count * ln_1p(chance * growth));
        each.sum::<f64>() - tilt * successes
    };
    tilts.map(limit).fold(0.0, f64::min)
}

#[cfg(test)]
mod tests {
    use super::log_tail;

    #[test]
    fn the_limit_lies_a_little_above_the_exact_tail() {
        // 14 heads in 14 tosses, 70 or more in 100, and no more than expected.
        assert!((log_tail(14.0, &[(14.0, 0.5)]) - 14.0 * 0.5_f64.ln()).abs() < 1e-6);
        let (limit, exact) = (log_tail(70.0, &[(100.0, 0.5)]).exp(), 3.925e-5);
        assert!(exact < limit && limit < 8.0 * exact, "{limit}");
        assert_eq!(log_tail(50.0, &[(60.0, 0.5), (20.0, 1.0)]), 0.0);
    }
}
