//! Certified intervals, on data whose noise is nothing like the model's.

use crate::support::{Random, assert_near, mean, tolerance};
use certinet::{BatchEngine, Body, Trainer, Weights};

fn skewed(x: &[f32], noise: f32) -> f32 {
    1000.0 + 20.0 * x[0] + 5.0 * x[1].abs() * noise.exp()
}

/// With 30 held-out rows, 80 % and δ = 0.1, two rows may lie outside: `P(Bin(30, 0.2) ≤ k)` is 0.044
/// for `k = 2`, and 0.123 for 3. A run's true coverage is then distributed as Beta(28, 3).
#[test]
fn they_cover_at_the_stated_rate_and_are_no_wider_than_that_needs() {
    const RUNS: usize = 1000;
    let mut random = Random::new(6);
    let trainer = Trainer::new().regress(true).coverage(0.8).delta(0.1).prior_fraction(0.5);
    let trainer = trainer.body(Body::dense(&[4])).epochs(10).learning_rate(0.1).draws(3);
    let trainer = trainer.weights(Weights::Dropout { drop_rate: 0.2 }).tau(0.05);
    let run = |seed: usize| {
        let trained =
            trainer.clone().seed(seed as u64).train(&random.regression(60, skewed)).unwrap();
        let test = random.regression(1000, skewed);
        let mut engine = BatchEngine::new(&trained.model, 1);
        engine
            .predict(&test, trained.certificate.predictor())
            .unwrap()
            .score(&test)
            .unwrap()
            .regression
            .unwrap()
            .coverage
            .unwrap()
    };
    let coverages: Vec<f64> = (0..RUNS).map(run).collect();
    let variance = 28.0 * 3.0 / (31.0 * 31.0 * 32.0) + 0.1 / 1000.0;
    assert_near("coverage", mean(coverages.clone()), 28.0 / 31.0, tolerance(variance, 0.9, RUNS));
    let failures = mean(coverages.iter().map(|&coverage| f64::from(coverage < 0.8)));
    assert!((0.01..0.1).contains(&failures), "{failures} of the runs cover too little");
}

#[test]
fn the_defaults_give_narrow_intervals_in_the_targets_units() {
    let mut random = Random::new(7);
    let target = |x: &[f32], noise| 1e6 + 1000.0 * (x[0].sin() + 0.5 * x[1] + 0.3 * noise);
    let trained = Trainer::new().regress(true).epochs(100).train(&random.regression(2000, target));
    let (trained, test) = (trained.unwrap(), random.regression(4000, target));
    let mut engine = BatchEngine::new(&trained.model, 1);
    let score = engine
        .predict(&test, trained.certificate.predictor())
        .unwrap()
        .score(&test)
        .unwrap()
        .regression
        .unwrap();
    assert_near("RMSE", score.rmse, 300.0, 25.0);
    assert_near("log-likelihood", score.log_likelihood, -1.419 - 300_f64.ln(), 0.08);
    assert!(score.coverage.unwrap() > 0.94, "{score:?}");
    assert!(score.width.unwrap() < 1.3 * 2.0 * 1.96 * 300.0, "{score:?}");
}
