//! Certificates from new rows.

use crate::support::{assert_fails, classes, numbers, quick, sensors, uniform};
use certinet::audit::{Certifier, Topic, Verifier};
use certinet::data::Dataset;
use certinet::data::io::Reader;
use certinet::{BatchEngine, Claim, Method, Model, Predictor, bound};

fn refusal(model: &Model, data: &Dataset) -> String {
    Certifier::new().certify(model, data).unwrap_err().to_string()
}

fn part(data: &Dataset, rows: impl IntoIterator<Item = usize>) -> Dataset {
    data.select(&rows.into_iter().collect::<Vec<_>>()).unwrap()
}

#[test]
fn the_bound_is_the_binomial_limit_on_the_models_own_errors() {
    let (old, new) = (classes(400, 2, 1), classes(700, 2, 2));
    let model = quick().tries(2).train(&old).unwrap().model;
    let certifier = Certifier::new().predictor(Predictor::MeanWeights).delta(0.01);
    let certified = certifier.certify(&model, &new).unwrap();

    let predictions = BatchEngine::new(&model, 0).predict(&new, Predictor::MeanWeights).unwrap();
    let errors = predictions.score(&new).unwrap().classification.unwrap().errors.iter().sum();
    let claim = certified.certificate;
    assert!((claim.bound() - bound::binomial_upper(errors, 700, 0.01).unwrap()).abs() < 1e-12);
    assert_eq!((claim.method(), claim.rows(), claim.tries()), (Method::Holdout, 700, 1));
    assert!(claim.to_string().contains("one attempt"));

    let again = certifier.certify(&certified.model, &new).unwrap();
    assert!(certified.warnings.is_empty() && again.warnings.concat().contains("second attempt"));
}

#[test]
fn each_kind_of_claim_carries_over_and_can_be_verified() {
    let cases = [
        (quick(), classes(400, 3, 1), classes(300, 3, 2), Claim::Error, 300),
        (quick().per_class(true), sensors(0..40), sensors(40..70), Claim::ClassError, 30),
        (quick().regress(true), numbers(400, 1), numbers(300, 2), Claim::Coverage, 300),
    ];
    for (trainer, old, new, claim, units) in cases {
        let certified =
            Certifier::new().certify(&trainer.train(&old).unwrap().model, &new).unwrap();
        let rows = certified.model.view().certificates().map(|one| one.rows()).max();
        assert_eq!((certified.certificate.claim(), rows), (claim, Some(units)));
        for seed in 0..20 {
            let found = Verifier::new(seed).verify(&certified.model, &new).unwrap();
            assert!(
                found.stands() && found.unchecked.concat().contains("one attempt"),
                "{found:#?}"
            );
        }
        let found = Verifier::new(0).verify(&certified.model, &old).unwrap();
        assert_fails(&found, Topic::Data, "is the training data");
    }
}

#[test]
fn training_rows_are_refused_in_any_order_and_among_others() {
    let all = classes(6000, 2, 1);
    let model = quick().train(&part(&all, 0..3000)).unwrap().model;
    assert!(refusal(&model, &part(&all, (0..3000).rev())).contains("the very rows"));
    assert!(refusal(&model, &part(&all, 2900..6000)).contains("overlaps the training data"));
    assert!(refusal(&model, &part(&all, 0..30)).contains("overlaps the training data"));
    assert!(Certifier::new().certify(&model, &part(&all, 3000..6000)).is_ok());
}

#[test]
fn chance_repeats_are_not_overlap() {
    // With 40 values a column, many rows have a twin.
    let coarse = |rows: usize, seed| {
        let features: Vec<f32> =
            uniform(2 * rows, seed).iter().map(|x| (40.0 * x).floor()).collect();
        let labels: Vec<bool> = features.chunks(2).map(|row| row[0] > row[1]).collect();
        Dataset::classification(&features, 2, &labels).unwrap()
    };
    let old = coarse(1000, 0);
    let model = quick().train(&old).unwrap().model;
    for seed in 1..40 {
        Certifier::new().certify(&model, &coarse(100 * seed as usize, seed)).unwrap();
    }
    assert!(refusal(&model, &part(&old, 0..800)).contains("chance repeats explain"));
}

#[test]
fn new_ids_do_not_disguise_training_rows() {
    let table = |first_id: usize| {
        let values = uniform(600, 1);
        let row = |(id, x): (usize, &[f32])| format!("{id},{},{},{}\n", x[0], x[1], x[0] > x[1]);
        let rows: String = (first_id..).zip(values.chunks(2)).map(row).collect();
        Reader::new().read_from("table", format!("id,a,b,y\n{rows}").as_bytes()).unwrap()
    };
    let model = quick().train(&table(7000)).unwrap().model;
    assert!(refusal(&model, &table(9000)).contains("the very rows"));
}

#[test]
fn new_rows_of_known_groups_are_refused() {
    let old = sensors(0..40);
    let model = quick().train(&part(&old, (0..800).step_by(2))).unwrap().model;
    assert!(refusal(&model, &part(&old, (1..800).step_by(2))).contains("a group of this name"));
    let text = crate::readings::csv(40..50, 20);
    let ungrouped = Reader::new().read_from("new.csv", text.as_bytes()).unwrap();
    assert!(refusal(&model, &ungrouped).contains("needs its groups too"));
}

#[test]
fn copies_are_warned_of_also_among_rows_of_one_class() {
    let model = quick().train(&classes(400, 2, 1)).unwrap().model;
    let copies = part(&classes(400, 2, 2), [0; 50]);
    let certified = Certifier::new().certify(&model, &copies).unwrap();
    let found = Verifier::new(0).verify(&certified.model, &copies).unwrap();
    for warnings in [certified.warnings, found.warnings] {
        assert!(warnings.concat().contains("49 of 50 rows are exact copies"), "{warnings:?}");
    }
}

#[test]
fn an_export_is_refused() {
    let export = quick().train(&classes(400, 2, 1)).unwrap().model.export();
    assert!(refusal(&export, &classes(400, 2, 2)).contains("full model file"));
}
