//! What is taken out of rows once they are read: declared missing values, totals, unlabelled rows.

use crate::base::error::{Result, bail};
use crate::base::warning::warning;
use crate::data::Dataset;
use crate::data::cell::Cell;
use crate::runtime::preprocess::Field;
use crate::runtime::preprocess::key::Key;
use std::vec::Vec;

impl Dataset {
    /// Blanks the values that were declared to be missing, here and in the `targets` to come.
    pub(super) fn blank_declared(&mut self, targets: &mut [Cell]) -> Result<()> {
        let conventions = &self.layout.conventions;
        let keys = conventions.missing_keys();
        if keys.is_empty() {
            return Ok(());
        }
        let is_declared = |cell: Cell| {
            keys.contains(&Key::matching(cell.field(&self.texts), conventions.matching))
        };
        targets
            .iter_mut()
            .filter(|cell| is_declared(**cell))
            .for_each(|cell| *cell = Cell::MISSING);
        if self.layout.image.is_none() { self.values.blank(is_declared) } else { Ok(()) }
    }

    /// Leaves out a last row of sums, and the rows without a target if the conventions say so.
    /// Rows for a model may all lack one, since drift shows without.
    pub(super) fn without_omitted_rows(mut self, is_for_model: bool) -> Result<Self> {
        let mut rows = self.len();
        if self.ends_in_sums() {
            rows -= 1;
            let place = self.place(rows);
            self.origin
                .warnings
                .push(warning!(SkippedRows, "{place} holds totals, and is left out"));
        }
        let is_labelled = |row: usize| self.target(row) != Field::Missing;
        let drops = self.layout.conventions.drops_unlabelled
            && self.has_targets()
            && (!is_for_model || (0..rows).any(is_labelled));
        let is_kept = |&row: &usize| !drops || is_labelled(row);
        let count = (0..rows).filter(is_kept).count();
        if count == self.len() {
            return Ok(self);
        }
        if count == 0 {
            bail!(Data, "{}: no row has a target", self.source());
        }
        let mut kept = self.select(&(0..rows).filter(is_kept).collect::<Vec<_>>())?;
        kept.origin.warnings.extend((count < rows).then(|| {
            warning!(
                SkippedRows,
                "{} rows without a target are left out, so the results speak only of rows that \
                 have one",
                rows - count
            )
        }));
        Ok(kept)
    }

    /// Whether two or more of the last row's numbers exceed all above them, and are their sums.
    fn ends_in_sums(&self) -> bool {
        const FEWEST_ROWS: usize = 5;
        if self.len() < FEWEST_ROWS
            || self.image_shape().is_some()
            || self.layout.conventions.is_format_1
        {
            return false;
        }
        let last = self.len() - 1;
        let is_sum = |&column: &usize| {
            let Some(total) = self.field(last, column).number() else { return false };
            let above = || (0..last).filter_map(|row| self.field(row, column).number());
            above().all(|value| value.abs() < total.abs())
                && (above().sum::<f64>() - total).abs() < 1e-4 * total.abs()
        };
        let numbers =
            (0..self.inputs()).filter(|&column| self.field(last, column).number().is_some());
        let sums = numbers.clone().filter(is_sum).count();
        sums >= 2 && sums * 2 >= numbers.count()
    }
}
