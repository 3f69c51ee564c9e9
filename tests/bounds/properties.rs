//! Laws that hold for all arguments, on seeded samples of them.

use certinet::bound::*;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use std::ops::RangeInclusive;

pub fn seeded() -> ProptestConfig {
    ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() }
}

fn powers_of_ten(from: f64, to: f64) -> impl Strategy<Value = f64> {
    (from..to).prop_map(|exponent| 10f64.powf(exponent))
}

fn share() -> impl Strategy<Value = f64> {
    let small = || powers_of_ten(-15.0, 0.0);
    prop_oneof![Just(0.0), Just(1.0), 0.0..1.0, small(), small().prop_map(|x| 1.0 - x)]
}

fn delta() -> impl Strategy<Value = f64> {
    prop_oneof![0.001..0.98, powers_of_ten(-100.0, -1.0)]
}

fn rows() -> impl Strategy<Value = u64> {
    powers_of_ten(0.0, 9.0).prop_map(|rows| rows as u64)
}

/// Errors, and the rows that they are among.
fn counts() -> impl Strategy<Value = (u64, u64)> {
    prop_oneof![1..20u64, 20..400u64].prop_flat_map(|rows| (0..=rows, Just(rows)))
}

/// P(Binomial(n, p) is in `counts`), term by term.
fn binomial_mass(counts: RangeInclusive<u64>, n: u64, p: f64) -> f64 {
    let log_factorial = |k: u64| libm::lgamma(k as f64 + 1.0);
    let log_power = |log: f64, k: u64| if k == 0 { 0.0 } else { k as f64 * log };
    let mass = |k| {
        let ways = log_factorial(n) - log_factorial(k) - log_factorial(n - k);
        (ways + log_power(p.ln(), k) + log_power((-p).ln_1p(), n - k)).exp()
    };
    counts.map(mass).sum()
}

/// The relative error of [`binomial_mass`].
const SUM_ERROR: f64 = 1e-11;

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn inverses_lie_just_outside_the_budget(q in share(), budget in powers_of_ten(-20.0, 2.0)) {
        let (lower, upper) = (kl_inverse_lower(q, budget)?, kl_inverse(q, budget)?);
        prop_assert!(0.0 <= lower && lower <= q && q <= upper && upper <= 1.0);
        prop_assert!(upper == 1.0 || kl(q, upper)? >= budget);
        prop_assert!(lower == 0.0 || kl(q, lower)? >= budget);
        prop_assert!(kl(q, (upper - 1e-13).max(q))? <= budget);
        prop_assert!(kl(q, (lower + 1e-13).min(q))? <= budget);
    }

    #[test]
    fn the_lower_inverse_mirrors_the_upper(q in 0.5..=1.0, budget in powers_of_ten(-20.0, 2.0)) {
        let mirrored = 1.0 - kl_inverse(1.0 - q, budget)?;
        prop_assert!((kl_inverse_lower(q, budget)? - mirrored).abs() < 1e-13);
    }

    #[test]
    fn weaker_evidence_never_lowers_a_bound(
        error in share(), nats in powers_of_ten(-2.0, 6.0), rows in rows(), delta in delta(),
        lambda in powers_of_ten(0.1, 9.0),
    ) {
        let bounds = |error, nats, delta| [
            mean_upper(error, rows, delta).unwrap(),
            maurer(error, nats, rows, delta).unwrap(),
            catoni(error, nats, rows, delta, lambda, CATONI_ALPHA).unwrap(),
        ];
        let base = bounds(error, nats, delta);
        prop_assert!(base.iter().all(|bound| (error..=1.0).contains(bound)));
        for weaker in [
            bounds((error + 1e-6).min(1.0), nats, delta),
            bounds(error, 1.1 * nats, delta),
            bounds(error, nats, 0.9 * delta),
        ] {
            prop_assert!(weaker.iter().zip(base).all(|(&weaker, base)| weaker >= base));
        }
        prop_assert!(maurer(error, nats, 2 * rows, delta)? <= base[1]);
    }

    #[test]
    fn no_lambda_beats_catoni_lambda(
        error in share(), nats in powers_of_ten(-2.0, 6.0), rows in rows(), delta in delta(),
        alpha in powers_of_ten(-6.0, 1.0).prop_map(|x| 1.0 + x),
    ) {
        let at = |lambda| catoni(error, nats, rows, delta, lambda, alpha).unwrap();
        let best = catoni_lambda(error, nats, rows, delta, alpha)?;
        let grid = (1..700).map(|step| (0.05 * f64::from(step)).exp());
        for other in grid.chain([0.999 * best, 1.001 * best]) {
            prop_assert!(at(best) <= at(other) * (1.0 + 1e-14), "{best} against {other}");
        }
    }

    /// The union over λ is sound if the bound at any λ is no less than Catoni's bound for the one
    /// grid point below it, at that point's share of δ.
    #[test]
    fn catoni_covers_its_grid_point(
        error in 0.0..0.5f64, nats in 0.0..100.0f64, delta in delta(), alpha in 1.0001..3.0f64,
        lambda in powers_of_ten(0.01, 5.0),
    ) {
        let k = (lambda.ln() / alpha.ln()).floor();
        let (point, share) = (alpha.powf(k), delta / ((k + 1.0) * (k + 2.0)));
        let exponent = (point * error + nats - share.ln()) / 5000.0;
        let single = (-exponent).exp_m1() / (-point / 5000.0).exp_m1();
        prop_assert!(catoni(error, nats, 5000, delta, lambda, alpha)? >= single.min(1.0));
    }

    #[test]
    fn binomial_limits_are_where_the_tails_reach_delta((k, n) in counts(), delta in delta()) {
        let (lower, upper) = (binomial_lower(k, n, delta)?, binomial_upper(k, n, delta)?);
        let (most, least) = (delta * (1.0 + SUM_ERROR), delta * (1.0 - SUM_ERROR));
        prop_assert!(upper == 1.0 || binomial_mass(0..=k, n, upper) <= most);
        prop_assert!(lower == 0.0 || binomial_mass(k..=n, n, lower) <= most);
        prop_assert!(binomial_mass(0..=k, n, upper - 1e-12) >= least);
        prop_assert!(binomial_mass(k..=n, n, lower + 1e-12) >= least);
    }

    #[test]
    fn binomial_limits_are_within_the_chernoff_limits((k, n) in counts(), delta in delta()) {
        let mean = k as f64 / n as f64;
        prop_assert!(binomial_upper(k, n, delta)? <= mean_upper(mean, n, delta)? + 1e-13);
        prop_assert!(binomial_lower(k, n, delta)? >= mean_lower(mean, n, delta)? - 1e-13);
    }

    #[test]
    fn rows_for_coverage_is_the_fewest(miss in powers_of_ten(-6.0, -0.01), delta in delta()) {
        let coverage = 1.0 - miss;
        let rows = rows_for_coverage(coverage, delta)?;
        prop_assert_eq!(rows, (delta.ln() / coverage.ln()).ceil() as u64);
        prop_assert!(binomial_upper(0, rows, delta)? <= 1.0 - coverage);
        prop_assert!(rows == 1 || binomial_upper(0, rows - 1, delta)? > 1.0 - coverage);
    }
}

/// With no error and no KL, Maurer's bound p has (1 − p)ᵐ = δ/ξ, which shows the ξ that it uses.
#[test]
fn maurers_constant_covers_the_exact_one_from_a_single_row_on() {
    for m in 1..=300 {
        let exact: f64 = (0..=m).map(|k| binomial_mass(k..=k, m, k as f64 / m as f64)).sum();
        let used = 0.5 / (1.0 - maurer(0.0, 0.0, m, 0.5).unwrap()).powi(m as i32);
        assert!(used >= exact, "{m} rows need {exact}, not {used}");
    }
}
