//! The ways to come by a model.

use crate::errors::Result;
use crate::job::{self, ProgressSlot};
use crate::model::NativeModel;
use crate::rows::Rows;
use crate::settings::{Settings, configured};
use crate::words::{Described, described};
use certinet::audit::Assessor;
use certinet::present::{Description, TrainingRun};
use certinet::{Progress, Trainer};
use pyo3::prelude::*;
use std::ops::ControlFlow;
use std::path::PathBuf;

/// Trains and certifies. `reused_by` names whatever else has learnt from these rows.
#[pyfunction]
pub fn train(
    py: Python,
    rows: &Rows,
    mut settings: Settings,
    prior: Option<&NativeModel>,
    reused_by: Option<String>,
    show: Bound<PyAny>,
) -> Result<(NativeModel, Described)> {
    let (data, prior) = (rows.0.clone(), prior.map(|prior| prior.model.clone()));
    let work = move |slot: &ProgressSlot<Progress>| {
        let trainer = Trainer::new().compute(&settings.compute()?);
        let trainer = configured!(trainer, settings, parsed[regress], lists[positive, classes]);
        let trainer = prior.iter().fold(trainer, |trainer, prior| trainer.prior(prior));
        let trainer = settings.rest().try_fold(trainer, |all, (name, it)| all.set(&name, &it))?;
        let mut trained = trainer.train_with(&data, |&progress| {
            slot.post(progress);
            ControlFlow::Continue(())
        })?;
        if let Some(user) = reused_by {
            trained = trained.declare_reuse(&user)?;
        }
        let description = Description::of_run(&TrainingRun::new(&trained).data(&data, &[]))?;
        Ok((trained.model.into(), described(&description)))
    };
    job::watch(py, work, |Progress { stage, tries_done, step, steps, epoch, .. }| {
        let (loss, bound) = (epoch.map(|it| it.loss), epoch.and_then(|it| it.bound));
        show.call1((stage.name(), tries_done, step, steps, loss, bound)).map(drop)
    })
}

#[pyfunction]
pub fn assess(py: Python, rows: &Rows, mut settings: Settings) -> Result<(NativeModel, Described)> {
    let data = rows.0.clone();
    job::run(py, move || {
        let seed = settings.take("seed")?.unwrap_or(0);
        let assessor = configured!(
            Assessor::new().seed(seed).compute(&settings.compute()?),
            settings,
            parsed[
                regress, threshold, delta, per_class, coverage, max_miss, max_false_alarm,
                min_precision, max_error
            ],
            texts[prediction, deviation],
            lists[score, positive, classes]
        );
        let assessed = assessor.assess(&data)?;
        let description = described(&Description::of_recertified(&assessed, seed));
        Ok((assessed.model.into(), description))
    })
}

#[pyfunction]
pub fn import_onnx(
    py: Python,
    path: PathBuf,
    mut settings: Settings,
) -> Result<(NativeModel, Described)> {
    job::run(py, move || {
        let importer = configured!(
                   certinet::Importer::new(),
                   settings,
                   parsed[divisor, regress, quantize],
        texts[target],
                   lists[columns, classes]
               );
        let imported = importer
            .mean(settings.take_list("mean")?.unwrap_or_default())
            .std(settings.take_list("std")?.unwrap_or_default())
            .import(path)?;
        let description = described(&Description::of_import(&imported)?);
        Ok((imported.model.into(), description))
    })
}
