//! Delimited text as rows.

use super::batches;
use super::dialect::{Sample, is_number};
use super::header::Top;
use super::input::Input;
use super::lines::Lines;
use super::number::{Marks, Parsed};
use super::options::{Options, Purpose};
use super::plan::{Plan, Table};
use super::record::{Delimiter, Record};
use super::rows::{Labels, Rows};
use crate::base::error::{Error, ErrorKind, Result, bail};
use crate::base::message::{Setting, message};
use crate::data::cell::{Cell, Interner, append};
use crate::data::layout::name_key;
use crate::data::origin::Origin;
use crate::data::{Dataset, quoted};
use crate::math::compute::Compute;
use crate::runtime::preprocess::Field;
use std::format;
use std::string::String;
use std::vec::Vec;

pub(super) struct TextRows<'a> {
    lines: Lines<'a>,
    rules: Rules,
    plan: Plan,
    compute: Compute,
}

impl<'a> TextRows<'a> {
    pub(super) fn open(input: Input<'a>, options: &Options, purpose: Purpose) -> Result<Self> {
        let mut lines = Lines::open(input)?;
        let sample = if has_one_column(&lines, options) {
            Sample::cut(&lines.ahead, Delimiter::None)
        } else {
            Sample::recognise(&lines.ahead)
        };
        let prepare = || {
            let top = Top::find(&sample, options)?;
            let padding = [&top.index[..], &top.empty].concat();
            Ok((Plan::new(&top.header, &padding, options, purpose)?, top))
        };
        let (plan, top) = match prepare() {
            Ok(prepared) => prepared,
            Err(error) => return Err(first_fault(&mut lines, &sample, error)),
        };
        lines.skip_to(top.last_line);
        let marks = options.decimal_comma.map_or_else(|| sample.marks(), Marks::decimal_comma);
        let (name, delimiter) = (lines.source.name.clone(), sample.delimiter);
        let rules = Rules { name, delimiter, marks, top, purpose };
        Ok(Self { lines, rules, plan, compute: options.compute.clone().unwrap_or_default() })
    }
}

impl Rows for TextRows<'_> {
    fn take(&mut self, count: usize) -> Result<Dataset> {
        let Self { lines, rules, plan, compute } = self;
        let parse = |record: &Record, table: &mut Table<'_>| rules.parse(record, table);
        let table = batches::read(lines, rules.delimiter, plan, count, compute, parse)?;
        table.finish(Origin { file: Some(rules.name.clone()), in_lines: true, ..Origin::default() })
    }
}

/// How a record of one file becomes a row. That depends on no other record.
struct Rules {
    name: String,
    delimiter: Delimiter,
    marks: Marks,
    top: Top,
    purpose: Purpose,
}

impl Rules {
    fn parse(&self, record: &Record, table: &mut Table<'_>) -> Result<()> {
        if !self.is_row(record) {
            return Ok(());
        }
        self.check_width(record)?;
        let usual_number = record.usual_numbers(self.marks.decimal());
        table.push(
            record.line,
            move |column, texts| match usual_number(column) {
                Some(number) => Ok(Cell::number(number)),
                None => self.feature(record, column, texts),
            },
            |column, texts| Ok(texts.target(self.field(record, column)?)),
            |column| record.cell(column),
        )
    }

    fn is_row(&self, record: &Record) -> bool {
        let width = self.top.header.len();
        if record.is_comment() && (record.len() < width || self.delimiter == Delimiter::Blanks) {
            return false;
        }
        match self.purpose {
            // With one column, a blank line is how a spreadsheet writes a missing value.
            Purpose::Stream => !record.is_blank() || width == 1,
            Purpose::Table | Purpose::Features => record.cells().any(|cell| !cell.is_empty()),
        }
    }

    fn check_width(&self, record: &Record) -> Result<()> {
        let (name, line, width) = (&self.name, record.line, self.top.header.len());
        let is_filled = |&column: &usize| !record.cell(column).is_empty();
        if record.len() < width || (width..record.len()).any(|column| is_filled(&column)) {
            let cause = if record.len() < width {
                "is the row cut short, or a note?"
            } else {
                "does a value hold the delimiter, without quotes around it?"
            };
            bail!(
                Data,
                "{name}, line {line}: {} cells where the table has {width}; {cause}",
                record.len()
            );
        }
        if let Some(column) = self.top.empty.iter().copied().find(is_filled) {
            bail!(
                Data,
                "{name}, line {line}, column {}: {} stands in a column that has no name and was \
                 empty so far",
                column + 1,
                quoted(record.cell(column))
            );
        }
        Ok(())
    }

    /// Kept apart, so that the loop over usual numbers has the registers to itself.
    #[inline(never)]
    fn feature(&self, record: &Record, column: usize, texts: &mut Interner) -> Result<Cell> {
        Ok(texts.feature(self.field(record, column)?))
    }

    #[inline(always)]
    fn field<'r>(&self, record: &'r Record, column: usize) -> Result<Field<'r>> {
        let text = record.cell(column);
        field(text, self.marks).ok_or_else(|| {
            let column = self.top.header.source(column).describe();
            ambiguous(text).at(format_args!("{}, line {}, {column}", self.name, record.line))
        })
    }
}

/// Whether the first line is the name of a model's only input, so that nothing is a delimiter.
fn has_one_column(lines: &Lines<'_>, options: &Options) -> bool {
    let layout = options.layout.as_ref().filter(|layout| layout.inputs == 1);
    let (name, first) = (layout.and_then(|layout| layout.names().next()), lines.ahead.front());
    name.zip(first).is_some_and(|(name, first)| name_key(name) == name_key(first.trim_matches('"')))
}

/// A broken quote among the first lines hides the columns, so it is the error to report.
fn first_fault(lines: &mut Lines<'_>, sample: &Sample, error: Error) -> Error {
    let mut record = Record::default();
    while sample.records.len() < 2 && !lines.ahead.is_empty() {
        if let Err(fault) = lines.record(sample.delimiter, &mut record) {
            return fault;
        }
    }
    let is_blank = sample.records.is_empty();
    if is_blank { Error::new(ErrorKind::Data, "there are no rows") } else { error }
        .at(&lines.source.name)
}

/// `None` for an ambiguous number.
#[inline(always)]
fn field(text: &str, marks: Marks) -> Option<Field<'_>> {
    match marks.parse(text) {
        Parsed::Number(number) => Some(Field::Number(number)),
        Parsed::Text => Some(Field::Text(text)),
        Parsed::Ambiguous => None,
    }
}

#[cold]
fn ambiguous(text: &str) -> Error {
    let message = message!(
        "{} could have a decimal mark or a thousands separator, and the file's other numbers do \
         not tell; say which with {decimal} point or {decimal} comma",
        quoted(text),
        decimal = Setting("decimal")
    );
    Error::new(ErrorKind::Data, message)
}

/// Reads one label from each line. One line more than `rows` means a header.
pub(super) fn labels(input: Input<'_>, options: &Options, rows: usize) -> Result<Labels> {
    let mut lines = Lines::open(input)?;
    let mut sample = Sample::recognise(&lines.ahead);
    // The one other column that is allowed is an index, as pandas and R write it.
    let has_index =
        sample.width == 2 && sample.records.first().is_some_and(|top| top.cell(0).is_empty());
    let has_decimal_commas =
        options.decimal_comma == Some(true) && sample.delimiter == Delimiter::Mark(b',');
    if sample.delimiter == Delimiter::Blanks
        && !sample.records.iter().any(|r| r.cells().all(is_number))
        || has_decimal_commas
    {
        sample = Sample::cut(&lines.ahead, Delimiter::None);
    } else if sample.width > 1 && !has_index {
        let (name, width) = (&lines.source.name, sample.width);
        bail!(Data, "{name} must have one label on each line, not {width} cells");
    }
    let marks = options.decimal_comma.map_or_else(|| sample.marks(), Marks::decimal_comma);
    let (mut texts, mut cells, mut record) = (Interner::default(), Vec::new(), Record::default());
    while lines.record(sample.delimiter, &mut record)? {
        if !record.is_blank() {
            let place = || format!("{}, line {}", lines.source.name, record.line);
            let text = record.cell(sample.width - 1);
            let label = field(text, marks).ok_or_else(|| ambiguous(text).at(place()))?;
            append(&mut cells, [texts.target(label)].into_iter())?;
            lines.source.afford(size_of_val(&cells[..]) + texts.bytes())?;
        }
    }
    if cells.len() == rows + 1 && (has_index || is_name(&cells)) {
        cells.remove(0);
    }
    Ok(Labels { name: lines.source.name, cells, texts: texts.finish() })
}

/// Whether the first label is a text that never comes again.
fn is_name(labels: &[Cell]) -> bool {
    labels
        .split_first()
        .is_some_and(|(first, rest)| first.value().is_nan() && !rest.contains(first))
}
