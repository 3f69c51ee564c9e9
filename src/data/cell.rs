//! Compact storage for numbers, text and missing values.

use crate::error::{Result, bail};
use crate::preprocess::key::{Key, trim};
use crate::preprocess::{Field, Row};
use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

/// A [`Field`] in eight bytes: a number, or a NaN whose low bits say which text it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Cell(u64);

impl Cell {
    pub(super) const MISSING: Self = Self(u64::MAX);
    const FIRST_TEXT: u64 = 0xFFF8 << 48;

    pub(super) fn number(number: f64) -> Self {
        if number.is_nan() { Self::MISSING } else { Self(number.to_bits()) }
    }

    /// NaN, unless this is a number.
    pub(super) fn value(self) -> f64 {
        f64::from_bits(self.0)
    }

    /// The same cell, once `count` other texts stand before its own.
    #[cfg(feature = "io")]
    pub(super) fn after(self, count: usize) -> Self {
        let is_text = self.0 >= Self::FIRST_TEXT && self != Self::MISSING;
        if is_text { Self(self.0 + count as u64) } else { self }
    }

    pub(super) fn field(self, texts: &[Box<str>]) -> Field<'_> {
        match self.0.checked_sub(Self::FIRST_TEXT) {
            None => Field::Number(self.value()),
            Some(_) if self == Self::MISSING => Field::Missing,
            Some(index) => Field::Text(&texts[index as usize]),
        }
    }
}

/// Stores each spelling once.
#[derive(Debug, Default)]
pub(super) struct Interner {
    texts: Vec<(Box<str>, Key)>,
    positions: BTreeMap<Box<str>, usize>,
    /// Positions by a cheap hash. Columns repeat few texts, so most look-ups end here.
    recent: Vec<usize>,
}

const RECENT: usize = 1024;

impl Interner {
    #[inline]
    pub(super) fn feature(&mut self, field: Field<'_>) -> Cell {
        self.cell(field, Key::is_missing)
    }

    pub(super) fn target(&mut self, field: Field<'_>) -> Cell {
        let field = if let Field::Text(text) = field { label(text) } else { field };
        self.cell(field, Key::is_missing_label)
    }

    #[inline(always)]
    fn cell(&mut self, field: Field<'_>, is_missing: fn(Key) -> bool) -> Cell {
        match field {
            Field::Number(number) => Cell::number(number),
            Field::Text("") | Field::Missing => Cell::MISSING,
            Field::Text(text) => match self.position(trim(text)) {
                position if is_missing(self.texts[position].1) => Cell::MISSING,
                position => Cell(Cell::FIRST_TEXT + position as u64),
            },
        }
    }

    #[inline(never)]
    fn position(&mut self, text: &str) -> usize {
        let hash =
            text.bytes().fold(0_usize, |hash, byte| hash.wrapping_mul(33) ^ usize::from(byte));
        self.recent.resize(RECENT, 0);
        let recent = &mut self.recent[hash % RECENT];
        if self.texts.get(*recent).is_none_or(|(known, _)| **known != *text) {
            *recent = *self.positions.entry(text.into()).or_insert_with(|| {
                self.texts.push((text.into(), Key::of_text(text)));
                self.texts.len() - 1
            });
        }
        *recent
    }

    pub(super) fn finish(self) -> Vec<Box<str>> {
        self.texts.into_iter().map(|(text, _)| text).collect()
    }
}

/// A label as a field, so that `1`, `1.0` and `+1` are one class.
pub(super) fn label(text: &str) -> Field<'_> {
    match trim(text).parse::<f64>() {
        Ok(number) if number.is_finite() => Field::Number(number),
        _ => Field::Text(trim(text)),
    }
}

/// How a field is written in a model or a message.
pub(super) fn spelling(field: Field<'_>) -> String {
    match field {
        Field::Number(number) => (number + 0.0).to_string(),
        Field::Text(text) => text.into(),
        Field::Missing => String::new(),
    }
}

/// Cells, row after row, in the narrowest type that holds them all exactly.
#[derive(Clone, Debug)]
pub(super) enum Values {
    Bytes(Vec<u8>),
    Numbers(Vec<f32>),
    Cells(Vec<Cell>),
}

impl Default for Values {
    fn default() -> Self {
        Self::Bytes(Vec::new())
    }
}

impl Values {
    pub(super) fn len(&self) -> usize {
        match self {
            Self::Bytes(values) => values.len(),
            Self::Numbers(values) => values.len(),
            Self::Cells(values) => values.len(),
        }
    }

    pub(super) fn get(&self, index: usize) -> Cell {
        match self {
            Self::Bytes(values) => Cell::number(values[index].into()),
            Self::Numbers(values) => Cell::number(values[index].into()),
            Self::Cells(values) => values[index],
        }
    }

    pub(super) fn row<'a: 'b, 'b>(
        &'a self,
        range: core::ops::Range<usize>,
        texts: &'a [Box<str>],
        buffer: &'b mut Vec<Field<'a>>,
    ) -> Row<'b> {
        match self {
            Self::Bytes(values) => Row::Bytes(&values[range]),
            Self::Numbers(values) => Row::Numbers(&values[range]),
            Self::Cells(values) => {
                buffer.clear();
                buffer.extend(values[range].iter().map(|cell| cell.field(texts)));
                Row::Fields(buffer)
            }
        }
    }

    /// Appends cells, first widening the type if they need it.
    pub(super) fn extend(&mut self, cells: &[Cell]) -> Result<()> {
        let is_byte = |cell: &Cell| f64::from(cell.value() as u8) == cell.value();
        let is_single =
            |&cell: &Cell| f64::from(cell.value() as f32) == cell.value() || cell == Cell::MISSING;
        match self {
            Self::Bytes(values) if cells.iter().all(is_byte) => {
                append(values, cells.iter().map(|cell| cell.value() as u8))
            }
            Self::Numbers(values) if cells.iter().all(is_single) => {
                append(values, cells.iter().map(|cell| cell.value() as f32))
            }
            Self::Cells(values) => append(values, cells.iter().copied()),
            Self::Bytes(_) => {
                *self = self.to_numbers()?;
                self.extend(cells)
            }
            Self::Numbers(values) => {
                let mut wider = Vec::new();
                append(&mut wider, values.iter().map(|&value| Cell::number(value.into())))?;
                *self = Self::Cells(wider);
                self.extend(cells)
            }
        }
    }

    /// Rounds to `f32`; text becomes NaN.
    pub(super) fn to_numbers(&self) -> Result<Self> {
        let mut numbers = Vec::new();
        append(&mut numbers, (0..self.len()).map(|index| self.get(index).value() as f32))?;
        Ok(Self::Numbers(numbers))
    }

    pub(super) fn select(&self, rows: &[usize], width: usize) -> Self {
        fn gather<T: Copy>(values: &[T], rows: &[usize], width: usize) -> Vec<T> {
            let mut chosen = Vec::with_capacity(rows.len() * width);
            rows.iter().for_each(|row| chosen.extend_from_slice(&values[row * width..][..width]));
            chosen
        }
        match self {
            Self::Bytes(values) => Self::Bytes(gather(values, rows, width)),
            Self::Numbers(values) => Self::Numbers(gather(values, rows, width)),
            Self::Cells(values) => Self::Cells(gather(values, rows, width)),
        }
    }
}

/// Extends a vector, with an error instead of an abort when memory runs out.
pub(super) fn append<T>(values: &mut Vec<T>, more: impl ExactSizeIterator<Item = T>) -> Result<()> {
    if values.try_reserve(more.len()).is_err() {
        bail!(Data, "the data do not fit in memory");
    }
    values.extend(more);
    Ok(())
}
