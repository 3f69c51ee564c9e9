//! One column of a table, and the rule that turns its value into features.

use super::date::{DAY, Moment, Order};
use super::key::{Key, Matching};
use super::ramps::Ramps;
use super::row::Field;
use super::standardiser::Standardiser;
use super::vocabulary::Vocabulary;
use crate::base::bytes::ByteReader;
use crate::base::error::{InputError, ModelError};
use crate::base::named::named;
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
        /// A time of day: its standardised value, and its place in the day.
        Time = (6, "time"),
        /// A number that is shifted and scaled, and no more. It may not be missing. Imported
        /// networks read their columns so.
        Linear = (7, "linear"),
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
    pub(super) name: &'a [u8],
    pub(super) position: usize,
    reading: Reading,
    pub(super) marks_missing: bool,
    pub(crate) rule: ColumnRule<'a>,
    pub(super) matching: Matching,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum ColumnRule<'a> {
    Skip,
    Linear(Standardiser),
    Number(Standardiser, Ramps<'a>),
    Date(Standardiser, DateFormat<'a>),
    Time(Standardiser, DateFormat<'a>),
    Category(Vocabulary<'a>),
}

/// How a column spells its dates or times.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum DateFormat<'a> {
    /// Any usual spelling. The training rows had none in which the order matters.
    Usual,
    /// Any usual spelling, with `01/02/2024` read in this order.
    Ordered(Order),
    /// As [`Moment::parse_as`] reads it.
    Pattern(&'a [u8]),
}

type PatternParser = fn(&str, &[u8]) -> Option<Moment>;

/// The readers of dates that a program has linked.
#[derive(Clone, Copy, Debug)]
pub(crate) struct DateParsers {
    pub usual: Option<fn(&str, Order) -> Option<Moment>>,
    pub by_pattern: Option<PatternParser>,
}

impl DateParsers {
    pub(super) const ALL: Self =
        Self { usual: Some(Moment::parse), by_pattern: Some(Moment::parse_as_or_iso) };
}

impl<'a> DateFormat<'a> {
    fn read(reader: &mut ByteReader<'a>) -> Result<Self, ModelError> {
        Ok(match reader.u8()? {
            0 => Self::Usual,
            1 => Self::Ordered(Order::MonthFirst),
            2 => Self::Ordered(Order::DayFirst),
            3 => Self::Pattern(reader.section()?),
            _ => return Err(ModelError::Malformed),
        })
    }

    pub(crate) fn parse(self, text: &str) -> Option<Moment> {
        self.parse_with(text, DateParsers::ALL)
    }

    fn parse_with(self, text: &str, parsers: DateParsers) -> Option<Moment> {
        match self {
            Self::Usual => parsers.usual?(text, Order::DayFirst),
            Self::Ordered(order) => parsers.usual?(text, order),
            Self::Pattern(pattern) => parsers.by_pattern?(text, pattern),
        }
    }
}

/// A time's value, and two waves for the day.
const TIME_WIDTH: usize = 3;

/// A date's age, and two waves each for the year, the week and the day.
const DATE_WIDTH: usize = 7;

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
        let categories = if let ColumnRule::Category(list) = self.rule { Some(list) } else { None };
        categories.into_iter().flat_map(Vocabulary::names)
    }

    /// Whether a feature of its own tells the network that the value is missing.
    pub fn marks_missing(&self) -> bool {
        self.marks_missing
    }

    pub(super) fn read(
        reader: &mut ByteReader<'a>,
        matching: Matching,
    ) -> Result<Self, ModelError> {
        let (name, position) = (reader.section()?, reader.count()?);
        let (reading, marks_missing) = (reader.choice()?, reader.flag()?);
        let rule = match reading {
            Reading::Number => {
                ColumnRule::Number(Standardiser::read(reader)?, Ramps::read(reader)?)
            }
            Reading::Linear => ColumnRule::Linear(Standardiser::read(reader)?),
            Reading::Date => {
                ColumnRule::Date(Standardiser::read(reader)?, DateFormat::read(reader)?)
            }
            Reading::Time => {
                ColumnRule::Time(Standardiser::read(reader)?, DateFormat::read(reader)?)
            }
            Reading::Category => ColumnRule::Category(Vocabulary::read(reader)?),
            Reading::Constant | Reading::Identifier | Reading::AmbiguousDate => ColumnRule::Skip,
        };
        Ok(Self { name, position, reading, marks_missing, rule, matching })
    }

    /// The number of features, without the mark for missing.
    pub(crate) fn width(&self) -> usize {
        match self.rule {
            ColumnRule::Skip => 0,
            ColumnRule::Linear(_) => 1,
            ColumnRule::Number(_, ramps) => 1 + ramps.len(),
            ColumnRule::Date(..) => DATE_WIDTH,
            ColumnRule::Time(..) => TIME_WIDTH,
            ColumnRule::Category(categories) => categories.len() + 1,
        }
    }

    /// The value's key, and whether it is missing. With exact text, `None` is a category.
    pub(crate) fn key(&self, field: Field<'_>) -> (Key, bool) {
        if self.matching == Matching::Exact && self.reading == Reading::Category {
            let key = Key::matching(field, Matching::Exact);
            return (key, key == Key::MISSING);
        }
        let key = Key::of(field);
        (key, !matches!(field, Field::Number(_)) && key.is_missing())
    }

    /// Writes the features over zeros, and tells whether the value is missing.
    pub(super) fn apply(
        &self,
        field: Field<'_>,
        column: usize,
        parsers: DateParsers,
        out: &mut [f32],
    ) -> Result<bool, InputError> {
        let mut set = |index: usize, value: f32| {
            if let Some(feature) = out.get_mut(index) {
                *feature = value;
            }
        };
        let (key, missing) = self.key(field);
        match (self.rule, field) {
            (ColumnRule::Skip, _) => {}
            (_, Field::Number(number)) if number.is_infinite() => {
                return Err(InputError::NotFinite { column });
            }
            (ColumnRule::Linear(_), _) if missing => return Err(InputError::NotFinite { column }),
            (ColumnRule::Linear(scale), Field::Number(number)) => {
                match ((number - scale.centre) * scale.factor) as f32 {
                    score if score.is_finite() => set(0, score),
                    _ => return Err(InputError::Overflow),
                }
            }
            (ColumnRule::Category(_), _) if missing && self.marks_missing => {}
            (ColumnRule::Category(list), _) => set(list.find(key).unwrap_or(list.len()), 1.0),
            (ColumnRule::Number(_, ramps), _) if missing => {
                (1..).zip(ramps.at(0.0)).for_each(|(at, ramp)| set(at, ramp))
            }
            _ if missing => {}
            (ColumnRule::Number(scale, ramps), Field::Number(number)) => {
                let score = scale.apply(number);
                set(0, score);
                (1..).zip(ramps.at(score)).for_each(|(at, ramp)| set(at, ramp));
            }
            (ColumnRule::Number(..) | ColumnRule::Linear(_), _) => {
                return Err(InputError::NotANumber { column });
            }
            (ColumnRule::Date(scale, format) | ColumnRule::Time(scale, format), _) => {
                let text = if let Field::Text(text) = field { text } else { "" };
                let moment =
                    format.parse_with(text, parsers).ok_or(InputError::NotADate { column })?;
                let is_time = self.reading == Reading::Time;
                set(0, scale.apply(if is_time { moment.second.into() } else { moment.days() }));
                // 400 years have 146,097 days.
                let year = (moment.day * 400, 146_097);
                let cycles = [year, (moment.day, 7), (moment.second, DAY)];
                let cycles = cycles.into_iter().skip(if is_time { 2 } else { 0 });
                for (cycle, (time, period)) in cycles.enumerate() {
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
            (Reading::Number | Reading::Linear, _) => f.write_str("number"),
            (Reading::Date, _) => f.write_str("date"),
            (Reading::Time, _) => f.write_str("time of day"),
            (Reading::Category, 1) => f.write_str("1 category"),
            (Reading::Category, count) => write!(f, "{count} categories"),
            (Reading::Constant, _) => f.write_str("skipped: constant"),
            (Reading::Identifier, _) => f.write_str("skipped: an ID or free text"),
            (Reading::AmbiguousDate, _) => f.write_str("skipped: day or month could come first"),
        }?;
        if let ColumnRule::Date(_, format) = self.rule {
            f.write_str(match format {
                DateFormat::Ordered(Order::DayFirst) => ", day first",
                DateFormat::Ordered(Order::MonthFirst) => ", month first",
                DateFormat::Pattern([b'%', b'y', ..]) => ", year first",
                DateFormat::Usual | DateFormat::Pattern(_) => "",
            })?;
        }
        f.write_str(if self.marks_missing { ", missing values marked" } else { "" })
    }
}
