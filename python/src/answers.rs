//! Predictions, as arrays.

use crate::errors::{Result, guarded};
use crate::job;
use crate::model::NativeModel;
use crate::rows::Rows;
use crate::settings::Settings;
use crate::words::{Warnings, warnings};
use certinet::{BatchEngine, Compute, Engine, Field, InstructionSet, Prediction, Row};
use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;

/// So few rows take less time than starting a thread.
const FEW_ROWS: usize = 64;

/// Each figure for every row. Those that a model does not give stay empty.
#[pyclass(frozen, module = "certinet._native")]
#[derive(Default)]
pub struct Answers {
    /// The class, or -1 where the model abstains.
    classes: Vec<i64>,
    probabilities: Vec<f64>,
    entropy: Vec<f64>,
    mutual_information: Vec<f64>,
    score: Vec<f64>,
    sets: Vec<bool>,
    mean: Vec<f64>,
    deviation: Vec<f64>,
    intervals: Vec<f64>,
    #[pyo3(get)]
    warnings: Warnings,
}

macro_rules! arrays {
    ($($name:ident: $element:ty),+) => {
        #[pymethods]
        impl Answers {$(
            #[getter]
            fn $name<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<$element>> {
                PyArray1::from_slice(py, &self.$name)
            }
        )+}
    };
}

arrays! {
    classes: i64, probabilities: f64, entropy: f64, mutual_information: f64, score: f64, sets: bool,
    mean: f64, deviation: f64, intervals: f64
}

impl Answers {
    fn push(&mut self, prediction: Prediction) {
        if let Some(class) = prediction.class() {
            self.classes.push(class.answer().map_or(-1, |answer| answer as i64));
            self.probabilities.extend(class.probabilities.iter().map(|&p| f64::from(p)));
            self.entropy.push(class.entropy.into());
            self.mutual_information.push(class.mutual_information.into());
            self.score.extend(class.score);
            if let Some(set) = class.set() {
                let start = self.sets.len();
                self.sets.resize(start + class.probabilities.len(), false);
                set.for_each(|member| self.sets[start + member] = true);
            }
        }
        if let Some(value) = prediction.value() {
            self.mean.push(value.mean);
            self.deviation.push(value.deviation);
            self.intervals.extend(value.interval.into_iter().flatten());
        }
    }
}

#[pyfunction]
pub fn predict(
    py: Python,
    model: &NativeModel,
    rows: &Rows,
    mut settings: Settings,
) -> Result<Answers> {
    let (model, data) = (model.model.clone(), rows.0.clone());
    let is_quick = data.len() <= FEW_ROWS;
    let mut work = move || {
        let (predictor, seed) = (settings.predictor(&model)?, settings.take::<u64>("seed")?);
        let seed = seed.map_or_else(|| BatchEngine::default_seed(&model, &data), Ok)?;
        let compute = match is_quick {
            true => Compute::new(settings.instruction_set()?, 1)?,
            false => settings.compute()?,
        };
        let mut engine = BatchEngine::new(&model, seed).compute(&compute);
        let mut answers = Answers::default();
        engine.predict(&data, predictor)?.iter().for_each(|prediction| answers.push(prediction));
        // An assessed model has a deviation only if it was given a column of them.
        if model.view().is_assessed() && model.view().inputs() == 1 {
            answers.deviation.clear();
        }
        let all = model.warnings_for(predictor).into_iter().chain(engine.typed_warnings());
        Ok(Answers { warnings: warnings(all), ..answers })
    };
    if is_quick { py.detach(|| guarded(&mut work)) } else { job::run(py, work) }
}

/// Predicts one row of numbers as a device does, without making a data set of it.
///
/// `None` leaves the row to [`predict`], which also knows how to explain a bad one.
#[pyfunction]
pub fn predict_row(
    model: &NativeModel,
    row: PyReadonlyArray1<f64>,
    mut settings: Settings,
) -> Result<Option<Answers>> {
    guarded(|| {
        if !model.takes_only_numbers || settings.instruction_set()? != InstructionSet::best() {
            return Ok(None);
        }
        let field =
            |&value: &f64| if value.is_nan() { Field::Missing } else { Field::Number(value) };
        let fields: Vec<_> = row.as_array().iter().map(field).collect();
        let (view, predictor) = (model.model.view(), settings.predictor(&model.model)?);
        let (row, seed) = (Row::Fields(&fields), settings.take::<u64>("seed")?);
        let seed = seed.unwrap_or_else(|| view.default_seed(row));
        let mut scratch = vec![0.0; Engine::scratch_len(&view)];
        let mut engine = Engine::new(&view, seed, &mut scratch).map_err(certinet::Error::from)?;
        Ok(engine.predict(row, predictor).ok().map(|prediction| {
            let warnings = warnings(model.model.warnings_for(predictor));
            let mut answers = Answers { warnings, ..Answers::default() };
            answers.push(prediction);
            answers
        }))
    })
}
