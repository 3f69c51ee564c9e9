//! Writes the preprocessing of tables, and describes their features.

use crate::base::bytes::ByteWriter;
use crate::runtime::preprocess::column::{ColumnRule, DateFormat};
use crate::runtime::preprocess::date::Order;
use crate::runtime::preprocess::key::{Key, Matching};
use crate::runtime::preprocess::preamble::Preamble;
use crate::runtime::preprocess::ramps::Ramps;
use crate::runtime::preprocess::standardiser::Standardiser;
use crate::runtime::preprocess::table::Table;
use crate::runtime::preprocess::{Column, Field, Reading};
use alloc::vec::Vec;

impl Preamble<'_> {
    /// An image's or a table's preprocessing must follow.
    pub(crate) fn write(matching: Matching, missing: &[Key], conventions: &[u8]) -> Vec<u8> {
        let missing: Vec<u8> = missing.iter().flat_map(|key| key.0.to_le_bytes()).collect();
        let mut writer = ByteWriter::default();
        writer.u8(Self::TAG).flag(matching == Matching::Exact);
        writer.section(&missing).section(conventions);
        writer.finish()
    }
}

impl Table<'_> {
    /// Starts a table. `count` columns must follow.
    pub(crate) fn write(count: usize, file_columns: usize, target_position: usize) -> ByteWriter {
        let mut writer = ByteWriter::default();
        writer.u8(Self::TAG).count(count).count(file_columns).count(target_position);
        writer
    }
}

impl Column<'_> {
    /// Starts a column. Its scale and ramps, its scale and format, or its vocabulary must follow.
    pub(crate) fn write(
        writer: &mut ByteWriter,
        name: &str,
        position: usize,
        reading: Reading,
        marks_missing: bool,
    ) {
        writer.text(name).count(position).u8(reading as u8).flag(marks_missing);
    }

    /// Whether any categories are found under their own names.
    pub(crate) fn has_keys_of_names(&self) -> bool {
        !matches!(self.rule, ColumnRule::Category(list) if !list.has_keys_of_names(self.matching))
    }

    /// Whether the value is read as the category "unknown".
    pub(crate) fn is_unknown(&self, field: Field<'_>) -> bool {
        let (key, is_missing) = self.key(field);
        let is_marked = self.marks_missing && is_missing;
        matches!(self.rule, ColumnRule::Category(list) if !is_marked && list.find(key).is_none())
    }

    /// The features in order, as runs that have one value up to some place and another beyond it:
    /// each run's length and those two values.
    pub(crate) fn runs(self) -> impl Iterator<Item = (usize, f32, f32)> {
        let (singles, long) = match self.rule {
            ColumnRule::Number(_, ramps) => (1, (ramps.len(), 0.5, -0.5)),
            ColumnRule::Category(_) => (0, (self.width(), 0.0, 0.0)),
            ColumnRule::Skip
            | ColumnRule::Linear(_)
            | ColumnRule::Date(..)
            | ColumnRule::Time(..) => (self.width(), (0, 0.0, 0.0)),
        };
        let single = |count| core::iter::repeat_n((1, 0.0, 0.0), count);
        single(singles).chain((long.0 > 0).then_some(long)).chain(single(self.marks_missing.into()))
    }
}

impl Standardiser {
    pub(crate) fn write(self, writer: &mut ByteWriter) -> &mut ByteWriter {
        writer.f64(self.centre).f64(self.factor)
    }
}

impl DateFormat<'_> {
    pub(crate) fn write(self, writer: &mut ByteWriter) {
        match self {
            Self::Usual => writer.u8(0),
            Self::Ordered(Order::MonthFirst) => writer.u8(1),
            Self::Ordered(Order::DayFirst) => writer.u8(2),
            Self::Pattern(pattern) => writer.u8(3).section(pattern),
        };
    }
}

impl Ramps<'_> {
    /// Fits about `count` ramps to sorted values. Tied values count for at most half a ramp, so
    /// that a column that is mostly 0 still gets knots among the rest.
    pub(crate) fn write(writer: &mut ByteWriter, sorted: &[f32], count: usize) {
        let ties = || sorted.chunk_by(|a, b| a == b);
        let total = |cap: usize| ties().map(|tie| tie.len().min(cap)).sum::<usize>();
        let mut knots = ByteWriter::default();
        // Two values are told apart by the standardised number alone.
        if count > 1 && ties().count() > 2 {
            let cap = (0..4).fold(sorted.len(), |cap, _| total(cap).div_ceil(2 * count));
            let (total, mut passed, mut placed) = (total(cap), 0, 0);
            for tie in ties() {
                passed += tie.len().min(cap);
                if passed * count >= placed * total {
                    knots.f32(tie[0]);
                    placed = passed * count / total + 1;
                }
            }
        }
        writer.section(&knots.finish());
    }
}
