//! Cuts text into lines, and lines into cells.
//!
//! The `csv` crate does not serve here: it accepts a quote that never closes, which swallows rows
//! silently, and it knows neither runs of blanks nor spaces before a quote.

use super::input::{Input, failure};
use crate::data::limits;
use crate::error::{Result, bail};
use encoding_rs::{UTF_16BE, UTF_16LE, WINDOWS_1252};
use encoding_rs_io::DecodeReaderBytesBuilder;
use std::boxed::Box;
use std::collections::VecDeque;
use std::io::{BufRead, BufReader, ErrorKind, Read};
use std::ops::Range;
use std::string::String;
use std::vec::Vec;
use unicode_normalization::{UnicodeNormalization, is_nfc};
use wide::u8x16;

/// The dialect is recognised from this many lines,
const SAMPLE_LINES: usize = 1000;
/// or from this many bytes, if they hold enough lines to get past a title.
const SAMPLE_BYTES: usize = 1 << 18;
const FEWEST_SAMPLE_LINES: usize = 32;

/// Decoded lines, ended by LF, CRLF or CR.
pub(super) struct Lines<'a> {
    pub(super) name: String,
    bytes: BufReader<Box<dyn Read + 'a>>,
    /// Lines that were read ahead, and come first.
    pub(super) ahead: VecDeque<String>,
    /// How many lines were handed out.
    number: u64,
    after_return: bool,
}

impl<'a> Lines<'a> {
    /// Opens the text and reads a sample ahead.
    pub(super) fn open(input: Input<'a>) -> Result<Self> {
        let utf16 = match input.head[..] {
            [0xFF, 0xFE, ..] | [1..=0xFF, 0, 1..=0xFF, 0, ..] => Some(UTF_16LE),
            [0xFE, 0xFF, ..] | [0, 1..=0xFF, 0, 1..=0xFF, ..] => Some(UTF_16BE),
            _ => None,
        };
        let bytes: Box<dyn Read> = match utf16 {
            Some(_) => Box::new(DecodeReaderBytesBuilder::new().encoding(utf16).build(input.bytes)),
            None => input.bytes,
        };
        let bytes = BufReader::with_capacity(1 << 16, bytes);
        let mut lines = Self {
            name: input.name,
            bytes,
            ahead: VecDeque::new(),
            number: 0,
            after_return: false,
        };
        let mut size = 0;
        while lines.ahead.len() < SAMPLE_LINES
            && (size < 16 * SAMPLE_BYTES || lines.ahead.len() < 3)
            && (size < SAMPLE_BYTES || lines.ahead.len() < FEWEST_SAMPLE_LINES)
        {
            let mut line = String::new();
            if !lines.read(&mut line)? {
                break;
            }
            size += line.len();
            lines.ahead.push_back(line);
        }
        Ok(lines)
    }

    /// Drops every line up to this number.
    pub(super) fn skip_to(&mut self, number: u64) {
        while self.number < number && self.ahead.pop_front().is_some() {
            self.number += 1;
        }
    }

    /// Reads the next record; false at the end of the text.
    pub(super) fn record(&mut self, delimiter: Delimiter, record: &mut Record) -> Result<bool> {
        if !self.next(&mut record.text)? {
            return Ok(false);
        }
        record.line = self.number;
        let outcome = record.split(delimiter, |line| self.next(line))?;
        let (name, line, column) = (&self.name, record.line, record.len() + 1);
        match outcome {
            Split::Done => Ok(true),
            Split::OpenQuote => {
                bail!(Data, "{name}, line {line}, column {column}: the quote is never closed")
            }
            Split::TextAfterQuote => bail!(
                Data,
                "{name}, line {line}, column {column}: a quote opens here, and text follows the next \
                 quote, in line {}; close it, or double the quotes inside it",
                self.number
            ),
            Split::TooWide => {
                bail!(Data, "{name}, line {line}: more than {} columns, the limit", limits::COLUMNS)
            }
        }
    }

    fn next(&mut self, line: &mut String) -> Result<bool> {
        let found = match self.ahead.pop_front() {
            Some(ahead) => {
                *line = ahead;
                true
            }
            None => self.read(line)?,
        };
        self.number += u64::from(found);
        Ok(found)
    }

    fn read(&mut self, line: &mut String) -> Result<bool> {
        let (name, number) = (&self.name, self.number + self.ahead.len() as u64 + 1);
        let mut bytes = std::mem::take(line).into_bytes();
        bytes.clear();
        loop {
            let buffer = match self.bytes.fill_buf() {
                Ok([]) if bytes.is_empty() => return Ok(false),
                Ok([]) => break,
                Ok(buffer) => buffer,
                Err(error) if error.kind() == ErrorKind::Interrupted => continue,
                Err(error) => return Err(failure(name, &error)),
            };
            if std::mem::take(&mut self.after_return) && buffer[0] == b'\n' {
                self.bytes.consume(1);
                continue;
            }
            let end = memchr::memchr3(b'\n', b'\r', 0, buffer);
            let (len, ending) = (end.unwrap_or(buffer.len()), end.map(|end| buffer[end]));
            if ending == Some(0) {
                bail!(
                    Data,
                    "{name}, line {number}: this is binary data, but not IDX, NPY, NPZ or gzip"
                );
            }
            if bytes.len() + len > limits::LINE_BYTES {
                bail!(
                    Data,
                    "{name}, line {number}: longer than {} MiB, the limit",
                    limits::LINE_BYTES >> 20
                );
            }
            bytes.extend_from_slice(&buffer[..len]);
            self.bytes.consume(len + usize::from(end.is_some()));
            if end.is_some() {
                self.after_return = ending == Some(b'\r');
                break;
            }
        }
        *line = String::from_utf8(bytes).unwrap_or_else(|error| {
            WINDOWS_1252.decode_without_bom_handling(error.as_bytes()).0.into()
        });
        // macOS may write "ö" as "o" and a separate accent.
        if !line.is_ascii() && !is_nfc(line) {
            *line = line.nfc().collect();
        }
        // A byte-order mark, and the end-of-file mark of DOS.
        if line.starts_with('\u{FEFF}') || line == "\u{1A}" {
            *line = line.trim_start_matches(['\u{FEFF}', '\u{1A}']).into();
        }
        Ok(true)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Delimiter {
    /// An ASCII character.
    Mark(u8),
    /// Any run of spaces and tabs.
    Blanks,
    /// The text has one column.
    None,
}

impl Delimiter {
    fn ends_cell(self, byte: u8) -> bool {
        match self {
            Self::Mark(mark) => byte == mark,
            Self::Blanks => byte == b' ' || byte == b'\t',
            Self::None => false,
        }
    }

    /// The first position from `at` on that is not a space around a cell.
    fn skip_spaces(self, bytes: &[u8], at: usize) -> usize {
        let is_space = |&&byte: &&u8| byte == b' ' || byte == b'\t' && self != Self::Mark(b'\t');
        at + bytes[at..].iter().take_while(is_space).count()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Split {
    Done,
    OpenQuote,
    TextAfterQuote,
    TooWide,
}

/// One row of text: a line, or several if a quoted cell spans them.
#[derive(Clone, Debug, Default)]
pub(super) struct Record {
    pub(super) text: String,
    /// The number of its first line.
    pub(super) line: u64,
    /// Ranges of `text`, or of `unquoted`.
    cells: Vec<Range<usize>>,
    unquoted: String,
}

/// Marks a range as one of `Record::unquoted`.
const QUOTED: usize = 1 << (usize::BITS - 1);

impl Record {
    pub(super) fn new(text: &str, line: u64) -> Self {
        Self { text: text.into(), line, ..Self::default() }
    }

    pub(super) fn last_line(&self) -> u64 {
        self.line + self.text.matches('\n').count() as u64
    }

    pub(super) fn len(&self) -> usize {
        self.cells.len()
    }

    /// A cell without its quotes and spaces. Past the end, cells are empty.
    #[inline(always)]
    pub(super) fn cell(&self, column: usize) -> &str {
        match self.cells.get(column) {
            Some(cell) if cell.start < QUOTED => self.text[cell.clone()].trim_ascii(),
            Some(cell) => self.unquoted[cell.start - QUOTED..cell.end - QUOTED].trim_ascii(),
            None => "",
        }
    }

    pub(super) fn cells(&self) -> impl Iterator<Item = &str> {
        (0..self.len()).map(|column| self.cell(column))
    }

    /// Whether the line has nothing at all, not even a delimiter.
    pub(super) fn is_blank(&self) -> bool {
        self.len() <= 1 && self.text.trim_ascii().is_empty()
    }

    pub(super) fn is_comment(&self) -> bool {
        self.text.starts_with("# ") || self.text.starts_with("##") || self.text == "#"
    }

    /// Finds the cells of `text`. `next_line` supplies more while a quote is open.
    pub(super) fn split(
        &mut self,
        delimiter: Delimiter,
        mut next_line: impl FnMut(&mut String) -> Result<bool>,
    ) -> Result<Split> {
        self.cells.clear();
        self.unquoted.clear();
        if let Delimiter::Mark(mark) = delimiter
            && self.text.len() < limits::COLUMNS
            && memchr::memchr(b'"', self.text.as_bytes()).is_none()
        {
            self.split_unquoted(mark);
            return Ok(Split::Done);
        }
        let mut at = 0;
        while self.cells.len() <= limits::COLUMNS {
            let bytes = self.text.as_bytes();
            at = delimiter.skip_spaces(bytes, at);
            let cell = match bytes[at..] {
                [] if delimiter == Delimiter::Blanks => return Ok(Split::Done),
                // Excel's way to keep leading zeros is ="007".
                [b'"', ..] | [b'=', b'"', ..] => {
                    let start = self.unquoted.len();
                    let inside = at + 1 + usize::from(bytes[at] == b'=');
                    let Some(after) = self.unquote(inside, &mut next_line)? else {
                        return Ok(Split::OpenQuote);
                    };
                    let bytes = self.text.as_bytes();
                    at = if delimiter == Delimiter::Blanks {
                        after
                    } else {
                        delimiter.skip_spaces(bytes, after)
                    };
                    if bytes.get(at).is_some_and(|&byte| !delimiter.ends_cell(byte)) {
                        return Ok(Split::TextAfterQuote);
                    }
                    start + QUOTED..self.unquoted.len() + QUOTED
                }
                _ => {
                    let start = at;
                    at +=
                        bytes[at..].iter().take_while(|&&byte| !delimiter.ends_cell(byte)).count();
                    start..at
                }
            };
            self.cells.push(cell);
            if at == self.text.len() {
                return Ok(Split::Done);
            }
            at += 1;
        }
        Ok(Split::TooWide)
    }

    /// The usual case. A bit mask of the delimiters avoids a hard-to-predict branch for each byte.
    fn split_unquoted(&mut self, mark: u8) {
        let (marks, mut start) = (u8x16::splat(mark), 0);
        let (blocks, tail) = self.text.as_bytes().as_chunks::<16>();
        let mut last = [0; 16];
        last[..tail.len()].copy_from_slice(tail);
        for (index, &block) in blocks.iter().chain([&last]).enumerate() {
            let mut found = u8x16::from_array(block).simd_eq(marks).to_bitmask();
            while found != 0 {
                let end = 16 * index + found.trailing_zeros() as usize;
                self.cells.push(start..end);
                (start, found) = (end + 1, found & (found - 1));
            }
        }
        self.cells.push(start..self.text.len());
    }

    /// Copies a quoted cell to `unquoted`, and returns the position after its closing quote.
    fn unquote(
        &mut self,
        mut at: usize,
        next_line: &mut impl FnMut(&mut String) -> Result<bool>,
    ) -> Result<Option<usize>> {
        loop {
            let Some(len) = self.text[at..].find('"') else {
                self.unquoted.push_str(&self.text[at..]);
                self.unquoted.push('\n');
                let mut line = String::new();
                if self.text.len() > limits::LINE_BYTES || !next_line(&mut line)? {
                    return Ok(None);
                }
                self.text.push('\n');
                at = self.text.len();
                self.text.push_str(&line);
                continue;
            };
            self.unquoted.push_str(&self.text[at..at + len]);
            at += len + 1;
            if !self.text[at..].starts_with('"') {
                return Ok(Some(at));
            }
            at += 1;
            self.unquoted.push('"');
        }
    }
}
