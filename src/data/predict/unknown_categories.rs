//! Counts categories that a model does not know, so that a respelt column does not pass unnoticed.

use crate::base::warning::{Warning, warning};
use crate::data::{Dataset, quoted};
use crate::runtime::format::ModelView;
use crate::runtime::preprocess::{Field, Reading};
use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

/// For each column that has had any, the place of the first and the number of rows.
#[derive(Clone, Debug, Default)]
pub(super) struct UnknownCategories(BTreeMap<usize, (String, u64)>);

impl UnknownCategories {
    /// `data` has the model's columns.
    pub(super) fn count(&mut self, model: &ModelView, data: &Dataset) {
        let columns = model.columns().enumerate();
        for (index, column) in columns.filter(|(_, column)| column.reading() == Reading::Category) {
            for row in (0..data.len()).filter(|&row| column.is_unknown(data.field(row, index))) {
                let first = || {
                    let value = match data.field(row, index) {
                        Field::Number(number) => format!("{number}"),
                        Field::Text(text) => quoted(text),
                        Field::Missing => "a missing value".into(),
                    };
                    (
                        format!(
                            "{}: the model has no category for {value}",
                            data.cell_place(row, index)
                        ),
                        0,
                    )
                };
                self.0.entry(index).or_insert_with(first).1 += 1;
            }
        }
    }

    pub(super) fn warnings(&self) -> Vec<Warning> {
        let warning = |(first, rows): &(String, u64)| {
            warning!(UnknownCategory, "{first}; rows read as unknown in this column: {rows}")
        };
        self.0.values().map(warning).collect()
    }
}
