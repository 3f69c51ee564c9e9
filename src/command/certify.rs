//! `certinet certify`

use crate::Model;
use crate::audit::Certifier;
use crate::command::failure::{Failure, Result};
use crate::command::flags::{Predicting, Running, TargetFlags, With, one_of};
use crate::command::output::Output;
use crate::command::prelude::*;
use crate::command::requirement::{RequirementFlags, require};
use crate::command::{destination, save};
use crate::data::Copies;
use crate::data::io::Reader;
use crate::present::Description;
use clap::Args;
use std::path::PathBuf;
use std::time::Instant;

const EXAMPLES: &str = "\
Examples:
  certinet certify model.safetensors new.csv -o certified.safetensors
  certinet certify model.safetensors new.csv --predictor mean-weights -o certified.safetensors

The certificate holds for one attempt. If you try several models, predictors or seeds on the same
rows and keep the best, divide --delta by their number.";

/// Give a model a hold-out certificate from rows that it never saw
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Certify {
    /// The model file
    model: PathBuf,
    /// New rows with their targets. Of a folder, the t10k pair is taken
    data: PathBuf,
    /// Where to save the model with its new certificate
    #[arg(short, long, value_name = "MODEL")]
    output: PathBuf,
    /// The chance that the certificate is false
    ///
    /// By default as in the old one.
    #[arg(long, allow_negative_numbers = true)]
    delta: Option<f64>,
    /// Certify each class's error; --per-class=false the overall one [default: as in the old one]
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true)]
    #[arg(default_missing_value = "true")]
    #[arg(hide_short_help = true)]
    per_class: Option<bool>,
    /// The label that a requirement's threshold flags [default: as the model has it]
    #[arg(long, value_name = "LABELS", value_delimiter = ',', allow_hyphen_values = true)]
    #[arg(hide_short_help = true)]
    positive: Option<Vec<String>>,
    /// The column that says which rows belong together
    ///
    /// By default as in the old certificate.
    #[arg(long, value_name = "COLUMN")]
    group: Option<String>,
    /// What to do about rows that repeat more often than chance explains [default: refuse]
    #[arg(long, value_name = "WHAT", hide_short_help = true)]
    #[arg(value_parser = one_of::<Copies>(Copies::NAMES))]
    copies: Option<Copies>,
    #[command(flatten)]
    predicting: Predicting,
    #[command(flatten)]
    requirement: RequirementFlags,
    #[command(flatten)]
    targets: TargetFlags,
    #[command(flatten)]
    running: Running,
}

impl Certify {
    pub fn run(self, output: &mut Output) -> Result {
        let compute = self.running.compute()?;
        let mut inputs = self.targets.files(&self.data);
        inputs.push(self.model.clone());
        destination::check(&self.output, &inputs)?;

        let start = Instant::now();
        let model = Model::load(&self.model)?;
        let reader = Certifier::reader(&model).map_err(Failure::in_file(&self.model))?;
        let reader = reader.compute(&compute).with(self.group.as_ref(), Reader::group);
        let data = self.targets.read_new(self.requirement.reader(reader), &self.data)?;
        let load = start.elapsed().as_secs_f64();

        let predictor = self.predicting.is_given().then(|| self.predicting.choose(&model));
        let certified = require!(self.requirement, Certifier::new())
            .seed(self.running.seed)
            .compute(&compute)
            .with(predictor.transpose()?, Certifier::predictor)
            .with(self.copies, Certifier::copies)
            .with(self.delta, Certifier::delta)
            .with(self.per_class, Certifier::per_class)
            .with(self.positive, Certifier::positive)
            .certify(&model, &data)?;
        let seconds = start.elapsed().as_secs_f64() - load;
        let description = Description::of_recertified(&certified, self.running.seed);
        let description = description.seconds("load", load).seconds("certify", seconds);
        save::model(&self.output, &certified.model, Ok(description), output)
    }
}
