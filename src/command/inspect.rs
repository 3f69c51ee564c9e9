//! `certinet inspect`

use crate::Model;
use crate::command::destination;
use crate::command::failure::Result;
use crate::command::output::Output;
use crate::present::Description;
use clap::Args;
use std::path::PathBuf;

/// Show a model's layers, preprocessing, certificate and sizes
#[derive(Args)]
#[command(after_help = "Examples:\n  certinet inspect model.safetensors")]
pub struct Inspect {
    /// The model file
    model: PathBuf,
}

impl Inspect {
    pub fn run(self, output: &mut Output) -> Result {
        destination::check_standard_output(std::slice::from_ref(&self.model))?;
        let model = Model::load(&self.model)?;
        output.finish(Description::of_model(&model)?)
    }
}
