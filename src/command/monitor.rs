//! `certinet monitor`

use crate::Model;
use crate::audit::Monitor;
use crate::command::destination;
use crate::command::failure::{Failure, Result};
use crate::command::flags::{Running, TargetFlags, With};
use crate::command::output::Output;
use crate::command::prelude::*;
use crate::data::io::Reader;
use crate::present::Description;
use clap::Args;
use std::path::PathBuf;

const EXAMPLES: &str = "\
Examples:
  certinet monitor model.safetensors log.csv
  certinet monitor model.safetensors log.csv --alpha 0.001 --json

Run it on the whole of a growing file as often as you like, with the same flags. Exit status 1 means
that the rows contradict the certificate. Drift alone does not, so it leaves the status 0.";

/// Tell whether new rows contradict the certificate, or drift
#[derive(Args)]
#[command(after_help = EXAMPLES, allow_negative_numbers = true)]
pub struct RunMonitor {
    /// The model file
    model: PathBuf,
    /// Rows in the order in which they came, with or without their targets
    data: PathBuf,
    /// The chance of ever raising a false alarm [default: 0.01]
    #[arg(long)]
    alpha: Option<f64>,
    /// The column that says which rows belong together [default: as certified]
    #[arg(long, value_name = "COLUMN", hide_short_help = true)]
    group: Option<String>,
    /// The column that names each row's subgroup [default: as certified]
    #[arg(long, value_name = "COLUMN", hide_short_help = true)]
    subgroups: Option<String>,
    #[command(flatten)]
    targets: TargetFlags,
    #[command(flatten)]
    running: Running,
}

impl RunMonitor {
    pub fn run(self, output: &mut Output) -> Result {
        let compute = self.running.compute()?;
        let mut inputs = self.targets.files(&self.data);
        inputs.push(self.model.clone());
        destination::check_standard_output(&inputs)?;

        let model = Model::load(&self.model)?;
        let reader = Monitor::reader(&model).compute(&compute);
        let reader = reader.with(self.group, Reader::group).with(self.subgroups, Reader::subgroups);
        let data = self.targets.read_new(reader, &self.data)?;
        let monitor = Monitor::new().seed(self.running.seed).compute(&compute);
        let found = monitor.with(self.alpha, Monitor::alpha).monitor(&model, &data)?;

        let printed = output.finish(Description::of_monitoring(&model, &found));
        // A reader that has had enough must not turn an alarm into a success.
        found.alarm().map_or(printed, |alarm| {
            Err(Failure::check(format!(
                "{}: the rows so far contradict the certificate",
                alarm.place
            )))
        })
    }
}
