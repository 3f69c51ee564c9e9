//! Finds where a text's table starts, and whether its first row holds names.

use super::dialect::{Sample, is_number, is_value};
use super::notes::{left_out, preamble, unit_rows};
use super::options::Options;
use super::record::Record;
use crate::base::error::Result;
use crate::base::message::Setting;
use crate::base::warning::{Warning, warning};
use crate::data::layout::{Header, name_key};
use crate::runtime::preprocess::key::Key;
use std::collections::BTreeSet;
use std::format;
use std::string::String;
use std::vec::Vec;

/// A header is looked for among this many records.
const TITLE_RECORDS: usize = 30;

/// The top of a table.
pub(super) struct Top {
    pub(super) header: Header,
    /// The last line before the rows.
    pub(super) last_line: u64,
    /// Columns that hold a row index.
    pub(super) index: Vec<usize>,
    /// Columns with no name, and no value in the sample.
    pub(super) empty: Vec<usize>,
    /// What was left out or guessed.
    pub(super) warnings: Vec<Warning>,
}

impl Top {
    pub(super) fn find(sample: &Sample, options: &Options) -> Result<Self> {
        match names(sample, options) {
            Some((names, last_line)) => {
                let units = unit_rows(sample, last_line, options);
                let last_line = units.last().map_or(last_line, |row| row.last_line());
                let warnings = left_out(&units, "units or notes under the header");
                Ok(Self { warnings, ..Self::named(sample, names, last_line) })
            }
            None => Self::unnamed(sample, options),
        }
    }

    fn named(sample: &Sample, mut names: Vec<String>, last_line: u64) -> Self {
        let rows: Vec<_> = sample.records.iter().filter(|record| record.line > last_line).collect();
        let filled = filled_columns(rows.iter().copied(), names.len());
        let (mut index, mut empty, mut leading) = (Vec::new(), Vec::new(), true);
        let any_name = names.iter().any(|name| !is_placeholder(name));
        for (column, name) in names.iter_mut().enumerate() {
            if name.is_empty() && !filled[column] {
                empty.push(column);
            } else if leading && any_name && is_placeholder(name) {
                index.push(column);
            } else {
                leading = false;
                if name.is_empty() {
                    *name = format!("column {}", column + 1);
                }
            }
        }
        while empty.last().is_some_and(|&last| last + 1 == names.len()) {
            empty.pop();
            names.pop();
        }
        Self { header: Header::named(names), last_line, index, empty, warnings: Vec::new() }
    }

    fn unnamed(sample: &Sample, options: &Options) -> Result<Self> {
        // Without a header, only a comment or a lone text above the rows can pass for a title.
        let is_title = |record: &&Record| {
            let is_lone_text = !record.cell(0).is_empty()
                && !is_number(record.cell(0))
                && record.cells().skip(1).all(str::is_empty);
            let is_prose = record.len() < sample.width && !record.cells().any(is_number);
            let may_be_row = record.len() == sample.width && options.layout.is_some();
            record.is_comment() || !may_be_row && (is_lone_text && sample.width > 1 || is_prose)
        };
        let is_padding =
            |record: &Record| options.layout.is_none() && record.cells().all(str::is_empty);
        let titles =
            sample.records.iter().take_while(|record| is_title(record) || is_padding(record));
        let last_line = titles.last().map_or(sample.declaration_lines, Record::last_line);
        let notes = preamble(sample, last_line);
        let last_line = notes.last().map_or(last_line, |note| note.last_line());
        let mut warnings = left_out(&notes, "notes above the table");
        let rows = sample.records.iter().filter(|record| record.line > last_line);
        let first_row = rows.clone().next().filter(|row| counts_columns(row.cells()));
        warnings.extend(first_row.filter(|_| options.hints.header.is_none()).map(|row| {
            warning!(
                AmbiguousFile,
                "line {} counts up from 0 as a header may, and is read as a row; settle that with \
                 {header} yes or {header} no",
                row.line,
                header = Setting("header")
            )
        }));
        let filled = filled_columns(rows, sample.width);
        let (first, last) = (filled.iter().position(|&f| f), filled.iter().rposition(|&f| f));
        let (width, empty) = match (first, last, &options.layout) {
            // Where the count fits a model, an empty column is a missing value.
            (_, _, Some(layout)) if layout.takes(sample.width) => (sample.width, Vec::new()),
            (Some(first), Some(last), _) => (last + 1, (0..first).collect()),
            _ => (sample.width, Vec::new()),
        };
        Ok(Self { header: Header::unnamed(width)?, last_line, index: Vec::new(), empty, warnings })
    }
}

/// Whether the cells are 0, 1, 2 and so on, as pandas names columns.
fn counts_columns<'c>(cells: impl Iterator<Item = &'c str>) -> bool {
    let mut count = 0;
    cells.enumerate().all(|(column, cell)| {
        count += 1;
        cell.parse() == Ok(column)
    }) && count >= 3
}

/// Whether a row has a number that lies beyond all those of many rows below it.
fn is_beyond(first: &[String], rows: &[Record]) -> bool {
    let is_outside = |(column, cell): (usize, &String)| {
        let Ok(number) = cell.parse::<f64>() else { return false };
        let below = || rows.iter().filter_map(|row| row.cell(column).parse::<f64>().ok());
        below().count() >= 50
            && (below().all(|other| other < number) || below().all(|other| other > number))
    };
    first.iter().enumerate().any(is_outside)
}

/// Whether a row has all the names that a model needs, in their order. They may be numbers.
fn has_names_of_model(record: &Record, options: &Options) -> bool {
    options.layout.as_ref().filter(|layout| layout.is_named()).is_some_and(|layout| {
        let mut cells = record.cells();
        let mut needed = layout.sources.iter().filter(|source| !source.optional);
        needed.all(|source| cells.any(|cell| cell == source.name))
    })
}

/// What pandas and R call a column that had no name.
fn is_placeholder(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let digits = name.strip_prefix("unnamed: ").or(name.strip_prefix("...")).unwrap_or("x");
    name.is_empty() || digits.parse::<f64>().is_ok()
}

fn filled_columns<'a>(records: impl Iterator<Item = &'a Record>, width: usize) -> Vec<bool> {
    let mut filled = std::vec![false; width];
    for record in records {
        filled.iter_mut().zip(record.cells()).for_each(|(any, cell)| *any |= !cell.is_empty());
    }
    filled
}

/// The header's names, one for each column, and its last line.
fn names(sample: &Sample, options: &Options) -> Option<(Vec<String>, u64)> {
    if options.hints.header == Some(false) {
        return None;
    }
    let Sample { records, width, .. } = sample;
    let filled = filled_columns(records.iter().filter(|record| record.len() == *width), *width);
    let used = filled.iter().filter(|&&filled| filled).count();
    let first_used = filled.iter().position(|&filled| filled)?;
    let wanted = wanted_names(options);
    let wanted_in =
        |record: &Record| record.cells().filter(|cell| wanted.contains(&name_key(cell))).count();
    let has_wanted = |record: &Record| wanted_in(record) > 0;
    let is_header = |first: &[String], rows: &[Record]| is_header(first, rows, options);
    let top = || records.iter().enumerate().take(TITLE_RECORDS).filter(|(_, r)| !r.is_comment());
    // A title fills few cells. A header fills nearly all, but for that over an index.
    let count = |record: &Record| record.cells().filter(|cell| !cell.is_empty()).count();
    let is_full = |record: &Record| {
        let count = count(record);
        let lacks_index = count + 1 == used && (record.cell(first_used).is_empty() || count > 1);
        record.len() + 1 >= *width
            && count > 0
            && (count >= used || lacks_index || count > 2 && count * 2 > used)
    };
    let (mut at, mut record) = top().find(|(_, record)| is_full(record))?;
    // A title can have nearly as many cells as the table has columns.
    let is_top = |at: usize| {
        records[at].len() == *width && is_header(&cells(&records[at]), &records[at + 1..])
    };
    for (next_at, next) in top().skip_while(move |&(other, _)| other <= at).take(8) {
        let is_better = if has_wanted(record) || has_wanted(next) {
            wanted_in(next) >= wanted_in(record)
                && next.len() == *width
                && (!has_wanted(record) || record.len() != *width)
        } else {
            let has_index = record.cell(first_used).is_empty();
            let is_fuller = record.len() != *width || count(next) > count(record);
            is_fuller && is_top(next_at) && !(has_index && is_top(at))
        };
        if is_better {
            (at, record) = (next_at, next);
        }
    }

    let (mut names, rows) = (cells(record), &records[at + 1..]);
    if names.len() + 1 == *width {
        // Either each row ends in a delimiter, or R has left out the name of its row names.
        let mut seen = BTreeSet::new();
        let has_row_names = filled[width - 1] && rows.iter().all(|row| seen.insert(row.cell(0)));
        if has_row_names && *width > 2 {
            names.insert(0, String::new());
        }
    }

    let is_numbered =
        counts_columns(record.cells()) && options.layout.is_none() && is_beyond(&names, rows);
    let is_known = options.hints.header == Some(true) || has_names_of_model(record, options);
    if is_known
        || is_numbered
        || has_wanted(record)
        || is_header(&names, rows)
        || !rows_can_tell(rows, options, &names)
    {
        return Some((names, record.last_line()));
    }

    // NumPy writes its header as a comment.
    let comment = records[..at].last().filter(|record| record.is_comment())?;
    let mut bare = Record::new(comment.text.trim_start_matches('#'), comment.line);
    bare.split(sample.delimiter, |_| Ok(false)).ok()?;
    (bare.len() == *width && is_header(&cells(&bare), &records[at..]))
        .then(|| (cells(&bare), bare.line))
}

fn cells(record: &Record) -> Vec<String> {
    record.cells().map(String::from).collect()
}

/// Column names that the caller or the model expects. Numbers prove nothing.
fn wanted_names(options: &Options) -> BTreeSet<Key> {
    let given = options
        .hints
        .target
        .iter()
        .chain(&options.hints.group)
        .chain(&options.hints.subgroups)
        .chain(&options.ignore)
        .chain(options.columns.iter().map(|(name, _)| name))
        .map(String::as_str);
    let stored =
        options.layout.iter().flat_map(|layout| layout.names().chain(layout.target_name()));
    given.chain(stored).filter(|name| !is_number(name)).map(name_key).collect()
}

/// False for a table of words only, none of which repeats the first row's: most have a header.
/// For a model, which knows its names, such a first row is a row.
fn rows_can_tell(rows: &[Record], options: &Options, first: &[String]) -> bool {
    let repeats = |(column, name): (usize, &String)| {
        let key = Key::of_text(name);
        !name.is_empty() && rows.iter().any(|row| Key::of_text(row.cell(column)) == key)
    };
    options.layout.is_some()
        || first.iter().any(|name| is_value(name))
        || first.iter().enumerate().any(repeats)
}

/// Lets each column vote on whether its first cell is unlike those below.
fn is_header(first: &[String], rows: &[Record], options: &Options) -> bool {
    let rows = &rows[..rows.len().min(200)];
    // Numbers that count up are names too: pandas' 0, 1, 2, or years.
    let numbers: Vec<_> =
        first.iter().filter(|cell| is_number(cell)).map(|c| c.parse::<u32>().ok()).collect();
    let follows = |pair: &[Option<u32>]| {
        pair[0].is_some() && pair[0] == pair[1].and_then(|n| n.checked_sub(1))
    };
    let counts_up = numbers.len() > 1 && numbers.windows(2).all(follows);
    let (mut for_header, mut for_row, mut over_fractions) = (0, 0, 0);
    for (column, name) in
        first.iter().enumerate().filter(|(_, name)| !Key::of_text(name).is_missing())
    {
        let below = rows.iter().map(|row| row.cell(column));
        let below: Vec<_> = below.filter(|cell| !Key::of_text(cell).is_missing()).collect();
        if counts_up && is_number(name) {
            let fractions = below.iter().filter(|cell| cell.parse::<i64>().is_err()).count();
            over_fractions += usize::from(fractions * 10 > below.len() * 9);
        } else if is_value(name) {
            for_row += 2;
        } else if below.iter().filter(|cell| is_value(cell)).count() * 2 > below.len() {
            for_header += 3;
        } else {
            let distinct: BTreeSet<Key> = below.iter().map(|cell| Key::of_text(cell)).collect();
            if distinct.contains(&Key::of_text(name)) {
                for_row += 2;
            } else if !below.is_empty() && distinct.len() * 2 <= below.len() {
                // A model knows its names, so for one this is just a rare category: a row to keep.
                for_header += usize::from(options.layout.is_none());
            }
        }
    }
    let is_pandas = counts_up && numbers[0] == Some(0) && (over_fractions > 1 || numbers.len() > 5);
    for_header + 3 * usize::from(is_pandas) > for_row
}
