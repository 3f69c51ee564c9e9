//! Excel workbooks. A sheet is turned into CSV, so that its titles, header, units and totals are
//! found as they are in text.

use super::dialect::Sample;
use super::input::{Input, guarded};
use super::lines::Lines;
use super::number::Marks;
use super::options::{Options, ReadingFor};
use super::record::Delimiter;
use super::source::Source;
use super::text::TextRows;
use crate::base::error::{Error, ErrorKind, Result, bail};
use crate::base::message::{Setting, message};
use crate::base::warning::warning;
use crate::data::cell::append;
use crate::data::layout::name_key;
use crate::data::{listed, quoted};
use calamine::{Data, ExcelDateTime, Reader, Sheet, SheetType, SheetVisible, Xls, Xlsx};
use std::boxed::Box;
use std::fmt::Display;
use std::format;
use std::io::Cursor;
use std::string::{String, ToString};
use std::vec::Vec;

/// Is given each cell of a sheet with its row and column, in order, until it says false.
type Visit<'v> = &'v mut dyn FnMut((u32, u32), &Data) -> Result<bool>;

pub(super) fn open_xlsx(
    (source, bytes): (Source, Vec<u8>),
    options: &Options,
    purpose: ReadingFor,
) -> Result<TextRows<'static>> {
    let name = &source.name;
    guarded(name, || {
        let mut book = Xlsx::new(Cursor::new(bytes)).map_err(|error| damaged(name, error))?;
        let sheets = book.sheets_metadata().to_vec();
        open(&source, &sheets, options, purpose, &mut |sheet, visit| {
            let mut cells =
                book.worksheet_cells_reader(sheet).map_err(|error| damaged(name, error))?;
            while let Some(cell) = cells.next_cell().map_err(|error| damaged(name, error))? {
                if !visit(cell.get_position(), &cell.get_value().clone().into())? {
                    break;
                }
            }
            Ok(())
        })
    })
}

pub(super) fn open_xls(
    (source, bytes): (Source, Vec<u8>),
    options: &Options,
    purpose: ReadingFor,
) -> Result<TextRows<'static>> {
    let name = &source.name;
    guarded(name, || {
        let mut book = Xls::new(Cursor::new(bytes)).map_err(|error| damaged(name, error))?;
        let sheets = book.sheets_metadata().to_vec();
        open(&source, &sheets, options, purpose, &mut |sheet, visit| {
            let range = book.worksheet_range(sheet).map_err(|error| damaged(name, error))?;
            let (top, left) = range.start().unwrap_or_default();
            for (row, column, value) in range.used_cells() {
                if !visit((top + row as u32, left + column as u32), value)? {
                    break;
                }
            }
            Ok(())
        })
    })
}

fn damaged(name: &str, error: impl Display) -> Error {
    Error::new(ErrorKind::Data, format!("{name} cannot be read as an Excel workbook: {error}"))
}

fn open(
    source: &Source,
    sheets: &[Sheet],
    options: &Options,
    purpose: ReadingFor,
    for_each_cell: &mut dyn FnMut(&str, Visit<'_>) -> Result<()>,
) -> Result<TextRows<'static>> {
    let sheets: Vec<_> = sheets.iter().filter(|sheet| sheet.typ == SheetType::WorkSheet).collect();
    let find = |wanted: &str| {
        let by_name = sheets.iter().find(|sheet| sheet.name == wanted);
        let alike = || sheets.iter().find(|sheet| name_key(&sheet.name) == name_key(wanted));
        let by_position = || sheets.get(wanted.parse::<usize>().ok()?.checked_sub(1)?);
        by_name.or_else(alike).or_else(by_position).map(|sheet| sheet.name.as_str())
    };
    let mut candidates = Vec::new();
    match (&options.hints.sheet, options.conventions().sheet.as_deref().and_then(find)) {
        (Some(wanted), _) => match find(wanted) {
            Some(found) => candidates.push(found),
            None => {
                let (wanted, names) =
                    (quoted(wanted), listed(sheets.iter().map(|sheet| &sheet.name)));
                bail!(Data, "{}: no sheet is named {wanted}; there are {names}", source.name);
            }
        },
        (None, of_model) => {
            for sheet in sheets.iter().filter(|sheet| sheet.visible == SheetVisible::Visible) {
                let mut is_empty = true;
                for_each_cell(&sheet.name, &mut |_, value| {
                    is_empty = *value == Data::Empty;
                    Ok(is_empty)
                })?;
                candidates.extend((!is_empty).then_some(sheet.name.as_str()));
            }
            candidates.retain(|&name| Some(name) != of_model);
            candidates.splice(..0, of_model);
        }
    }
    let Some((sheet, others)) = candidates.split_first() else {
        bail!(Data, "{} is empty", source.name)
    };

    let mut grid = SheetText {
        source: source.part(format!("{}, sheet {}", source.name, quoted(sheet))),
        rows: Vec::new(),
        width: 0,
        bytes: 0,
    };
    for_each_cell(sheet, &mut |position, value| grid.add(position, value).map(|()| true))?;
    let lines = Lines::open(
        Input::unpack(grid.source.clone(), Box::new(Cursor::new(grid.finish()?)))?,
        options,
    )?;
    let sample = Sample::cut(&lines, Delimiter::Mark(b','));
    let marks = Marks::beside_typed_numbers(options.hints.decimal_comma.or(sample.shown_comma()));
    let choice = (!others.is_empty()).then(|| {
        let (sheet, others, choose) = (quoted(sheet), listed(others), Setting("sheet"));
        message!("the sheet {sheet} is read, and not {others}; choose with {choose}")
    });
    match (TextRows::in_dialect(lines, &sample, marks, options, purpose), choice) {
        (Ok(mut rows), Some(choice)) => {
            rows.plan.origin.warnings.push(warning!(AmbiguousFile, "{choice}"));
            Ok(rows)
        }
        (Err(error), Some(choice)) => Err(Error::new(error.kind(), message!("{error}; {choice}"))),
        (result, None) => result,
    }
}

/// A sheet as CSV, with one line for each of its rows.
struct SheetText {
    source: Source,
    /// Each row's text, and how many cells that has.
    rows: Vec<(String, usize)>,
    width: usize,
    bytes: usize,
}

impl SheetText {
    fn add(&mut self, (row, column): (u32, u32), value: &Data) -> Result<()> {
        let (row, column) = (row as usize, column as usize);
        let cell = match value {
            Data::Empty => return Ok(()),
            Data::Bool(is_true) => if *is_true { "True" } else { "False" }.into(),
            Data::DateTime(moment) => date(moment),
            Data::Int(_) | Data::Float(_) => value.to_string(),
            _ => format!(
                "\"{}\"",
                value.to_string().replace('"', "\"\"").replace(['\r', '\n', '\0'], " ")
            ),
        };
        (self.width, self.bytes) = (self.width.max(column + 1), self.bytes + cell.len());
        let height = self.rows.len().max(row + 1);
        self.source.afford(
            height
                .saturating_mul(self.width + size_of::<(String, usize)>())
                .saturating_add(self.bytes),
        )?;
        self.rows.resize(height, Default::default());
        let (text, len) = &mut self.rows[row];
        if column < *len {
            bail!(
                Data,
                "{} is damaged: the cells of row {} are out of order",
                self.source.name,
                row + 1
            );
        }
        text.extend(std::iter::repeat_n(',', column + 1 - (*len).max(1)));
        text.push_str(&cell);
        *len = column + 1;
        Ok(())
    }

    fn finish(self) -> Result<Vec<u8>> {
        let (mut bytes, mut has_begun) = (Vec::new(), false);
        for (text, len) in self.rows {
            has_begun |= len > 0;
            append(&mut bytes, text.bytes())?;
            append(
                &mut bytes,
                std::iter::repeat_n(b',', if has_begun { self.width - len.max(1) } else { 0 }),
            )?;
            bytes.push(b'\n');
        }
        Ok(bytes)
    }
}

/// Excel stores a time of day as a date before its first, and a duration in days.
fn date(moment: &ExcelDateTime) -> String {
    let (year, month, day, hour, minute, second, _) = moment.to_ymd_hms_milli();
    let time = format!("{hour:02}:{minute:02}:{second:02}");
    match moment.as_f64() {
        days if moment.is_duration() || days < 0.0 => days.to_string(),
        ..1.0 => time,
        _ if (hour, minute, second) == (0, 0, 0) => format!("{year:04}-{month:02}-{day:02}"),
        _ => format!("{year:04}-{month:02}-{day:02} {time}"),
    }
}
