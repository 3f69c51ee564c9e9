//! `certinet export`

use crate::Model;
use crate::command::failure::Result;
use crate::command::output::Output;
use crate::command::{destination, save};
use crate::present::Description;
use clap::Args;
use std::path::PathBuf;

const EXAMPLES: &str = "\
Examples:
  certinet train data.csv --quantize int8 -o model.safetensors
  certinet export model.safetensors -o device.safetensors
  certinet verify model.safetensors data.csv --export device.safetensors

An export predicts as the model does and has its certificate. Keep the model: only that can be
verified.";

/// Write only what a device needs, and print its flash, its RAM and the order of its inputs
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Export {
    /// A model file from `certinet train`
    model: PathBuf,
    /// Where to save the export
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
}

impl Export {
    pub fn run(self, output: &mut Output) -> Result {
        let inputs = [self.model.clone()];
        destination::check(&self.output, &inputs)?;
        destination::check_standard_output(&inputs)?;
        let export = Model::load(&self.model)?.export();
        save::file(&self.output, export.as_bytes(), Description::of_export(&export)?, output)
    }
}
