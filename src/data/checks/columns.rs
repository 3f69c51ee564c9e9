//! Mistakes in a table's inputs: stray cells, and columns that name or count the rows.

use crate::base::error::{Result, bail};
use crate::base::message::Setting;
use crate::base::warning::{Warning, warning};
use crate::data::cell::Values;
use crate::data::profile::{self, Dates, Tally, is_whole, names_an_id, tally};
use crate::data::{Dataset, quoted};
use crate::runtime::preprocess::date::Order;
use crate::runtime::preprocess::{Field, Preprocess};
use alloc::vec::Vec;

/// Refuses to learn from a column that counts the rows: in a sorted file it tells the target.
///
/// Skipping it here would make the preprocessing depend on the bound's rows.
pub(crate) fn row_numbers(dataset: &Dataset, preprocess: &Preprocess<'_>) -> Result<()> {
    const FEWEST_ROWS: usize = 8;
    let counts_rows = |column: usize| {
        let offset = |row: usize| Some(dataset.field(row, column).number()? - row as f64);
        dataset.len() >= FEWEST_ROWS
            && offset(0).is_some_and(is_whole)
            && (1..dataset.len()).all(|row| offset(row) == offset(0))
    };
    let mut columns = preprocess.columns().enumerate();
    match columns.find(|(at, column)| !column.reading().is_skipped() && counts_rows(*at)) {
        None => Ok(()),
        Some((column, _)) => bail!(
            Data,
            "{}: {} counts the rows, which says nothing of a new one; leave it out with {ignore}",
            dataset.source(),
            dataset.layout.describe(column),
            ignore = Setting("ignore")
        ),
    }
}

pub(super) fn check_column(
    dataset: &Dataset,
    column: usize,
    warnings: &mut Vec<Warning>,
) -> Result<()> {
    let fields = || (0..dataset.len()).map(|row| (row, dataset.field(row, column)));
    let has_text = matches!(dataset.values, Values::Cells(_))
        && fields().any(|(_, field)| matches!(field, Field::Text(_)));
    let named_id = names_an_id(&dataset.layout.source(column).name);
    if !has_text && !named_id {
        return Ok(());
    }
    let tallies = tally(fields());
    let (name, rows) = (dataset.layout.describe(column), profile::rows(&tallies));
    let is_number = |tally: &Tally<'_>| matches!(tally.field, Field::Number(_));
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
    match profile::dates(&tallies) {
        Dates::Ambiguous => warnings.push(warning!(
            AmbiguousDates,
            "{name} is skipped, as its dates could begin with the day or the month; write them as \
             2024-01-31"
        )),
        Dates::None if !dataset.has_groups() && tallies.len() * 10 < rows * 9 => {
            if named_id && tallies.len() > 2 || tallies.len() >= 20 && are_codes(&tallies) {
                warnings.push(warning!(
                    SharedId,
                    "{name} looks like an ID, yet {rows} rows share {} values; if rows with the \
                     same value belong together, the certificate is false without {group}",
                    tallies.len(),
                    group = Setting("group")
                ));
            }
        }
        Dates::None | Dates::Ordered(_) => {}
    }
    Ok(())
}

/// Whether every value ends in a digit, as `M07` and `patient-12` do.
fn are_codes(tallies: &[Tally<'_>]) -> bool {
    tallies.iter().all(|tally| tally.name().ends_with(|letter: char| letter.is_ascii_digit()))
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
             leave it empty, or leave the column out with {ignore}",
            dataset.cell_place(first.first_row, column),
            quoted(&first.name()),
            ignore = Setting("ignore")
        );
    }
    Ok(())
}
