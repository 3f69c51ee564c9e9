//! Mistakes in a table's inputs: stray cells, and columns that name or count the rows.

use super::spelling::merged_categories;
use crate::base::error::{Result, bail};
use crate::base::message::Setting;
use crate::base::warning::{Warning, warning};
use crate::data::dates::{self, Dates};
use crate::data::profile::{self, Tally, is_whole, names_an_id, tally_as};
use crate::data::values::Cells;
use crate::data::{ColumnKind, Dataset, quoted};
use crate::runtime::preprocess::date::Order;
use crate::runtime::preprocess::{Column, Field, Preprocess, Reading};
use alloc::collections::BTreeSet;
use alloc::vec::Vec;

/// Refuses to learn from a column that counts the rows: in a sorted file it tells the target.
///
/// Skipping it here would make the preprocessing depend on the bound's rows.
pub(crate) fn row_numbers(dataset: &Dataset, preprocess: &Preprocess<'_>) -> Result<()> {
    const FEWEST_ROWS: usize = 8;
    let counts_rows = |column: usize| {
        let offset = |row: usize| Some(dataset.field(row, column).number()? - row as f64);
        dataset.len() >= FEWEST_ROWS
            && !dataset.layout.conventions.kinds.contains_key(&column)
            && offset(0).is_some_and(is_whole)
            && (1..dataset.len()).all(|row| offset(row) == offset(0))
    };
    let mut columns = preprocess.columns().enumerate();
    match columns.find(|(at, column)| !column.reading().is_skipped() && counts_rows(*at)) {
        None => Ok(()),
        Some((column, _)) => bail!(
            Data,
            "{}: {} counts the rows, which says nothing of a new one; leave it out with {ignore}, \
             or keep it with {keep} NAME=number",
            dataset.source(),
            dataset.layout.describe(column),
            keep = Setting("column"),
            ignore = Setting("ignore")
        ),
    }
}

/// A warning for each column that the preprocessing skips, though it may be a quantity or a time.
pub(crate) fn skipped_columns(dataset: &Dataset, preprocess: &Preprocess<'_>) -> Vec<Warning> {
    let keep = Setting("column");
    let warn = |(input, column): (usize, Column<'_>)| {
        if !column.reading().is_skipped() || names_an_id(column.name()) {
            return None;
        }
        let name = dataset.layout.describe(input);
        let first = (0..dataset.len())
            .map(|row| dataset.field(row, input))
            .find(|&f| f != Field::Missing)?;
        match (column.reading(), first) {
            (Reading::AmbiguousDate, _) => Some(warning!(
                AmbiguousDates,
                "{name} is skipped, as its dates could begin with the day or the month, or a short \
                 year; write them as 2024-01-31, or state their format, as in {keep} NAME=date:%d/%m/%Y"
            )),
            (Reading::Identifier, Field::Number(_)) => Some(warning!(
                SkippedColumn,
                "{name} is skipped as an ID, since its whole numbers never repeat; if it is a \
                 quantity, keep it with {keep} NAME=number"
            )),
            (Reading::Identifier, Field::Text(text)) if is_like_a_time(text) => Some(warning!(
                SkippedColumn,
                "{name} is skipped, as {} is in no known format of dates; if it is one, state the \
                 format, as in {keep} NAME=date:%Y%m%d-%H%M",
                quoted(text)
            )),
            _ => None,
        }
    };
    preprocess.columns().enumerate().filter_map(warn).collect()
}

/// Mostly digits, with a colon between two of them, or with a year in front of a mark.
fn is_like_a_time(text: &str) -> bool {
    let bytes = text.as_bytes();
    let digits = bytes.iter().filter(|byte| byte.is_ascii_digit()).count();
    let has_clock = bytes.windows(3).any(|three| matches!(three, [b'0'..=b'9', b':', b'0'..=b'9']));
    let has_year = text.starts_with("19") || text.starts_with("20");
    digits * 2 > bytes.len() && digits < bytes.len() && (has_clock || has_year)
}

pub(super) fn check_column(
    dataset: &Dataset,
    column: usize,
    warnings: &mut Vec<Warning>,
) -> Result<()> {
    let fields = || (0..dataset.len()).map(|row| (row, dataset.field(row, column)));
    let has_text = matches!(dataset.values, Cells::Mixed(_))
        && fields().any(|(_, field)| matches!(field, Field::Text(_)));
    let named_id = names_an_id(&dataset.layout.source(column).name);
    if !has_text && !named_id {
        return Ok(());
    }
    let conventions = &dataset.layout.conventions;
    let mut fields: Vec<_> = fields().map(|(_, field)| field).collect();
    conventions.blank_marks(column, &mut fields);
    let tallies = tally_as(fields.into_iter().enumerate(), conventions.matching);
    let (name, rows) = (dataset.layout.describe(column), profile::rows(&tallies));
    let is_number = |tally: &Tally<'_>| matches!(tally.field, Field::Number(_));
    let dates = dates::recognise(&tallies, conventions, column);
    if matches!(dates, Dates::None) && tallies.len() * 10 < rows * 9 {
        warnings.extend(merged_categories(dataset, column));
    }
    if let Some(kind) = conventions.kinds.get(&column) {
        let is_stray = |tally: &&Tally<'_>| match (kind, dates) {
            (ColumnKind::Number, _) => !is_number(tally),
            (_, Dates::Spelt(_, format)) => format.parse(&tally.name()).is_none(),
            _ => false,
        };
        if let Some(stray) = tallies.iter().filter(is_stray).min_by_key(|tally| tally.first_row) {
            bail!(
                Data,
                "{}: {} is not a {kind}, as the column was declared; correct it, or list it in {missing}",
                dataset.cell_place(stray.first_row, column),
                quoted(&stray.name()),
                missing = Setting("missing")
            );
        }
        return Ok(());
    }
    if !matches!(dates, Dates::None) {
        return Ok(());
    }
    refuse_strays(dataset, column, &tallies, "number", is_number)?;
    let fitting = |order| profile::rows(tallies.iter().filter(|t| t.moment(order).is_some()));
    let day_first = fitting(Order::DayFirst) >= fitting(Order::MonthFirst);
    let order = if day_first { Order::DayFirst } else { Order::MonthFirst };
    refuse_strays(dataset, column, &tallies, "date", |tally| tally.moment(order).is_some())?;

    let numbers = profile::rows(tallies.iter().filter(|tally| is_number(tally)));
    if let Some(word) =
        tallies.iter().find(|tally| tally.is_text()).filter(|_| numbers > 0 && !named_id)
    {
        let (word, place) = (quoted(&word.name()), dataset.place(word.first_row));
        warnings.push(warning!(
            MixedColumn,
            "{name} mixes numbers with text ({word} in {place}), so it is read as text"
        ));
    }
    let is_id = named_id && tallies.len() > 2
        || tallies.len() >= 20
            && are_codes(&tallies)
            && !names_a_period(&dataset.layout.source(column).name);
    if is_id && !dataset.has_groups() && tallies.len() * 10 < rows * 9 {
        warnings.push(warning!(
            SharedId,
            "{name} looks like an ID, yet {rows} rows share {} values; if rows with the same value \
             belong together, the certificate is false without {group}",
            tallies.len(),
            group = Setting("group")
        ));
    }
    Ok(())
}

/// Whether every value ends in a digit, as `M07` and `patient-12` do, and is no time such as `24:00`.
/// Grades such as `A1` to `G5` are no codes: their numbers are too few to count anything.
fn are_codes(tallies: &[Tally<'_>]) -> bool {
    const FEWEST_NUMBERS: usize = 10;
    let is_code = |name: &str| name.ends_with(|letter: char| letter.is_ascii_digit());
    let is_hour = |name: &str| name.len() <= 8 && name.contains(':') && is_like_a_time(name);
    let names: Vec<_> = tallies.iter().map(Tally::name).collect();
    let numbers = names.iter().map(|name| name.rsplit(|it: char| !it.is_ascii_digit()).next());
    names.iter().all(|name| is_code(name) && !is_hour(name))
        && numbers.collect::<BTreeSet<_>>().len() >= FEWEST_NUMBERS
}

/// Whether a name is `hour`, `Week of year` or the like, whose values recur by the calendar.
fn names_a_period(name: &str) -> bool {
    const PERIODS: [&str; 7] = ["minute", "hour", "time", "week", "month", "quarter", "year"];
    let mut words = name.split(|letter: char| !letter.is_alphabetic());
    words.any(|word| PERIODS.iter().any(|period| word.eq_ignore_ascii_case(period)))
}

/// Refuses a column that is of one kind but for a few cells or a few words, or that mixes
/// measurements with words.
fn refuse_strays(
    dataset: &Dataset,
    column: usize,
    tallies: &[Tally<'_>],
    kind: &str,
    belongs: impl Fn(&Tally<'_>) -> bool,
) -> Result<()> {
    let (usual, strays): (Vec<&Tally<'_>>, Vec<_>) =
        tallies.iter().partition(|tally| belongs(tally));
    let Some(first) = strays.iter().min_by_key(|tally| tally.first_row) else { return Ok(()) };
    let (usual_rows, stray_rows) = (profile::rows(usual.clone()), profile::rows(strays.clone()));
    let few_cells = stray_rows == 1 && usual_rows > 1 || stray_rows * 20 <= usual_rows;
    let measured = usual.iter().filter(|tally| tally.is_fraction()).count() > 10;
    if few_cells || strays.len() <= 3 && usual.len() > 20 || measured && usual_rows * 3 > stray_rows
    {
        bail!(
            Data,
            "{}: {} is not a {kind} like {usual_rows} other values of the column; correct it, \
             leave it empty, list it in {missing}, or leave the column out with {ignore}",
            dataset.cell_place(first.first_row, column),
            quoted(&first.name()),
            missing = Setting("missing"),
            ignore = Setting("ignore")
        );
    }
    Ok(())
}
