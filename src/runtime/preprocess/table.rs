//! Tables: each column is read by a rule of its own.

use super::column::{Column, ColumnRule};
use super::preamble::Preamble;
use super::row::Row;
use crate::base::bytes::{Reader, well_formed};
use crate::base::error::{InputError, ModelError};
use crate::base::slices::take;

/// The stored columns, and where they stood in the training file.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Table<'a> {
    pub(super) count: usize,
    /// How many columns the file had, with the target and those left out.
    pub(crate) file_columns: usize,
    pub(crate) target_position: usize,
    preamble: Preamble<'a>,
    columns: Reader<'a>,
}

impl<'a> Table<'a> {
    pub(super) const TAG: u8 = 1;

    /// Returns the table and its number of features.
    pub(super) fn read(
        reader: &mut Reader<'a>,
        preamble: Preamble<'a>,
    ) -> Result<(Self, usize), ModelError> {
        let (count, file_columns) = (reader.count()?, reader.count()?);
        let table = Self {
            count,
            file_columns,
            target_position: reader.count()?,
            preamble,
            columns: *reader,
        };
        well_formed(table.target_position < file_columns)?;
        let mut width = 0_usize;
        for _ in 0..count {
            let column = Column::read(reader, preamble.matching)?;
            well_formed(
                column.name().len() == column.name.len() && column.position < file_columns,
            )?;
            if let ColumnRule::Category(categories) = column.rule {
                categories.check()?;
            }
            width = width.saturating_add(column.width() + usize::from(column.marks_missing));
        }
        Ok((table, width))
    }

    pub(super) fn columns(mut self) -> impl Iterator<Item = Column<'a>> {
        (0..self.count)
            .map_while(move |_| Column::read(&mut self.columns, self.preamble.matching).ok())
    }

    #[inline(never)]
    pub(super) fn apply(self, row: Row<'_>, mut out: &mut [f32]) -> Result<(), InputError> {
        out.fill(0.0);
        for (index, column) in self.columns().enumerate() {
            let field = self.preamble.screen(row.field(index));
            let missing = column.apply(field, index, take(&mut out, column.width()))?;
            take(&mut out, column.marks_missing.into()).fill(if missing { 1.0 } else { 0.0 });
        }
        Ok(())
    }
}
