//! The flags that state a requirement, which `train`, `certify` and `assess` share.

use crate::command::flags::With;
use crate::command::prelude::*;
use crate::data::io::Reader;
use clap::Args;

#[derive(Args)]
#[command(next_help_heading = "Requirement")]
pub struct RequirementFlags {
    /// Miss at most this share of the --positive rows
    #[arg(long, value_name = "SHARE", value_parser = share, allow_negative_numbers = true)]
    pub max_miss: Option<f64>,
    /// Flag at most this share of the rows that are not --positive
    #[arg(long, value_name = "SHARE", value_parser = share, allow_negative_numbers = true, hide_short_help = true)]
    pub max_false_alarm: Option<f64>,
    /// At least this share of the flagged rows are --positive
    #[arg(long, value_name = "SHARE", value_parser = share, allow_negative_numbers = true, hide_short_help = true)]
    pub min_precision: Option<f64>,
    /// Abstain on unsure rows, so that at most this share of the answers are wrong
    #[arg(long, value_name = "SHARE", value_parser = share, allow_negative_numbers = true, hide_short_help = true)]
    pub max_error: Option<f64>,
    /// Give sets of labels, or intervals, that hold this share of new targets [regression: 0.95]
    #[arg(long, value_name = "SHARE", value_parser = share, allow_negative_numbers = true, hide_short_help = true)]
    pub coverage: Option<f64>,
    /// Make the claim for each value of this column, such as a site
    #[arg(long, value_name = "COLUMN", hide_short_help = true)]
    subgroups: Option<String>,
}

/// A number such as 0.02, or 2%.
fn share(text: &str) -> Result<f64, &'static str> {
    let number = match text.strip_suffix('%') {
        // Dividing would round differently from reading 0.02.
        Some(percent) => format!("{}e-2", percent.trim()).parse(),
        None => text.parse(),
    };
    number.map_err(|_| "a share is a number such as 0.02, or 2%")
}

impl RequirementFlags {
    pub fn reader(&self, reader: Reader) -> Reader {
        reader.with(self.subgroups.as_ref(), Reader::subgroups)
    }
}

/// Passes the flags on to a builder that has a method for each.
macro_rules! require {
    ($flags:expr, $builder:expr) => {
        $builder
            .with($flags.max_miss, |builder, level| builder.max_miss(level))
            .with($flags.max_false_alarm, |builder, level| builder.max_false_alarm(level))
            .with($flags.min_precision, |builder, level| builder.min_precision(level))
            .with($flags.max_error, |builder, level| builder.max_error(level))
            .with($flags.coverage, |builder, level| builder.coverage(level))
    };
}
pub(super) use require;
