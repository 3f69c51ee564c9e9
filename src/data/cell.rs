//! Compact storage for numbers, text and missing values.

use super::conventions::Conventions;
use super::spellings::Spellings;
use crate::base::error::{Result, bail};
use crate::runtime::preprocess::Field;
use crate::runtime::preprocess::key::{Key, trim};
use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::vec::Vec;

pub(crate) use super::text::{group_key, label, spelling};

/// A [`Field`] in eight bytes: a number, or a NaN whose low bits say which text it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Cell(u64);

impl Cell {
    pub(super) const MISSING: Self = Self(u64::MAX);
    /// Missing, but written as `None`, which may have been meant as a category.
    pub(super) const NONE: Self = Self(u64::MAX - 1);
    const FIRST_TEXT: u64 = 0xFFF8 << 48;

    pub(super) fn number(number: f64) -> Self {
        if number.is_nan() { Self::MISSING } else { Self(number.to_bits()) }
    }

    /// NaN, unless this is a number.
    pub(super) fn value(self) -> f64 {
        f64::from_bits(self.0)
    }

    pub(super) fn is_missing(self) -> bool {
        self.0 >= Self::NONE.0
    }

    fn text(position: usize) -> Self {
        Self(Self::FIRST_TEXT + position as u64)
    }

    /// The same cell, once each text has moved to another position.
    #[cfg(feature = "io")]
    pub(super) fn moved(self, position: impl FnOnce(usize) -> usize) -> Self {
        match self.0.checked_sub(Self::FIRST_TEXT) {
            Some(old) if !self.is_missing() => Self::text(position(old as usize)),
            _ => self,
        }
    }

    /// The number, if it is a byte. Adding 2⁵² puts it in the lowest bits faster than a cast does.
    pub(super) fn byte(self) -> u8 {
        (self.value() + (1_u64 << 52) as f64).to_bits() as u8
    }

    pub(super) fn is_byte(self) -> bool {
        f64::from(self.byte()).to_bits() == self.0
    }

    pub(super) fn is_single(self) -> bool {
        f64::from(self.value() as f32) == self.value() || self == Self::MISSING
    }

    pub(super) fn field(self, texts: &[Box<str>]) -> Field<'_> {
        match self.0.checked_sub(Self::FIRST_TEXT) {
            None => Field::Number(self.value()),
            Some(_) if self.is_missing() => Field::Missing,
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
    pub(super) label_spellings: Spellings,
}

#[derive(Debug)]
struct Text {
    spelling: Box<str>,
    /// What it is as a feature, if it marks a missing one.
    as_missing: Option<Cell>,
    is_missing_label: bool,
    /// Whether equal texts reuse it.
    #[cfg_attr(not(feature = "io"), allow(dead_code))]
    is_shared: bool,
}

const RECENT: usize = 1024;

impl Interner {
    #[inline]
    pub(super) fn feature(&mut self, field: Field<'_>) -> Cell {
        match field {
            Field::Number(number) => Cell::number(number),
            Field::Text("") | Field::Missing => Cell::MISSING,
            Field::Text(text) => {
                let position = self.position(text);
                self.texts[position].as_missing.unwrap_or(Cell::text(position))
            }
        }
    }

    /// A text as it is, even if it could mark a missing value.
    #[cfg(feature = "io")]
    pub(super) fn exact(&mut self, text: &str) -> Cell {
        if trim(text).is_empty() { Cell::MISSING } else { Cell::text(self.position(text)) }
    }

    /// A text that is unlikely to come again, such as a time stamp, and so is not looked up.
    #[cfg(feature = "parquet")]
    pub(super) fn unshared(&mut self, spelling: Box<str>) -> Cell {
        self.bytes += spelling.len() + size_of::<Text>();
        self.texts.push(Text {
            spelling,
            as_missing: None,
            is_missing_label: false,
            is_shared: false,
        });
        Cell::text(self.texts.len() - 1)
    }

    pub(super) fn target(&mut self, field: Field<'_>, conventions: &Conventions) -> Cell {
        match field {
            Field::Text(text) => self.spelt_target(text, label(text).number(), conventions),
            _ => self.feature(field),
        }
    }

    /// A target that is written as `text`, which may spell a `number`.
    pub(super) fn spelt_target(
        &mut self,
        text: &str,
        number: Option<f64>,
        conventions: &Conventions,
    ) -> Cell {
        if let Some(number) =
            number.filter(|_| conventions.is_quantity || !conventions.is_code(text))
        {
            self.label_spellings.add(number, text);
            return Cell::number(number);
        }
        let position = self.position(text);
        let is_missing = self.texts[position].is_missing_label && !conventions.lists_label(text);
        if is_missing { Cell::MISSING } else { Cell::text(position) }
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
    pub(super) fn absorb<'c>(
        &mut self,
        other: &mut Self,
        cells: impl Iterator<Item = &'c mut Cell>,
    ) {
        self.label_spellings.absorb(&mut other.label_spellings);
        let label_spellings = core::mem::take(&mut other.label_spellings);
        let other = core::mem::replace(other, Self { label_spellings, ..Self::default() });
        let add = |text: Text| {
            if text.is_shared {
                return self.find_or_add(text.spelling.clone(), || text);
            }
            self.bytes += text.spelling.len() + size_of::<Text>();
            self.texts.push(text);
            self.texts.len() - 1
        };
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
        let cell = if key == Key::of_text("none") { Cell::NONE } else { Cell::MISSING };
        let (as_missing, is_missing_label) =
            (key.is_missing().then_some(cell), key.is_missing_label());
        Self { spelling: text.into(), as_missing, is_missing_label, is_shared: true }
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
