//! Notices labels that are one number in several spellings, such as `2.1` and `2.10`.

use super::limits;
use alloc::boxed::Box;
use alloc::collections::{BTreeMap, BTreeSet};
use alloc::string::String;
use alloc::vec::Vec;

/// How the labels that are numbers were written.
#[derive(Clone, Debug, Default)]
pub(super) struct Spellings {
    /// By the number's bits.
    of_number: BTreeMap<u64, BTreeSet<Box<str>>>,
    count: usize,
}

impl Spellings {
    /// With more spellings than this, the targets are no classes, and nothing is kept.
    const MOST: usize = 2 * limits::CLASSES;

    pub(super) fn add(&mut self, number: f64, text: &str) {
        if self.count > Self::MOST {
            return;
        }
        let known = self.of_number.entry((number + 0.0).to_bits()).or_default();
        if !known.contains(text) {
            known.insert(text.into());
            self.count += 1;
        }
    }

    /// Takes over those of `later`, which stops collecting if this has.
    #[cfg(feature = "io")]
    pub(super) fn absorb(&mut self, later: &mut Self) {
        for (bits, texts) in core::mem::take(&mut later.of_number) {
            texts.iter().for_each(|text| self.add(f64::from_bits(bits), text));
        }
        later.count = if self.count > Self::MOST { self.count } else { 0 };
    }

    /// The spellings of each number that has several.
    pub(super) fn merged(&self) -> Vec<Vec<String>> {
        let all =
            self.of_number.values().filter(|texts| texts.len() > 1 && self.count <= Self::MOST);
        all.map(|texts| texts.iter().map(|text| String::from(&**text)).collect()).collect()
    }
}
