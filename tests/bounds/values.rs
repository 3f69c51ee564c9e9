//! Known values: ours are on the safe side of each, and close.

use certinet::bound::*;

#[test]
fn everyday_values() {
    let error = mean_upper(0.0635, 60_000 * 50, 0.001).unwrap();
    let cases = [
        (kl_inverse(0.05, 0.01), "0.086902149073862736"),
        (kl_inverse(0.0, 0.001), "0.00099950016662500833"),
        (Ok(error), "0.064024655854169515"),
        (maurer(error, 2400.0, 60_000, 0.049), "0.15651307374776570"),
        (catoni(0.0635, 2400.0, 60_000, 0.05, 60_000.0, CATONI_ALPHA), "0.15611742195886744"),
        (binomial_upper(30, 3000, 0.05), "0.013539307620630"),
        (binomial_upper(0, 100, 0.05), "0.029513049607040"),
    ];
    for (ours, truth) in cases {
        let excess = ours.unwrap() - truth.parse::<f64>().unwrap();
        assert!((0.0..1e-14).contains(&excess), "{truth}: off by {excess:e}");
    }
    assert_eq!(rows_for_coverage(0.95, 0.05), Ok(59));
}

#[test]
fn lambda_is_the_largest_where_none_gives_a_bound_below_one() {
    for (error, kl, rows) in [(1.0, 0.0, 1), (0.99, 0.0, 2), (0.1, 1e6, 1000)] {
        assert_eq!(catoni_lambda(error, kl, rows, 0.05, CATONI_ALPHA), Ok(64.0 * rows as f64));
    }
}

/// With no KL and a right guess, the bound is Chernoff's. A wrong guess can only raise it.
#[test]
fn a_fixed_lambda_is_best_for_the_error_that_it_expects() {
    for (error, rows, percent) in
        [(0.0371, 284, 7.12), (0.0082, 24_000, 0.971), (0.138, 13_024, 14.55)]
    {
        let bound = |expected: f64| {
            let lambda = catoni_fixed_lambda(expected, rows, 0.05).unwrap();
            catoni_fixed(error, 0.0, rows, 0.05, lambda).unwrap()
        };
        assert!((100.0 * bound(error) / percent - 1.0).abs() < 0.005, "{}", bound(error));
        assert!((bound(error) - mean_upper(error, rows, 0.05).unwrap()).abs() < 1e-12);
        assert!(bound(error / 2.0).min(bound(error * 2.0)) > bound(error));
    }
}

fn evaluate(name: &str, arguments: &[f64]) -> Result<f64, BoundError> {
    match (name, arguments) {
        ("kl", &[q, p]) => kl(q, p),
        ("kl_inverse", &[q, budget]) => kl_inverse(q, budget),
        ("kl_inverse_lower", &[q, budget]) => kl_inverse_lower(q, budget),
        ("mean_upper", &[mean, terms, delta]) => mean_upper(mean, terms as u64, delta),
        ("mean_lower", &[mean, terms, delta]) => mean_lower(mean, terms as u64, delta),
        ("maurer", &[error, kl, rows, delta]) => maurer(error, kl, rows as u64, delta),
        ("catoni", &[error, kl, rows, delta, lambda, alpha]) => {
            catoni(error, kl, rows as u64, delta, lambda, alpha)
        }
        ("catoni_fixed", &[error, kl, rows, delta, lambda]) => {
            catoni_fixed(error, kl, rows as u64, delta, lambda)
        }
        ("binomial_upper", &[k, rows, delta]) => binomial_upper(k as u64, rows as u64, delta),
        ("binomial_lower", &[k, rows, delta]) => binomial_lower(k as u64, rows as u64, delta),
        _ => panic!("no function {name} takes {arguments:?}"),
    }
}

#[test]
fn hard_divergences_and_their_inverses_match_mpmath() {
    assert_match_mpmath(|name, _| name.starts_with("kl") || name.starts_with("mean"));
}

#[test]
fn hard_pac_bayes_bounds_match_mpmath() {
    assert_match_mpmath(|name, _| ["maurer", "catoni", "catoni_fixed"].contains(&name));
}

#[test]
fn hard_binomial_limits_match_mpmath() {
    assert_match_mpmath(|name, numbers| name.starts_with("binomial") && numbers[1] <= 1e6);
}

#[test]
fn binomial_limits_for_huge_counts_match_mpmath() {
    assert_match_mpmath(|name, numbers| name.starts_with("binomial") && numbers[1] > 1e6);
}

/// Checks the chosen lines of the table that `reference.py` writes.
fn assert_match_mpmath(is_chosen: fn(&str, &[f64]) -> bool) {
    let parse = |line: &'static str| {
        let (name, numbers) = line.split_once(' ').unwrap();
        (name, numbers.split(' ').map(|number| number.parse().unwrap()).collect::<Vec<f64>>())
    };
    let mut lines: Vec<_> = include_str!("reference.txt").lines().map(parse).collect();
    lines.retain(|(name, numbers)| is_chosen(name, numbers));
    assert!(!lines.is_empty());
    for (name, mut numbers) in lines {
        let truth = numbers.pop().unwrap();
        let ours = evaluate(name, &numbers).unwrap();
        let excess = if name.ends_with("lower") { truth - ours } else { ours - truth };
        let allowed = match name {
            "kl" => -1e-14 * truth..=1e-14 * truth,
            _ => 0.0..=f64::min(1e-12, 1e-9 * truth + 1e-319),
        };
        assert!(allowed.contains(&excess), "{name}{numbers:?} is off by {excess:e}");
    }
}
