//! What a reader was told, and what it reads for.

use super::given::GivenValues;
use crate::data::conventions::{Conventions, DecimalConvention};
use crate::data::origin::Hints;
use crate::data::{ColumnKind, Layout};
use crate::math::compute::Compute;
use crate::runtime::preprocess::key::{Key, Matching};
use std::path::PathBuf;
use std::string::String;
use std::vec::Vec;

/// The settings of a [`Reader`](super::Reader).
#[derive(Clone, Debug, Default)]
pub(super) struct Options {
    pub hints: Hints,
    pub labels: Option<PathBuf>,
    pub given: GivenValues,
    pub keeps_every_row: bool,
    /// Whether it was told to, against a model's own way.
    pub keeps_unlabelled: bool,
    pub ignore: Vec<String>,
    pub columns: Vec<(String, ColumnKind)>,
    pub singles: Vec<String>,
    pub classes: Vec<String>,
    pub exact_text: bool,
    pub window: Option<usize>,
    pub hop: Option<usize>,
    pub recording: Option<String>,
    /// Whether a file may lack the columns of the groups and subgroups.
    pub has_optional_groups: bool,
    pub layout: Option<Layout>,
    /// What training's reader was told, if the layout is of format 1 and so says nothing of it.
    pub trained_with: Hints,
    /// `None` for the default, which would start threads that may never be used.
    pub compute: Option<Compute>,
}

impl Options {
    /// Those of the layout that the reader is aligned to, and what it was told besides.
    pub(super) fn conventions(&self) -> Conventions {
        let mut conventions = match &self.layout {
            Some(layout) => layout.conventions.clone(),
            None => Conventions {
                matching: Matching::exact_if(self.exact_text),
                ..Conventions::default()
            },
        };
        let is_mark =
            |label: &&String| Key::of_text(label).is_missing_label() && !label.trim().is_empty();
        conventions.labels.extend(self.classes.iter().filter(is_mark).cloned());
        for value in &self.hints.missing {
            if !conventions.missing.contains(value) {
                conventions.missing.push(value.clone());
            }
        }
        conventions.sheet = conventions.sheet.or_else(|| self.hints.sheet.clone());
        conventions.drops_unlabelled |= self.hints.drop_unlabelled;
        conventions.drops_unlabelled &= !self.keeps_unlabelled;
        conventions
    }

    /// The training file's decimal mark.
    pub(super) fn stored_decimal(&self) -> Option<DecimalConvention> {
        // Only between semicolons does a decimal point need saying.
        let told = |is_comma| DecimalConvention { is_comma, delimiter: b';' };
        self.conventions().decimal.or(self.trained_with.decimal_comma.map(told))
    }

    /// The array of an NPZ file that training took its targets from.
    pub(super) fn stored_target_array(&self) -> Option<String> {
        let told = self.trained_with.target.clone().filter(|name| name.parse::<usize>().is_err());
        self.conventions().target_array.or(told)
    }

    /// Whether the rows are for a model that knows only the first release's ways of reading.
    pub(super) fn is_format_1(&self) -> bool {
        self.layout.as_ref().is_some_and(|layout| layout.conventions.is_format_1)
    }
}

/// Which of the two data sets in a folder or an NPZ file is meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Part {
    Train,
    Test,
}

/// What a file is read for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ReadingFor {
    /// All rows, with the target in one of the columns.
    Table,
    /// All rows, with the targets in another file or array.
    Features,
    /// One prediction for each row, even an empty one.
    Stream,
}
