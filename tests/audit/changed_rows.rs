//! Rows that no longer mean what those of training did.

use crate::support::uniform;
use crate::tables::{Dice, Rows, hasty, read, rewritten, said};
use certinet::WarningKind::FarInputs;
use certinet::audit::{Certifier, Contradiction};
use certinet::data::Dataset;
use certinet::{BatchEngine, Model, Predictor};

/// The label is whether `x1`, which lies around 20, is above that.
pub fn levels(rows: usize, seed: u64) -> Rows {
    let mut rows =
        rewritten(&Dice::new(seed).noise(rows, 3, 0.5), |_, x| format!("{:.3}", 20.0 + x));
    rows.iter_mut().for_each(|row| row[3] = (row[1].parse::<f64>().unwrap() > 20.0).to_string());
    rows
}

pub fn with_level(rows: &Rows, write: impl Fn(f64) -> String) -> Rows {
    rewritten(rows, |column, x| if column == 1 { write(x) } else { x.to_string() })
}

fn far_inputs(model: &Model, data: &Dataset) -> String {
    let mut engine = BatchEngine::new(model, 0);
    engine.predict(data, Predictor::MeanWeights).unwrap();
    said(&engine.typed_warnings(), FarInputs)
}

#[test]
fn another_unit_and_a_blank_column_are_named() {
    let (model, new) = (hasty().train(&read(&levels(1000, 1))).unwrap().model, levels(200, 2));
    assert_eq!(far_inputs(&model, &read(&new)), "");
    type Change = fn(f64) -> String;
    let changes: [(Change, _); 4] = [
        (|x| (1.8 * x + 32.0).to_string(), "lies outside"),
        (|x| (x / 1000.0).to_string(), "lies outside"),
        (|_| String::new(), "is missing in 100 %"),
        (|_| "0".into(), "is 0 in 100 %"),
    ];
    for (change, finding) in changes {
        let data = read(&with_level(&new, change));
        let certified = Certifier::new().certify(&model, &data).unwrap();
        for warning in [far_inputs(&model, &data), said(&certified.typed_warnings, FarInputs)] {
            assert!(warning.contains(&format!("column \"x1\" {finding}")), "{warning}");
            assert_eq!(warning.lines().count(), 1);
        }
    }
    let one_row = read(&with_level(&new, |x| (x * 1000.0).to_string())).select(&[0]).unwrap();
    assert!(far_inputs(&model, &one_row).contains("\"x1\""));
}

#[test]
fn images_at_another_scale_are_noticed() {
    let images = |scale: f32, seed| {
        let pixels: Vec<f32> = uniform(200 * 16, seed).iter().map(|x| scale * x).collect();
        let labels: Vec<bool> = pixels.chunks(16).map(|image| image[0] > image[1]).collect();
        Dataset::classification(&pixels, 16, &labels).unwrap().with_image_shape([4, 4, 1]).unwrap()
    };
    for (trained, other) in [(1.0, 255.0), (255.0, 1.0)] {
        let model = hasty().train(&images(trained, 1)).unwrap().model;
        assert_eq!(far_inputs(&model, &images(trained, 2)), "");
        assert!(far_inputs(&model, &images(other, 2)).contains("an image's largest value"));
    }
}

#[test]
fn a_contradiction_starts_where_the_binomial_tail_falls_below_its_level() {
    let trainer = hasty().epochs(30).predictor(Predictor::MeanWeights);
    let trained = trainer.train(&read(&levels(1000, 1))).unwrap();
    let (mut rows, bound) = (levels(100, 2), trained.certificate.bound());
    let mut engine = BatchEngine::new(&trained.model, 0);
    let answers = engine.predict(&read(&rows), Predictor::MeanWeights).unwrap();
    let answer = |row: usize| answers.get(row).unwrap().class().unwrap().label == "true";
    let (mut mass, mut tail, mut verdicts) = ((1.0 - bound).powi(100), 1.0, [0; 2]);
    for errors in 0..60 {
        (0..100).for_each(|row| rows[row][3] = (answer(row) != (row < errors)).to_string());
        let found = Contradiction::find(&answers, Predictor::MeanWeights, &read(&rows)).unwrap();
        assert_eq!(found.is_some(), tail < Contradiction::FALSE_ALARM, "{errors}");
        verdicts[usize::from(found.is_some())] += 1;
        tail -= mass;
        mass *= (100 - errors) as f64 / (errors + 1) as f64 * bound / (1.0 - bound);
    }
    assert!(verdicts.iter().all(|&count| count > 3), "{verdicts:?}");
}

#[test]
fn runs_of_one_row_each_get_noise_of_their_own() {
    let model = hasty().train(&read(&levels(100, 1))).unwrap().model;
    let (data, relabelled) = (read(&levels(300, 2)), {
        let mut rows = levels(300, 2);
        rows.iter_mut().for_each(|row| row[3] = "true".into());
        read(&rows)
    });
    let seeds = |data: &Dataset| -> std::collections::BTreeSet<u64> {
        let seed = |row| BatchEngine::default_seed(&model, &data.select(&[row]).unwrap()).unwrap();
        (0..300).map(seed).collect()
    };
    assert!(seeds(&data).len() == 300 && seeds(&data) == seeds(&relabelled));
    assert!(BatchEngine::default_seed(&model, &data.select(&[]).unwrap()).is_ok());
}
