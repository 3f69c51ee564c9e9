//! `certinet predict`

use crate::command::destination;
use crate::command::failure::Result;
use crate::command::flags::{Dialect, Predicting, RunningOnRows};
use crate::command::output::{Output, print, style, tell};
use crate::command::prelude::*;
use crate::present::PredictionWriter;
use crate::{BatchEngine, Model, PercentUp};
use clap::Args;
use std::path::PathBuf;

const EXAMPLES: &str = "\
Examples:
  certinet predict model.safetensors new.csv > predictions.csv
  certinet predict model.safetensors new.csv --predictor vote --draws 25
  tail -n 100 log.csv | certinet predict model.safetensors - --seed random

A certificate is about fresh noise. A run draws afresh for every row, and its default seed comes from
its first row. Runs that start with the same row, or the same --seed, repeat their draws.";

/// Predict each row of a file, and print CSV
#[derive(Args)]
#[command(after_help = EXAMPLES, allow_negative_numbers = true)]
pub struct Predict {
    /// A model file from `certinet train`
    model: PathBuf,
    /// Rows with the model's columns, in any order; `-` for standard input
    data: PathBuf,
    #[command(flatten)]
    predicting: Predicting,
    #[command(flatten)]
    dialect: Dialect,
    #[command(flatten)]
    running: RunningOnRows,
}

impl Predict {
    pub fn run(self, output: &mut Output) -> Result {
        destination::check_standard_output(&[self.model.clone(), self.data.clone()])?;
        let model = Model::load(&self.model)?;
        let predictor = self.predicting.choose(&model)?;
        let compute = self.running.compute()?;
        let engine = |seed: u64| BatchEngine::new(&model, seed).compute(&compute);
        let mut chunks =
            engine(0).read_chunks(self.dialect.reader().for_model(&model.view()), &self.data)?;
        let first = chunks.next().transpose()?;
        let seed = first.as_ref().map_or(Ok(0), |rows| self.running.seed(&model, rows))?;
        let mut engine = engine(seed);
        output.warn(model.warnings_for(predictor));
        if let Some(certificate) = model.certificate().filter(|it| it.predictor() != predictor)
            && let Some(bound) = certificate.bound_for(predictor)
        {
            tell(format_args!("note: the certificate bounds {predictor} by {}", PercentUp(bound)));
        }

        let mut writer = match output.is_json() {
            true => PredictionWriter::json(&model, predictor, seed),
            false => PredictionWriter::csv(&model),
        };
        // Nothing is printed until the first chunk has been predicted.
        let mut text = writer.start().to_owned();
        for chunk in first.map(Ok).into_iter().chain(chunks) {
            writer.rows(&engine.predict(&chunk?, predictor)?, &mut text);
            print(&text)?;
            text.clear();
        }
        output.warn(engine.typed_warnings());
        print(&(text + &writer.end(output.warnings(), style())))
    }
}
