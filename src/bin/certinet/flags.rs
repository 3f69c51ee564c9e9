//! Flags that several subcommands take.

use crate::failure::{Failure, Result};
use certinet::data::Dataset;
use certinet::data::io::Reader;
use certinet::{Compute, InstructionSet, Predictor};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Arg, Args, ValueEnum};
use std::hash::{BuildHasher, RandomState};
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::str::FromStr;

pub const DEFAULT_SEED: u64 = 0;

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
    #[arg(long, default_value_t = DEFAULT_SEED, value_parser = seed)]
    pub seed: u64,
    /// How many threads to use. Results do not depend on it [default: one for each core]
    #[arg(long, value_name = "N", hide_short_help = true)]
    threads: Option<usize>,
    /// Force a back end [default: the fastest]
    #[arg(long, value_name = "NAME", env = "CERTINET_INSTRUCTION_SET", hide_short_help = true)]
    #[arg(value_parser = one_of::<InstructionSet>(InstructionSet::NAMES))]
    instruction_set: Option<InstructionSet>,
}

impl Running {
    pub fn compute(&self) -> Result<Compute> {
        let cores = || std::thread::available_parallelism().map_or(1, NonZero::get);
        let instructions = self.instruction_set.unwrap_or_else(InstructionSet::best);
        Ok(Compute::new(instructions, self.threads.unwrap_or_else(cores))?)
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
        reader.with(self.decimal.map(|mark| mark == DecimalMark::Comma), Reader::decimal_comma)
    }
}

/// How a data file with targets is read.
#[derive(Args)]
#[command(next_help_heading = "Data")]
pub struct Labelled {
    /// The column to predict, by name or by position from 1 [default: the last]
    #[arg(long, value_name = "COLUMN", conflicts_with = "labels")]
    pub target: Option<String>,
    /// A file with one target for each row of DATA
    #[arg(long, value_name = "FILE", hide_short_help = true)]
    pub labels: Option<PathBuf>,
    /// Columns to leave out, between commas
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',')]
    pub ignore: Vec<String>,
    /// The column that says which rows belong together, such as a patient or a machine
    #[arg(long, value_name = "COLUMN")]
    pub group: Option<String>,
    #[command(flatten)]
    pub dialect: Dialect,
}

impl Labelled {
    pub fn reader(&self) -> Reader {
        let reader = self.dialect.reader().ignore(&self.ignore);
        reader
            .with(self.target.as_ref(), Reader::target)
            .with(self.labels.as_ref(), Reader::labels)
            .with(self.group.as_ref(), Reader::group)
    }
}

/// Where the targets are in a file for a finished model, which knows its own columns.
#[derive(Args)]
#[command(next_help_heading = "Data")]
pub struct Targets {
    /// The column with the targets, if it is not where the training data had it
    #[arg(long, value_name = "COLUMN", conflicts_with = "labels", requires = "data")]
    #[arg(hide_short_help = true)]
    target: Option<String>,
    /// A file with one target for each row of DATA
    #[arg(long, value_name = "FILE", requires = "data")]
    labels: Option<PathBuf>,
    #[command(flatten)]
    dialect: Dialect,
}

impl Targets {
    pub fn apply(&self, reader: Reader) -> Reader {
        let reader = self.dialect.apply(reader);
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

#[derive(Clone, Copy, ValueEnum)]
pub enum PredictorName {
    /// Fresh weights for every prediction
    Gibbs,
    /// The class that most of --draws Gibbs predictions name [default: 101]
    Vote,
    /// The mean of --draws outputs, as in Monte Carlo dropout [default: 100]
    Average,
    /// Every weight at its mean, with no noise
    MeanWeights,
}

impl PredictorName {
    /// The predictor, which takes `draws` if it is a vote or an average.
    pub fn with_draws(self, draws: Option<u32>) -> Predictor {
        match self {
            Self::Gibbs => Predictor::Gibbs,
            Self::Vote => Predictor::Vote { draws: draws.unwrap_or(101) },
            Self::Average => Predictor::Average { draws: draws.unwrap_or(100) },
            Self::MeanWeights => Predictor::MeanWeights,
        }
    }
}

/// Whether `--draws` is this predictor's size.
pub fn has_size(predictor: Predictor) -> bool {
    matches!(predictor, Predictor::Vote { .. } | Predictor::Average { .. })
}

/// For subcommands that run a finished model.
#[derive(Args)]
pub struct Predicting {
    /// How the network answers [default: as its certificate says]
    #[arg(long, value_name = "NAME")]
    predictor: Option<PredictorName>,
    /// The size of a vote or an average
    #[arg(long, value_name = "T", value_parser = clap::value_parser!(u32).range(1..))]
    draws: Option<u32>,
}

impl Predicting {
    /// What the flags leave open is taken from the `certified` predictor.
    pub fn choose(&self, certified: Option<Predictor>) -> Result<Predictor> {
        let certified = certified.unwrap_or(Predictor::Gibbs);
        let named = self.predictor.map(|name| name.with_draws(None));
        match (
            named.filter(|named| named.name() != certified.name()).unwrap_or(certified),
            self.draws,
        ) {
            (predictor, None) => Ok(predictor),
            (Predictor::Vote { .. }, Some(draws)) => Ok(Predictor::Vote { draws }),
            (Predictor::Average { .. }, Some(draws)) => Ok(Predictor::Average { draws }),
            (predictor, Some(1)) => Ok(predictor),
            (predictor, Some(_)) => Err(Failure::input(format!(
                "--draws is the size of a vote or an average, and the predictor is {}; add \
                 --predictor vote or --predictor average",
                predictor.name()
            ))),
        }
    }
}
