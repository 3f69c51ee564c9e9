//! What one column holds, over chosen rows.

use super::cell::spelling;
use crate::runtime::preprocess::Field;
use crate::runtime::preprocess::date::{Moment, Order};
use crate::runtime::preprocess::key::{Key, Matching, fold};
use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;

/// One distinct value.
#[derive(Clone, Copy, Debug)]
pub(super) struct Tally<'a> {
    /// As it was first spelled.
    pub(super) field: Field<'a>,
    pub(super) first_row: usize,
    pub(super) count: usize,
}

impl Tally<'_> {
    pub(super) fn is_text(&self) -> bool {
        matches!(self.field, Field::Text(_))
    }

    pub(super) fn is_fraction(&self) -> bool {
        matches!(self.field, Field::Number(number) if !is_whole(number))
    }

    pub(super) fn name(&self) -> String {
        spelling(self.field)
    }

    pub(super) fn entry(&self, matching: Matching) -> (String, Key) {
        (self.name(), Key::matching(self.field, matching))
    }

    pub(super) fn moment(&self, order: Order) -> Option<Moment> {
        if let Field::Text(text) = self.field { Moment::parse(text, order) } else { None }
    }
}

/// The distinct values that are not missing: numbers in order, then text in order.
pub(super) fn tally_as<'a>(
    fields: impl Iterator<Item = (usize, Field<'a>)>,
    matching: Matching,
) -> Vec<Tally<'a>> {
    let mut tallies = BTreeMap::new();
    for (first_row, field) in fields.filter(|(_, field)| *field != Field::Missing) {
        tallies
            .entry(Key::matching(field, matching))
            .or_insert(Tally { field, first_row, count: 0 })
            .count += 1;
    }
    let mut tallies: Vec<_> = tallies.into_values().collect();
    tallies.sort_by_cached_key(|tally| {
        let (mut letters, mut rank) = (Vec::new(), i64::MAX);
        match tally.field {
            Field::Text(text) => fold(text, |letter| letters.push(letter)),
            Field::Number(number) => rank = number.abs().to_bits() as i64 * number.signum() as i64,
            Field::Missing => {}
        }
        (rank, letters)
    });
    tallies
}

/// How many rows the tallies stand for.
pub(super) fn rows<'a: 'b, 'b>(tallies: impl IntoIterator<Item = &'b Tally<'a>>) -> usize {
    tallies.into_iter().map(|tally| tally.count).sum()
}

pub(super) fn is_whole(number: f64) -> bool {
    number as i64 as f64 == number
}

/// Whether a name is `id`, `index`, `machine_id`, `PatientID` or the like.
pub(super) fn names_an_id(name: &str) -> bool {
    let lower = name.to_ascii_lowercase();
    let last_word = lower.rsplit(|letter: char| !letter.is_alphanumeric()).next().unwrap_or("");
    let stem = name.strip_suffix("Id").or(name.strip_suffix("ID"));
    matches!(last_word, "id" | "uuid" | "guid")
        || matches!(lower.as_str(), "index" | "idx" | "row" | "no" | "no." | "nr" | "#" | "serial")
        || stem.is_some_and(|stem| stem.ends_with(char::is_lowercase))
}
