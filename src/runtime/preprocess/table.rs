//! Tables: each column is read by a rule of its own.

use super::date::{DAY, Moment, Order};
use super::key::Key;
use super::ramps::Ramps;
use super::row::{Field, Row};
use super::vocabulary::Vocabulary;
#[cfg(feature = "alloc")]
use crate::base::bytes::Writer;
use crate::base::bytes::{Reader, well_formed};
use crate::base::error::{InputError, ModelError};
use crate::base::named::named;
use crate::base::slices::take;
use core::fmt;

named! {
    /// How a model reads a column.
    pub enum Reading {
        /// A number, standardised, with far values drawn in, and with many rows also its place
        /// among the quantiles. A missing one becomes the mean.
        Number = (0, "number"),
        /// A date: its standardised age, and its place in the year, the week and the day.
        Date = (1, "date"),
        /// One of a list of categories, or unknown.
        Category = (2, "category"),
        /// Skipped, because it never varied.
        Constant = (3, "constant"),
        /// Skipped, because it names rows instead of describing them.
        Identifier = (4, "identifier"),
        /// Skipped, because nothing told whether its dates begin with the day or the month.
        AmbiguousDate = (5, "ambiguous-date"),
    }
}

impl Reading {
    /// Whether the model ignores the column, so that any value will do.
    pub fn is_skipped(self) -> bool {
        matches!(self, Self::Constant | Self::Identifier | Self::AmbiguousDate)
    }
}

/// One input column of a model that was trained on a table.
///
/// Its `Display` form says how it is read, such as `7 categories, missing values marked`.
#[derive(Clone, Copy, Debug)]
pub struct Column<'a> {
    name: &'a [u8],
    position: usize,
    reading: Reading,
    marks_missing: bool,
    rule: Rule<'a>,
}

#[derive(Clone, Copy, Debug)]
enum Rule<'a> {
    Skip,
    Number(Scale, Ramps<'a>),
    Date(Scale, Order),
    Category(Vocabulary<'a>),
}

/// Standardises a number.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Scale {
    pub(crate) centre: f64,
    /// The reciprocal of the spread.
    pub(crate) factor: f64,
}

/// A date's age, and two waves each for the year, the week and the day.
const DATE_WIDTH: usize = 7;

impl Scale {
    fn read(reader: &mut Reader<'_>) -> Result<Self, ModelError> {
        let (centre, factor) = (reader.f64()?, reader.f64()?);
        well_formed(centre.is_finite() && factor.is_normal())?;
        Ok(Self { centre, factor })
    }

    #[cfg(feature = "alloc")]
    pub(crate) fn write(self, writer: &mut Writer) -> &mut Writer {
        writer.f64(self.centre).f64(self.factor)
    }

    /// The z-score up to ±4. Beyond, each doubling adds 2, up to ±16.
    pub(crate) fn apply(self, number: f64) -> f32 {
        let score = ((number - self.centre) * self.factor) as f32;
        if score.abs() <= 4.0 {
            return score;
        }
        // A float's bits are a piecewise linear logarithm.
        let doublings = (score.abs().to_bits() - 4_f32.to_bits()) as f32 / (1 << 23) as f32;
        (4.0 + 2.0 * doublings.min(6.0)).copysign(score)
    }
}

impl<'a> Column<'a> {
    /// The name in the training file's header; empty if there was none.
    pub fn name(&self) -> &'a str {
        core::str::from_utf8(self.name).unwrap_or_default()
    }

    /// Its position among the training file's columns, from 0.
    pub fn position(&self) -> usize {
        self.position
    }

    /// How it is read.
    pub fn reading(&self) -> Reading {
        self.reading
    }

    /// The categories that the model knows. Any other counts as unknown.
    pub fn categories(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let categories = if let Rule::Category(list) = self.rule { Some(list) } else { None };
        categories.into_iter().flat_map(Vocabulary::names)
    }

    /// Whether a feature of its own tells the network that the value is missing.
    pub fn marks_missing(&self) -> bool {
        self.marks_missing
    }

    /// Whether the value is read as the category "unknown".
    #[cfg(feature = "alloc")]
    pub(crate) fn is_unknown(&self, field: Field<'_>) -> bool {
        let key = Key::of(field);
        let is_marked = self.marks_missing && key.is_missing();
        matches!(self.rule, Rule::Category(list) if !is_marked && list.find(key).is_none())
    }

    /// The features in order, as runs that have one value up to some place and another beyond it:
    /// each run's length and those two values.
    #[cfg(feature = "alloc")]
    pub(crate) fn runs(self) -> impl Iterator<Item = (usize, f32, f32)> {
        let (singles, long) = match self.rule {
            Rule::Number(_, ramps) => (1, (ramps.len(), 0.5, -0.5)),
            Rule::Category(_) => (0, (self.width(), 0.0, 0.0)),
            Rule::Skip | Rule::Date(..) => (self.width(), (0, 0.0, 0.0)),
        };
        let single = |count| core::iter::repeat_n((1, 0.0, 0.0), count);
        single(singles).chain((long.0 > 0).then_some(long)).chain(single(self.marks_missing.into()))
    }

    fn read(reader: &mut Reader<'a>) -> Result<Self, ModelError> {
        let (name, position) = (reader.section()?, reader.count()?);
        let (reading, marks_missing) = (reader.choice()?, reader.flag()?);
        let rule = match reading {
            Reading::Number => Rule::Number(Scale::read(reader)?, Ramps::read(reader)?),
            Reading::Date => Rule::Date(
                Scale::read(reader)?,
                if reader.flag()? { Order::MonthFirst } else { Order::DayFirst },
            ),
            Reading::Category => Rule::Category(Vocabulary::read(reader)?),
            Reading::Constant | Reading::Identifier | Reading::AmbiguousDate => Rule::Skip,
        };
        Ok(Self { name, position, reading, marks_missing, rule })
    }

    /// Starts a column. Its scale and ramps, its scale and order, or its vocabulary must follow.
    #[cfg(feature = "alloc")]
    pub(crate) fn write(
        writer: &mut Writer,
        name: &str,
        position: usize,
        reading: Reading,
        marks_missing: bool,
    ) {
        writer.text(name).count(position).u8(reading as u8).flag(marks_missing);
    }

    /// The number of features, without the mark for missing.
    fn width(&self) -> usize {
        match self.rule {
            Rule::Skip => 0,
            Rule::Number(_, ramps) => 1 + ramps.len(),
            Rule::Date(..) => DATE_WIDTH,
            Rule::Category(categories) => categories.len() + 1,
        }
    }

    /// Writes the features over zeros, and tells whether the value is missing.
    fn apply(&self, field: Field<'_>, column: usize, out: &mut [f32]) -> Result<bool, InputError> {
        let mut set = |index: usize, value: f32| {
            if let Some(feature) = out.get_mut(index) {
                *feature = value;
            }
        };
        let key = Key::of(field);
        let missing = !matches!(field, Field::Number(_)) && key.is_missing();
        match (self.rule, field) {
            (Rule::Skip, _) => {}
            (_, Field::Number(number)) if number.is_infinite() => {
                return Err(InputError::NotFinite { column });
            }
            (Rule::Category(_), _) if missing && self.marks_missing => {}
            (Rule::Category(list), _) => set(list.find(key).unwrap_or(list.len()), 1.0),
            (Rule::Number(_, ramps), _) if missing => {
                (1..).zip(ramps.at(0.0)).for_each(|(at, ramp)| set(at, ramp))
            }
            _ if missing => {}
            (Rule::Number(scale, ramps), Field::Number(number)) => {
                let score = scale.apply(number);
                set(0, score);
                (1..).zip(ramps.at(score)).for_each(|(at, ramp)| set(at, ramp));
            }
            (Rule::Number(..), _) => return Err(InputError::NotANumber { column }),
            (Rule::Date(scale, order), _) => {
                let text = if let Field::Text(text) = field { text } else { "" };
                let moment = Moment::parse(text, order).ok_or(InputError::NotADate { column })?;
                set(0, scale.apply(moment.days()));
                // 400 years have 146,097 days.
                let year = (moment.day * 400, 146_097);
                let cycles = [year, (moment.day, 7), (moment.second, DAY)];
                for (cycle, (time, period)) in cycles.into_iter().enumerate() {
                    let phase = time.checked_rem(period).unwrap_or(0) as f32 / period as f32;
                    set(1 + 2 * cycle, wave(phase));
                    set(2 + 2 * cycle, wave(phase + if phase < 0.75 { 0.25 } else { -0.75 }));
                }
            }
        }
        Ok(missing)
    }
}

/// A triangular cosine with period 1.
fn wave(phase: f32) -> f32 {
    (4.0 * phase - 2.0).abs() - 1.0
}

impl fmt::Display for Column<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.reading, self.categories().count()) {
            (Reading::Number, _) => f.write_str("number"),
            (Reading::Date, _) => f.write_str("date"),
            (Reading::Category, 1) => f.write_str("1 category"),
            (Reading::Category, count) => write!(f, "{count} categories"),
            (Reading::Constant, _) => f.write_str("skipped: constant"),
            (Reading::Identifier, _) => f.write_str("skipped: an ID or free text"),
            (Reading::AmbiguousDate, _) => f.write_str("skipped: day or month could come first"),
        }?;
        f.write_str(if self.marks_missing { ", missing values marked" } else { "" })
    }
}

/// The stored columns, and where they stood in the training file.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Table<'a> {
    pub(super) count: usize,
    /// How many columns the file had, with the target and those left out.
    #[cfg_attr(
        not(feature = "alloc"),
        allow(dead_code, reason = "a device checks it, and no more")
    )]
    pub(crate) file_columns: usize,
    pub(crate) target_position: usize,
    columns: Reader<'a>,
}

impl<'a> Table<'a> {
    pub(super) const TAG: u8 = 1;

    /// Returns the table and its number of features.
    pub(super) fn read(reader: &mut Reader<'a>) -> Result<(Self, usize), ModelError> {
        let (count, file_columns) = (reader.count()?, reader.count()?);
        let table =
            Self { count, file_columns, target_position: reader.count()?, columns: *reader };
        well_formed(table.target_position < file_columns)?;
        let mut width = 0_usize;
        for _ in 0..count {
            let column = Column::read(reader)?;
            well_formed(
                column.name().len() == column.name.len() && column.position < file_columns,
            )?;
            if let Rule::Category(categories) = column.rule {
                categories.check()?;
            }
            width = width.saturating_add(column.width() + usize::from(column.marks_missing));
        }
        Ok((table, width))
    }

    /// Starts a table. `count` columns must follow.
    #[cfg(feature = "alloc")]
    pub(crate) fn write(count: usize, file_columns: usize, target_position: usize) -> Writer {
        let mut writer = Writer::default();
        writer.u8(Self::TAG).count(count).count(file_columns).count(target_position);
        writer
    }

    pub(super) fn columns(mut self) -> impl Iterator<Item = Column<'a>> {
        (0..self.count).map_while(move |_| Column::read(&mut self.columns).ok())
    }

    #[inline(never)]
    pub(super) fn apply(self, row: Row<'_>, mut out: &mut [f32]) -> Result<(), InputError> {
        out.fill(0.0);
        for (index, column) in self.columns().enumerate() {
            let missing = column.apply(row.field(index), index, take(&mut out, column.width()))?;
            take(&mut out, column.marks_missing.into()).fill(if missing { 1.0 } else { 0.0 });
        }
        Ok(())
    }
}
