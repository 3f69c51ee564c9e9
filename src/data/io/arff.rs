//! Weka's ARFF: declarations of the columns, and then dense or sparse rows.

use super::collector::RawValue;
use super::limits;
use super::lines::Lines;
use super::options::{Options, ReadingFor};
use super::plan::ColumnPlan;
use super::rows::Rows;
use crate::base::error::{Error, ErrorKind, Result, bail};
use crate::data::layout::Header;
use crate::data::{Dataset, quoted};
use std::borrow::Cow;
use std::string::String;
use std::vec::Vec;

pub(super) fn recognise(lines: &Lines<'_>) -> bool {
    lines
        .sample()
        .find(|line| !is_empty(line))
        .is_some_and(|line| after("@relation", line).is_some())
}

/// Whether a line is blank or a comment.
fn is_empty(line: &str) -> bool {
    matches!(line.trim_start().as_bytes(), [] | [b'%', ..])
}

/// What follows a keyword, whose letter case does not matter.
fn after<'l>(keyword: &str, line: &'l str) -> Option<&'l str> {
    let (first, rest) = line.trim_start().split_at_checked(keyword.len())?;
    first.eq_ignore_ascii_case(keyword).then(|| rest.trim_start())
}

pub(super) struct ArffRows<'a> {
    lines: Lines<'a>,
    plan: ColumnPlan,
    /// What each column holds where a sparse row leaves it out: 0, or its first category.
    defaults: Vec<String>,
}

impl<'a> ArffRows<'a> {
    pub(super) fn open(
        mut lines: Lines<'a>,
        options: &Options,
        purpose: ReadingFor,
    ) -> Result<Self> {
        let (mut names, mut defaults, mut line) = (Vec::new(), Vec::new(), String::new());
        let (name, mut bytes) = (lines.source.name.clone(), 0);
        loop {
            if !lines.next(&mut line)? {
                bail!(Data, "{name}: this ARFF file has no line @data");
            }
            let place = |error: Error| error.at(format_args!("{name}, line {}", lines.number));
            if let Some(declaration) = after("@attribute", &line) {
                let (column, default) = attribute(declaration).map_err(place)?;
                bytes += column.len() + default.len();
                lines.source.afford(bytes)?;
                names.push(column);
                defaults.push(default);
            } else if after("@data", &line).is_some() {
                break;
            } else if !is_empty(&line) && !line.trim_start().starts_with('@') {
                return Err(place(Error::new(
                    ErrorKind::Data,
                    "ARFF has only declarations above @data",
                )));
            }
            if names.len() > limits::COLUMNS {
                bail!(Data, "{name}: more than {} columns, the limit", limits::COLUMNS);
            }
        }
        let plan = ColumnPlan::new(&name, Header::named(names), &[], options, purpose)?.in_lines();
        Ok(Self { lines, plan, defaults })
    }
}

impl Rows for ArffRows<'_> {
    fn take(&mut self, count: usize) -> Result<Dataset> {
        let (Self { lines, plan, defaults }, mut line) = (self, String::new());
        let source = lines.source.clone();
        plan.collect(count, &source, |rows| {
            let found = lines.next(&mut line)?;
            if found && !is_empty(&line) {
                let place =
                    |error: Error| error.at(format_args!("{}, line {}", source.name, lines.number));
                let cells = row(&line, defaults).map_err(place)?;
                rows.push(
                    lines.number,
                    |_| None,
                    |column| RawValue::Text(Cow::Borrowed(&cells[column])),
                )?;
            }
            Ok(found)
        })
    }
}

/// A column's name, and its default in a sparse row.
fn attribute(mut rest: &str) -> Result<(String, String)> {
    let name = token(&mut rest, |letter| letter.is_whitespace() || letter == '{')?;
    if after("relational", rest).is_some() {
        bail!(Data, "the attribute {} holds tables of its own, which are not read", quoted(&name));
    }
    let default = match rest.strip_prefix('{') {
        Some(mut categories) => token(&mut categories, |letter| matches!(letter, ',' | '}'))?,
        None if after("string", rest).or(after("date", rest)).is_some() => "".into(),
        None => "0".into(),
    };
    Ok((name.into(), default.into()))
}

fn row<'l>(line: &'l str, defaults: &'l [String]) -> Result<Vec<Cow<'l, str>>> {
    let (mut rest, mut cells) = (line.trim(), Vec::new());
    if let Some(inside) = rest.strip_prefix('{') {
        cells.extend(defaults.iter().map(|text| Cow::Borrowed(text.as_str())));
        rest = inside.trim_start();
        while !rest.starts_with('}') {
            let index = token(&mut rest, char::is_whitespace)?;
            let Some(cell) = index.parse().ok().and_then(|index: usize| cells.get_mut(index))
            else {
                bail!(Data, "{} is no column's index, or the row lacks its }}", quoted(&index));
            };
            *cell = token(&mut rest, |letter| matches!(letter, ',' | '}'))?;
            rest = rest.strip_prefix(',').unwrap_or(rest).trim_start();
        }
        rest = rest[1..].trim_start_matches([',', ' ', '\t']);
    } else {
        // Weka also takes blanks between the values.
        let has_commas = rest.contains(',');
        let ends =
            |letter: char| matches!(letter, ',' | '%') || !has_commas && letter.is_whitespace();
        let mut has_more = true;
        while has_more && !rest.starts_with('{') {
            cells.push(token(&mut rest, ends)?);
            has_more = !is_empty(rest);
            rest = rest.strip_prefix(',').unwrap_or(rest).trim_start();
        }
        cells.pop_if(|last| last.is_empty() && line.trim_end().ends_with(','));
    }
    if !is_empty(rest) {
        bail!(Data, "the row has a weight, and a certificate counts all rows alike");
    }
    if cells.len() != defaults.len() {
        bail!(Data, "{} values where the file declares {}", cells.len(), defaults.len());
    }
    Ok(cells)
}

/// Takes a value in quotes, or else up to where it `ends`, and the blanks after it.
fn token<'l>(rest: &mut &'l str, ends: impl Fn(char) -> bool) -> Result<Cow<'l, str>> {
    let text = rest.trim_start();
    let Some(quote) = text.chars().next().filter(|first| matches!(first, '\'' | '"')) else {
        let (value, after) = text.split_at(text.find(ends).unwrap_or(text.len()));
        *rest = after.trim_start();
        return Ok(value.trim_end().into());
    };
    let (mut value, mut letters) = (String::new(), text[1..].chars());
    while let Some(letter) = letters.next() {
        match letter {
            '\\' => value.extend(letters.next().map(|escaped| match escaped {
                'n' => '\n',
                'r' => '\r',
                't' => '\t',
                other => other,
            })),
            _ if letter == quote => {
                *rest = letters.as_str().trim_start();
                return Ok(value.into());
            }
            _ => value.push(letter),
        }
    }
    bail!(Data, "the quote is never closed")
}
