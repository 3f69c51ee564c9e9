//! A model's refusal of a row, in the terms of the file that it came from.

use super::cell::spelling;
use super::{Dataset, quoted};
use crate::base::error::{Error, ErrorKind, InputError};
use crate::runtime::preprocess::Field;
use alloc::format;

impl Dataset {
    /// Words a model's refusal of one of these rows, with its file, line, column and value.
    pub(crate) fn explain(&self, row: usize, error: InputError) -> Error {
        let (column, wanted) = match error {
            InputError::NotFinite { column } => (column, "a finite number"),
            InputError::NotANumber { column } => (column, "a number"),
            InputError::NotADate { column } => (column, "a date as the model's data spelled them"),
            InputError::NotAProbability { column } => (column, "a probability"),
            InputError::NotPositive { column } => (column, "a deviation above 0"),
            InputError::UnknownLabel { column } => (column, "one of the labels that were assessed"),
            _ => return Error::from(error).at(self.place(row)),
        };
        if row >= self.len() || column >= self.inputs() {
            return error.into();
        }
        let cause = match self.field(row, column) {
            Field::Missing => "the value is missing, and the model has no substitute".into(),
            field => format!("{} is not {wanted}", quoted(&spelling(field))),
        };
        Error::new(ErrorKind::Data, cause).at(self.cell_place(row, column))
    }
}
