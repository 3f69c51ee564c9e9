//! Decodes a text, and cuts it into lines and records.

use super::input::{Input, failure};
use super::limits;
use super::record::{Delimiter, Record, Split};
use super::source::Source;
use crate::base::error::{Result, bail};
use encoding_rs::{UTF_16BE, UTF_16LE, WINDOWS_1252};
use encoding_rs_io::DecodeReaderBytesBuilder;
use std::boxed::Box;
use std::collections::VecDeque;
use std::io::{BufRead, BufReader, ErrorKind, Read};
use std::string::String;
use unicode_normalization::{UnicodeNormalization, is_nfc};

/// The dialect is recognised from this many lines,
const SAMPLE_LINES: usize = 1000;
/// or from this many bytes, if they hold enough lines to get past a title.
const SAMPLE_BYTES: usize = 1 << 18;
const FEWEST_SAMPLE_LINES: usize = 32;

/// Decoded lines, ended by LF, CRLF or CR.
pub(super) struct Lines<'a> {
    pub(super) source: Source,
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
            source: input.source,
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
        Ok(self.first_line(record)? && self.split(delimiter, record)?)
    }

    /// The same, but it may leave the cells to be found later, where that cannot fail.
    pub(super) fn record_text(
        &mut self,
        delimiter: Delimiter,
        record: &mut Record,
    ) -> Result<bool> {
        Ok(self.first_line(record)? && (record.is_plain() || self.split(delimiter, record)?))
    }

    fn first_line(&mut self, record: &mut Record) -> Result<bool> {
        record.line = self.number + 1;
        self.next(&mut record.text)
    }

    fn split(&mut self, delimiter: Delimiter, record: &mut Record) -> Result<bool> {
        let outcome = record.split(delimiter, |line| self.next(line))?;
        let (name, line, column) = (&self.source.name, record.line, record.len() + 1);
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
        let (name, number) = (&self.source.name, self.number + self.ahead.len() as u64 + 1);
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
        if !encoding_rs::mem::is_ascii(line.as_bytes()) && !is_nfc(line) {
            *line = line.nfc().collect();
        }
        // A byte-order mark, and the end-of-file mark of DOS.
        if line.starts_with('\u{FEFF}') || line == "\u{1A}" {
            *line = line.trim_start_matches(['\u{FEFF}', '\u{1A}']).into();
        }
        Ok(true)
    }
}
