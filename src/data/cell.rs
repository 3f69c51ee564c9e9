//! Compact storage for numbers, text and missing values.

use crate::base::error::{Result, bail};
use crate::runtime::preprocess::key::{Key, trim};
use crate::runtime::preprocess::{Field, Row};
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

    fn text(position: usize) -> Self {
        Self(Self::FIRST_TEXT + position as u64)
    }

    /// The same cell, once each text has moved to another position.
    #[cfg(feature = "io")]
    pub(super) fn moved(self, position: impl FnOnce(usize) -> usize) -> Self {
        match self.0.checked_sub(Self::FIRST_TEXT) {
            Some(old) if self != Self::MISSING => Self::text(position(old as usize)),
            _ => self,
        }
    }

    /// The number, if it is a byte. Adding 2⁵² puts it in the lowest bits faster than a cast does.
    fn byte(self) -> u8 {
        (self.value() + (1_u64 << 52) as f64).to_bits() as u8
    }

    fn is_byte(self) -> bool {
        f64::from(self.byte()).to_bits() == self.0
    }

    fn is_single(self) -> bool {
        f64::from(self.value() as f32) == self.value() || self == Self::MISSING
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
    texts: Vec<Text>,
    positions: BTreeMap<Box<str>, usize>,
    /// Positions by a cheap hash. Columns repeat few texts, so most look-ups end here.
    recent: Vec<usize>,
    bytes: usize,
}

#[derive(Debug)]
struct Text {
    spelling: Box<str>,
    is_missing: bool,
    is_missing_label: bool,
}

const RECENT: usize = 1024;

impl Interner {
    #[inline]
    pub(super) fn feature(&mut self, field: Field<'_>) -> Cell {
        self.cell(field, |text| text.is_missing)
    }

    pub(super) fn target(&mut self, field: Field<'_>) -> Cell {
        let field = if let Field::Text(text) = field { label(text) } else { field };
        self.cell(field, |text| text.is_missing_label)
    }

    #[inline(always)]
    fn cell(&mut self, field: Field<'_>, is_missing: fn(&Text) -> bool) -> Cell {
        match field {
            Field::Number(number) => Cell::number(number),
            Field::Text("") | Field::Missing => Cell::MISSING,
            Field::Text(text) => match self.position(text) {
                position if is_missing(&self.texts[position]) => Cell::MISSING,
                position => Cell::text(position),
            },
        }
    }

    #[inline(never)]
    fn position(&mut self, text: &str) -> usize {
        let hash =
            text.bytes().fold(0_usize, |hash, byte| hash.wrapping_mul(33) ^ usize::from(byte));
        self.recent.resize(RECENT, 0);
        let slot = hash % RECENT;
        if self.texts.get(self.recent[slot]).is_none_or(|known| *known.spelling != *text) {
            let text = trim(text);
            self.recent[slot] = self.find_or_add(text.into(), || Text::new(text));
        }
        self.recent[slot]
    }

    fn find_or_add(&mut self, spelling: Box<str>, text: impl FnOnce() -> Text) -> usize {
        let len = spelling.len();
        *self.positions.entry(spelling).or_insert_with(|| {
            self.bytes += 2 * (len + size_of::<Text>());
            self.texts.push(text());
            self.texts.len() - 1
        })
    }

    /// Takes over the texts of `other`, and points the `cells` that name them to their new places.
    #[cfg(feature = "io")]
    pub(super) fn absorb<'c>(&mut self, other: Self, cells: impl Iterator<Item = &'c mut Cell>) {
        let add = |text: Text| self.find_or_add(text.spelling.clone(), || text);
        let positions: Vec<usize> = other.texts.into_iter().map(add).collect();
        if !positions.is_empty() {
            cells.for_each(|cell| *cell = cell.moved(|position| positions[position]));
        }
    }

    /// Roughly the memory in use.
    #[cfg(feature = "io")]
    pub(super) fn bytes(&self) -> usize {
        self.bytes
    }

    pub(super) fn finish(self) -> Vec<Box<str>> {
        self.texts.into_iter().map(|text| text.spelling).collect()
    }
}

impl Text {
    fn new(text: &str) -> Self {
        let key = Key::of_text(text);
        let (is_missing, is_missing_label) = (key.is_missing(), key.is_missing_label());
        Self { spelling: text.into(), is_missing, is_missing_label }
    }
}

/// A label as a field, so that `1`, `1.0` and `+1` are one class.
pub(crate) fn label(text: &str) -> Field<'_> {
    match trim(text).parse::<f64>() {
        Ok(number) if number.is_finite() => Field::Number(number),
        _ => Field::Text(trim(text)),
    }
}

/// `7` and `7.0` are one group, but long serial numbers are not rounded into each other.
pub(crate) fn group_key(name: &str) -> Key {
    match label(name) {
        Field::Number(number) if number.abs() < 1e15 => Key::of_number(number),
        _ => Some(Key::of_text(name)).filter(|key| !key.is_missing_label()).unwrap_or(Key::MISSING),
    }
}

/// How a field is written in a model or a message.
pub(crate) fn spelling(field: Field<'_>) -> String {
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
        // Unlike `all`, this has no early exit, so it is vectorised.
        let all = |fits: fn(Cell) -> bool| cells.iter().fold(true, |all, &cell| all & fits(cell));
        match self {
            Self::Bytes(values) if all(Cell::is_byte) => {
                append(values, cells.iter().map(|cell| cell.byte()))
            }
            Self::Numbers(values) if all(Cell::is_single) => {
                append(values, cells.iter().map(|cell| cell.value() as f32))
            }
            Self::Cells(values) => append(values, cells.iter().copied()),
            _ => self.widen().and_then(|()| self.extend(cells)),
        }
    }

    /// The cells that may be text.
    #[cfg(feature = "io")]
    pub(super) fn cells_mut(&mut self) -> &mut [Cell] {
        if let Self::Cells(cells) = self { cells } else { &mut [] }
    }

    /// Moves the cells of `later` to the end.
    #[cfg(feature = "io")]
    pub(super) fn append(&mut self, later: &mut Self) -> Result<()> {
        match (&mut *self, &mut *later) {
            (Self::Bytes(values), Self::Bytes(more)) => append(values, more.drain(..)),
            (Self::Numbers(values), Self::Numbers(more)) => append(values, more.drain(..)),
            (Self::Cells(values), Self::Cells(more)) => append(values, more.drain(..)),
            _ => {
                if self.cell_size() < later.cell_size() { self.widen() } else { later.widen() }?;
                self.append(later)
            }
        }
    }

    /// The memory that these cells and `later` take together.
    #[cfg(feature = "io")]
    pub(super) fn bytes_with(&self, later: &Self) -> usize {
        (self.len() + later.len()).saturating_mul(self.cell_size().max(later.cell_size()))
    }

    #[cfg(feature = "io")]
    fn cell_size(&self) -> usize {
        match self {
            Self::Bytes(_) => size_of::<u8>(),
            Self::Numbers(_) => size_of::<f32>(),
            Self::Cells(_) => size_of::<Cell>(),
        }
    }

    /// Changes to the next wider type.
    fn widen(&mut self) -> Result<()> {
        if let Self::Bytes(_) = self {
            *self = self.to_numbers()?;
        } else {
            let mut cells = Vec::new();
            append(&mut cells, (0..self.len()).map(|index| self.get(index)))?;
            *self = Self::Cells(cells);
        }
        Ok(())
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
