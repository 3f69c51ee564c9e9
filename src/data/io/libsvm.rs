//! LIBSVM's sparse rows: a label, and then `index:value` for each value that is not 0.

use super::collector::RawValue;
use super::limits;
use super::lines::Lines;
use super::options::{Options, ReadingFor};
use super::plan::ColumnPlan;
use super::rows::Rows;
use super::source::Source;
use crate::base::error::{Result, bail};
use crate::data::cell::{Cell, append, label};
use crate::data::layout::Header;
use crate::data::{Dataset, Layout, dates, quoted};
use std::boxed::Box;
use std::format;
use std::string::{String, ToString};
use std::vec::Vec;

const LABEL: &str = "label";
const QUERY: &str = "qid";
/// With its index, the name of a column.
const FEATURE: &str = "feature ";

/// Whether the first rows are pairs after a label. Pairs that could all be times of day are not,
/// unless each row begins with a first index.
pub(super) fn recognise(lines: &Lines<'_>) -> bool {
    let first = || lines.sample().filter(|line| words(line).next().is_some()).take(5);
    let after_label = || first().flat_map(|line| words(line).skip(1));
    let is_pair = |word: &str| {
        let is_index = |index: &str| index == QUERY || index.parse::<u64>().is_ok();
        word.split_once(':')
            .is_some_and(|(index, value)| is_index(index) && value.parse::<f64>().is_ok())
    };
    let begins = |line| {
        words(line).nth(1).is_some_and(|pair| matches!(pair.as_bytes(), [b'0' | b'1', b':', ..]))
    };
    let is_no_time = |pair| dates::time_of_day(pair).is_none();
    after_label().all(is_pair)
        && (after_label().any(is_no_time) || first().count() == 5 && first().all(begins))
}

fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split('#').next().unwrap_or_default().split_ascii_whitespace()
}

struct SparseRow {
    line: u64,
    label: Box<str>,
    query: Box<str>,
    /// How many of the pairs are this row's.
    len: usize,
}

/// The last line may have the highest index, so all are read before the first row is given.
pub(super) struct LibsvmRows {
    source: Source,
    plan: ColumnPlan,
    rows: std::vec::IntoIter<SparseRow>,
    pairs: std::vec::IntoIter<(u32, f64)>,
    /// The index of the first feature, which is 0 or 1.
    first_index: usize,
    features: usize,
    label_column: usize,
}

impl LibsvmRows {
    pub(super) fn open(
        mut lines: Lines<'_>,
        options: &Options,
        purpose: ReadingFor,
    ) -> Result<Self> {
        let (mut rows, mut pairs, mut line, mut bytes) = (Vec::new(), Vec::new(), String::new(), 0);
        while lines.next(&mut line)? {
            let place = || format!("{}, line {}", lines.source.name, lines.number);
            let row = parse(&line, lines.number, &mut pairs).map_err(|error| error.at(place()))?;
            bytes +=
                row.as_ref().map_or(0, |row| size_of_val(row) + row.label.len() + row.query.len());
            append(&mut rows, row.into_iter())?;
            lines.source.afford(bytes + size_of_val(&pairs[..]))?;
        }
        let source = lines.source;
        let names = options.layout.iter().flat_map(Layout::names);
        let known = names.filter_map(|name| name.strip_prefix(FEATURE)?.parse::<usize>().ok());
        let indices = pairs
            .iter()
            .map(|&(index, _)| index as usize)
            .chain(known.filter(|&index| index < limits::COLUMNS));
        let (first_index, last) =
            indices.fold((1, 0), |(first, last), index| (index.min(first), index.max(last)));
        let mut features = last + 1 - first_index;

        let (mut options, mut padding, mut label_column) = (options.clone(), Vec::new(), 0);
        let header = match options.layout.as_ref().filter(|layout| !layout.is_named()) {
            // A model without names takes the values in order, and its label where it had it.
            Some(layout) => {
                features = features.max(layout.file_columns - 1);
                label_column = layout.target.position;
                Header::unnamed(features + 1)?
            }
            None => {
                let mut names = std::vec![LABEL.to_string()];
                names.extend((first_index..=last).map(|index| format!("{FEATURE}{index}")));
                if rows.iter().any(|row| !row.query.is_empty()) {
                    padding.push(names.len());
                    names.push(QUERY.into());
                }
                Header::named(names)
            }
        };
        if purpose == ReadingFor::Features {
            padding.insert(0, label_column);
        } else if options.layout.is_none() {
            options.hints.target.get_or_insert_with(|| LABEL.into());
        }
        if purpose != ReadingFor::Stream {
            source.afford(rows.len().saturating_mul(features))?;
        }
        let plan = ColumnPlan::new(&source.name, header, &padding, &options, purpose)?.in_lines();
        let (rows, pairs) = (rows.into_iter(), pairs.into_iter());
        Ok(Self { source, plan, rows, pairs, first_index, features, label_column })
    }
}

/// Adds a line's pairs to `pairs`. A blank line or a comment is no row.
fn parse(text: &str, line: u64, pairs: &mut Vec<(u32, f64)>) -> Result<Option<SparseRow>> {
    let mut words = words(text).peekable();
    if words.peek().is_none() {
        return Ok(None);
    }
    let name = words.next_if(|word| !word.contains(':')).unwrap_or_default();
    if name.contains(',') {
        bail!(Data, "the row has several labels, {}, and a model predicts one", quoted(name));
    }
    let mut row = SparseRow { line, label: name.into(), query: "".into(), len: 0 };
    for word in words {
        let (index, value) = word.split_once(':').unwrap_or_default();
        if index == QUERY {
            row.query = value.into();
            continue;
        }
        let number =
            label(value).number().or(value.eq_ignore_ascii_case("nan").then_some(f64::NAN));
        let (Ok(index), Some(number)) = (index.parse::<u64>(), number) else {
            bail!(Data, "{} is not LIBSVM's index:value with a finite number", quoted(word));
        };
        if index >= limits::COLUMNS as u64 {
            bail!(Data, "the index {index} is past {} columns, the limit", limits::COLUMNS);
        }
        if row.len > 0 && pairs.last().is_some_and(|&(before, _)| u64::from(before) >= index) {
            bail!(Data, "the index {index} is out of order; LIBSVM's indices must ascend");
        }
        append(pairs, [(index as u32, number)].into_iter())?;
        row.len += 1;
    }
    Ok(Some(row))
}

impl Rows for LibsvmRows {
    fn take(&mut self, count: usize) -> Result<Dataset> {
        let mut numbers = std::vec![0.0; self.features];
        self.plan.collect(count, &self.source, |rows| {
            let Some(row) = self.rows.next() else { return Ok(false) };
            numbers.fill(0.0);
            for (index, number) in self.pairs.by_ref().take(row.len) {
                numbers[index as usize - self.first_index] = number;
            }
            let number = |column: usize| {
                let feature = column - usize::from(column > self.label_column);
                numbers.get(feature).copied().filter(|_| column != self.label_column)
            };
            let text = |column| if column == self.label_column { &*row.label } else { &*row.query };
            let value = |column| {
                number(column).map_or_else(|| RawValue::Text(text(column).into()), RawValue::Number)
            };
            rows.push(row.line, |column| number(column).map(Cell::number), value).map(|()| true)
        })
    }
}
