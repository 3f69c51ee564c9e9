//! Where a data set's rows came from.

use crate::base::warning::Warning;
use crate::runtime::preprocess::key::Key;
use alloc::string::String;
use alloc::vec::Vec;
use core::ops::RangeInclusive;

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
    /// What the reader left out, or had to guess.
    pub(super) warnings: Vec<Warning>,
    /// The spellings of each label that is a number, and was written in several ways.
    pub(super) merged_labels: Vec<Vec<String>>,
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
    pub skip_lines: Vec<RangeInclusive<u64>>,
    pub header: Option<bool>,
    pub sheet: Option<String>,
    pub missing: Vec<String>,
    pub drop_unlabelled: bool,
}

impl Hints {
    /// Without what concerns one file alone: skipping its lines in another would lose rows.
    #[cfg(feature = "io")]
    pub(crate) fn for_other_files(self) -> Self {
        Self {
            target: self.target,
            group: self.group,
            subgroups: self.subgroups,
            ..Self::default()
        }
    }
}
