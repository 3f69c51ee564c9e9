//! Recognises the delimiter and the decimal mark from the first lines of a text.

use super::number::{Marks, Parsed, shows_decimal_comma};
use super::record::{Delimiter, Record, Split};
use std::collections::{BTreeMap, VecDeque};
use std::string::String;
use std::vec::Vec;

/// The first records of a text, cut by one delimiter.
pub(super) struct Sample {
    pub(super) delimiter: Delimiter,
    /// Without blank lines.
    pub(super) records: Vec<Record>,
    /// The commonest number of cells.
    pub(super) width: usize,
    /// 1 if a first line declares the delimiter, else 0.
    pub(super) declaration_lines: u64,
    /// How many records have that number.
    agreeing: usize,
}

impl Sample {
    /// Cuts the lines by the delimiter that makes them most like a table.
    pub(super) fn recognise(lines: &VecDeque<String>) -> Self {
        if let Some(mark) = lines.front().and_then(|line| declared_mark(line)) {
            return Self::cut(lines, Delimiter::Mark(mark));
        }
        // On a tie the last wins: commas also occur in numbers and in text.
        let marks = b",|;\t"
            .iter()
            .filter(|&&mark| lines.iter().any(|line| line.contains(char::from(mark))));
        let samples =
            marks.map(|&mark| Self::cut(lines, Delimiter::Mark(mark))).filter(Self::is_table);
        let marked = samples.max_by_key(|sample| (sample.agreeing, sample.numbers()));
        let blanks = Some(Self::cut(lines, Delimiter::Blanks)).filter(Self::is_table);
        match (marked, blanks) {
            (Some(marked), Some(blanks)) if blanks.beats(&marked) => blanks,
            (Some(sample), _) | (None, Some(sample)) => sample,
            (None, None) => Self::cut(lines, Delimiter::None),
        }
    }

    pub(super) fn cut(lines: &VecDeque<String>, delimiter: Delimiter) -> Self {
        let mut records = Vec::new();
        let declaration_lines = lines.front().and_then(|line| declared_mark(line)).is_some().into();
        let mut rest = lines.iter().zip(1..).skip(declaration_lines as usize);
        while let Some((line, number)) = rest.next() {
            let mut record = Record::new(line, number);
            let split = record.split(delimiter, |line| {
                Ok(rest.next().map(|(next, _)| line.clone_from(next)).is_some())
            });

            if matches!(split, Ok(Split::Done | Split::TooWide)) && !record.is_blank() {
                records.push(record);
            }
        }
        let mut counts = BTreeMap::new();
        for record in records.iter().filter(|record| record.len() > 1 && !record.is_comment()) {
            *counts.entry(record.len()).or_insert(0) += 1;
        }
        let (width, agreeing) =
            counts.into_iter().max_by_key(|&(_, count)| count).unwrap_or((1, 0));
        Self { delimiter, records, width, declaration_lines, agreeing }
    }

    /// Whether, from the first record of the usual width on, most are cut into cells.
    fn is_table(&self) -> bool {
        let rows = self.records.iter().filter(|record| !record.is_comment());
        let rows: Vec<_> = rows.skip_while(|record| record.len() != self.width).collect();
        let with_cells = rows.iter().filter(|record| record.len() > 1).count();
        let fitting = if self.delimiter == Delimiter::Blanks { self.agreeing } else { with_cells };
        self.agreeing > 0 && fitting * 2 > rows.len()
    }

    /// Text has blanks too, so they win only where they alone give a table of numbers.
    fn beats(&self, marked: &Self) -> bool {
        let all_numbers = |sample: &Self| sample.last_rows().all(|row| row.cells().all(is_number));
        let has_words = marked
            .last_rows()
            .any(|row| row.cells().any(|cell| !cell.is_empty() && !is_number(cell)));
        all_numbers(self)
            && (self.agreeing > marked.agreeing + 1
                || has_words && self.agreeing >= marked.agreeing)
    }

    fn last_rows(&self) -> impl Iterator<Item = &Record> {
        let rows = self.records.iter().rev().filter(|record| record.len() == self.width);
        rows.take(self.agreeing.div_ceil(2).min(20))
    }

    fn numbers(&self) -> usize {
        self.last_rows().flat_map(Record::cells).filter(|cell| is_number(cell)).count()
    }

    /// What the sample's other numbers, or else its delimiter, say of `1.234` and `1,234`.
    pub(super) fn marks(&self) -> Marks {
        let cells =
            self.records.iter().filter(|record| record.len() >= self.width).flat_map(Record::cells);
        let mut shown = [false; 2];
        for cell in cells {
            // Only a comma can show a comma, and only a point a point.
            let may_show = |(&mark, shown): (&u8, bool)| !shown && cell.as_bytes().contains(&mark);
            if b".,".iter().zip(shown).any(may_show)
                && let Some(is_comma) = shows_decimal_comma(cell)
            {
                shown[usize::from(is_comma)] = true;
            }
        }
        match (shown, self.delimiter) {
            ([false, true], _) => Marks::decimal_comma(true),
            ([true, false], _) | (_, Delimiter::Mark(b',')) => Marks::decimal_comma(false),
            ([true, true], _) | (_, Delimiter::Mark(b';')) => Marks::default(),
            ([false, false], _) => Marks { point_is_decimal: Some(true), comma_is_decimal: None },
        }
    }
}

pub(super) fn is_number(cell: &str) -> bool {
    Marks::default().parse(cell) != Parsed::Text
}

/// Excel's first line `sep=;`.
fn declared_mark(line: &str) -> Option<u8> {
    match line.trim_matches('"').as_bytes() {
        [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', mark] if *mark != b' ' => Some(*mark),
        _ => None,
    }
}
