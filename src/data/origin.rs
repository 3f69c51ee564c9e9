//! Where a data set's rows came from.

use crate::runtime::preprocess::key::Key;
use alloc::string::String;
use alloc::vec::Vec;

/// Where rows came from, for messages.
#[derive(Clone, Debug, Default)]
pub(super) struct Origin {
    pub(super) file: Option<String>,
    /// Whether `numbers` count a text file's lines or an array's rows.
    pub(super) in_lines: bool,
    /// Each row's number, from 1. Empty if that is its position.
    pub(super) numbers: Vec<u64>,
    /// Each group's name, by its number.
    pub(super) group_names: Vec<Key>,
    pub(super) hints: Hints,
}

impl Origin {
    pub(super) fn number(&self, row: usize) -> u64 {
        self.numbers.get(row).copied().unwrap_or(row as u64 + 1)
    }
}

/// What a reader was told that a [`Layout`](super::Layout) does not record.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Hints {
    /// Only for a target without a name, such as an array in an NPZ file.
    pub target: Option<String>,
    pub group: Option<String>,
    pub subgroups: Option<String>,
    pub decimal_comma: Option<bool>,
}
