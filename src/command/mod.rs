//! The `certinet` command: flags, progress and printing. All else is the rest of the
//! library's.

// What the subcommands share.
mod destination;
mod failure;
mod flags;
mod output;
mod prelude;
mod progress;
mod requirement;
mod save;

// One module for each subcommand.
mod assess;
mod certify;
mod completions;
mod demo;
mod export;
mod import;
mod inspect;
mod monitor;
mod predict;
mod report;
mod train;
mod verify;

use clap::error::{ContextKind, ErrorKind::UnknownArgument};
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use failure::Result;
use output::Output;
use prelude::*;
use std::ffi::OsString;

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
    Assess(Box<assess::Assess>),
    Import(import::Import),
    Verify(verify::Verify),
    Monitor(monitor::RunMonitor),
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
            Self::Assess(assess) => assess.run(output),
            Self::Import(import) => import.run(output),
            Self::Verify(verify) => verify.run(output),
            Self::Monitor(monitor) => monitor.run(output),
            Self::Inspect(inspect) => inspect.run(output),
            Self::Report(report) => report.run(output),
            Self::Export(export) => export.run(output),
            Self::Completions(completions) => completions.run(Arguments::command(), output),
        }
    }
}

/// `-h` is one screen, so it has only the first example.
fn with_short_help(command: clap::Command) -> clap::Command {
    let Some(all) = command.get_after_help().map(ToString::to_string) else { return command };
    command.after_help(all.lines().take(2).collect::<Vec<_>>().join("\n")).after_long_help(all)
}

/// Where to look for a flag that this subcommand lacks, if its spelling would not tell.
fn tip(usage: &clap::Error) -> Option<&'static str> {
    let flag = usage.get(ContextKind::InvalidArg).filter(|_| usage.kind() == UnknownArgument)?;
    Some(match flag.to_string().as_str() {
        "--window" | "--hop" | "--recording" => {
            "only `train` cuts windows, and its model remembers how. For another tool's model, \
             make each window a row, and name its recording with --group"
        }
        "--quantize" => "only `train` and `import` round a network, before it is certified",
        "--recall" | "--sensitivity" | "--miss-rate" => "a recall of 0.95 is --max-miss 0.05",
        "--max-flash" | "--max-size" => "`train --max-weights` limits a model's size",
        _ => return None,
    })
}

/// Runs the command, and returns its exit status. The first argument is the program's name.
///
/// It is meant to be all that a process does, whether that is the `certinet` binary or a script of
/// another language's package: it writes to the standard streams, and leaves its handlers for
/// Ctrl-C and other signals in place.
///
/// ```
/// assert_eq!(certinet::command::run(["certinet", "--version"]), 0);
/// assert_eq!(certinet::command::run(["certinet", "inspect", "no-such-model"]), 2);
/// ```
pub fn run(arguments: impl IntoIterator<Item = impl Into<OsString> + Clone>) -> u8 {
    let matches =
        Arguments::command().mut_subcommands(with_short_help).try_get_matches_from(arguments);
    let result = match matches.and_then(|matches| Arguments::from_arg_matches(&matches)) {
        Ok(Arguments { command, json }) => command.run(&mut Output::new(json)),
        Err(usage) if usage.use_stderr() => {
            let _ = usage.print();
            tip(&usage).into_iter().for_each(|tip| output::tell(format_args!("\ntip: {tip}")));
            return 2;
        }
        Err(help) => output::print(&help.to_string()),
    };
    let Err(failure) = result else { return 0 };
    if let Some(message) = failure.message() {
        output::tell(format_args!("error: {message}"));
    }
    failure.status()
}
