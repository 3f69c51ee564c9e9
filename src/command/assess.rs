//! `certinet assess`

use crate::audit::Assessor;
use crate::command::failure::Result;
use crate::command::flags::{Labelled, Running, With};
use crate::command::output::Output;
use crate::command::prelude::*;
use crate::command::requirement::{RequirementFlags, require};
use crate::command::{destination, save};
use crate::data::ColumnKind;
use crate::present::Description;
use clap::{ArgGroup, Args};
use std::path::PathBuf;
use std::time::Instant;

const EXAMPLES: &str = "\
Examples:
  certinet assess scores.csv --target y --score p -o model.safetensors
  certinet assess scores.csv --target y --score p --positive 1 --max-miss 0.02 -o model.safetensors
  certinet assess scores.csv --target kind --score cat,dog,fox --coverage 0.9 -o model.safetensors
  certinet assess prices.csv --target price --prediction guess --regress -o model.safetensors

The other model must never have seen these rows, in training or in tuning. Nothing can check that.";

/// Certify another tool's model from a table of its outputs
#[derive(Args)]
#[command(after_help = EXAMPLES, allow_negative_numbers = true)]
#[command(override_usage = "certinet assess [OPTIONS] --output <MODEL> <DATA>")]
#[command(group = ArgGroup::new("outputs").required(true).args(["score", "prediction"]))]
pub struct Assess {
    /// A table of true targets beside the model's outputs
    data: PathBuf,
    /// Where to save the certificate and its threshold
    #[arg(short, long, value_name = "MODEL")]
    output: PathBuf,
    /// The column of the positive class's scores
    ///
    /// Or one of probabilities for each class.
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',')]
    score: Option<Vec<String>>,
    /// The column of predicted labels or numbers
    #[arg(long, value_name = "COLUMN")]
    prediction: Option<String>,
    /// The targets are numbers, and get intervals
    #[arg(long)]
    regress: bool,
    /// The positive labels, between commas
    #[arg(long, value_name = "LABELS", value_delimiter = ',', allow_hyphen_values = true)]
    positive: Option<Vec<String>>,
    /// The label of each --score column [default: the columns' names]
    #[arg(long, value_name = "LABELS", value_delimiter = ',', hide_short_help = true)]
    #[arg(allow_hyphen_values = true)]
    classes: Option<Vec<String>>,
    /// The least score that the model calls positive [default: 0.5, for probabilities]
    #[arg(long, value_name = "SCORE", hide_short_help = true)]
    threshold: Option<f64>,
    /// A column of predicted deviations, by which the intervals scale
    #[arg(long, value_name = "COLUMN", hide_short_help = true)]
    deviation: Option<String>,
    /// The chance that the certificate is false [default: 0.05]
    #[arg(long, hide_short_help = true)]
    delta: Option<f64>,
    /// Make the claim for each class
    #[arg(long, hide_short_help = true)]
    per_class: bool,
    #[command(flatten)]
    labelled: Labelled,
    #[command(flatten)]
    requirement: RequirementFlags,
    #[command(flatten)]
    running: Running,
}

impl Assess {
    pub fn run(self, output: &mut Output) -> Result {
        let compute = self.running.compute()?;
        let reader = self.requirement.reader(self.labelled.reader()).compute(&compute);
        // Predicted labels are read as the true ones are, so that long codes stay distinct in both.
        let labels = self.prediction.as_ref().filter(|_| !self.regress);
        let reader = reader
            .with(labels, |reader, name| reader.column(name, ColumnKind::Category))
            .classes(self.classes.iter().chain(&self.positive).flatten());
        let inputs = reader.files(&self.data);
        destination::check(&self.output, &inputs)?;

        let start = Instant::now();
        let data = reader.read(&self.data)?;
        let load = start.elapsed().as_secs_f64();

        let assessed = require!(self.requirement, Assessor::new())
            .seed(self.running.seed)
            .compute(&compute)
            .per_class(self.per_class)
            .with(self.regress.then_some(true), Assessor::regress)
            .with(self.score, Assessor::score)
            .with(self.prediction, Assessor::prediction)
            .with(self.positive, Assessor::positive)
            .with(self.classes, Assessor::classes)
            .with(self.threshold, Assessor::threshold)
            .with(self.deviation, Assessor::deviation)
            .with(self.delta, Assessor::delta)
            .assess(&data)?;
        let seconds = start.elapsed().as_secs_f64() - load;
        let description = Description::of_recertified(&assessed, self.running.seed);
        let description = description.seconds("load", load).seconds("certify", seconds);
        save::model(&self.output, &assessed.model, Ok(description), output)
    }
}
