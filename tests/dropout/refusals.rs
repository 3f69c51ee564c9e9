//! Settings and data that cannot work.

use crate::support::{NOISES, Random};
use certinet::data::Dataset;
use certinet::dropout::{Likelihood, RandomFeatures, length_scale, weight_decay};
use certinet::{Activation, Error, Method, Objective, Trainer, Weights};
use std::fmt::Debug;

#[track_caller]
fn assert_says(result: Result<impl Debug, Error>, words: &[&str]) {
    let message = result.unwrap_err().to_string();
    assert!(words.iter().all(|word| message.contains(word)), "{message}");
}

fn numbers(rows: usize) -> Dataset {
    Random::new(15).regression(rows, |x, noise| x[0] + noise)
}

fn classes() -> Dataset {
    let (features, scores) = Random::new(16).rows(100, |x, _| x[0]);
    let labels: Vec<bool> = scores.iter().map(|&score| score > 0.0).collect();
    Dataset::classification(&features, 2, &labels).unwrap()
}

fn regression() -> Trainer {
    Trainer::new().regress(true).epochs(2)
}

#[test]
fn too_few_rows_for_the_coverage() {
    assert_says(regression().train(&numbers(60)), &["0.95", "59 held-out rows", "less coverage"]);
    assert_says(regression().coverage(0.99).train(&numbers(300)), &["0.99", "299 held-out rows"]);
    assert!(regression().train(&numbers(90)).unwrap().certificate.rows() >= 59);
    for coverage in [0.0, 1.0, 95.0, f64::NAN] {
        assert_says(regression().coverage(coverage).train(&numbers(100)), &["between 0 and 1"]);
    }
}

#[test]
fn a_constant_target() {
    let data = Random::new(17).regression(200, |_, _| 3.5);
    assert_says(regression().train(&data), &["3.5"]);
    assert_says(regression().train_uncertified(&data), &["3.5"]);
}

#[test]
fn a_rate_outside_its_range() {
    let words = &["drop rate", "at least 0 and less than 1"];
    for weights in [-0.1, 1.0, 50.0, f32::NAN].iter().flat_map(|&r| NOISES.map(|noise| noise.at(r)))
    {
        assert_says(regression().weights(weights).train(&numbers(100)), words);
        assert_says(Trainer::new().weights(weights).train(&classes()), words);
        assert_says(weight_decay(weights, Likelihood::Softmax, 10, 1.0), words);
    }
}

#[test]
fn pac_bayes_on_the_dropout_family() {
    for noise in NOISES {
        let trainer = Trainer::new().method(Method::PacBayes);
        for trainer in [trainer.clone().noise(noise), trainer.weights(noise.at(0.1))] {
            assert_says(trainer.train(&classes()), &[noise.name(), "infinite", "holdout"]);
        }
    }
}

#[test]
fn numbers_that_are_not_positive() {
    let (data, softmax) = (numbers(100), Likelihood::Softmax);
    for bad in [-1.0, f64::INFINITY, f64::NAN] {
        assert_says(regression().tau(bad).train(&data), &["tau"]);
        assert_says(regression().length_scale(bad).train(&data), &["length scale"]);
        assert_says(regression().weight_decay(bad).train(&data), &["weight decay"]);
        assert_says(weight_decay(Weights::Fixed, softmax, 10, bad), &["length scale"]);
        assert_says(length_scale(Weights::Fixed, softmax, 10, bad), &["weight decay"]);
        assert_says(certinet::dropout::tau(Weights::Fixed, 10, 1.0, bad), &["weight decay"]);
        assert_says(RandomFeatures::new(1, 1, Activation::Relu, bad, 0), &["length scale"]);
    }
    assert_says(weight_decay(Weights::Fixed, softmax, 0, 1.0), &["number of rows"]);
    assert!(regression().weight_decay(0.0).train(&data).is_ok());
}

#[test]
fn a_decay_that_would_be_ignored() {
    let (data, decaying) = (numbers(100), regression().weight_decay(1e-4));
    assert_says(decaying.clone().length_scale(1.0).train(&data), &["only one"]);
    assert_says(decaying.clone().objective(Objective::Elbo).train(&data), &["weight decay for l2"]);
    assert_says(decaying.weights(Weights::Gaussian).train(&data), &["dropout family", "elbo"]);
    assert_says(Trainer::new().length_scale(1.0).train(&classes()), &["holdout"]);
    assert_says(regression().lambda(50.0).weight_decay(1e-4).train(&data), &["lambda"]);
    assert_says(weight_decay(Weights::Gaussian, Likelihood::Softmax, 10, 1.0), &["KL"]);
}
