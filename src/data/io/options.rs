//! What a reader was told, and what it reads for.

use crate::data::Layout;
use crate::math::compute::Compute;
use std::path::PathBuf;
use std::string::String;
use std::vec::Vec;

/// The settings of a [`Reader`](super::Reader).
#[derive(Clone, Debug, Default)]
pub(super) struct Options {
    pub target: Option<String>,
    pub labels: Option<PathBuf>,
    pub ignore: Vec<String>,
    pub group: Option<String>,
    pub subgroups: Option<String>,
    pub decimal_comma: Option<bool>,
    pub layout: Option<Layout>,
    /// `None` for the default, which would start threads that may never be used.
    pub compute: Option<Compute>,
}

/// Which of the two data sets in a folder or an NPZ file is meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Part {
    Train,
    Test,
}

/// What a file is read for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Purpose {
    /// All rows, with the target in one of the columns.
    Table,
    /// All rows, with the targets in another file or array.
    Features,
    /// One prediction for each row, even an empty one.
    Stream,
}
