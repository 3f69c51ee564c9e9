//! The recipe's choice of the drop rate and τ.

use crate::support::{NOISES, Random, layer};
use certinet::audit::Inspection;
use certinet::data::Dataset;
use certinet::{Body, Model, Recipe, Stage, Trainer, Weights};
use std::ops::ControlFlow;

fn noisy(x: &[f32], noise: f32) -> f32 {
    40.0 * x[0] + 10.0 * noise
}

fn weights(model: &Model) -> impl Iterator<Item = Weights> {
    Inspection::of(model).unwrap().layers.into_iter().filter_map(|layer| layer.weights)
}

fn drop_rate(model: &Model) -> f32 {
    weights(model).find_map(Weights::drop_rate).unwrap()
}

#[test]
fn tau_is_near_the_true_precision() {
    let data = Random::new(9).regression(2000, noisy);
    let trainer =
        Trainer::new().regress(true).body(Body::dense(&[16])).epochs(60).learning_rate(0.02);
    let families = NOISES.map(|noise| trainer.clone().noise(noise));
    let others = [trainer.clone().weights(Weights::Gaussian), trainer.weight_decay(1e-5)];
    for trainer in families.into_iter().chain(others) {
        let trained = trainer.train(&data).unwrap();
        let tau = trained.model.view().tau().unwrap();
        assert!((0.007..0.016).contains(&tau), "{}", trained.summary);
    }
}

#[test]
fn the_rate_is_low_without_noise_and_high_where_there_is_only_noise() {
    let mut random = Random::new(10);
    let exact = random.regression(300, |x, _| x[0] + x[1].abs());
    let trainer =
        Trainer::new().regress(true).recipe(Recipe::Dropout).body(Body::dense(&[32])).epochs(400);
    let trained = trainer.train(&exact).unwrap();
    assert!(drop_rate(&trained.model) <= 0.005, "{}", trained.summary);

    let features: Vec<f32> = (0..300 * 20).map(|_| random.normal()).collect();
    let labels: Vec<bool> = (0..300).map(|_| random.normal() > 0.0).collect();
    let coins = Dataset::classification(&features, 20, &labels).unwrap();
    let trained = trainer.regress(false).train(&coins).unwrap();
    assert!(drop_rate(&trained.model) >= 0.35, "{}", trained.summary);
}

#[test]
fn what_is_set_stays_and_the_summary_names_what_was_chosen() {
    let data = Random::new(11).regression(200, noisy);
    let trainer = Trainer::new().regress(true).epochs(5);
    for noise in NOISES {
        let trained = trainer.clone().noise(noise).tau(0.25).train(&data).unwrap();
        let (model, rate) = (trained.model.view(), drop_rate(&trained.model));
        assert!(weights(&trained.model).all(|weights| weights == noise.at(rate)));
        assert!((model.tau().unwrap() - 0.25).abs() < 1e-6);
        let words = format!("(drop rate {rate}); tau 0.25, drop rate chosen");
        assert!(trained.summary.contains(&words), "{}", trained.summary);

        let trained = trainer.clone().weights(noise.at(0.123)).train(&data).unwrap();
        assert_eq!(drop_rate(&trained.model), 0.123);
        assert!(trained.summary.contains(", tau chosen"), "{}", trained.summary);
    }
}

#[test]
fn the_same_seed_gives_the_same_bytes() {
    let data = Random::new(12).regression(200, noisy);
    let train =
        |seed| Trainer::new().regress(true).epochs(5).seed(seed).train(&data).unwrap().model;
    assert_eq!(train(1).as_bytes(), train(1).as_bytes());
    assert_ne!(layer(&train(1), 0), layer(&train(2), 0));
}

#[test]
fn the_trials_report_their_progress_and_can_be_stopped() {
    let (data, mut steps) = (Random::new(13).regression(200, noisy), Vec::new());
    let trained = Trainer::new().regress(true).recipe(Recipe::Dropout).epochs(5).train_with(
        &data,
        |progress| {
            if progress.stage == Stage::Choice {
                steps.push(progress.step as f64 / progress.steps as f64);
            }
            if steps.last() >= Some(&0.5) {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        },
    );
    assert!(trained.unwrap().was_stopped);
    assert!(steps.is_sorted() && steps.last() == Some(&0.5), "{steps:?}");
}

#[test]
fn training_on_every_row_gives_no_certificate() {
    let (features, targets) = Random::new(14).rows(30, noisy);
    let train = |targets: &[f32]| {
        let data = Dataset::regression(&features, 2, targets).unwrap();
        Trainer::new().regress(true).epochs(2).train_uncertified(&data).unwrap()
    };
    let model = train(&targets);
    assert!(model.view().certificate().is_none());
    for row in 0..30 {
        let mut changed = targets.clone();
        changed[row] += 500.0;
        assert_ne!(layer(&train(&changed), 0), layer(&model, 0), "row {row}");
    }
}
