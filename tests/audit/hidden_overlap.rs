//! Ways in which rows that a model has seen could be counted for it after all.

use certinet::audit::{Certifier, Verifier};
use certinet::data::{Copies, Dataset};
use certinet::math::Generator;
use certinet::{Body, Model, Network, Trainer};
use std::ops::Range;

/// Rows of one long table, each so many `times`.
fn rows(range: Range<usize>, times: usize) -> Dataset {
    let mut all = vec![0.0; 4 * 2000];
    Generator::new(1).normal(&mut all);
    let values = all[4 * range.start..4 * range.end].repeat(times);
    let labels: Vec<bool> = values.chunks(4).map(|row| row[0] > row[1]).collect();
    Dataset::classification(&values, 4, &labels).unwrap()
}

fn quick() -> Trainer {
    Trainer::new().epochs(2).draws(2)
}

fn model(data: &Dataset) -> Model {
    quick().body(Body::dense(&[4])).copies(Copies::Keep).train(data).unwrap().model
}

#[test]
fn a_model_that_kept_copies_still_knows_its_rows() {
    let model = model(&rows(0..400, 2));
    assert!(Verifier::new(1).verify(&model, &rows(0..400, 2)).unwrap().stands());
    let refusal = Certifier::new().certify(&model, &rows(240..640, 1)).unwrap_err();
    assert!(refusal.to_string().contains("overlaps"), "{refusal}");
    assert!(Certifier::new().certify(&model, &rows(400..800, 1)).is_ok());
}

#[test]
fn neither_copies_nor_an_export_hide_a_priors_rows() {
    let model = model(&rows(0..400, 1));
    let adapt = |prior: &Model, data| quick().prior(prior).copies(Copies::Drop).train(&data);
    let refusal = adapt(&model, rows(240..640, 2)).unwrap_err();
    assert!(refusal.to_string().contains("overlaps"), "{refusal}");
    let refusal = adapt(&model.export(), rows(240..640, 1)).unwrap_err();
    assert!(refusal.to_string().contains("export"), "{refusal}");
    assert_eq!(adapt(&model, rows(400..800, 2)).unwrap().certificate.rows(), 400);
}

#[test]
fn a_saved_network_is_no_prior_for_its_own_rows() {
    let data = rows(0..400, 1);
    let network = Network::try_from(&model(&data)).unwrap();
    let trainer = quick().body(Body::dense(&[4]));
    let refusal = trainer.prior_stage(&data).unwrap().freeze(network).unwrap_err();
    assert!(refusal.to_string().contains("trained on these rows"), "{refusal}");
}

#[test]
fn a_replaced_network_is_said_to_have_unknown_rows() {
    let (model, new) = (model(&rows(0..400, 1)), rows(400..800, 1));
    let replaced = model.with_network(&Network::try_from(&model).unwrap()).unwrap();
    for (model, is_unknown) in [(model, false), (replaced, true)] {
        let certified = Certifier::new().certify(&model, &new).unwrap();
        assert_eq!(certified.certificate.to_string().contains("none of those rows"), is_unknown);
        assert!(Verifier::new(1).verify(&certified.model, &new).unwrap().stands());
    }
}
