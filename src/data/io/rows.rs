//! What every format gives: rows, or labels for them.

use crate::base::error::{Result, bail};
use crate::data::Dataset;
use crate::data::cell::{Cell, Interner};
use std::string::String;
use std::vec::Vec;

/// An open file.
pub(super) trait Rows {
    /// The next `count` rows, or as many as are left.
    fn take(&mut self, count: usize) -> Result<Dataset>;
}

/// Targets that come apart from their rows.
pub(super) struct Labels {
    pub name: String,
    pub cells: Vec<Cell>,
    pub texts: Interner,
}

impl Labels {
    pub(super) fn attach(self, mut dataset: Dataset) -> Result<Dataset> {
        if self.cells.len() != dataset.len() {
            let (rows, labels) = (dataset.len(), self.cells.len());
            bail!(
                Data,
                "{} has {rows} rows, but {} has {labels} labels",
                dataset.source(),
                self.name
            );
        }
        let moved = |cell: Cell| cell.moved(|position| dataset.texts.len() + position);
        let mut cells: Vec<_> = self.cells.into_iter().map(moved).collect();
        dataset = dataset.with_texts(self.texts);
        dataset.blank_declared(&mut cells)?;
        dataset.with_targets(cells)
    }
}
