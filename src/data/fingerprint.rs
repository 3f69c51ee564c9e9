//! Digests of parsed rows. Models store them, so their values are part of the file format.

use super::{Dataset, dates};
use crate::base::bytes::Crc64;
use crate::runtime::preprocess::key::Key;
use crate::runtime::preprocess::{Field, Preprocess, Row};
use alloc::vec::Vec;

impl Dataset {
    /// A digest of the rows, targets, groups and subgroups, in order. It is the same for the same table in
    /// any file format, dialect or letter case. It detects accidents, not forgery.
    pub fn fingerprint(&self) -> u64 {
        let group = |row| self.group(row).map_or(u64::MAX, u64::from);
        let rows = self.row_fingerprints().enumerate();
        let subgroups =
            self.subgroups.iter().flat_map(|all| (0..self.len()).map(|row| all.key(row).0));
        digest(rows.flat_map(|(row, fingerprint)| [fingerprint, group(row)]).chain(subgroups))
    }

    /// Every row's digest, in order.
    pub(crate) fn row_fingerprints(&self) -> impl Iterator<Item = u64> {
        let (mut fields, mut bytes) = (Vec::new(), Vec::new());
        (0..self.len()).map(move |row| self.digest_row(self.row(row, &mut fields), row, &mut bytes))
    }

    /// The same, without the columns that `preprocess` skips.
    pub(super) fn fingerprints_as_read_by(&self, preprocess: &Preprocess) -> Vec<u64> {
        let columns = preprocess.columns().enumerate();
        let used: Vec<usize> = columns
            .filter(|(_, column)| !column.reading().is_skipped())
            .map(|(at, _)| at)
            .collect();
        if used.is_empty() || used.len() == self.inputs() {
            return self.row_fingerprints().collect();
        }
        let (mut fields, mut bytes) = (Vec::new(), Vec::new());
        let of_row = |row| {
            fields.clear();
            fields.extend(used.iter().map(|&column| self.field(row, column)));
            self.digest_row(Row::Fields(&fields), row, &mut bytes)
        };
        (0..self.len()).map(of_row).collect()
    }

    fn digest_row(&self, values: Row<'_>, row: usize, buffer: &mut Vec<u8>) -> u64 {
        let key = if self.layout.conventions.is_format_1 { Key::of } else { key_of_meaning };
        fingerprint(values, self.target(row), key, buffer)
    }
}

/// Tools write one moment as `31.01.2024`, `2024-01-31 00:00:00` or `2024-01-31T00:00:00.000`.
pub(super) fn key_of_meaning(field: Field<'_>) -> Key {
    // Few categories have a digit at either end, and every date does.
    let is_digit = |letter: char| letter.is_ascii_digit();
    let moment = match field {
        Field::Text(text) if text.starts_with(is_digit) || text.ends_with(is_digit) => {
            dates::usual(text)
        }
        _ => None,
    };
    moment.map_or_else(|| Key::of(field), |at| Key(u64::from(at.day) << 32 | u64::from(at.second)))
}

/// A row whose values are all bytes is digested as bytes, however it is stored.
fn fingerprint(
    row: Row<'_>,
    target: Field<'_>,
    key: fn(Field<'_>) -> Key,
    buffer: &mut Vec<u8>,
) -> u64 {
    let fields = || (0..row.len()).map(|column| row.field(column));
    let bytes = if let Row::Bytes(bytes) = row {
        bytes
    } else {
        buffer.clear();
        buffer.extend(fields().map_while(|field| match field {
            Field::Number(number) if f64::from(number as u8) == number => Some(number as u8),
            _ => None,
        }));
        if buffer.len() < row.len() {
            buffer.clear();
            fields().for_each(|field| buffer.extend(mix(key(field).0).to_le_bytes()));
        }
        buffer
    };
    mix(digest([Crc64::new().update(bytes).finish(), Key::of(target).0]))
}

pub(super) fn digest(words: impl IntoIterator<Item = u64>) -> u64 {
    let mut crc = Crc64::new();
    for word in words {
        crc.update(&mix(word).to_le_bytes());
    }
    crc.finish()
}

/// SplitMix64's finaliser. A CRC is linear, so without it edits to two rows could cancel.
pub(super) fn mix(word: u64) -> u64 {
    let word = (word ^ (word >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let word = (word ^ (word >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    word ^ (word >> 31)
}
