//! The statistics of `inspect` and `report`, against plain counting.

use crate::support::{classes, numbers, quick};
use certinet::audit::Inspection;
use certinet::internals::Diagnosis;
use certinet::{BatchEngine, Field, Predictor};

#[test]
fn a_classifiers_statistics_agree_with_counting() {
    let (old, new) = (classes(400, 3, 1), classes(500, 3, 2));
    let model = quick().train(&old).unwrap().model;
    let mut engine = BatchEngine::new(&model, 0);
    let predictions = engine.predict(&new, Predictor::Average { draws: 5 }).unwrap();
    let diagnosis = Diagnosis::of(&predictions, &new).unwrap();
    let (view, found) = (model.view(), diagnosis.classes.unwrap());

    let answers = predictions.iter().map(|prediction| prediction.class().unwrap());
    let mut rows: Vec<(f64, String, &str)> = (answers.enumerate())
        .map(|(row, answer)| {
            let Field::Number(truth) = new.target(row) else { panic!("labels are numbers") };
            (answer.probabilities[answer.index].into(), truth.to_string(), answer.label)
        })
        .collect();
    for (truth, said) in (0..9).map(|cell| (cell / 3, cell % 3)) {
        let labels = (view.label(truth).unwrap(), view.label(said).unwrap());
        let count = rows.iter().filter(|row| (row.1.as_str(), row.2) == labels).count();
        assert_eq!(found.confusion[truth][said], count as u64);
    }
    let gap = |index: usize| {
        let bin = rows.iter().filter(|row| ((15.0 * row.0) as usize).min(14) == index);
        bin.map(|row| row.0 - f64::from(row.1 == row.2)).sum::<f64>().abs()
    };
    let score = diagnosis.score.classification.unwrap();
    assert_eq!(found.calibration.iter().map(|bin| bin.rows).sum::<u64>(), 500);
    assert!((score.calibration_error - (0..15).map(gap).sum::<f64>() / 500.0).abs() < 1e-12);

    rows.sort_by(|a, b| b.0.total_cmp(&a.0));
    for percent in [0, 20, 50] {
        let (kept, point) = (&rows[..500 - 5 * percent], diagnosis.abstention[percent]);
        let error = kept.iter().filter(|row| row.1 != row.2).count() as f64 / kept.len() as f64;
        assert!((point.error - error).abs() < 1e-12 && point.share == percent as f64 / 100.0);
    }
    assert!(!diagnosis.overlaps_training);
    assert!(
        Diagnosis::of(&engine.predict(&old, Predictor::Average { draws: 5 }).unwrap(), &old)
            .unwrap()
            .overlaps_training
    );
}

#[test]
fn equally_doubtful_rows_give_a_flat_curve() {
    let new = numbers(300, 2);
    let trainer = quick().regress(true).predictor(Predictor::MeanWeights);
    let model = trainer.train(&numbers(400, 1)).unwrap().model;
    let predictions = BatchEngine::new(&model, 0).predict(&new, Predictor::MeanWeights).unwrap();
    let diagnosis = Diagnosis::of(&predictions, &new).unwrap();
    let score = diagnosis.score.regression.unwrap();
    assert!(diagnosis.abstention.iter().all(|point| (point.error - score.rmse).abs() < 1e-9));
    let inside = diagnosis.estimates.iter().filter(|one| {
        one.interval.is_some_and(|[lower, upper]| lower <= one.truth && one.truth <= upper)
    });
    assert_eq!(Some(inside.count() as f64 / 300.0), score.coverage);
}

#[test]
fn the_layers_add_up_to_the_certificate() {
    let trained = quick().prior_fraction(0.0).seed(4).train(&classes(400, 3, 1)).unwrap();
    let inspection = Inspection::of(&trained.model).unwrap();
    let sizes: Vec<_> = inspection.layers.iter().map(|layer| layer.parameters).collect();
    assert_eq!(sizes, [6 * (2 + 1), 3 * (6 + 1)]);
    assert!((inspection.kl().unwrap() / trained.certificate.kl().unwrap() - 1.0).abs() < 1e-9);
    let training = inspection.training.unwrap();
    assert_eq!((training.seed, training.rows, training.prior_is_learnt), (4, 400, false));

    let export = Inspection::of(&trained.model.export()).unwrap();
    assert_eq!((export.kl(), export.training), (None, None));
}
