//! Flags that several subcommands take.

use crate::command::failure::{Failure, Result};
use crate::command::prelude::*;
use crate::data::io::Reader;
use crate::data::{ColumnKind, Dataset};
use crate::{BatchEngine, Compute, InstructionSet, Model, Predictor, PredictorKind};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Arg, Args, ValueEnum};
use std::hash::{BuildHasher, RandomState};
use std::num::NonZero;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::str::FromStr;

/// Parses one of a library enum's `names`, and lists them in the help and in completions.
pub fn one_of<T>(names: &'static [&'static str]) -> impl TypedValueParser<Value = T>
where
    T: FromStr<Err: std::error::Error + Send + Sync> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(names).try_map(|name| name.parse::<T>())
}

/// For every subcommand that computes.
#[derive(Args)]
#[command(next_help_heading = "Running")]
pub struct Running {
    /// A whole number, or `random`. The same seed gives the same result
    #[arg(long, default_value_t = 0, value_parser = seed, hide_short_help = true)]
    pub seed: u64,
    #[command(flatten)]
    processor: ProcessorFlags,
}

impl Running {
    pub fn compute(&self) -> Result<Compute> {
        self.processor.compute()
    }
}

/// The same for a subcommand that predicts, and that may be run once for each row.
#[derive(Args)]
#[command(next_help_heading = "Running")]
pub struct RunningOnRows {
    /// A whole number, or `random`. The same seed gives the same result [default: from the first row]
    #[arg(long, value_parser = seed, hide_short_help = true)]
    seed: Option<u64>,
    #[command(flatten)]
    processor: ProcessorFlags,
}

impl RunningOnRows {
    pub fn compute(&self) -> Result<Compute> {
        self.processor.compute()
    }

    pub fn seed(&self, model: &Model, first_rows: &Dataset) -> Result<u64> {
        Ok(self.seed.map_or_else(|| BatchEngine::default_seed(model, first_rows), Ok)?)
    }
}

#[derive(Args)]
struct ProcessorFlags {
    /// How many threads to use. Results do not depend on it [default: one for each core]
    #[arg(long, value_name = "N", hide_short_help = true)]
    threads: Option<usize>,
    /// Force a back end [default: CERTINET_INSTRUCTION_SET if that is set, or the fastest]
    #[arg(long, value_name = "NAME", hide_short_help = true)]
    #[arg(value_parser = one_of::<InstructionSet>(InstructionSet::NAMES))]
    instruction_set: Option<InstructionSet>,
}

impl ProcessorFlags {
    fn compute(&self) -> Result<Compute> {
        let cores = || std::thread::available_parallelism().map_or(1, NonZero::get);
        let instructions = self.instruction_set.map_or_else(instruction_set_by_default, Ok)?;
        Ok(Compute::new(instructions, self.threads.unwrap_or_else(cores))?)
    }
}

/// An empty variable counts as unset, which clap's `env` does not allow.
fn instruction_set_by_default() -> Result<InstructionSet> {
    const VARIABLE: &str = "CERTINET_INSTRUCTION_SET";
    match &*std::env::var_os(VARIABLE).unwrap_or_default().to_string_lossy() {
        "" => Ok(InstructionSet::best()),
        name => name
            .parse()
            .map_err(|choices| Failure::input(format!("{VARIABLE} is {name:?}; {choices}"))),
    }
}

/// Makes `--seed` random unless it is given.
pub fn fresh_seed(seed: Arg) -> Arg {
    seed.default_value("random")
}

fn seed(text: &str) -> std::result::Result<u64, &'static str> {
    match text {
        // The standard library keys this hasher from the operating system. 53 bits survive being
        // read from JSON as a float.
        "random" => Ok(RandomState::new().hash_one(()) >> 11),
        _ => text.parse().map_err(|_| "a seed is a whole number from 0, or `random`"),
    }
}

/// How any data file is read.
#[derive(Args)]
pub struct Dialect {
    /// The decimal mark, for a file in which numbers such as 1,234 could be read either way
    #[arg(long, value_name = "MARK", hide_short_help = true)]
    decimal: Option<DecimalMark>,
    /// Lines of a text, or rows of a sheet, to leave out, such as 1,3-4
    #[arg(long, value_name = "LINES", value_delimiter = ',', value_parser = lines)]
    #[arg(hide_short_help = true)]
    skip_lines: Vec<RangeInclusive<u64>>,
    /// Whether the first row holds the columns' names [default: as it looks]
    #[arg(long, value_name = "ANSWER", hide_short_help = true)]
    header: Option<YesOrNo>,
    /// The sheet of a workbook, by name or by position from 1 [default: the model's, or the first with cells]
    #[arg(long, value_name = "NAME", hide_short_help = true)]
    sheet: Option<String>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum YesOrNo {
    Yes,
    No,
}

fn lines(text: &str) -> std::result::Result<RangeInclusive<u64>, &'static str> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    match (first.trim().parse(), last.trim().parse()) {
        (Ok(first @ 1..), Ok(last)) if first <= last => Ok(first..=last),
        _ => Err("lines count from 1, and are given as 1,3-4"),
    }
}

fn column(text: &str) -> std::result::Result<(String, ColumnKind), String> {
    let Some((name, kind)) = text.rsplit_once('=') else {
        return Err("write NAME=number, NAME=category, NAME=date or NAME=date:FORMAT".into());
    };
    Ok((name.into(), kind.parse().map_err(|error: crate::Error| error.to_string())?))
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum DecimalMark {
    Point,
    Comma,
}

impl Dialect {
    pub fn reader(&self) -> Reader {
        self.apply(Reader::new())
    }

    fn apply(&self, reader: Reader) -> Reader {
        self.for_other_files(reader).skip_lines(self.skip_lines.iter().cloned())
    }

    /// Without the lines to skip, which in another file would be rows.
    pub fn for_other_files(&self, reader: Reader) -> Reader {
        reader
            .with(self.decimal.map(|mark| mark == DecimalMark::Comma), Reader::decimal_comma)
            .with(self.header.map(|answer| answer == YesOrNo::Yes), Reader::header)
            .with(self.sheet.as_ref(), Reader::sheet)
    }
}

/// How a data file with targets is read.
#[derive(Args)]
#[command(next_help_heading = "Data")]
pub struct Labelled {
    /// The column to predict [default: the last]
    ///
    /// Give its name, or its position from 1.
    #[arg(long, value_name = "COLUMN", conflicts_with = "labels")]
    pub target: Option<String>,
    /// A file with one target for each row of DATA
    #[arg(long, value_name = "FILE", hide_short_help = true)]
    pub labels: Option<PathBuf>,
    /// Columns to leave out, between commas
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',')]
    pub ignore: Vec<String>,
    /// The column that says which rows belong together
    ///
    /// Such as a patient or a machine.
    #[arg(long, value_name = "COLUMN")]
    pub group: Option<String>,
    /// Values that mean "missing", between commas, such as -9999
    #[arg(long, value_name = "VALUES", value_delimiter = ',', allow_hyphen_values = true)]
    #[arg(hide_short_help = true)]
    missing: Vec<String>,
    /// What a column holds: NAME=number, category, date or date:FORMAT. It may be repeated
    #[arg(long, value_name = "NAME=KIND", value_parser = column, hide_short_help = true)]
    column: Vec<(String, ColumnKind)>,
    /// Keep labels and categories apart that differ in letter case, or as 2.1 and 2.10 do
    #[arg(long, hide_short_help = true)]
    exact_text: bool,
    /// Leave out the rows whose target is missing
    #[arg(long, hide_short_help = true)]
    drop_unlabelled: bool,
    #[command(flatten)]
    pub dialect: Dialect,
}

impl Labelled {
    pub fn reader(&self) -> Reader {
        let reader = self.dialect.reader().ignore(&self.ignore).missing(&self.missing);
        let declare =
            |reader: Reader, (name, kind): &(String, ColumnKind)| reader.column(name, kind.clone());
        self.column
            .iter()
            .fold(reader, declare)
            .exact_text(self.exact_text)
            .with(self.drop_unlabelled.then_some(true), Reader::drop_unlabelled)
            .with(self.target.as_ref(), Reader::target)
            .with(self.labels.as_ref(), Reader::labels)
            .with(self.group.as_ref(), Reader::group)
    }
}

/// Where the targets are in a file for a finished model, which knows its own columns.
#[derive(Args)]
#[command(next_help_heading = "Data")]
pub struct TargetFlags {
    /// The column with the targets, if it is not where the training data had it
    #[arg(long, value_name = "COLUMN", conflicts_with = "labels", requires = "data")]
    #[arg(hide_short_help = true)]
    target: Option<String>,
    /// A file with one target for each row of DATA
    #[arg(long, value_name = "FILE", requires = "data", hide_short_help = true)]
    labels: Option<PathBuf>,
    /// Leave out the rows whose target is missing [default: as in training]
    #[arg(long, requires = "data", hide_short_help = true)]
    drop_unlabelled: bool,
    #[command(flatten)]
    dialect: Dialect,
}

impl TargetFlags {
    pub fn apply(&self, reader: Reader) -> Reader {
        let reader = self
            .dialect
            .apply(reader)
            .with(self.drop_unlabelled.then_some(true), Reader::drop_unlabelled);
        reader.with(self.target.as_ref(), Reader::target).with(self.labels.as_ref(), Reader::labels)
    }

    pub fn files(&self, data: &Path) -> Vec<PathBuf> {
        self.apply(Reader::new()).files(data)
    }

    /// Rows that training did not see: the test set at `path` if it has one, and else all of it.
    pub fn read_new(&self, reader: Reader, path: &Path) -> Result<Dataset> {
        let reader = self.apply(reader);
        Ok(reader.read_test(path)?.map_or_else(|| reader.read(path), Ok)?)
    }
}

/// Passes optional flags on to a builder.
pub trait With: Sized {
    fn with<T>(self, value: Option<T>, set: impl FnOnce(Self, T) -> Self) -> Self {
        match value {
            Some(value) => set(self, value),
            None => self,
        }
    }
}

impl<Builder> With for Builder {}

/// Parses the name of a predictor, and explains each in the help.
pub fn predictor_kind() -> impl TypedValueParser<Value = PredictorKind> {
    let choices = [
        (PredictorKind::Gibbs, "Fresh weights for every prediction"),
        (
            PredictorKind::Vote,
            "The class that most of --draws Gibbs predictions name [default: 101]",
        ),
        (
            PredictorKind::Average,
            "The mean of --draws outputs, as in Monte Carlo dropout [default: 100]",
        ),
        (PredictorKind::MeanWeights, "Every weight at its mean, with no noise"),
    ];
    let choices = choices.map(|(kind, help)| PossibleValue::new(kind.name()).help(help));
    PossibleValuesParser::new(choices).try_map(|name| name.parse::<PredictorKind>())
}

/// For subcommands that run a finished model.
#[derive(Args)]
pub struct Predicting {
    /// How the network answers [default: as its certificate says]
    #[arg(long, value_name = "NAME", value_parser = predictor_kind(), hide_short_help = true)]
    predictor: Option<PredictorKind>,
    /// The size of a vote or an average
    #[arg(long, value_name = "T", value_parser = clap::value_parser!(u32).range(1..))]
    #[arg(hide_short_help = true)]
    draws: Option<u32>,
}

impl Predicting {
    pub fn is_given(&self) -> bool {
        self.predictor.is_some() || self.draws.is_some()
    }

    pub fn choose(&self, model: &Model) -> Result<Predictor> {
        Ok(model.choose_predictor(self.predictor, self.draws)?)
    }
}
