//! The default recipe for numbers: its deviation, the target's range, and its warning.

use crate::support::{Random, mean};
use certinet::audit::{Certifier, Verifier};
use certinet::data::Dataset;
use certinet::{BatchEngine, Trained, Trainer, ValuePrediction, WarningKind};

fn trainer() -> Trainer {
    Trainer::new().regress(true).max_weights(2000)
}

fn predict(trained: &Trained, rows: &Dataset) -> Vec<ValuePrediction> {
    let mut engine = BatchEngine::new(&trained.model, 1);
    let predictions = engine.predict(rows, trained.certificate.predictor()).unwrap();
    predictions.iter().map(|prediction| prediction.value().unwrap()).collect()
}

fn is_no_better_than_the_mean(trained: &Trained) -> bool {
    trained.typed_warnings.iter().any(|own| own.kind() == WarningKind::NoBetterThanGuessing)
}

#[test]
fn one_row_always_gets_one_deviation_which_is_the_noises() {
    let line = Random::new(1).regression(1000, |x, noise| 2.0 * x[0] + 1.0 + 0.01 * noise);
    let trained = trainer().train(&line).unwrap();
    let answers = predict(&trained, &Dataset::numbers(&[0.9; 200], 2).unwrap());
    assert!(answers.iter().all(|answer| *answer == answers[0]));
    assert!((answers[0].mean - 2.8).abs() < 0.02, "{:?}", answers[0]);
    assert!((0.009..0.02).contains(&answers[0].deviation), "{:?}", answers[0]);
    assert!(!is_no_better_than_the_mean(&trained));
}

#[test]
fn a_range_narrows_the_intervals_and_keeps_their_coverage() {
    let amount = |x: &[f32], noise: f32| if noise < 0.8 { 0.0 } else { (3.0 + x[0]).exp() };
    let mut random = Random::new(2);
    let (data, (inputs, targets)) = (random.regression(2000, amount), random.rows(4000, amount));
    let test = Dataset::numbers(&inputs, 2).unwrap();
    let [free, ranged] =
        [trainer(), trainer().target_min(0.0)].map(|own| own.train(&data).unwrap());
    let ends = |trained| predict(trained, &test).into_iter().map(|own| own.interval.unwrap());
    assert!(ends(&free).filter(|[lower, _]| *lower < 0.0).count() > 3000);
    assert!(ends(&ranged).all(|[lower, upper]| 0.0 <= lower && lower < upper));
    let is_inside = |([lower, upper], &y): ([f64; 2], &f32)| (lower..=upper).contains(&y.into());
    assert!(mean(ends(&ranged).zip(&targets).map(is_inside).map(f64::from)) > 0.945);
    assert!(Verifier::new(1).retrain(true).verify(&ranged.model, &data).unwrap().stands());

    let debts = random.regression(200, |x, _| x[0]);
    let refusals = [
        trainer().target_min(0.0).train(&debts).unwrap_err(),
        Certifier::new().certify(&ranged.model, &debts).unwrap_err(),
    ];
    assert!(refusals.iter().all(|why| why.to_string().contains("below the model's")));
    assert!(trainer().target_min(1.0).target_max(1.0).train(&data).is_err());
    assert!(trainer().target_min(f64::NAN).train(&data).is_err());
}

#[test]
fn a_run_that_learns_nothing_or_diverges_says_so() {
    let noise = Random::new(3).regression(1000, |_, noise| noise);
    assert!(is_no_better_than_the_mean(&trainer().train(&noise).unwrap()));
    let line = Random::new(3).regression(1000, |x, _| x[0]);
    match trainer().learning_rate(1e4).train(&line) {
        Ok(trained) => assert!(is_no_better_than_the_mean(&trained)),
        Err(error) => assert!(error.to_string().contains("diverged"), "{error}"),
    }
}
