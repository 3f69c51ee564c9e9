//! JSON Lines, arrays of records, and the other shapes in which pandas writes a table.

use super::collector::RawValue;
use super::decoding::composed;
use super::input::Input;
use super::limits;
use super::options::{Options, ReadingFor};
use super::plan::ColumnPlan;
use super::rows::Rows;
use super::source::Source;
use crate::base::error::{Result, bail};
use crate::data::Dataset;
use crate::data::layout::Header;
use serde_json::{Deserializer, Map, Value};
use std::collections::HashMap;
use std::format;
use std::string::{String, ToString};
use std::vec::Vec;

/// About how many bytes of memory a byte of JSON takes once it is parsed.
const TREE_BYTES: usize = 8;

/// The last record may have a member that no other has, so all are seen before the first is given.
pub(super) struct JsonRows {
    records: JsonValues,
    plan: ColumnPlan,
    /// Each member's column, by its path.
    columns: HashMap<String, usize>,
}

impl JsonRows {
    pub(super) fn open(input: Input<'_>, options: &Options, purpose: ReadingFor) -> Result<Self> {
        let (source, mut bytes) = input.decoded().into_bytes()?;
        blank_nans(&mut bytes);
        source.afford(bytes.len().saturating_mul(TREE_BYTES))?;
        let mut records = JsonValues::new(source, bytes);
        let (mut order, mut count, mut has_names) = (ColumnOrder::default(), 0, false);
        let mut only = None;
        while let Some((_, record)) = records.next()? {
            has_names |= record.is_object();
            order.add(&record);
            count += 1;
            // A first record may hold a whole table.
            if count > 1 {
                order.check(&records.source)?;
            }
            only = (count == 1).then_some(record);
        }
        records = JsonValues::new(records.source, records.bytes);
        // One object is one row to predict, if it has the model's inputs as plain values.
        let mut names = options.layout.iter().flat_map(|layout| layout.names());
        let is_row = names.any(|name| order.positions.contains_key(name));
        if let Some(Value::Object(object)) = only.filter(|_| !records.is_array)
            && !is_row
            && let Some(rows) = table_in(object)
        {
            order = ColumnOrder::default();
            rows.iter().for_each(|record| order.add(record));
            has_names = rows.iter().any(Value::is_object);
            records.parsed = Some(rows.into_iter());
        }
        order.check(&records.source)?;
        let (name, paths) = (&records.source.name, order.finish());
        if paths.is_empty() {
            bail!(Data, "{name}: there are no rows");
        }
        let header =
            if has_names { Header::named(paths.clone()) } else { Header::unnamed(paths.len())? };
        let mut plan = ColumnPlan::new(name, header, &[], options, purpose)?;
        plan.origin.in_lines = !records.is_array && records.parsed.is_none();
        Ok(Self { records, plan, columns: paths.into_iter().zip(0..).collect() })
    }
}

impl Rows for JsonRows {
    fn take(&mut self, count: usize) -> Result<Dataset> {
        let source = self.records.source.clone();
        self.plan.collect(count, &source, |rows| {
            let Some((number, record)) = self.records.next()? else { return Ok(false) };
            let mut values = std::vec![RawValue::Missing; self.columns.len()];
            for_each_leaf(&record, &mut String::new(), &mut |path, leaf| {
                values[self.columns[path]] = match leaf {
                    Value::Bool(is_true) => RawValue::boolean(*is_true),
                    Value::String(text) => RawValue::Text(composed(text.trim().into())),
                    Value::Number(number) => match number.as_i128() {
                        Some(whole) => RawValue::integer(whole),
                        None => number.as_f64().map_or(RawValue::Missing, RawValue::Number),
                    },
                    _ => RawValue::Missing,
                };
            });
            rows.push(number, |_| None, |column| values[column].clone()).map(|()| true)
        })
    }
}

/// The values of a text that follow each other, or the elements of its one array.
struct JsonValues {
    source: Source,
    bytes: Vec<u8>,
    is_array: bool,
    at: usize,
    /// The line at `at`, and how many records were given.
    line: u64,
    count: u64,
    /// Records that are given in place of the text's.
    parsed: Option<std::vec::IntoIter<Value>>,
}

impl JsonValues {
    fn new(source: Source, bytes: Vec<u8>) -> Self {
        let is_array = bytes.trim_ascii_start().starts_with(b"[");
        Self { source, bytes, is_array, at: 0, line: 1, count: 0, parsed: None }
    }

    fn advance(&mut self, len: usize) {
        self.line += memchr::memchr_iter(b'\n', &self.bytes[self.at..][..len]).count() as u64;
        self.at += len;
    }

    /// The next byte that is no space.
    fn peek(&mut self) -> Option<u8> {
        self.advance(
            self.bytes[self.at..].iter().take_while(|byte| byte.is_ascii_whitespace()).count(),
        );
        self.bytes.get(self.at).copied()
    }

    /// Steps over what precedes an array's next element; false at its end.
    fn has_element(&mut self) -> Result<bool> {
        if self.count == 0 && self.peek() == Some(b'[') {
            self.advance(1);
            if self.peek() != Some(b']') {
                return Ok(true);
            }
        }
        let (sign, rest) = (self.peek(), self.bytes.get(self.at + 1..).unwrap_or_default());
        match sign {
            Some(b',') => self.advance(1),
            Some(b']') if rest.trim_ascii().is_empty() => return Ok(false),
            _ => bail!(
                Data,
                "{}, line {}: the JSON array is cut short, or has a stray sign",
                self.source.name,
                self.line
            ),
        }
        Ok(true)
    }

    /// The next record, after its line, or in an array its position.
    fn next(&mut self) -> Result<Option<(u64, Value)>> {
        if let Some(parsed) = &mut self.parsed {
            self.count += 1;
            return Ok(parsed.next().map(|record| (self.count, record)));
        }
        if self.is_array && !self.has_element()? || self.peek().is_none() && !self.is_array {
            return Ok(None);
        }
        let (name, line, rest) = (&self.source.name, self.line, &self.bytes[self.at..]);
        let mut values = Deserializer::from_slice(rest).into_iter::<Value>();
        let record = match values.next() {
            Some(Ok(record)) if record.is_object() || record.is_array() => record,
            Some(Err(error)) => {
                let (line, cause) =
                    (line + error.line().saturating_sub(1) as u64, error.to_string());
                let cause = cause.split(" at line ").next().unwrap_or_default();
                bail!(Data, "{name}, line {line}: the JSON is damaged: {cause}");
            }
            _ => bail!(Data, "{name}, line {line}: a row in JSON is an object or an array"),
        };
        self.advance(values.byte_offset());
        self.count += 1;
        Ok(Some((if self.is_array { self.count } else { line }, record)))
    }
}

/// Python writes a missing number as `NaN`, which JSON lacks. An empty text means the same here.
fn blank_nans(bytes: &mut [u8]) {
    if memchr::memmem::find(bytes, b"NaN").is_none() {
        return;
    }
    let (mut at, mut is_quoted) = (0, false);
    while at < bytes.len() {
        match bytes[at..] {
            [b'"', ..] => is_quoted = !is_quoted,
            [b'\\', ..] => at += 1,
            [b'N', b'a', b'N', ..] if !is_quoted => {
                bytes[at..at + 3].copy_from_slice(b"\" \"");
                at += 2;
            }
            _ => {}
        }
        at += 1;
    }
}

/// Visits each plain value with its path, such as `sensor.readings.0`.
fn for_each_leaf<'v>(value: &'v Value, path: &mut String, visit: &mut impl FnMut(&str, &'v Value)) {
    let mut descend = |name: &str, inner| {
        let len = path.len();
        path.extend([if len == 0 { "" } else { "." }, name]);
        for_each_leaf(inner, path, visit);
        path.truncate(len);
    };
    match value {
        Value::Object(members) => members.iter().for_each(|(name, inner)| descend(name, inner)),
        Value::Array(items) => {
            items.iter().enumerate().for_each(|(at, inner)| descend(&format!("{at}"), inner))
        }
        _ => visit(path, value),
    }
}

/// The paths of all records. One that comes late follows the path before it in its record, so that
/// the last column does not depend on what the first record lacks.
#[derive(Default)]
struct ColumnOrder {
    paths: Vec<String>,
    positions: HashMap<String, usize>,
    first: Option<usize>,
    after: Vec<Option<usize>>,
}

impl ColumnOrder {
    fn add(&mut self, record: &Value) {
        let mut previous: Option<usize> = None;
        for_each_leaf(record, &mut String::new(), &mut |path, _| {
            let position = self.positions.get(path).copied().unwrap_or_else(|| {
                let position = self.paths.len();
                let link = previous.map_or(&mut self.first, |previous| &mut self.after[previous]);
                let next = link.replace(position);
                self.after.push(next);
                self.paths.push(path.into());
                self.positions.insert(path.into(), position);
                position
            });
            previous = Some(position);
        });
    }

    fn check(&self, source: &Source) -> Result<()> {
        if self.paths.len() > limits::COLUMNS {
            bail!(Data, "{}: more than {} columns, the limit", source.name, limits::COLUMNS);
        }
        Ok(())
    }

    fn finish(self) -> Vec<String> {
        let order = std::iter::successors(self.first, |&position| self.after[position]);
        order.map(|position| self.paths[position].clone()).collect()
    }
}

/// The records of an object that holds a whole table: as rows beside their `columns`, as its one
/// list of objects, or column by column.
fn table_in(mut object: Map<String, Value>) -> Option<Vec<Value>> {
    if let (Some(Value::Array(names)), Some(Value::Array(rows))) =
        (object.get("columns"), object.get("data"))
        && rows.iter().all(|row| row.as_array().is_some_and(|row| row.len() == names.len()))
    {
        let names = || {
            names.iter().map(|name| name.as_str().map_or_else(|| name.to_string(), String::from))
        };
        let record = |row: &Vec<Value>| Value::Object(names().zip(row.iter().cloned()).collect());
        return Some(rows.iter().filter_map(Value::as_array).map(record).collect());
    }
    let mut lists = object
        .values_mut()
        .filter_map(Value::as_array_mut)
        .filter(|list| list.first().is_some_and(Value::is_object));
    if let (Some(only), None) = (lists.next(), lists.next()) {
        return Some(std::mem::take(only));
    }
    let mut rows: Vec<Map<String, Value>> = Vec::new();
    let index: Option<Vec<String>> =
        object.values().next()?.as_object().map(|first| first.keys().cloned().collect());
    for (position, (name, column)) in object.into_iter().enumerate() {
        let values: Vec<Value> = match column {
            Value::Array(values) => values,
            Value::Object(values) if values.keys().eq(index.iter().flatten()) => {
                values.into_values().collect()
            }
            _ => return None,
        };
        if position > 0 && values.len() != rows.len() {
            return None;
        }
        rows.resize(values.len(), Map::new());
        rows.iter_mut().zip(values).for_each(|(row, value)| _ = row.insert(name.clone(), value));
    }
    Some(rows.into_iter().map(Value::Object).collect())
}
