//! Recognises the delimiter and the decimal mark from the first lines of a text.

use super::lines::Lines;
use super::number::{Marks, Parsed, shows_decimal_comma};
use super::options::Options;
use super::record::{Delimiter, Record, SplitOutcome};
use crate::data::conventions::DecimalConvention;
use crate::runtime::preprocess::date::{Moment, Order};
use std::collections::BTreeMap;
use std::vec::Vec;

/// The first records of a text, cut by one delimiter.
pub(super) struct Sample {
    pub(super) delimiter: Delimiter,
    /// Without blank lines.
    pub(super) records: Vec<Record>,
    /// The commonest number of cells.
    pub(super) width: usize,
    /// The number of a first line that declares the delimiter, or else 0.
    pub(super) declaration_lines: u64,
    /// How many records have that number.
    agreeing: usize,
}

impl Sample {
    /// Cuts the lines by the delimiter that makes them most like a table.
    pub(super) fn recognise(lines: &Lines<'_>, options: &Options) -> Self {
        if let Some(mark) = lines.sample().next().and_then(declared_mark) {
            return Self::cut(lines, Delimiter::Mark(mark));
        }
        // On a tie the last wins: commas also occur in numbers and in text.
        let marks = b",|;\t"
            .iter()
            .filter(|&&mark| lines.sample().any(|line| line.contains(char::from(mark))));
        let samples =
            marks.map(|&mark| Self::cut(lines, Delimiter::Mark(mark))).filter(Self::is_table);
        let marked = samples.max_by_key(|sample| (sample.agreeing, sample.numbers()));
        let blanks = Some(Self::cut(lines, Delimiter::Blanks)).filter(Self::is_table);
        match (marked, blanks) {
            (Some(marked), Some(blanks)) if blanks.beats(&marked) => blanks,
            (Some(marked), Some(blanks))
                if !options.is_format_1() && blanks.splits_numbers_of(&marked) =>
            {
                blanks
            }
            (Some(sample), _) | (None, Some(sample)) => sample,
            (None, None) => Self::cut(lines, Delimiter::None),
        }
    }

    pub(super) fn cut(lines: &Lines<'_>, delimiter: Delimiter) -> Self {
        let mut records = Vec::new();
        let mut rest = lines.ahead.iter().peekable();
        let declaration = rest.next_if(|(_, line)| declared_mark(line).is_some());
        let declaration_lines = declaration.map_or(0, |&(number, _)| number);
        while let Some((number, line)) = rest.next() {
            let mut record = Record::new(line, *number);
            let split = record.split(delimiter, |line| {
                Ok(rest.next().map(|(_, next)| line.clone_from(next)).is_some())
            });

            if matches!(split, Ok(SplitOutcome::Done | SplitOutcome::TooWide)) && !record.is_blank()
            {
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

    /// Whether tabs leave runs of numbers in one cell, as when only a last, quoted name follows one.
    fn splits_numbers_of(&self, marked: &Self) -> bool {
        let is_run = |cell: &str| {
            let numbers = cell.split_ascii_whitespace().filter(|word| is_number(word)).count();
            !is_number(cell) && numbers >= 2 && numbers * 2 > cell.split_ascii_whitespace().count()
        };
        marked.delimiter == Delimiter::Mark(b'\t')
            && self.agreeing >= marked.agreeing
            && self.width > marked.width
            && marked.last_rows().all(|row| row.cells().any(is_run))
    }

    fn last_rows(&self) -> impl Iterator<Item = &Record> {
        let rows = self.records.iter().rev().filter(|record| record.len() == self.width);
        rows.take(self.agreeing.div_ceil(2).min(20))
    }

    fn numbers(&self) -> usize {
        self.last_rows().flat_map(Record::cells).filter(|cell| is_number(cell)).count()
    }

    /// What `1.234` and `1,234` mean, and what a model must remember to read other files alike.
    ///
    /// The first to say so decides: the caller, the sample's other numbers, the model, the delimiter.
    pub(super) fn marks(&self, options: &Options) -> (Marks, Option<DecimalConvention>) {
        let delimiter = self.delimiter.byte();
        let shown = self.shown_marks();
        let stored = options.stored_decimal();
        let stored =
            stored.filter(|mark| mark.delimiter == delimiter || mark.is_comma && delimiter != b',');
        let is_comma = options.hints.decimal_comma.or((shown[0] != shown[1]).then_some(shown[1]));
        let marks = match (is_comma.or(stored.map(|mark| mark.is_comma)), shown, delimiter) {
            (Some(is_comma), ..) => Marks::decimal_comma(is_comma),
            (None, _, b',') => Marks::decimal_comma(false),
            (None, [true, true], _) | (None, _, b';') => Marks::default(),
            (None, ..) => Marks::beside_typed_numbers(None),
        };
        let is_unusual = |&is_comma: &bool| is_comma || delimiter != b',';
        (
            marks,
            is_comma.filter(is_unusual).map(|is_comma| DecimalConvention { is_comma, delimiter }),
        )
    }

    /// Whether a comma starts a fraction, if the numbers that have one agree on that.
    #[cfg(feature = "excel")]
    pub(super) fn shown_comma(&self) -> Option<bool> {
        let cells = self.records.iter().flat_map(Record::cells).filter(|cell| cell.contains(','));
        let mut shown = cells.filter_map(shows_decimal_comma);
        shown.next().filter(|&first| shown.all(|other| other == first))
    }

    /// Whether some number shows a decimal point, and whether one shows a decimal comma.
    fn shown_marks(&self) -> [bool; 2] {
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
        shown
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

/// Whether a cell is a number or a date.
pub(super) fn is_value(cell: &str) -> bool {
    let is_date = |order| Moment::parse(cell, order).is_some();
    is_number(cell) || is_date(Order::DayFirst) || is_date(Order::MonthFirst)
}
