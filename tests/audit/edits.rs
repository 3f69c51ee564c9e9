//! Other data, and edits to a model's bytes whose checksum is then repaired.

use crate::support::{assert_fails, classes, quick, repair_checksum, replace, sensors, tensor};
use certinet::audit::{Inspection, Topic, Verification, Verifier};
use certinet::data::Dataset;
use certinet::{Method, Model};

fn edited(model: &Model, edit: impl FnOnce(&mut [u8])) -> Model {
    let mut file = model.as_bytes().to_vec();
    edit(&mut file);
    repair_checksum(&mut file);
    Model::from_bytes(&file).unwrap()
}

fn verify(model: &Model, data: &Dataset) -> Verification {
    Verifier::new(3).verify(model, data).unwrap()
}

#[test]
fn other_data_fails() {
    let data = classes(400, 2, 1);
    let model = quick().train(&data).unwrap().model;
    assert_fails(&verify(&model, &classes(400, 2, 2)), Topic::Data, "not the model's data");
    assert_fails(&verify(&model, &classes(399, 2, 1)), Topic::Data, "has 399 rows");
    let reversed = data.select(&(0..400).rev().collect::<Vec<_>>()).unwrap();
    assert_fails(&verify(&model, &reversed), Topic::Data, "the order");
    let grouped = data.with_groups(&(0..400).collect::<Vec<_>>()).unwrap();
    assert_fails(&verify(&model, &grouped), Topic::Data, "not grouped");
}

#[test]
fn other_columns_are_an_error() {
    let model = quick().train(&sensors(0..40)).unwrap().model;
    let error = Verifier::new(3).verify(&model, &classes(400, 2, 1)).unwrap_err();
    assert!(error.to_string().contains("takes 3 values a row, not 2"), "{error}");
}

#[test]
fn the_least_change_to_a_weight_fails() {
    let data = classes(400, 2, 1);
    for method in [Method::PacBayes, Method::Holdout] {
        let model = quick().method(method).train(&data).unwrap().model;
        let forged = edited(&model, |file| file[tensor(file, "layers.0.weight.mean").start] ^= 1);
        assert_fails(&verify(&forged, &data), Topic::Weights, "changed after certification");
    }
}

#[test]
fn an_edited_header_fails() {
    let data = classes(400, 2, 1);
    let model = quick().train(&data).unwrap().model;
    let forged = edited(&model, |file| replace(file, br#"delta\":0.05"#, br#"delta\":0.01"#));
    assert_fails(&verify(&forged, &data), Topic::File, "header disagrees");
    assert!(Inspection::of(&model).unwrap().header_agrees);
    assert!(!Inspection::of(&forged).unwrap().header_agrees);
}

#[test]
fn an_edited_bound_fails() {
    let data = classes(400, 2, 1);
    let trained = quick().train(&data).unwrap();
    let [old, new] = [trained.certificate.bound(), 0.01].map(f64::to_le_bytes);
    let forged = edited(&trained.model, |file| replace(file, &old, &new));
    assert_fails(&verify(&forged, &data), Topic::Arithmetic, "the stored bound is 0.01");
}

#[test]
fn an_overwritten_prior_fails() {
    let data = classes(400, 2, 1);
    for fraction in [0.0, 0.5] {
        let trainer = quick()
            .weights(certinet::Weights::Gaussian)
            .prior_fraction(fraction)
            .learning_rate(0.01);
        let forged = edited(&trainer.train(&data).unwrap().model, |file| {
            for part in ["weight.mean", "weight.std", "bias.mean", "bias.std"] {
                for name in (0..2).map(|layer| format!("layers.{layer}.{part}")) {
                    let prior = tensor(file, &format!("prior.{name}"));
                    file.copy_within(tensor(file, &name), prior.start);
                }
            }
        });
        let found = verify(&forged, &data);
        assert_fails(&found, Topic::Weights, "overwritten with the posterior");
        assert_fails(&found, Topic::Arithmetic, "the stored KL");
    }
}

/// Whatever byte is changed, there is a verdict or an error, and never a better certificate.
#[test]
fn no_edit_to_the_plan_panics_or_improves_the_claim() {
    let data = classes(40, 2, 1);
    let trained = quick().epochs(1).draws(2).train(&data).unwrap();
    for place in tensor(trained.model.as_bytes(), "certinet.plan") {
        for mask in [0x01, 0x80] {
            let mut file = trained.model.as_bytes().to_vec();
            file[place] ^= mask;
            repair_checksum(&mut file);
            let Ok(model) = Model::from_bytes(&file) else { continue };
            let _ = Inspection::of(&model);
            // Fixed draws keep an edit to their number from taking long.
            if Verifier::new(3).draws(2).verify(&model, &data).is_ok_and(|found| found.stands()) {
                assert_eq!(
                    model.view().certificate_json(),
                    trained.model.view().certificate_json()
                );
            }
        }
    }
}
