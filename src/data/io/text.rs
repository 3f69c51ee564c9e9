//! Delimited text as rows.

use super::batches;
use super::collector::{self, Collector, RawValue};
use super::dialect::{Sample, is_number};
use super::header::Top;
use super::input::Input;
use super::lines::Lines;
use super::number::Marks;
use super::options::{Options, ReadingFor};
use super::plan::ColumnPlan;
use super::record::{Delimiter, Record};
use super::rows::{Labels, Rows};
use crate::base::error::{Error, ErrorKind, Result, bail};
use crate::base::message::Setting;
use crate::base::warning::warning;
use crate::data::cell::{Cell, Interner, append, label};
use crate::data::layout::name_key;
use crate::data::{Dataset, quoted};
use crate::math::compute::Compute;
use std::format;
use std::string::String;
use std::vec::Vec;

pub(super) struct TextRows<'a> {
    lines: Lines<'a>,
    rules: Rules,
    pub(super) plan: ColumnPlan,
    compute: Compute,
}

impl<'a> TextRows<'a> {
    pub(super) fn open(lines: Lines<'a>, options: &Options, purpose: ReadingFor) -> Result<Self> {
        let sample = if has_one_column(&lines, options) {
            Sample::cut(&lines, Delimiter::None)
        } else {
            Sample::recognise(&lines, options)
        };
        let (marks, convention) = sample.marks(options);
        let mut rows = Self::in_dialect(lines, &sample, marks, options, purpose)?;
        if options.layout.is_none() {
            rows.plan.layout.conventions.decimal = convention;
        }
        Ok(rows)
    }

    /// For a text whose delimiter and marks are known.
    pub(super) fn in_dialect(
        mut lines: Lines<'a>,
        sample: &Sample,
        marks: Marks,
        options: &Options,
        purpose: ReadingFor,
    ) -> Result<Self> {
        let name = lines.source.name.clone();
        let prepare = || {
            let top = Top::find(sample, options).map_err(|error| error.at(&name))?;
            let mut padding = [&top.index[..], &top.empty].concat();
            padding.sort_unstable();
            Ok((
                ColumnPlan::new(&name, top.header.clone(), &padding, options, purpose)?.in_lines(),
                top,
            ))
        };
        let (mut plan, mut top) = match prepare() {
            Ok(prepared) => prepared,
            Err(error) => return Err(first_fault(&mut lines, sample, error)),
        };
        lines.skip_to(top.last_line);
        if !options.is_format_1() && !options.keeps_every_row {
            lines.end_at_totals();
        }
        plan.marks = Some(marks);
        plan.origin.warnings.append(&mut top.warnings);
        let rules = Rules { name, delimiter: sample.delimiter, marks, top, purpose };
        Ok(Self { lines, rules, plan, compute: options.compute.clone().unwrap_or_default() })
    }
}

impl Rows for TextRows<'_> {
    fn take(&mut self, count: usize) -> Result<Dataset> {
        let Self { lines, rules, plan, compute } = self;
        let parse = |record: &Record, rows: &mut Collector<'_>| rules.parse(record, rows);
        let mut dataset =
            batches::read(lines, rules.delimiter, plan, count, compute, parse)?.finish()?;
        let totals = lines
            .totals
            .map(|line| warning!(SkippedRows, "line {line} holds totals, and is left out"));
        dataset.origin.warnings.extend(totals);
        Ok(dataset)
    }
}

/// How a record of one file becomes a row. That depends on no other record.
struct Rules {
    name: String,
    delimiter: Delimiter,
    marks: Marks,
    top: Top,
    purpose: ReadingFor,
}

impl Rules {
    fn parse(&self, record: &Record, rows: &mut Collector<'_>) -> Result<()> {
        if !self.is_row(record) {
            return Ok(());
        }
        self.check_width(record)?;
        let usual_number = record.usual_numbers(self.marks.decimal());
        rows.push(
            record.line,
            move |column| usual_number(column).map(Cell::number),
            |column| RawValue::Text(record.cell(column).into()),
        )
    }

    fn is_row(&self, record: &Record) -> bool {
        let width = self.top.header.len();
        if record.is_comment() && (record.len() < width || self.delimiter == Delimiter::Blanks) {
            return false;
        }
        match self.purpose {
            // With one column, a blank line is how a spreadsheet writes a missing value.
            ReadingFor::Stream => !record.is_blank() || width == 1,
            ReadingFor::Table | ReadingFor::Features => record.cells().any(|cell| !cell.is_empty()),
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
                "{name}, line {line}: {} cells where the table has {width}; {cause} Correct \
                 the line, or leave it out with {skip} {line}",
                record.len(),
                skip = Setting("skip_lines")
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
}

/// Whether the first line is the name of a model's only input, so that nothing is a delimiter.
fn has_one_column(lines: &Lines<'_>, options: &Options) -> bool {
    let layout = options.layout.as_ref().filter(|layout| layout.inputs == 1);
    let (name, first) = (layout.and_then(|layout| layout.names().next()), lines.sample().next());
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
    let no_rows = || Error::new(ErrorKind::Data, "there are no rows").at(&lines.source.name);
    if sample.records.is_empty() { no_rows() } else { error }
}

/// Reads one label from each line. One line more than `rows` means a header.
pub(super) fn labels(input: Input<'_>, options: &Options, rows: usize) -> Result<Labels> {
    // The lines to skip are those of the rows' file.
    let mut lines = Lines::open(input, &Options::default())?;
    let mut sample = Sample::recognise(&lines, options);
    // The one other column that is allowed is an index, as pandas and R write it.
    let has_index =
        sample.width == 2 && sample.records.first().is_some_and(|top| top.cell(0).is_empty());
    let has_decimal_commas =
        options.hints.decimal_comma == Some(true) && sample.delimiter == Delimiter::Mark(b',');
    if sample.delimiter == Delimiter::Blanks
        && !sample.records.iter().any(|r| r.cells().all(is_number))
        || has_decimal_commas
    {
        sample = Sample::cut(&lines, Delimiter::None);
    } else if sample.width > 1 && !has_index {
        let (name, width) = (&lines.source.name, sample.width);
        bail!(Data, "{name} must have one label on each line, not {width} cells");
    }
    let (marks, conventions) = (sample.marks(options).0, options.conventions());
    let (mut texts, mut cells, mut record) = (Interner::default(), Vec::new(), Record::default());
    while lines.record(sample.delimiter, &mut record)? {
        if !record.is_blank() {
            let place = || format!("{}, line {}", lines.source.name, record.line);
            let text = record.cell(sample.width - 1);
            let number = collector::number(text, Some(marks)).map_err(|error| error.at(place()))?;
            let number = number.or_else(|| label(text).number());
            append(&mut cells, [texts.spelt_target(text, number, &conventions)].into_iter())?;
            lines.source.afford(size_of_val(&cells[..]) + texts.bytes())?;
        }
    }
    if cells.len() == rows + 1 && (has_index || is_name(&cells)) {
        cells.remove(0);
    }
    Ok(Labels { name: lines.source.name, cells, texts })
}

/// Whether the first label is a text that never comes again.
fn is_name(labels: &[Cell]) -> bool {
    labels
        .split_first()
        .is_some_and(|(first, rest)| first.value().is_nan() && !rest.contains(first))
}
