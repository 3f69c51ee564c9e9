//! What is done with a finished model and labelled rows.

use crate::errors::Result;
use crate::job;
use crate::model::NativeModel;
use crate::rows::Rows;
use crate::settings::{Settings, configured};
use crate::words::{Described, described, style};
use certinet::audit::{Certifier, Monitor, Verifier};
use certinet::present::{Description, Report};
use certinet::{BatchEngine, Error, Model};
use pyo3::prelude::*;

#[pyfunction]
pub fn certify(
    py: Python,
    model: &NativeModel,
    rows: &Rows,
    mut settings: Settings,
) -> Result<(NativeModel, Described)> {
    let (model, data) = (model.model.clone(), rows.0.clone());
    job::run(py, move || {
        let seed = settings.take("seed")?.unwrap_or(0);
        let certifier = configured!(
            Certifier::new().seed(seed).compute(&settings.compute()?),
            settings,
            parsed[delta, per_class, copies, coverage, max_miss, max_false_alarm, min_precision, max_error],
            lists[positive]
        );
        let certifier = match settings.has("predictor") || settings.has("draws") {
            true => certifier.predictor(settings.predictor(&model)?),
            false => certifier,
        };
        let certified = certifier.certify(&model, &data)?;
        let description = described(&Description::of_recertified(&certified, seed));
        Ok((certified.model.into(), description))
    })
}

/// `export` is a file's contents, and whether it is a C header.
#[pyfunction]
pub fn verify(
    py: Python,
    model: &NativeModel,
    rows: &Rows,
    seed: u64,
    export: Option<(Vec<u8>, bool)>,
    prior: Option<&NativeModel>,
    mut settings: Settings,
) -> Result<Described> {
    let (model, data) = (model.model.clone(), rows.0.clone());
    let prior = prior.map(|prior| prior.model.clone());
    job::run(py, move || {
        let verifier = Verifier::new(seed).compute(&settings.compute()?);
        let verifier = prior.iter().fold(verifier, |verifier, prior| verifier.prior(prior));
        let mut found =
            configured!(verifier, settings, parsed[retrain, draws]).verify(&model, &data)?;
        match export {
            Some((header, true)) => found.check_c_header(&model, &String::from_utf8_lossy(&header)),
            Some((bytes, false)) => {
                found.check_export(&model, &Model::from_bytes(&bytes).map_err(Error::from)?);
            }
            None => {}
        }
        Ok(described(&Description::of_verification(&model, &found, seed)))
    })
}

#[pyfunction]
pub fn monitor(
    py: Python,
    model: &NativeModel,
    rows: &Rows,
    mut settings: Settings,
) -> Result<Described> {
    let (model, data) = (model.model.clone(), rows.0.clone());
    job::run(py, move || {
        let monitor = Monitor::new().compute(&settings.compute()?);
        let found = configured!(monitor, settings, parsed[alpha, seed]).monitor(&model, &data)?;
        Ok(described(&Description::of_monitoring(&model, &found)))
    })
}

/// The page, and its figures.
#[pyfunction]
pub fn report(
    py: Python,
    model: &NativeModel,
    name: String,
    rows: Option<&Rows>,
    mut settings: Settings,
) -> Result<(String, Described)> {
    let (model, data) = (model.model.clone(), rows.map(|rows| rows.0.clone()));
    job::run(py, move || {
        let mut report = Report::new(&model, &name)?;
        if let Some(data) = &data {
            let seed = settings.take("seed")?;
            let seed = seed.map_or_else(|| BatchEngine::default_seed(&model, data), Ok)?;
            report = report.measure(data, "the given rows", seed, &settings.compute()?)?;
        }
        Ok((report.to_html(style())?, described(&Description::of_report(&report))))
    })
}
