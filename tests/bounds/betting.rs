//! The betting limit against its definition, and its chance of failing computed exactly.

use certinet::bound::{BoundError, betting_upper, mean_upper};

/// The logarithm of the largest wealth of a gambler who bets that the terms lie below `mean`.
fn peak(terms: &[f64], mean: f64, delta: f64) -> f64 {
    let running_mean =
        |count: usize| (0.5 + terms[..count].iter().sum::<f64>()) / (count + 1) as f64;
    let (mut wealth, mut peak) = (0.0, 0.0_f64);
    for (count, term) in terms.iter().enumerate() {
        let squares: f64 = (0..count).map(|at| (terms[at] - running_mean(at + 1)).powi(2)).sum();
        let variance = (0.25 + squares) / (count + 1) as f64;
        let stake = (2.0 * -delta.ln() / (terms.len() as f64 * variance)).sqrt();
        wealth += (stake.min(0.95 / (1.0 - mean)) * (mean - term)).ln_1p();
        peak = peak.max(wealth);
    }
    peak
}

#[test]
fn the_limit_is_just_above_where_the_wealth_reaches_its_goal() {
    for (count, scale, delta) in [(25, 0.2, 0.05), (100, 1.0, 0.3), (60, 0.0, 1e-4)] {
        let terms: Vec<f64> =
            (0..count).map(|at| scale * (f64::from(at) * 0.618).fract()).collect();
        let limit = betting_upper(&terms, delta).unwrap();
        assert!(peak(&terms, limit, delta) >= -delta.ln());
        assert!(peak(&terms, limit - 1e-9, delta) < -delta.ln());
    }
}

#[test]
fn it_fails_with_a_chance_of_at_most_delta() {
    const TERMS: u32 = 12;
    for (low, high) in [(0.0, 1.0), (0.1, 0.4)] {
        let limit = |bits: u32| {
            let terms: Vec<f64> =
                (0..TERMS).map(|at| if bits >> at & 1 == 1 { high } else { low }).collect();
            (bits.count_ones() as i32, betting_upper(&terms, 0.3).unwrap())
        };
        let limits: Vec<_> = (0..1 << TERMS).map(limit).collect();
        let failing = |chance: f64| -> f64 {
            let fail = limits.iter().filter(|(_, limit)| *limit < low + chance * (high - low));
            fail.map(|&(ones, _)| chance.powi(ones) * (1.0 - chance).powi(TERMS as i32 - ones))
                .sum()
        };
        let worst = (1..100).map(|step| failing(f64::from(step) / 100.0)).fold(0.0, f64::max);
        assert!(worst <= 0.3 && (high < 1.0 || worst > 0.2), "{worst}");
    }
}

#[test]
fn it_gains_from_a_small_variance_and_refuses_what_is_no_loss() {
    assert!(betting_upper(&[0.1; 100], 0.05).unwrap() < mean_upper(0.1, 100, 0.05).unwrap() - 0.05);
    assert_eq!(betting_upper(&[], 0.05), Err(BoundError::NoRows));
    assert_eq!(betting_upper(&[1.5], 0.05), Err(BoundError::NotAProbability("a term")));
    assert_eq!(betting_upper(&[0.5], 1.0), Err(BoundError::Delta));
}
