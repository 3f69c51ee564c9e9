//! Looks at whole files for mistakes. It may refuse or warn, but nothing is fitted from it.

use super::cell::{Values, spelling};
use super::encoding::listed_labels;
use super::profile::{self, Dates, Tally, is_whole, names_an_id, tally};
use super::{Dataset, EncodingOptions, limits, listed, quoted};
use crate::error::{Error, ErrorKind, InputError, Result, bail};
use crate::preprocess::date::Order;
use crate::preprocess::key::Key;
use crate::preprocess::{Field, Outcome, Preprocess};
use alloc::collections::{BTreeMap, BTreeSet};
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::cmp::Reverse;

/// Checks rows before training on them, and returns warnings.
pub(crate) fn training(dataset: &Dataset, options: &EncodingOptions) -> Result<Vec<String>> {
    let mut warnings = Vec::new();
    let targets = targets(dataset)?;
    if options.regress {
        numeric_targets(dataset, &targets)?;
        if let [only] = &targets[..] {
            bail!(Data, "{}: the target is always {}", dataset.source(), only.name());
        }
    } else {
        check_classes(dataset, &targets, options, &mut warnings)?;
        warnings.extend(misspelt_label(dataset, &targets));
    }
    table_columns(dataset).try_for_each(|column| check_column(dataset, column, &mut warnings))?;
    warnings.extend(copies(dataset));
    Ok(warnings)
}

/// Warnings about the rows of a finished model's certificate. What training would refuse does not
/// matter here, and must not hide the signs of rows that are not independent.
pub(crate) fn certified_rows(dataset: &Dataset) -> Vec<String> {
    let mut warnings = Vec::new();
    table_columns(dataset).for_each(|column| _ = check_column(dataset, column, &mut warnings));
    warnings.extend(copies(dataset));
    warnings
}

fn table_columns(dataset: &Dataset) -> core::ops::Range<usize> {
    0..if dataset.image_shape().is_none() { dataset.columns() } else { 0 }
}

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
            "{}: {} counts the rows, which says nothing of a new one; leave it out with --ignore",
            dataset.source(),
            dataset.layout.describe(column)
        ),
    }
}

/// A warning that names the classes which the prior's rows did not hold.
pub(crate) fn missed_classes(dataset: &Dataset, outcome: &Outcome<'_>) -> Option<String> {
    let missed = unknown_labels(&targets(dataset).ok()?, outcome);
    (outcome.classes() > 0 && !missed.is_empty()).then(|| {
        format!(
            "the model has no class for {}, so {} rows count as errors; list all labels with \
             --classes",
            listed(missed.iter().map(Tally::name)),
            profile::rows(&missed)
        )
    })
}

/// A warning if a class has under a tenth of the rows, in a task with few enough classes for that
/// to be rare.
pub(crate) fn rare_class(dataset: &Dataset, outcome: &Outcome<'_>) -> Option<String> {
    let mut counts = alloc::vec![0; outcome.classes()];
    let classes = (0..dataset.len()).filter_map(|row| outcome.class_of(dataset.target(row)));
    classes.for_each(|class| counts[class] += 1);
    let (class, &count) = counts.iter().enumerate().min_by_key(|&(_, count)| count)?;
    let label = quoted(outcome.label(class)?);
    (count * counts.len().saturating_mul(2).max(10) < dataset.len()).then(|| {
        format!(
            "class {label} has only {:.1} % of the rows, so a model can miss it and still have a \
             low error; --per-class certifies each class",
            100.0 * count as f64 / dataset.len() as f64
        )
    })
}

/// Checks the targets of rows that a finished model is scored on, and returns warnings.
pub(crate) fn test_targets(dataset: &Dataset, outcome: &Outcome<'_>) -> Result<Vec<String>> {
    let targets = targets(dataset)?;
    if outcome.classes() == 0 {
        return numeric_targets(dataset, &targets).map(|()| Vec::new());
    }
    let (known, strangers): (Vec<&str>, _) = match outcome.positive() {
        Some(positive) => {
            let is_negative = |tally: &&Tally<'_>| outcome.class_of(tally.field) == Some(0);
            (positive.collect(), targets.iter().filter(is_negative).copied().collect())
        }
        None => {
            let labels = (0..outcome.classes()).filter_map(|class| outcome.label(class));
            (labels.collect(), unknown_labels(&targets, outcome))
        }
    };
    let known_bare: BTreeSet<Key> = known.iter().map(|name| bare(name)).collect();
    let misspelt = strangers.iter().find(|tally| known_bare.contains(&bare(&tally.name())));
    let mostly_new = outcome.positive().is_none() && profile::rows(&strangers) * 2 > dataset.len();
    if let Some(stranger) = misspelt.or(strangers.first().filter(|_| mostly_new)) {
        bail!(
            Data,
            "{}: training never saw the label {}; the model's labels are {}",
            target_place(dataset, stranger.first_row),
            quoted(&stranger.name()),
            listed(known)
        );
    }
    let warning = if outcome.positive().is_some() {
        let none = format!("no row has a positive label ({})", listed(known));
        (strangers.len() == targets.len()).then_some(none)
    } else {
        let (names, rows) = (listed(strangers.iter().map(Tally::name)), profile::rows(&strangers));
        (rows > 0).then(|| format!("training never saw {names}, so {rows} rows count as errors"))
    };
    Ok(warning.map(|warning| format!("{}: {warning}", dataset.source())).into_iter().collect())
}

/// Labels that differ only in a full stop or quotes are one class, misspelt.
fn bare(label: &str) -> Key {
    Key::of_text(label.trim_matches(['.', ';', ',', '\'', '"']))
}

/// A warning for the first label that looks like a slip for a commoner one.
fn misspelt_label(dataset: &Dataset, targets: &[Tally<'_>]) -> Option<String> {
    let mut commonest_first: Vec<_> = targets.iter().collect();
    commonest_first.sort_by_key(|tally| (Reverse(tally.count), tally.first_row));
    let mut spellings = BTreeMap::new();
    let slips = commonest_first.into_iter().filter_map(|tally| {
        let usual = *spellings.entry(bare(&tally.name())).or_insert(tally);
        (usual.first_row != tally.first_row).then_some((tally, usual))
    });
    let (slip, usual) = slips.min_by_key(|(slip, _)| slip.first_row)?;
    Some(format!(
        "{}: the label {} is not read as {}; correct it if they are one class",
        target_place(dataset, slip.first_row),
        quoted(&slip.name()),
        quoted(&usual.name())
    ))
}

impl Dataset {
    /// Words a model's refusal of one of these rows, with its file, line, column and value.
    pub(crate) fn explain(&self, row: usize, error: InputError) -> Error {
        let (column, wanted) = match error {
            InputError::NotFinite { column } => (column, "a finite number"),
            InputError::NotANumber { column } => (column, "a number"),
            InputError::NotADate { column } => (column, "a date as the model's data spelled them"),
            _ => return Error::from(error).at(self.place(row)),
        };
        if row >= self.len() || column >= self.columns() {
            return error.into();
        }
        let cause = match self.field(row, column) {
            Field::Missing => "the value is missing, and the model has no substitute".into(),
            field => format!("{} is not {wanted}", quoted(&spelling(field))),
        };
        Error::new(ErrorKind::Data, cause).at(self.cell_place(row, column))
    }
}

/// `None` if the targets are no column of a table.
fn target_column(dataset: &Dataset) -> Option<String> {
    (!dataset.layout.sources.is_empty()).then(|| dataset.layout.target.describe())
}

fn target_place(dataset: &Dataset, row: usize) -> String {
    let column = target_column(dataset).map(|column| format!(", {column}"));
    dataset.place(row) + &column.unwrap_or_default()
}

/// The distinct targets. Every row must have one.
fn targets(dataset: &Dataset) -> Result<Vec<Tally<'_>>> {
    if dataset.is_empty() {
        bail!(Data, "{}: there are no rows", dataset.source());
    }
    if !dataset.has_targets() && dataset.image_shape().is_some() {
        bail!(Data, "{}: the images have no labels; give them with --labels", dataset.source());
    }
    if !dataset.has_targets() {
        let name = dataset.layout.target_name().map(|name| format!(" {}", quoted(name)));
        bail!(Data, "{}: there is no target column{}", dataset.source(), name.unwrap_or_default());
    }
    let mut missing = (0..dataset.len()).filter(|&row| dataset.target(row) == Field::Missing);
    if let Some(row) = missing.next() {
        let (place, count) = (target_place(dataset, row), missing.count() + 1);
        bail!(Data, "{place}: the target is missing; fill in or remove such rows ({count} in all)");
    }
    Ok(tally((0..dataset.len()).map(|row| (row, dataset.target(row)))))
}

fn is_text(tally: &&Tally<'_>) -> bool {
    matches!(tally.field, Field::Text(_))
}

fn is_fraction(tally: &Tally<'_>) -> bool {
    matches!(tally.field, Field::Number(number) if !is_whole(number))
}

fn unknown_labels<'a>(targets: &[Tally<'a>], outcome: &Outcome<'_>) -> Vec<Tally<'a>> {
    targets.iter().filter(|tally| outcome.class_of(tally.field).is_none()).copied().collect()
}

fn numeric_targets(dataset: &Dataset, targets: &[Tally<'_>]) -> Result<()> {
    if let Some(word) = targets.iter().filter(is_text).min_by_key(|tally| tally.first_row) {
        let place = target_place(dataset, word.first_row);
        bail!(Data, "{place}: {} is not a number, which regression needs", quoted(&word.name()));
    }
    Ok(())
}

fn check_classes(
    dataset: &Dataset,
    targets: &[Tally<'_>],
    options: &EncodingOptions,
    warnings: &mut Vec<String>,
) -> Result<()> {
    let (source, names) = (dataset.source(), || listed(targets.iter().map(Tally::name)));
    if targets.len() == 1 {
        bail!(Data, "{source}: there is one class only: every label is {}", names());
    }
    let present: BTreeSet<Key> = targets.iter().map(|tally| Key::of(tally.field)).collect();
    let absent = |labels: &[(String, Key)]| -> Vec<String> {
        let absent = labels.iter().filter(|(_, key)| !present.contains(key));
        absent.map(|(name, _)| name.clone()).collect()
    };
    if let Some(labels) = &options.positive {
        let absent = absent(&listed_labels(labels, "--positive", 1)?);
        if !absent.is_empty() {
            bail!(Data, "{source}: no row has the label {}; there are {}", listed(absent), names());
        }
        if labels.len() == targets.len() {
            bail!(Data, "{source}: --positive lists every label, which leaves one class only");
        }
    } else if let Some(labels) = &options.classes {
        let absent = absent(&listed_labels(labels, "--classes", 2)?);
        let all_listed = labels.len() - absent.len() == targets.len();
        let message = format!("{source}: no row has the label {}", listed(&absent));
        if !absent.is_empty() && !all_listed {
            bail!(Data, "{message}; there are {}", names());
        }
        warnings.extend((!absent.is_empty()).then_some(message));
    } else {
        check_discrete(dataset, targets, warnings)?;
    }
    Ok(())
}

/// Refuses targets that are measurements or names, not classes.
fn check_discrete(
    dataset: &Dataset,
    targets: &[Tally<'_>],
    warnings: &mut Vec<String>,
) -> Result<()> {
    let (source, count, rows) = (dataset.source(), targets.len(), dataset.len());
    let target =
        target_column(dataset).map_or("the target".into(), |name| format!("the target, {name},"));
    let words: Vec<_> = targets.iter().filter(is_text).collect();
    let fractional = targets.iter().any(is_fraction);
    let sparse =
        count > limits::CLASSES || count > 20 && count * 5 > rows || count > 4 && count * 2 > rows;
    if words.len() * 2 < count && (sparse || fractional && count > 10) {
        bail!(
            Data,
            "{source}: {target} has {count} different numbers in {rows} rows; predict it with \
             --regress, list its classes with --classes, or choose another with --target"
        );
    }
    if count > limits::CLASSES || count > 20 && count * 2 > rows {
        bail!(
            Data,
            "{source}: {target} has {count} different labels in {rows} rows (the limit is {}); \
             choose another column with --target",
            limits::CLASSES.min(rows / 2)
        );
    }
    if let [word] = words[..]
        && word.count == 1
        && count > 2
    {
        let (place, word) = (target_place(dataset, word.first_row), quoted(&word.name()));
        bail!(Data, "{place}: {word} is the one word among numbers; correct it, or use --classes");
    }
    if words.is_empty() && (count > 30 || fractional && count > 2) {
        warnings.push(format!("the target's {count} numbers are read as classes; see --regress"));
    }
    Ok(())
}

fn check_column(dataset: &Dataset, column: usize, warnings: &mut Vec<String>) -> Result<()> {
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
    if let Some(word) = tallies.iter().find(is_text).filter(|_| numbers > 0 && !named_id) {
        let (word, place) = (quoted(&word.name()), dataset.place(word.first_row));
        warnings.push(format!(
            "{name} mixes numbers with text ({word} in {place}), so it is read as text"
        ));
    }
    match profile::dates(&tallies) {
        Dates::Ambiguous => warnings.push(format!(
            "{name} is skipped, as its dates could begin with the day or the month; write them as \
             2024-01-31"
        )),
        Dates::None if !dataset.has_groups() && tallies.len() * 10 < rows * 9 => {
            if named_id && tallies.len() > 2 || tallies.len() >= 20 && are_codes(&tallies) {
                warnings.push(format!(
                    "{name} looks like an ID, yet {rows} rows share {} values; if rows with the \
                     same value belong together, the certificate is false without --group",
                    tallies.len()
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
    let measured = usual.iter().filter(|tally| is_fraction(tally)).count() > 10;
    if few_cells || strays.len() <= 3 && usual.len() > 20 || measured && usual_rows * 3 > stray_rows
    {
        bail!(
            Data,
            "{}: {} is not a {kind} like {usual_rows} other values of the column; correct it, \
             leave it empty, or leave the column out with --ignore",
            dataset.cell_place(first.first_row, column),
            quoted(&first.name())
        );
    }
    Ok(())
}

/// A warning if over a tenth of the rows repeat an earlier one.
fn copies(dataset: &Dataset) -> Option<String> {
    if dataset.has_groups() {
        return None;
    }
    let mut fingerprints: Vec<u64> = dataset.row_fingerprints().collect();
    fingerprints.sort_unstable();
    fingerprints.dedup();
    let copies = dataset.len() - fingerprints.len();
    (copies * 10 > dataset.len()).then(|| {
        format!(
            "{copies} of {} rows are exact copies of others; unless they arose independently, the \
             certificate is false: remove them, or use --group",
            dataset.len()
        )
    })
}
