//! `certinet export`

use crate::Model;
use crate::base::warning::warning;
use crate::command::failure::{Failure, Result};
use crate::command::output::Output;
use crate::command::{destination, save};
use crate::present::Description;
use clap::Args;
use std::path::{Path, PathBuf};

const EXAMPLES: &str = "\
Examples:
  certinet export model.safetensors -o model.h
  certinet export model.safetensors -o device.safetensors
  certinet verify model.safetensors data.csv --export device.safetensors

An export predicts as the model does and has its certificate. Keep the model: only that can be
verified. Without --max-weights or --layers, training may make a model of over a megabyte.";

/// Write what a device needs, and print its flash and RAM
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Export {
    /// A model file from `certinet train`
    model: PathBuf,
    /// Where to save it; a name that ends in .h gives C
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
}

impl Export {
    pub fn run(self, output: &mut Output) -> Result {
        let inputs = [self.model.clone()];
        destination::check(&self.output, &inputs)?;
        let model = Model::load(&self.model)?;
        if destination::has_ending(&self.output, &["c", "cc", "cpp"]) {
            output.warn([warning!(
                AmbiguousFile,
                "this is no C source: for that, end the name in .h"
            )]);
        }
        if is_header(&self.output) {
            let name = self.output.file_stem().unwrap_or_default().to_string_lossy();
            let header = model.export_c(&name).map_err(Failure::in_file(&self.model))?;
            let description = Description::of_c_header(&model, &header)?;
            return save::file(&self.output, header.as_str().as_bytes(), description, output);
        }
        let export = model.export();
        let description = Description::of_export(&export).map_err(Failure::in_file(&self.model))?;
        save::file(&self.output, export.as_bytes(), description, output)
    }
}

pub fn is_header(path: &Path) -> bool {
    destination::has_ending(path, &["h", "hpp"])
}
