//! The named parts of a population, for each of which a claim is made.

use super::cell::{group_key, label, spelling};
use crate::runtime::preprocess::key::Key;
use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;

/// Each row's subgroup. Subgroups are numbered from 0 in order of first appearance.
#[derive(Clone, Debug, Default)]
pub(super) struct Subgroups {
    pub of_row: Vec<u32>,
    /// As each was first spelled.
    pub names: Vec<String>,
    pub keys: Vec<Key>,
    numbers: BTreeMap<Key, u32>,
}

impl Subgroups {
    /// Adds a row. Names match as those of groups do.
    pub(super) fn push(&mut self, name: &str) {
        let key = group_key(name);
        let number = *self.numbers.entry(key).or_insert_with(|| {
            let is_number = key != Key::of_text(name);
            self.names.push(if is_number { spelling(label(name)) } else { name.trim().into() });
            self.keys.push(key);
            self.keys.len() as u32 - 1
        });
        self.of_row.push(number);
    }

    pub(super) fn name(&self, row: usize) -> &str {
        &self.names[self.of_row[row] as usize]
    }

    pub(super) fn key(&self, row: usize) -> Key {
        self.keys[self.of_row[row] as usize]
    }
}

impl<S: AsRef<str>> FromIterator<S> for Subgroups {
    fn from_iter<I: IntoIterator<Item = S>>(names: I) -> Self {
        let mut subgroups = Self::default();
        names.into_iter().for_each(|name| subgroups.push(name.as_ref()));
        subgroups
    }
}
