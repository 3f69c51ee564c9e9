//! Cuts a row of text into cells.
//!
//! The `csv` crate does not serve here: it accepts a quote that never closes, which swallows rows
//! silently, and it knows neither runs of blanks nor spaces before a quote.

use super::{limits, number};
use crate::base::error::Result;
use std::ops::Range;
use std::string::String;
use std::vec::Vec;
use wide::u8x16;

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
    /// The form in which a model stores it.
    pub(super) fn byte(self) -> u8 {
        match self {
            Self::Mark(mark) => mark,
            Self::Blanks => b' ',
            Self::None => 0,
        }
    }

    fn ends_cell(self, byte: u8) -> bool {
        match self {
            Self::Mark(mark) => byte == mark,
            Self::Blanks => byte == b' ' || byte == b'\t',
            Self::None => false,
        }
    }

    /// [`ends_cell`](Self::ends_cell) for each byte, as a bit.
    #[inline(always)]
    fn cell_ends(self, block: &[u8; 64]) -> u64 {
        let equal_to = |byte| {
            let bits = |&part| u8x16::from_array(part).simd_eq(u8x16::splat(byte)).to_bitmask();
            block.as_chunks().0.iter().rfold(0, |all, part| all << 16 | u64::from(bits(part)))
        };
        match self {
            Self::Mark(mark) => equal_to(mark),
            Self::Blanks => equal_to(b' ') | equal_to(b'\t'),
            Self::None => 0,
        }
    }

    /// The first position from `at` on that is not a space around a cell.
    fn skip_spaces(self, bytes: &[u8], at: usize) -> usize {
        let is_space = |&&byte: &&u8| byte == b' ' || byte == b'\t' && self != Self::Mark(b'\t');
        at + bytes[at..].iter().take_while(is_space).count()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum SplitOutcome {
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

    /// Gives a column's cell if it is a number in the usual form, which is much quicker to read.
    #[inline(always)]
    pub(super) fn usual_numbers(&self, mark: Option<u8>) -> impl Fn(usize) -> Option<f64> {
        let (text, cells) = (self.text.as_bytes(), &self.cells[..]);
        move |column| {
            let cell = cells.get(column)?;
            number::usual(text.get(cell.clone())?, mark)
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

    /// Whether `text` has no quote, and is too short for too many cells.
    pub(super) fn is_plain(&self) -> bool {
        self.text.len() < limits::COLUMNS && memchr::memchr(b'"', self.text.as_bytes()).is_none()
    }

    /// Finds the cells of `text`. `next_line` supplies more while a quote is open.
    pub(super) fn split(
        &mut self,
        delimiter: Delimiter,
        mut next_line: impl FnMut(&mut String) -> Result<bool>,
    ) -> Result<SplitOutcome> {
        if self.is_plain() {
            self.cells.clear();
            self.split_plain(delimiter);
            return Ok(SplitOutcome::Done);
        }
        // R writes a quote in a cell as \", but to others a backslash is just a character.
        if self.text.contains("\\\"") {
            for has_backslashes in [false, true] {
                if self.split_quoted(delimiter, has_backslashes, &mut |_| Ok(false))?
                    == SplitOutcome::Done
                {
                    return Ok(SplitOutcome::Done);
                }
            }
        }
        self.split_quoted(delimiter, false, &mut next_line)
    }

    fn split_quoted(
        &mut self,
        delimiter: Delimiter,
        has_backslashes: bool,
        next_line: &mut dyn FnMut(&mut String) -> Result<bool>,
    ) -> Result<SplitOutcome> {
        self.cells.clear();
        self.unquoted.clear();
        let mut at = 0;
        while self.cells.len() <= limits::COLUMNS {
            let bytes = self.text.as_bytes();
            at = delimiter.skip_spaces(bytes, at);
            let cell = match bytes[at..] {
                [] if delimiter == Delimiter::Blanks => return Ok(SplitOutcome::Done),
                // Excel's way to keep leading zeros is ="007".
                [b'"', ..] | [b'=', b'"', ..] => {
                    let inside = at + 1 + usize::from(bytes[at] == b'=');
                    let Some((cell, after)) = self.unquote(inside, has_backslashes, next_line)?
                    else {
                        return Ok(SplitOutcome::OpenQuote);
                    };
                    let bytes = self.text.as_bytes();
                    at = if delimiter == Delimiter::Blanks {
                        after
                    } else {
                        delimiter.skip_spaces(bytes, after)
                    };
                    if bytes.get(at).is_some_and(|&byte| !delimiter.ends_cell(byte)) {
                        return Ok(SplitOutcome::TextAfterQuote);
                    }
                    cell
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
                return Ok(SplitOutcome::Done);
            }
            at += 1;
        }
        Ok(SplitOutcome::TooWide)
    }

    /// The usual case. A bit mask of the delimiters avoids a hard-to-predict branch for each byte.
    fn split_plain(&mut self, delimiter: Delimiter) {
        let (blocks, tail) = self.text.as_bytes().as_chunks();
        let mut last = [0; 64];
        last[..tail.len()].copy_from_slice(tail);
        let mut start = 0;
        for (index, block) in blocks.iter().chain([&last]).enumerate() {
            let mut found = delimiter.cell_ends(block);
            self.cells.extend((0..found.count_ones()).map(|_| {
                let cell = start..64 * index + found.trailing_zeros() as usize;
                (start, found) = (cell.end + 1, found & (found - 1));
                cell
            }));
        }
        self.cells.push(start..self.text.len());
        if delimiter == Delimiter::Blanks {
            self.cells.retain(|cell| !cell.is_empty());
        }
    }

    /// The quoted cell that starts at `at`, and the position after its closing quote.
    fn unquote(
        &mut self,
        mut at: usize,
        has_backslashes: bool,
        next_line: &mut dyn FnMut(&mut String) -> Result<bool>,
    ) -> Result<Option<(Range<usize>, usize)>> {
        let (start, mut has_escapes) = (at, false);
        loop {
            let rest = &self.text.as_bytes()[at..];
            let Some(len) = rest.iter().position(|&byte| byte == b'"') else {
                let mut line = String::new();
                if self.text.len() > limits::LINE_BYTES || !next_line(&mut line)? {
                    return Ok(None);
                }
                at = self.text.len();
                self.text.extend(["\n", &line]);
                continue;
            };
            at += len;
            if has_backslashes && rest[..len].ends_with(b"\\") {
                at += 1;
            } else if !has_backslashes && rest.get(len + 1) == Some(&b'"') {
                at += 2;
            } else {
                break;
            }
            has_escapes = true;
        }
        if !has_escapes {
            return Ok(Some((start..at, at + 1)));
        }
        let first = self.unquoted.len();
        let escape = if has_backslashes { "\\\"" } else { "\"\"" };
        self.unquoted.push_str(&self.text[start..at].replace(escape, "\""));
        Ok(Some((first + QUOTED..self.unquoted.len() + QUOTED, at + 1)))
    }
}
