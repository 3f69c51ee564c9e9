//! Quantised models and exports, as another reader of safetensors sees them.

use crate::{machine, machines, predict, trainer};
use certinet::{Method, Model, Quantization, Trainer, Weights};
use safetensors::{Dtype, SafeTensors};

fn int8(trainer: Trainer) -> Model {
    trainer.quantize(Quantization::Int8).train(&machines()).unwrap().model
}

fn values(file: &SafeTensors, name: &str) -> Vec<f64> {
    let tensor = file.tensor(name).unwrap();
    if tensor.dtype() == Dtype::I8 {
        let step = values(file, &format!("{name}.step"))[0] as f32;
        return tensor.data().iter().map(|&byte| (f32::from(byte as i8) * step).into()).collect();
    }
    assert!(tensor.data().as_ptr().addr().is_multiple_of(4), "{name} is misaligned");
    tensor.data().as_chunks().0.iter().map(|&word| f32::from_le_bytes(word).into()).collect()
}

#[test]
fn the_certified_divergence_is_that_of_the_stored_bytes_on_one_grid() {
    for (prior_fraction, learns_spreads) in [(0.5, true), (0.0, true), (0.0, false)] {
        let trainer = trainer().method(Method::PacBayes).learn_spreads(learns_spreads);
        let model = int8(trainer.prior_fraction(prior_fraction));
        let file = SafeTensors::deserialize(model.as_bytes()).unwrap();
        for name in file.names().into_iter().filter(|name| name.ends_with(".step")) {
            assert_eq!(values(&file, name), values(&file, name.trim_start_matches("prior.")));
        }
        let is_int8 = |name| file.tensor(name).unwrap().dtype() == Dtype::I8;
        assert!(is_int8("layers.0.weight.mean") && is_int8("prior.layers.1.weight.mean"));
        assert_eq!(is_int8("layers.1.weight.std"), learns_spreads);

        let mut kl = 0.0;
        for part in ["0.weight", "0.bias", "1.weight", "1.bias"] {
            let [[mean, std], [prior_mean, prior_std]] = ["", "prior."].map(|side| {
                ["mean", "std"]
                    .map(|tensor| values(&file, &format!("{side}layers.{part}.{tensor}")))
            });
            for at in 0..mean.len() {
                let (std, prior_std) = (std[at % std.len()], prior_std[at % prior_std.len()]);
                let second_moment = std.powi(2) + (mean[at] - prior_mean[at]).powi(2);
                kl += (prior_std / std).ln() + second_moment / (2.0 * prior_std.powi(2)) - 0.5;
            }
        }
        let certified = model.view().certificate().unwrap().kl().unwrap();
        assert!((certified - kl).abs() < 1e-8, "{certified} is not {kl}");
    }
}

#[test]
fn quantising_costs_little() {
    for trainer in [
        trainer().method(Method::PacBayes),
        trainer().method(Method::PacBayes).prior_fraction(0.0),
        trainer().method(Method::PacBayes).weights(Weights::Laplace),
        trainer().method(Method::Holdout).weights(Weights::Dropout { drop_rate: 0.05 }),
    ] {
        let exact = trainer.train(&machines()).unwrap().certificate.bound();
        let rounded = int8(trainer).view().certificate().unwrap().bound();
        assert!(exact < 0.35 && rounded < exact + 0.02, "from {exact} to {rounded}");
    }
}

#[test]
fn a_posterior_that_has_not_moved_has_no_divergence() {
    let model = int8(trainer().method(Method::PacBayes).learning_rate(1e-12));
    assert!(model.view().certificate().unwrap().kl().unwrap() < 1e-6);
}

#[test]
fn an_export_is_the_model_without_its_prior_and_history() {
    let model = int8(trainer().method(Method::PacBayes));
    let export = Model::from_bytes(model.export().as_bytes()).unwrap();
    let (whole, part) = (model.view(), export.view());
    assert!(part.is_export() && !whole.is_export());
    assert!(part.epochs().is_empty() && !whole.epochs().is_empty());
    assert_eq!(part.certificate(), whole.certificate());
    assert_eq!(export.export().as_bytes(), export.as_bytes());
    for row in (0..50).map(machine) {
        assert_eq!(predict(&part, &row[..3]).unwrap(), predict(&whole, &row[..3]).unwrap());
    }
    let file = SafeTensors::deserialize(export.as_bytes()).unwrap();
    assert!(file.names().iter().all(|name| !name.starts_with("prior.")));
}
