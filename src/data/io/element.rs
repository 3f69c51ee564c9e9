//! The elements of an array, as its header describes them.

use super::collector::RawValue;
use crate::data::cell::{Cell, Interner, spelling};
use crate::data::conventions::Conventions;
use crate::runtime::preprocess::Field;
use std::string::{String, ToString};
use std::vec::Vec;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Bool,
    Unsigned,
    Signed,
    Float,
    Ascii,
    Unicode,
}

/// What a header says.
#[derive(Clone, Debug)]
pub(super) struct ArrayHeader {
    pub(super) kind: Kind,
    /// Bytes for each element.
    pub(super) size: usize,
    pub(super) big_endian: bool,
    pub(super) fortran_order: bool,
    pub(super) shape: Vec<usize>,
}

impl ArrayHeader {
    fn word(&self, bytes: &[u8]) -> u64 {
        let push = |word: u64, &byte: &u8| word << 8 | u64::from(byte);
        if self.big_endian { bytes.iter().fold(0, push) } else { bytes.iter().rfold(0, push) }
    }

    fn signed(&self, bytes: &[u8]) -> i64 {
        let spare = 64 - 8 * bytes.len();
        (self.word(bytes) << spare) as i64 >> spare
    }

    fn is_text(&self) -> bool {
        matches!(self.kind, Kind::Ascii | Kind::Unicode)
    }

    /// NaN for text.
    pub(super) fn number(&self, bytes: &[u8]) -> f64 {
        match (self.kind, self.size) {
            (Kind::Bool | Kind::Unsigned, _) => self.word(bytes) as f64,
            (Kind::Signed, _) => self.signed(bytes) as f64,
            (Kind::Float, 2) => half(self.word(bytes)),
            (Kind::Float, 4) => f32::from_bits(self.word(bytes) as u32).into(),
            (Kind::Float, _) => f64::from_bits(self.word(bytes)),
            (Kind::Ascii | Kind::Unicode, _) => f64::NAN,
        }
    }

    pub(super) fn text(&self, bytes: &[u8]) -> String {
        let letter = |bytes| char::from_u32(self.word(bytes) as u32).unwrap_or('\u{FFFD}');
        match self.kind {
            Kind::Ascii => String::from_utf8_lossy(bytes).trim_end_matches('\0').into(),
            Kind::Unicode => bytes.chunks(4).map(letter).take_while(|&c| c != '\0').collect(),
            Kind::Bool => RawValue::boolean(bytes != [0]).into_text().into(),
            Kind::Unsigned => self.word(bytes).to_string(),
            Kind::Signed => self.signed(bytes).to_string(),
            Kind::Float => spelling(Field::Number(self.number(bytes))),
        }
    }

    /// The cell of a number.
    pub(super) fn cell(&self, bytes: &[u8]) -> Option<Cell> {
        (!self.is_text()).then(|| Cell::number(self.number(bytes)))
    }

    pub(super) fn value(&self, bytes: &[u8]) -> RawValue<'static> {
        match self.kind {
            Kind::Ascii | Kind::Unicode => RawValue::Text(self.text(bytes).into()),
            Kind::Unsigned => RawValue::integer(self.word(bytes).into()),
            Kind::Signed => RawValue::integer(self.signed(bytes).into()),
            Kind::Bool | Kind::Float => RawValue::Number(self.number(bytes)),
        }
    }

    pub(super) fn target(
        &self,
        bytes: &[u8],
        texts: &mut Interner,
        conventions: &Conventions,
    ) -> Cell {
        match self.value(bytes) {
            RawValue::Text(text) => texts.target(Field::Text(&text), conventions),
            _ => Cell::number(self.number(bytes)),
        }
    }
}

/// An IEEE 754 half-precision number.
pub(super) fn half(bits: u64) -> f64 {
    let fraction = (bits & 0x3FF) as f64;
    let magnitude = match bits >> 10 & 0x1F {
        0 => fraction * 2.0,
        31 if fraction == 0.0 => f64::INFINITY,
        31 => f64::NAN,
        exponent => (1024.0 + fraction) * f64::from(1 << exponent),
    } / f64::from(1 << 25);
    if bits >> 15 == 0 { magnitude } else { -magnitude }
}
