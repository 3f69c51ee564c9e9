//! A claim must survive the same rows in another precision, and other files at the same seed.

use certinet::audit::Certifier;
use certinet::data::Dataset;
use certinet::math::{Generator, Tensor};
use certinet::{BatchEngine, Body, Recipe, Trainer};

fn uniforms(seed: u64, count: usize) -> Tensor {
    let mut values = Tensor::zeros([count]);
    Generator::new(seed).uniform(&mut values);
    values
}

/// Every row is the same, and an untrained network answers by its noise alone. So two files of one
/// length differ in their error only if their noise does.
#[test]
fn files_of_one_length_get_different_noise() {
    let rows = uniforms(0, 400);
    let labels: Vec<bool> = rows.iter().map(|&row| row > 0.5).collect();
    let trainer = Trainer::new().recipe(Recipe::Paper).body(Body::dense(&[4])).epochs(0).draws(1);
    let model = trainer.train(&Dataset::classification(&rows, 1, &labels).unwrap()).unwrap().model;
    let error = |file: usize| {
        let rows = Vec::from_iter((0..300).map(|row| 0.5 + (300 * file + row) as f32 * 1e-7));
        let data = Dataset::classification(&rows, 1, &[true; 300]).unwrap();
        let certifier = Certifier::new().copies(certinet::data::Copies::Keep);
        certifier.certify(&model, &data).unwrap().certificate.empirical_error()
    };
    let errors = Vec::from_iter((0..40).map(error));
    let mean = errors.iter().sum::<f64>() / 40.0;
    let variance = errors.iter().map(|error| (error - mean).powi(2)).sum::<f64>() / 39.0;
    // A χ² of 39 degrees falls below a seventh of its mean with a chance under 1e-9.
    assert!(variance > mean * (1.0 - mean) / 300.0 / 7.0, "{errors:?}");
}

#[test]
fn an_interval_ends_clear_of_tied_targets() {
    let coins = uniforms(1, 2000);
    let rows = Vec::from_iter(coins[..1000].iter().map(|coin| coin.round()));
    let targets = rows.iter().zip(&coins[1000..]).map(|(row, coin)| 3.0 * row + coin.round());
    let targets = Vec::from_iter(targets);
    let data = Dataset::regression(&rows, 1, &targets).unwrap();
    let trained = Trainer::new().body(Body::dense(&[4])).epochs(10).train(&data).unwrap();
    let predictor = trained.certificate.predictor();
    let predictions = BatchEngine::new(&trained.model, 0).predict(&data, predictor).unwrap();
    for (prediction, target) in predictions.iter().zip(targets) {
        let ends = prediction.value().unwrap().interval.unwrap();
        assert!(
            ends.iter().all(|end| (end - f64::from(target)).abs() > 1e-5),
            "{ends:?}, {target}"
        );
    }
}

/// Scores of 0.3 are tied among the negatives, and `0.3_f32` is the larger number.
#[cfg(feature = "io")]
#[test]
fn an_assessed_threshold_treats_a_score_alike_in_both_precisions() {
    use certinet::audit::Assessor;
    let rows = (0..900).map(|row| ["0.1,0\n", "0.3,0\n", "0.9,1\n"][row % 3]);
    let text = format!("p,y\n{}", String::from_iter(rows));
    let data = certinet::data::io::Reader::new().read_from("scores", text.as_bytes()).unwrap();
    let threshold = |assessor: Assessor| {
        let model = assessor.score(["p"]).positive([1]).assess(&data).unwrap().model;
        model.view().decision_rule().unwrap().threshold().unwrap()
    };
    let above = threshold(Assessor::new().max_false_alarm(0.05));
    assert!(f64::from(0.3_f32) < above && above < 0.300_001, "{above}");
    let below = threshold(Assessor::new().max_miss(0.05));
    assert!(0.899_999 < below && below <= f64::from(0.9_f32), "{below}");
}

#[cfg(feature = "io")]
#[test]
fn a_fractional_category_is_known_as_an_f32() {
    use certinet::Predictor;
    use certinet::data::{ColumnKind, io::Reader};
    let rows = (0..400).map(|row| ["0.1,a\n", "0.2,b\n", "0.3,a\n", "0.7,b\n"][row % 4]);
    let text = format!("dose,y\n{}", String::from_iter(rows));
    let reader = Reader::new().column("dose", ColumnKind::Category);
    let data = reader.read_from("doses", text.as_bytes()).unwrap();
    let model = Trainer::new().body(Body::new()).draws(1).train(&data).unwrap().model;
    let doses = Dataset::numbers(&[0.1, 0.2, 0.3, 0.7], 1).unwrap();
    let answers = BatchEngine::new(&model, 0).predict(&doses, Predictor::MeanWeights).unwrap();
    let labels = Vec::from_iter(answers.iter().map(|answer| answer.class().unwrap().label));
    assert_eq!(labels, ["a", "b", "a", "b"]);
}
