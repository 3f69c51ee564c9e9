//! Finds the lines at the top of a table that are neither its header nor its rows.

use super::dialect::{Sample, is_value};
use super::options::Options;
use super::record::Record;
use crate::base::warning::{Warning, warning};
use crate::runtime::preprocess::key::Key;
use std::format;
use std::vec::Vec;

const MOST_NOTES: usize = 30;

/// A warning that names these lines, if there are any.
pub(super) fn left_out(records: &[&Record], what: &str) -> Vec<Warning> {
    let lines = match records {
        [] => return Vec::new(),
        [only] => format!("line {} is", only.line),
        [first, .., last] => format!("lines {} to {} are", first.line, last.last_line()),
    };
    std::vec![warning!(SkippedRows, "{lines} left out as {what}")]
}

/// The rows under a header that have words where the table has numbers, as loggers write units.
pub(super) fn unit_rows<'s>(
    sample: &'s Sample,
    header_line: u64,
    options: &Options,
) -> Vec<&'s Record> {
    const MOST: usize = 3;
    let rows: Vec<_> = sample.records.iter().filter(|record| record.line > header_line).collect();
    let has_no_value = |row: &&&Record| !row.cells().any(is_value) && !row.is_comment();
    let (top, below) = rows.split_at(rows.iter().take(MOST).take_while(has_no_value).count());
    if top.is_empty() || below.len() < 2 || sample.width < 2 || options.is_format_1() {
        return Vec::new();
    }
    let below = &below[..below.len().min(200)];
    let is_units = |row: &&&Record| {
        let (mut of_values, mut words) = (0, 0);
        for (column, cell) in row.cells().enumerate() {
            let cells = || below.iter().map(|row| row.cell(column));
            let is_word = !Key::of_text(cell).is_missing();
            if cells().filter(|cell| is_value(cell)).count() * 2 > below.len() {
                (of_values, words) = (of_values + 1, words + usize::from(is_word));
            } else if is_word && cells().any(|other| other == cell) {
                return false;
            }
        }
        words >= 2 || words == 1 && of_values <= 2
    };
    top.iter().take_while(is_units).copied().collect()
}

/// The lines of another width, with words in them, that stand above a table of numbers.
pub(super) fn preamble(sample: &Sample, after_line: u64) -> Vec<&Record> {
    let rows: Vec<_> = sample.records.iter().filter(|record| record.line > after_line).collect();
    let has_word =
        |row: &&Record| row.cells().any(|cell| !is_value(cell) && !Key::of_text(cell).is_missing());
    let count = rows
        .iter()
        .take(MOST_NOTES)
        .take_while(|row| row.len() != sample.width && has_word(row))
        .count();
    if rows[count..].iter().take(20).any(has_word) { Vec::new() } else { rows[..count].into() }
}
