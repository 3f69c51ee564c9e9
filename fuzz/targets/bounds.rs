//! The bound functions, on any numbers: each refuses, or gives a limit on the right side.

#![no_main]

use certinet::bound::{self, BoundError};

fn at_least(floor: f64, limit: Result<f64, BoundError>) {
    if let Ok(limit) = limit {
        assert!((floor..=1.0).contains(&limit), "{limit} is not in [{floor}, 1]");
    }
}

fn at_most(ceiling: f64, limit: Result<f64, BoundError>) {
    if let Ok(limit) = limit {
        assert!((0.0..=ceiling).contains(&limit), "{limit} is not in [0, {ceiling}]");
    }
}

libfuzzer_sys::fuzz_target!(|input: ([f64; 5], u16, u64)| {
    let ([error, kl, delta, lambda, alpha], errors, rows) = input;
    // The time to sum a binomial tail grows with the smaller of its two counts.
    let errors = u64::from(errors);
    at_least(error, bound::kl_inverse(error, kl));
    at_most(error, bound::kl_inverse_lower(error, kl));
    at_least(error, bound::mean_upper(error, rows, delta));
    at_most(error, bound::mean_lower(error, rows, delta));
    at_least(error, bound::maurer(error, kl, rows, delta));
    at_least(error, bound::catoni(error, kl, rows, delta, lambda, alpha));
    if let Ok(lambda) = bound::catoni_lambda(error, kl, rows, delta, alpha) {
        assert!(lambda > 1.0 && lambda.is_finite());
    }
    // From one half on, a limit may lie on the other side of the observed rate.
    let rate = errors as f64 / rows as f64;
    let (floor, ceiling) =
        if delta < 0.5 { (rate * (1.0 - 1e-15), rate * (1.0 + 1e-15)) } else { (0.0, 1.0) };
    at_least(floor, bound::binomial_upper(errors, rows, delta));
    at_most(ceiling, bound::binomial_lower(errors, rows, delta));
    let _ = bound::rows_for_coverage(error, delta);
});
