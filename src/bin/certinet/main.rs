//! The `certinet` command: flags, progress and printing. All else is the library's.

// What the subcommands share.
mod destination;
mod failure;
mod flags;
mod output;
mod progress;
mod save;

// One module for each subcommand.
mod certify;
mod completions;
mod demo;
mod export;
mod inspect;
mod predict;
mod report;
mod train;
mod verify;

use clap::{Parser, Subcommand};
use failure::Result;
use output::Output;
use std::process::ExitCode;

const EXAMPLES: &str = "\
Examples:
  certinet demo
  certinet train data.csv --target outcome -o model.safetensors
  certinet predict model.safetensors new.csv > predictions.csv

Exit status: 0 done, 1 a check failed, 2 bad usage or input.";

/// Trains stochastic neural networks and proves how often they will be wrong
#[derive(Parser)]
#[command(name = "certinet", version, after_help = EXAMPLES)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// Print the result as one JSON object
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    Demo(demo::Demo),
    Train(Box<train::Train>),
    Predict(predict::Predict),
    Certify(certify::Certify),
    Verify(verify::Verify),
    Inspect(inspect::Inspect),
    Report(report::WriteReport),
    Export(export::Export),
    Completions(completions::Completions),
}

impl Command {
    fn run(self, output: &mut Output) -> Result {
        match self {
            Self::Demo(demo) => demo.run(output),
            Self::Train(train) => train.run(output),
            Self::Predict(predict) => predict.run(output),
            Self::Certify(certify) => certify.run(output),
            Self::Verify(verify) => verify.run(output),
            Self::Inspect(inspect) => inspect.run(output),
            Self::Report(report) => report.run(output),
            Self::Export(export) => export.run(output),
            Self::Completions(completions) => completions.run(output),
        }
    }
}

fn main() -> ExitCode {
    let Arguments { command, json } = Arguments::parse();
    match command.run(&mut Output::new(json)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => failure.report(),
    }
}
