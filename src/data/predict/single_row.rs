//! What a front end needs to treat one row or one label as a data set's would be treated.

use crate::data::fingerprint::{digest, key_of_meaning};
use crate::runtime::format::ModelView;
use crate::runtime::preprocess::Row;
use alloc::vec::Vec;

impl ModelView<'_> {
    /// The class that rows with each of these labels have, however it is spelt.
    pub fn classes_of(&self, labels: &[impl AsRef<str>]) -> Vec<Option<usize>> {
        let conventions = self.layout().conventions;
        labels.iter().map(|text| self.outcome.class_of(conventions.label(text.as_ref()))).collect()
    }

    /// The [default seed](super::BatchEngine::default_seed) of a data set that starts with `row`.
    pub fn default_seed<'r>(&self, row: impl Into<Row<'r>>) -> u64 {
        let (row, mut columns) = (row.into(), self.columns());
        let is_used = |_: &usize| columns.next().is_none_or(|it| !it.reading().is_skipped());
        digest((0..row.len()).filter(is_used).map(|column| key_of_meaning(row.field(column)).0))
            >> 11
    }
}
