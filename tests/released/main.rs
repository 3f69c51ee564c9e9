//! What a release wrote must open, predict and verify in every later one, and what was written
//! against it must run.
//!
//! Each folder `format-N` holds a small model of each kind, the data that it was trained on, and
//! what it claimed and predicted when it was written. `programs` holds programs as they stood
//! at a release. Nothing in those folders may change.

#[path = "programs/documentation.rs"]
#[allow(unused_variables, deprecated, clippy::all, reason = "its text may not change")]
mod documentation;
mod keep;
mod new_rows;

use certinet::audit::{Inspection, Verifier};
use certinet::data::Dataset;
use certinet::{BatchEngine, Model, Prediction, Predictor};
use serde_json::{Value, json};
use std::fs;
use std::iter::repeat;
use std::path::{Path, PathBuf};

const PREDICTED_ROWS: [usize; 4] = [0, 1, 2, 3];
const DRAWS: u32 = 50_000;

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released")
}

/// A kept model, with what was recorded of it.
struct Kept {
    path: PathBuf,
    model: Model,
    expected: Value,
}

impl Kept {
    fn all() -> Vec<Self> {
        let entries = |folder: &Path| folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
        let folders = entries(&root()).filter(|path| path.is_dir());
        let records = folders.flat_map(|folder| entries(&folder));
        let open = |record: PathBuf| {
            let path = record.with_extension("safetensors");
            let expected = fs::read_to_string(record).unwrap().parse().unwrap();
            Self { model: Model::load(&path).unwrap(), path, expected }
        };
        let is_record = |path: &PathBuf| path.extension().is_some_and(|end| end == "json");
        let all: Vec<_> = records.filter(is_record).map(open).collect();
        assert!(all.len() >= keep::kinds().len());
        all
    }

    fn data_path(&self) -> PathBuf {
        self.path.with_file_name(self.expected["data"].as_str().unwrap())
    }

    fn data(&self) -> Dataset {
        keep::with_labels(Verifier::reader(&self.model).unwrap(), &self.data_path())
    }
}

/// For the first rows, each class's probability, or the mean and the deviation.
fn figures(model: &Model, data: &Dataset, predictor: Predictor) -> Vec<f64> {
    let rows = data.select(&PREDICTED_ROWS).unwrap();
    let predictions = BatchEngine::new(model, 1).predict(&rows, predictor).unwrap();
    let of_row = |prediction: Prediction| match (prediction.class(), prediction.value()) {
        (Some(class), _) => class.probabilities.iter().map(|&p| p.into()).collect(),
        (_, value) => vec![value.unwrap().mean, value.unwrap().deviation],
    };
    predictions.iter().flat_map(of_row).collect()
}

/// The first draws no noise.
fn predictors(model: &Model) -> Vec<Predictor> {
    match model.view().is_assessed() {
        true => vec![Predictor::Assessed],
        false => vec![Predictor::MeanWeights, Predictor::Average { draws: DRAWS }],
    }
}

/// For the first rows, the answer or its absence, and any set, as a requirement's rule gives them.
fn decisions(model: &Model, data: &Dataset) -> Option<Value> {
    model.view().decision_rule()?;
    let rows = data.select(&Vec::from_iter(0..60)).unwrap();
    let predictions = BatchEngine::new(model, 1).predict(&rows, predictors(model)[0]).unwrap();
    let of_row = |prediction: Prediction| {
        let class = prediction.class().unwrap();
        json!([class.answer(), class.set().map(Vec::from_iter)])
    };
    Some(predictions.iter().map(of_row).collect())
}

/// Later releases may add members.
fn contains(now: &Value, then: &Value) -> bool {
    match (now, then) {
        (Value::Object(now), Value::Object(then)) => {
            then.iter().all(|(name, then)| now.get(name).is_some_and(|now| contains(now, then)))
        }
        (Value::Array(now), Value::Array(then)) => {
            now.len() == then.len() && now.iter().zip(then).all(|(now, then)| contains(now, then))
        }
        _ => now == then,
    }
}

#[test]
fn every_model_still_has_its_certificate_and_its_history() {
    for Kept { path, model, expected } in Kept::all() {
        let certificate = model.view().certificate_json().unwrap().parse().unwrap();
        assert!(contains(&certificate, &expected["certificate"]), "{path:?}: {certificate}");
        assert_eq!(model.view().epochs().len(), expected["epochs"], "{path:?}");
        assert_eq!(Inspection::of(&model).unwrap().parameters(), expected["parameters"]);
    }
}

#[test]
fn every_model_and_its_export_still_predict_the_same() {
    // The draws of a seed may change, so averages are compared. Each term spans at most about 1,
    // so by Hoeffding two means differ by this much with a chance below 1e-9.
    let noise = (2e9_f64.ln() / f64::from(DRAWS)).sqrt();
    for kept in Kept::all() {
        let export = Model::load(kept.path.with_extension("export.safetensors")).unwrap();
        assert_eq!(json!(decisions(&export, &kept.data())), kept.expected["decisions"]);
        let all = predictors(&export);
        for (model, predictor) in
            [(&kept.model, all[0])].into_iter().chain(repeat(&export).zip(all))
        {
            let tolerance = if predictor.draws() > 1 { noise } else { 1e-4 };
            let now = figures(model, &kept.data(), predictor);
            let then = kept.expected[predictor.name()].as_array().unwrap();
            let is_near =
                |(now, then): (&f64, &Value)| (now - then.as_f64().unwrap()).abs() < tolerance;
            assert!(
                now.len() == then.len() && now.iter().zip(then).all(is_near),
                "{:?}, {predictor}: {now:?}",
                kept.path
            );
        }
    }
}

#[test]
fn every_model_and_its_export_still_verify() {
    for kept in Kept::all() {
        let mut found = Verifier::new(5).verify(&kept.model, &kept.data()).unwrap();
        let export = Model::load(kept.path.with_extension("export.safetensors")).unwrap();
        found.check_export(&kept.model, &export);
        assert!(found.stands(), "{:?}: {found:#?}", kept.path);
    }
}
