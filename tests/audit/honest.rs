//! An honest model passes, whatever it is and whatever the seed.

use crate::support::{classes, numbers, quick, sensors, uniform};
use certinet::audit::{Topic, Verifier};
use certinet::data::Dataset;
use certinet::{
    Activation, Compute, Features, Inequality, InstructionSet, Method, Model, Predictor,
    Quantization, Recipe, Stage, Trainer, Weights,
};
use std::ops::ControlFlow;

/// With retraining, and with many seeds without.
#[track_caller]
fn assert_stands(model: &Model, data: &Dataset) {
    for seed in 0..20 {
        let found = Verifier::new(seed).retrain(seed == 0).verify(model, data).unwrap();
        assert!(found.stands(), "{found:#?}");
        let has = |topic| found.checks.iter().any(|check| check.topic == topic);
        assert!(has(Topic::Arithmetic) && has(Topic::Error) && has(Topic::Preprocessing));
        assert_eq!(has(Topic::Prior), !found.trusts_prior);
        assert!(has(Topic::Prior) || seed > 0);
        assert_eq!(found.figures.len(), model.view().certificates().count());
    }
}

#[track_caller]
fn train_and_verify(trainer: Trainer, data: &Dataset) {
    assert_stands(&trainer.train(data).unwrap().model, data);
}

#[test]
fn pac_bayes_certificates_stand() {
    let data = classes(400, 2, 1);
    for trainer in [quick(), quick().prior_fraction(0.0)] {
        train_and_verify(trainer.clone(), &data);
        train_and_verify(trainer.clone().seed(7).tries(3), &data);
        train_and_verify(trainer.clone().recipe(Recipe::Paper).positive([1]), &data);
        train_and_verify(trainer.clone().inequality(Inequality::Catoni).delta(0.9), &data);
        train_and_verify(trainer.clone().predictor(Predictor::Vote { draws: 5 }), &data);
        train_and_verify(trainer.clone().weights(Weights::Laplace), &data);
        train_and_verify(trainer.clone().activation(Activation::Sign).draws(1), &data);
        train_and_verify(trainer.clone().quantize(Quantization::Int8), &data);
        train_and_verify(trainer.learn_spreads(false).quantize(Quantization::Int8), &data);
    }
}

#[test]
fn hold_out_certificates_stand() {
    let (data, holdout) = (classes(400, 3, 1), quick().method(Method::Holdout));
    let sized = [Predictor::Vote { draws: 4 }, Predictor::Average { draws: 4 }];
    for predictor in [Predictor::Gibbs, Predictor::MeanWeights].into_iter().chain(sized) {
        train_and_verify(holdout.clone().predictor(predictor), &data);
    }
    train_and_verify(holdout.clone().tries(3).quantize(Quantization::Int8), &data);
    train_and_verify(holdout.recipe(Recipe::Dropout), &data);
}

#[test]
fn certificates_of_groups_and_classes_stand() {
    for trainer in [quick(), quick().method(Method::Holdout)] {
        train_and_verify(trainer.clone(), &sensors(0..40));
        train_and_verify(trainer.clone().per_class(true), &sensors(0..40));
        // The last class has no rows.
        train_and_verify(trainer.per_class(true).classes(0..4), &classes(400, 3, 1));
    }
}

#[test]
fn certified_intervals_stand() {
    let (data, trainer) = (numbers(600, 1), quick().regress(true).coverage(0.8));
    train_and_verify(trainer.clone(), &data);
    train_and_verify(trainer.clone().predictor(Predictor::MeanWeights), &data);
    let groups: Vec<usize> = (0..600).map(|row| row % 150).collect();
    train_and_verify(trainer, &data.with_groups(&groups).unwrap());
}

#[test]
fn certificates_on_images_stand() {
    let pixels: Vec<u8> = uniform(120 * 144, 1).iter().map(|x| (256.0 * x) as u8).collect();
    let labels: Vec<bool> = pixels.chunks(144).map(|image| image[0] > 127).collect();
    let data = Dataset::images(&pixels, [12, 12, 1], &labels).unwrap();
    train_and_verify(quick().features(Features::Gradients), &data);
    train_and_verify(quick().body("conv2x3,pool2".parse().unwrap()).epochs(2).draws(2), &data);
    train_and_verify(quick().positive([true]).prior_fraction(0.0), &data);
}

#[test]
fn a_run_that_was_stopped_is_retrained_as_far_as_it_went() {
    let data = classes(400, 2, 1);
    for last_step in [0, 2] {
        let trained = quick().train_with(&data, |progress| {
            match progress.stage == Stage::Prior && progress.step >= last_step {
                true => ControlFlow::Break(()),
                false => ControlFlow::Continue(()),
            }
        });
        let trained = trained.unwrap();
        assert!(trained.was_stopped);
        assert_stands(&trained.model, &data);
    }
}

#[test]
fn a_model_from_any_instruction_set_stands() {
    let data = classes(400, 3, 1);
    for instructions in InstructionSet::available() {
        let trainer = quick().compute(&Compute::new(instructions, 1).unwrap());
        train_and_verify(trainer.clone(), &data);
        train_and_verify(trainer.method(Method::Holdout), &data);
    }
}

#[test]
fn a_posterior_that_stayed_on_its_prior_draws_no_warning_from_verifying() {
    let data = classes(400, 2, 1);
    let trained = quick().epochs(0).train(&data).unwrap();
    assert_eq!(trained.certificate.kl(), Some(0.0));
    let found = Verifier::new(0).verify(&trained.model, &data).unwrap();
    assert!(found.stands() && found.trusts_prior, "{found:#?}");
    assert_eq!(found.typed_warnings, trained.typed_warnings);
}

#[test]
fn the_figures_come_from_fresh_noise() {
    let data = classes(400, 2, 1);
    let trained = quick().weights(certinet::Weights::Gaussian).train(&data).unwrap();
    let verifier = |seed| Verifier::new(seed).draws(trained.certificate.draws());
    let figures = |seed| verifier(seed).verify(&trained.model, &data).unwrap().figures[0];
    let above = (0..200).filter(|&seed| figures(seed).bound > trained.certificate.bound()).count();
    assert!(0 < above && above < 200, "{above}");
    assert_eq!((figures(0).kl, figures(0).rows), (trained.certificate.kl(), 200));
}

#[test]
fn a_limit_on_the_weights_covers_the_whole_blend() {
    let data = classes(400, 3, 1);
    for most in [20, 500, 40_000] {
        let model = Trainer::new().max_weights(most).epochs(3).draws(1).train(&data).unwrap().model;
        let layers = certinet::audit::Inspection::of(&model).unwrap().layers;
        let weights: usize = layers.iter().map(|layer| layer.parameters).sum();
        assert!(weights <= most, "{weights} of {most}");
    }
}
