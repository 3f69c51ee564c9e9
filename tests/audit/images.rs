//! The convolutional recipes, from training to verifying.

use crate::support::uniform;
use certinet::audit::{Inspection, Verifier};
use certinet::data::Dataset;
use certinet::{Features, Trained, Trainer, Weights};

const SIDE: usize = 12;

/// Noise with a bright line across or down it, at any place.
fn lines(rows: usize) -> Dataset {
    let noise = uniform(rows * SIDE * SIDE, 1);
    let pixel = |(at, noise): (usize, &f32)| {
        let (row, place) = (at / (SIDE * SIDE), [at / SIDE % SIDE, at % SIDE]);
        (noise * 80.0) as u8 + 150 * u8::from(place[row % 2] == 2 + row / 2 % 8)
    };
    let pixels = Vec::from_iter(noise.iter().enumerate().map(pixel));
    Dataset::images(&pixels, [SIDE, SIDE, 1], &[0, 1].repeat(rows / 2)).unwrap()
}

fn stands(trained: &Trained, data: &Dataset) -> bool {
    Verifier::new(1).retrain(true).verify(&trained.model, data).unwrap().stands()
}

#[test]
fn a_learnt_prior_keeps_to_its_weights_and_is_trained_again_exactly() {
    let data = lines(400);
    let trained = Trainer::new().max_weights(1500).epochs(8).draws(20).train(&data).unwrap();
    let layers = Inspection::of(&trained.model).unwrap().layers;
    let weights: usize = layers.iter().map(|layer| layer.parameters).sum();
    assert!((700..=1500).contains(&weights), "{weights}");
    assert!(trained.summary.contains("augmentation"), "{}", trained.summary);
    assert!(trained.certificate.bound() < 0.15, "{}", trained.certificate);
    assert!(stands(&trained, &data));
}

#[test]
fn a_prior_without_data_pays_for_its_deviations_however_it_is_certified() {
    let data = lines(400);
    let trainer = Trainer::new().features(Features::Raw).prior_fraction(0.0).epochs(2).draws(1);
    let stage = trainer.prior_stage(&data).unwrap().train().unwrap();
    let unmoved = stage.posterior().clone();
    let own_loop = stage.certify(&unmoved).unwrap();
    let layers = Inspection::of(&own_loop.model).unwrap().layers;
    let drawn = layers.iter().filter(|layer| layer.weights == Some(Weights::Gaussian)).count();
    let (kl, price) = (own_loop.certificate.kl().unwrap(), drawn as f64 * 256_f64.ln());
    assert!(drawn > 1 && (price..price + 1e-6).contains(&kl), "{kl}, {drawn}");

    let trained = trainer.train(&data).unwrap();
    let resumed = trainer.resume(&trained.model, &data).unwrap().train().unwrap();
    for each in [own_loop, trained, resumed] {
        assert!(each.certificate.kl().unwrap() >= price && stands(&each, &data));
    }
}
