//! Tables: each column is read by a rule of its own.

use super::column::{Column, ColumnRule, DateParsers, Reading};
use super::paired;
use super::preamble::Preamble;
use super::row::Row;
use super::standardiser::soft_clip;
use crate::base::bytes::{ByteReader, well_formed};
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
    columns: ByteReader<'a>,
}

impl<'a> Table<'a> {
    pub(super) const TAG: u8 = 1;

    /// Returns the table and its number of features.
    pub(super) fn read(
        reader: &mut ByteReader<'a>,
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
    pub(super) fn apply(
        &self,
        row: Row<'_>,
        mut out: &mut [f32],
        dates: DateParsers,
    ) -> Result<(), InputError> {
        let (mut columns, mut index) = (self.columns, 0);
        // A host's `f64` is quick, and a value that may be declared missing needs its key.
        let tries_pairs = !cfg!(feature = "alloc") && self.preamble.missing.is_empty();
        while index < self.count {
            if tries_pairs {
                let count = plain_numbers(&mut columns, row, index, out);
                take(&mut out, count);
                index += count;
            }
            let Ok(column) = Column::read(&mut columns, self.preamble.matching) else { break };
            let field = self.preamble.screen(row.field(index));
            let features = take(&mut out, column.width());
            features.fill(0.0);
            let missing = column.apply(field, index, dates, features)?;
            take(&mut out, column.marks_missing.into()).fill(if missing { 1.0 } else { 0.0 });
            index += 1;
        }
        Ok(())
    }
}

/// Writes the features of the plain numbers that come next, from column `first` on, and counts them.
// In a function of its own, the loop keeps its values in registers.
#[inline(never)]
fn plain_numbers(columns: &mut ByteReader, row: Row, first: usize, out: &mut [f32]) -> usize {
    let (mut rest, mut index) = (columns.rest(), first);
    for feature in out {
        let Some(found) = plain_number(rest, row, index) else { break };
        (*feature, rest) = found;
        index += 1;
    }
    *columns = ByteReader::new(rest);
    index - first
}

/// The feature of the first of the stored `columns`, and those after it, if that is a number with
/// no ramps and no mark. It spares a device most of the parsing, and all `f64` arithmetic.
#[inline(always)]
fn plain_number<'a>(columns: &'a [u8], row: Row, index: usize) -> Option<(f32, &'a [u8])> {
    const NUMBER: u16 = Reading::Number as u16;
    let (name_len, rest) = columns.split_first_chunk()?;
    let (rule, rest) =
        rest.get(u32::from_le_bytes(*name_len) as usize..)?.split_first_chunk::<26>()?;
    let [_, _, _, _, kind, mark, scale @ .., a, b, c, d] = rule;
    // As words, the kind, the mark and the number of ramps take two comparisons.
    if (u16::from_le_bytes([*kind, *mark]), u32::from_le_bytes([*a, *b, *c, *d])) != (NUMBER, 0) {
        return None;
    }
    let number = match row {
        Row::Numbers(values) => paired::of_f32(*values.get(index)?)?,
        Row::Fields(fields) => paired::split(fields.get(index)?.number()?)?,
        _ => return None,
    };
    let (centre, factor) =
        (f64::from_le_bytes(*scale.first_chunk()?), f64::from_le_bytes(*scale.last_chunk()?));
    Some((soft_clip(paired::score(number, centre, factor)?), rest))
}
