//! `certinet import`

use crate::command::failure::Result;
use crate::command::flags::{With, one_of};
use crate::command::output::Output;
use crate::command::prelude::*;
use crate::command::{destination, save};
use crate::present::Description;
use crate::{Importer, Quantization};
use clap::Args;
use std::path::PathBuf;

const EXAMPLES: &str = "\
Examples:
  certinet import network.onnx --divisor 255 -o imported.safetensors
  certinet certify imported.safetensors unseen.npz -o model.safetensors";

/// Turn an ONNX network into a model, to certify or adapt
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Import {
    /// The .onnx file
    network: PathBuf,
    /// Where to save the model
    #[arg(short, long, value_name = "MODEL")]
    output: PathBuf,
    /// What the network's inputs were divided by, such as 255
    #[arg(long, value_name = "X", allow_negative_numbers = true)]
    divisor: Option<f64>,
    /// What was then subtracted
    ///
    /// One number, or one for each column or channel.
    #[arg(long, value_name = "X,...", value_delimiter = ',', allow_hyphen_values = true)]
    mean: Vec<f64>,
    /// What that difference was divided by
    #[arg(long, value_name = "X,...", value_delimiter = ',', allow_hyphen_values = true)]
    std: Vec<f64>,
    /// The input columns' names, in order
    ///
    /// Without them, columns go by position.
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    columns: Option<Vec<String>>,
    /// The name of the column that the network predicts
    #[arg(long, value_name = "COLUMN")]
    target: Option<String>,
    /// The outputs' labels, in order
    ///
    /// By default the file's, or 0,1,2,...
    #[arg(long, value_name = "LABELS", value_delimiter = ',', allow_hyphen_values = true)]
    classes: Option<Vec<String>>,
    /// The one output is a number to predict, not a logit
    #[arg(long, conflicts_with = "classes")]
    #[arg(hide_short_help = true)]
    regress: bool,
    /// Store the weights in fewer bits
    #[arg(long, value_name = "FORM", value_parser = one_of::<Quantization>(Quantization::NAMES))]
    #[arg(hide_short_help = true)]
    quantize: Option<Quantization>,
}

impl Import {
    pub fn run(self, output: &mut Output) -> Result {
        let check = |inputs: &[PathBuf]| destination::check(&self.output, inputs);
        check(std::slice::from_ref(&self.network))?;
        let imported = Importer::new()
            .with(self.divisor, Importer::divisor)
            .mean(self.mean)
            .std(self.std)
            .with(self.columns, Importer::columns)
            .with(self.target, Importer::target)
            .with(self.classes, Importer::classes)
            .regress(self.regress)
            .with(self.quantize, Importer::quantize)
            .import(&self.network)?;
        check(&imported.weight_files)?;
        save::file(
            &self.output,
            imported.model.as_bytes(),
            Description::of_import(&imported)?,
            output,
        )
    }
}
