//! Recognises how a column spells its dates or times.

use super::conventions::{ColumnKind, Conventions};
use super::profile::Tally;
use crate::runtime::preprocess::column::DateFormat;
use crate::runtime::preprocess::date::{Moment, Order};
use crate::runtime::preprocess::key::{Key, Matching};
use crate::runtime::preprocess::{Field, Reading};
use alloc::collections::BTreeSet;
use alloc::vec::Vec;

/// A time of day alone: a pattern without an hour may be followed by a time.
const CLOCK: &[u8] = b"";

/// Spellings that have one meaning, beside those of [`Moment::parse`].
const PATTERNS: [&str; 15] = [
    "%Y-%m-%d-",
    "%Y-%m-%d_",
    "%Y-%m-%d_%H-%M-%S",
    "%Y-%m-%d-%H-%M-%S",
    "%Y:%m:%d",
    "%Y-%m",
    "%Y%m%d:%H%M",
    "%Y%m%d ",
    "%Y%m%dT%H%M%S%z",
    "%Y%m%d_%H%M%S",
    "%Y%m%d-%H%M%S",
    "%d/%b/%Y:",
    "%d%b%Y",
    "%a %b %d %H:%M:%S %Y",
    "%a, %d %b %Y",
];

/// Spellings that are numbers, unless the column is declared to hold dates.
const DIGIT_PATTERNS: [&str; 3] = ["%Y%m%d", "%Y%m%d%H%M", "%Y%m%d%H%M%S"];

const SHORT_YEAR_FIRST: [&str; 3] = ["%y/%m/%d", "%y-%m-%d", "%y.%m.%d"];

/// What a column's values say about dates.
#[derive(Clone, Copy)]
pub(super) enum Dates<'a> {
    None,
    /// All are dates in more than one order of day, month and year, but not the same dates.
    Ambiguous,
    /// The reading is that of dates or of times.
    Spelt(Reading, DateFormat<'a>),
}

/// A date in a usual spelling, with the day first if it can be, or a time of day.
pub(super) fn usual(text: &str) -> Option<Moment> {
    let orders = [Order::DayFirst, Order::MonthFirst];
    orders.into_iter().find_map(|order| Moment::parse(text, order)).or_else(|| time_of_day(text))
}

/// `9:05` is a time, and `3:2` a score.
pub(super) fn time_of_day(text: &str) -> Option<Moment> {
    match text.as_bytes() {
        [_, b':', _, b'0'..=b'9', ..] | [_, _, b':', _, b'0'..=b'9', ..] => {
            Moment::parse_as(text, CLOCK)
        }
        _ => None,
    }
}

/// Looks at the distinct values of one input. A declared format is taken at its word.
pub(super) fn recognise<'a>(
    tallies: &[Tally<'_>],
    conventions: &'a Conventions,
    input: usize,
) -> Dates<'a> {
    let kind = conventions.kinds.get(&input);
    match kind {
        Some(ColumnKind::Date(Some(format))) => {
            let has_date = format
                .split('%')
                .skip(1)
                .any(|field| field.starts_with(['Y', 'y', 'm', 'b', 'B', 'd', 'j']));
            let reading = if has_date { Reading::Date } else { Reading::Time };
            return Dates::Spelt(reading, DateFormat::Pattern(format.as_bytes()));
        }
        Some(ColumnKind::Number | ColumnKind::Category) => return Dates::None,
        Some(ColumnKind::Date(None)) | None => {}
    }
    let text =
        |tally: &Tally<'_>| matches!(tally.field, Field::Text(text) if time_of_day(text).is_some());
    let usual = usual_order(tallies, conventions.is_format_1);
    if conventions.is_format_1 {
        return usual;
    }
    let by = |pattern: &'static str| {
        let moments = moments(tallies, |text| Moment::parse_as(text, pattern.as_bytes()))?;
        Some((Dates::Spelt(Reading::Date, DateFormat::Pattern(pattern.as_bytes())), moments))
    };
    if let Some((year_first, moments)) = SHORT_YEAR_FIRST.into_iter().find_map(by) {
        return match (usual, begins_with_year(tallies, &moments)) {
            (Dates::None, _) | (_, Some(true)) => year_first,
            (_, Some(false)) => usual,
            (_, None) => Dates::Ambiguous,
        };
    }
    if !matches!(usual, Dates::None) {
        return usual;
    }
    if tallies.iter().all(text) {
        return Dates::Spelt(Reading::Time, DateFormat::Pattern(CLOCK));
    }
    // Codes such as 4711-03 have the shape of dates, but not their years.
    let is_recent = |moment: &Moment| (1850 * 365..2150 * 365).contains(&moment.day);
    let patterns =
        PATTERNS.into_iter().chain(DIGIT_PATTERNS.into_iter().filter(|_| kind.is_some()));
    let mut fitting = patterns.filter_map(by).filter(|(_, moments)| moments.iter().all(is_recent));
    fitting.next().map_or(Dates::None, |(dates, _)| dates)
}

/// `None` unless every value is a date.
fn moments(tallies: &[Tally<'_>], parse: impl Fn(&str) -> Option<Moment>) -> Option<Vec<Moment>> {
    let moment =
        |tally: &Tally<'_>| if let Field::Text(text) = tally.field { parse(text) } else { None };
    tallies.iter().map(moment).collect()
}

fn in_order(tallies: &[Tally<'_>], order: Order) -> Option<Vec<Moment>> {
    moments(tallies, |text| Moment::parse(text, order))
}

fn usual_order(tallies: &[Tally<'_>], is_format_1: bool) -> Dates<'static> {
    let format = match (in_order(tallies, Order::DayFirst), in_order(tallies, Order::MonthFirst)) {
        (None, None) => return Dates::None,
        (Some(by_day), Some(by_month)) if by_day != by_month => return Dates::Ambiguous,
        (Some(_), None) if !is_format_1 => DateFormat::Ordered(Order::DayFirst),
        (Some(_), _) => DateFormat::Usual,
        (None, Some(_)) => DateFormat::Ordered(Order::MonthFirst),
    };
    Dates::Spelt(Reading::Date, format)
}

/// For dates such as `23/03/18`: the day is the end that runs through a month, or that makes the
/// dates follow each other. `None` if neither end does.
fn begins_with_year(tallies: &[Tally<'_>], year_first: &[Moment]) -> Option<bool> {
    let distinct = |part: usize| {
        let of = |tally: &Tally<'_>| {
            tally.name().split(|c: char| !c.is_ascii_digit()).nth(part)?.parse::<u8>().ok()
        };
        tallies.iter().filter_map(of).collect::<BTreeSet<_>>().len()
    };
    let runs_through =
        |days: usize, years: usize| days >= 16.max(2 * years) || days >= 28 && years < 28;
    let (first, last) = (distinct(0), distinct(2));
    if runs_through(last, first) || runs_through(first, last) {
        return Some(last > first);
    }
    let is_dense = |moments: &[Moment]| {
        let days: BTreeSet<u32> = moments.iter().map(|moment| moment.day).collect();
        let span = days.last().zip(days.first()).map_or(0, |(last, first)| last - first + 1);
        days.len() * 3 >= span as usize * 2
    };
    let orders = [Order::DayFirst, Order::MonthFirst];
    let year_last =
        orders.iter().any(|&order| in_order(tallies, order).is_some_and(|all| is_dense(&all)));
    (is_dense(year_first) != year_last).then_some(!year_last)
}

impl Conventions {
    /// Exact text keeps marks such as `NA`, which may be categories. This blanks them in a column
    /// that has no other words, or whose other values are dates.
    pub(super) fn blank_marks(&self, input: usize, fields: &mut [Field<'_>]) {
        let kind = self.kinds.get(&input);
        if self.matching == Matching::Folded || kind == Some(&ColumnKind::Category) {
            return;
        }
        let is_mark = |field: &Field<'_>| Key::of(*field).is_missing();
        let is_value = |field: &Field<'_>| match field {
            Field::Text(text) => usual(text).is_some(),
            _ => true,
        };
        let mut others = fields.iter().filter(|field| !is_mark(field)).peekable();
        if kind.is_some() || others.peek().is_some() && others.all(is_value) {
            fields.iter_mut().filter(|field| is_mark(field)).for_each(|f| *f = Field::Missing);
        }
    }
}
