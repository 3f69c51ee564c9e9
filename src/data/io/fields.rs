//! A table that is already in memory.

use super::collector::{Collector, RawValue};
use super::decoding::composed;
use super::plan::ColumnPlan;
use super::rows::Rows;
use crate::base::error::Result;
use crate::data::Dataset;
use crate::runtime::preprocess::Field;
use std::ops::Range;

pub(super) struct FieldRows<'a, 'f> {
    pub(super) plan: ColumnPlan,
    /// Those that are left.
    pub(super) rows: Range<usize>,
    pub(super) field: &'a dyn Fn(usize, usize) -> Field<'f>,
}

impl Rows for FieldRows<'_, '_> {
    fn take(&mut self, count: usize) -> Result<Dataset> {
        let mut rows = Collector::new(&self.plan);
        for row in self.rows.by_ref().take(count) {
            let value = |column| match (self.field)(row, column) {
                Field::Number(number) => RawValue::Number(number),
                Field::Text(text) => RawValue::Text(composed(text.trim().into())),
                Field::Missing => RawValue::Missing,
            };
            rows.push(row as u64 + 1, |_| None, value)?;
        }
        rows.finish()
    }
}
