//! `certinet export`

use crate::Model;
use crate::command::failure::{Failure, Result};
use crate::command::output::Output;
use crate::command::{destination, save};
use crate::present::Description;
use clap::Args;
use std::path::{Path, PathBuf};

const EXAMPLES: &str = "\
Examples:
  certinet train data.csv --max-weights 2000 --quantize int8 -o model.safetensors
  certinet export model.safetensors -o model.h
  certinet export model.safetensors -o device.safetensors
  certinet verify model.safetensors data.csv --export device.safetensors

An export predicts as the model does and has its certificate. Keep the model: only that can be
verified. Without --max-weights or --layers, training may make a model of over a megabyte.";

/// Write only what a device needs, and print its flash, its RAM and the order of its inputs
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Export {
    /// A model file from `certinet train`
    model: PathBuf,
    /// Where to save the export; a name that ends in .h gives a C header
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
}

impl Export {
    pub fn run(self, output: &mut Output) -> Result {
        let inputs = [self.model.clone()];
        destination::check(&self.output, &inputs)?;
        destination::check_standard_output(&inputs)?;
        let model = Model::load(&self.model)?;
        if model.view().is_assessed() {
            let cause = "an assessed model has no network to run on a device; `certinet inspect` gives its threshold or width";
            return Err(Failure::input(format_args!("{}: {cause}", self.model.display())));
        }
        if is_header(&self.output) {
            let name = self.output.file_stem().unwrap_or_default().to_string_lossy();
            let header = model.export_c(&name).map_err(Failure::in_file(&self.model))?;
            let description = Description::of_c_header(&model, &header)?;
            return save::file(&self.output, header.as_str().as_bytes(), description, output);
        }
        let export = model.export();
        save::file(&self.output, export.as_bytes(), Description::of_export(&export)?, output)
    }
}

pub fn is_header(path: &Path) -> bool {
    path.extension().is_some_and(|end| ["h", "hpp"].iter().any(|own| end.eq_ignore_ascii_case(own)))
}
