//! `certinet verify`

use crate::Model;
use crate::audit::{Topic, Verifier};
use crate::command::destination;
use crate::command::export::is_header;
use crate::command::failure::{Failure, Result};
use crate::command::flags::{Running, TargetFlags, With, fresh_seed};
use crate::command::output::Output;
use crate::command::prelude::*;
use crate::present::Description;
use clap::Args;
use std::path::{Path, PathBuf};
use std::time::Instant;

const EXAMPLES: &str = "\
Examples:
  certinet verify model.safetensors data.csv
  certinet verify model.safetensors data.csv --retrain
  certinet verify model.safetensors data.csv --export device.safetensors

The model knows its columns, target and groups. Exit status 1 means that the certificate does not
stand.";

/// Recompute a model's certificate from its data, trusting neither
#[derive(Args)]
#[command(after_help = EXAMPLES, mut_arg("seed", fresh_seed))]
pub struct Verify {
    /// The model file
    model: PathBuf,
    /// The data that `train`, `certify` or `assess` was given
    data: PathBuf,
    /// Train a learnt prior again from its own rows, and compare
    #[arg(long)]
    retrain: bool,
    /// The model that `train --prior` adapted
    #[arg(long, value_name = "MODEL")]
    prior: Option<PathBuf>,
    /// Also confirm that this export is the model
    #[arg(long, value_name = "FILE")]
    export: Option<PathBuf>,
    /// Draws a row for testing a PAC-Bayes error; more detect smaller edits [default: as certified, or more]
    #[arg(long, value_name = "T", hide_short_help = true)]
    draws: Option<u32>,
    #[command(flatten)]
    targets: TargetFlags,
    #[command(flatten)]
    running: Running,
}

impl Verify {
    pub fn run(self, output: &mut Output) -> Result {
        let (compute, seed) = (self.running.compute()?, self.running.seed);
        let mut inputs = self.targets.files(&self.data);
        inputs.push(self.model.clone());
        inputs.extend(self.export.iter().chain(&self.prior).cloned());
        destination::check_standard_output(&inputs)?;

        let start = Instant::now();
        let model = Self::load(&self.model, output)?;
        let (header, export) = match self.export.as_deref() {
            Some(path) if is_header(path) => (Some(read_header(path)?), None),
            path => (None, path.map(|path| Self::load(path, output)).transpose()?),
        };
        let prior = self.prior.as_ref().map(Model::load).transpose()?;
        let view = model.view();
        let reader =
            Verifier::reader(&model).map_err(Failure::in_file(&self.model))?.compute(&compute);
        let data = match view.certificate().is_some_and(|claim| claim.is_from_new_rows()) {
            true => self.targets.read_new(reader, &self.data)?,
            false => self.targets.apply(reader).read(&self.data)?,
        };
        let load = start.elapsed().as_secs_f64();

        let verifier = Verifier::new(seed).compute(&compute).retrain(self.retrain);
        let verifier = verifier.with(prior.as_ref(), Verifier::prior);
        let mut found = verifier.with(self.draws, Verifier::draws).verify(&model, &data)?;
        export.iter().for_each(|export| found.check_export(&model, export));
        header.iter().for_each(|header| found.check_c_header(&model, header));
        let seconds = start.elapsed().as_secs_f64() - load;

        let other_rows = found.failures().find(|it| it.topic == Topic::Data);
        let failure = match other_rows.filter(|_| found.is_about_other_rows()) {
            Some(check) => Some(Failure::check(format!(
                "these are not the model's rows, so the certificate does not stand on them: {}",
                check.finding
            ))),
            None => found.failures().next().map(|check| refusal(&check.finding)),
        };
        let description = Description::of_verification(&model, &found, seed);
        let printed = output.finish(description.seconds("load", load).seconds("verify", seconds));
        // A reader that has had enough must not turn a failure into a success.
        failure.map_or(printed, Err)
    }

    /// A model that was edited fails verification. A file that is no model is bad input.
    fn load(path: &Path, output: &mut Output) -> Result<Model> {
        let error = match Model::load(path) {
            Ok(model) => return Ok(model),
            Err(error) => error,
        };
        let Some(description) = Description::of_edited_model(&error) else {
            return Err(error.into());
        };
        let _ = output.finish(description);
        Err(refusal(&error.to_string()))
    }
}

fn read_header(path: &Path) -> Result<String> {
    let unreadable = |error| Failure::input(format!("cannot read {}: {error}", path.display()));
    Ok(String::from_utf8_lossy(&std::fs::read(path).map_err(unreadable)?).into_owned())
}

fn refusal(cause: &str) -> Failure {
    Failure::check(format!("the certificate does not stand: {cause}"))
}
