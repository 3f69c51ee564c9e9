//! Cuts a text into lines and records.

use super::input::{Input, failure};
use super::options::Options;
use super::record::{Delimiter, Record, SplitOutcome};
use super::source::Source;
use super::{decoding, limits, totals};
use crate::base::error::{Result, bail};
use crate::base::message::Setting;
use std::boxed::Box;
use std::collections::VecDeque;
use std::io::{BufRead, BufReader, ErrorKind, Read};
use std::ops::RangeInclusive;
use std::string::String;
use std::vec::Vec;

/// The dialect is recognised from this many lines,
const SAMPLE_LINES: usize = 1000;
/// or from this many bytes, if they hold enough lines to get past a title.
const SAMPLE_BYTES: usize = 1 << 18;
const FEWEST_SAMPLE_LINES: usize = 32;

/// Decoded lines, ended by LF, CRLF or CR.
pub(super) struct Lines<'a> {
    pub(super) source: Source,
    bytes: BufReader<Box<dyn Read + 'a>>,
    /// Lines that were read ahead, and come first, each after its number.
    pub(super) ahead: VecDeque<(u64, String)>,
    /// The number of the line that was handed out last.
    pub(super) number: u64,
    /// How many lines were read, with those that are skipped.
    count: u64,
    skipped: Vec<RangeInclusive<u64>>,
    after_return: bool,
    /// From this line on, totals under the table end the text.
    totals_from: u64,
    /// The line at which they did.
    pub(super) totals: Option<u64>,
}

impl<'a> Lines<'a> {
    /// Opens the text and reads a sample ahead.
    pub(super) fn open(input: Input<'a>, options: &Options) -> Result<Self> {
        let Input { source, bytes, .. } = input.decoded();
        let mut lines = Self {
            source,
            bytes: BufReader::with_capacity(1 << 16, bytes),
            ahead: VecDeque::new(),
            number: 0,
            count: 0,
            skipped: options.hints.skip_lines.clone(),
            after_return: false,
            totals_from: u64::MAX,
            totals: None,
        };
        let mut size = 0;
        while lines.ahead.len() < SAMPLE_LINES
            && (size < 16 * SAMPLE_BYTES || lines.ahead.len() < 3)
            && (size < SAMPLE_BYTES || lines.ahead.len() < FEWEST_SAMPLE_LINES)
            && lines.read_ahead()?
        {
            size += lines.ahead.back().map_or(0, |(_, line)| line.len());
        }
        Ok(lines)
    }

    /// The lines that were read ahead.
    pub(super) fn sample(&self) -> impl Iterator<Item = &str> {
        self.ahead.iter().map(|(_, line)| line.as_str())
    }

    /// Drops every line up to this number.
    pub(super) fn skip_to(&mut self, number: u64) {
        while self.ahead.front().is_some_and(|&(first, _)| first <= number) {
            self.ahead.pop_front();
        }
    }

    /// Lets totals end the text, once there are rows to add up.
    pub(super) fn end_at_totals(&mut self) {
        self.totals_from = self.ahead.get(2).map_or(u64::MAX, |&(number, _)| number);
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
        let found = self.next(&mut record.text)?;
        record.line = self.number;
        if found && self.number >= self.totals_from && totals::is_total(&record.text) {
            while self.ahead.len() <= totals::MOST_LINES && self.read_ahead()? {}
            if self.ahead.len() <= totals::MOST_LINES && self.sample().all(totals::may_follow) {
                self.totals = Some(self.number);
                self.ahead.clear();
                return Ok(false);
            }
            // Among the rows, the word is a category.
            self.totals_from = u64::MAX;
        }
        Ok(found)
    }

    fn split(&mut self, delimiter: Delimiter, record: &mut Record) -> Result<bool> {
        let outcome = record.split(delimiter, |line| self.next(line))?;
        let (name, line, column) = (&self.source.name, record.line, record.len() + 1);
        match outcome {
            SplitOutcome::Done => Ok(true),
            SplitOutcome::OpenQuote => {
                bail!(Data, "{name}, line {line}, column {column}: the quote is never closed")
            }
            SplitOutcome::TextAfterQuote => bail!(
                Data,
                "{name}, line {line}, column {column}: a quote opens here, and text follows the next \
                 quote, in line {}; close it, or double the quotes inside it",
                self.number
            ),
            SplitOutcome::TooWide => {
                bail!(Data, "{name}, line {line}: more than {} columns, the limit", limits::COLUMNS)
            }
        }
    }

    /// Reads the next line; false at the end of the text.
    pub(super) fn next(&mut self, line: &mut String) -> Result<bool> {
        if let Some(ahead) = self.ahead.pop_front() {
            (self.number, *line) = ahead;
            return Ok(true);
        }
        let found = self.read(line)?;
        self.number = self.count;
        Ok(found)
    }

    fn read_ahead(&mut self) -> Result<bool> {
        let mut line = String::new();
        let found = self.read(&mut line)?;
        self.ahead.extend(found.then_some((self.count, line)));
        Ok(found)
    }

    fn read(&mut self, line: &mut String) -> Result<bool> {
        let mut bytes = std::mem::take(line).into_bytes();
        let (is_ended, has_nul) = loop {
            let Some(flags) = self.read_bytes(&mut bytes)? else { return Ok(false) };
            self.count += 1;
            if !self.skipped.iter().any(|lines| lines.contains(&self.count)) {
                break flags;
            }
        };
        if has_nul {
            // Loggers pad their files, and serial links send a NUL between lines.
            bytes.drain(..bytes.iter().take_while(|&&byte| byte == 0).count());
            while !is_ended && bytes.pop_if(|byte| *byte == 0).is_some() {}
            if bytes.contains(&0) {
                bail!(
                    Data,
                    "{}, line {}: a NUL byte stands in the line, so this is binary data or damaged \
                     text; leave out a damaged line with {skip}",
                    self.source.name,
                    self.count,
                    skip = Setting("skip_lines")
                );
            }
            if bytes.is_empty() && !is_ended {
                return Ok(false);
            }
        }
        *line = decoding::text(bytes);
        // The byte-order mark of a file that was appended, and the end-of-file mark of DOS.
        if line.starts_with('\u{FEFF}') || line == "\u{1A}" {
            *line = line.trim_start_matches(['\u{FEFF}', '\u{1A}']).into();
        }
        Ok(true)
    }

    /// Reads a line, and tells whether it has an ending and whether it has a NUL byte.
    fn read_bytes(&mut self, bytes: &mut Vec<u8>) -> Result<Option<(bool, bool)>> {
        let (name, mut has_nul) = (&self.source.name, false);
        bytes.clear();
        loop {
            let buffer = match self.bytes.fill_buf() {
                Ok([]) => return Ok((!bytes.is_empty()).then_some((false, has_nul))),
                Ok(buffer) => buffer,
                Err(error) if error.kind() == ErrorKind::Interrupted => continue,
                Err(error) => return Err(failure(name, &error)),
            };
            if std::mem::take(&mut self.after_return) && buffer[0] == b'\n' {
                self.bytes.consume(1);
                continue;
            }
            let mut end = memchr::memchr3(b'\n', b'\r', 0, buffer);
            if end.is_some_and(|end| buffer[end] == 0) {
                (has_nul, end) = (true, memchr::memchr2(b'\n', b'\r', buffer));
            }
            let len = end.unwrap_or(buffer.len());
            if bytes.len() + len > limits::LINE_BYTES {
                let (number, limit) = (self.count + 1, limits::LINE_BYTES >> 20);
                bail!(Data, "{name}, line {number}: longer than {limit} MiB, the limit");
            }
            bytes.extend_from_slice(&buffer[..len]);
            self.after_return = buffer.get(len) == Some(&b'\r');
            self.bytes.consume(len + usize::from(end.is_some()));
            if end.is_some() {
                return Ok(Some((true, has_nul)));
            }
        }
    }
}
