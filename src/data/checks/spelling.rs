//! Values that may not mean what they are read as: merged spellings, and codes for "missing".

use crate::base::message::Setting;
use crate::base::warning::{Warning, warning};
use crate::data::cell::{Cell, spelling};
use crate::data::profile::{Tally, tally_as};
use crate::data::values::Cells;
use crate::data::{Dataset, listed};
use crate::runtime::preprocess::Field;
use crate::runtime::preprocess::key::{Key, Matching};
use alloc::collections::{BTreeMap, BTreeSet};
use alloc::string::String;
use alloc::vec::Vec;

/// The spellings of each text that has several, of those that fill at least `fewest` rows.
fn merged<'a>(fields: impl Iterator<Item = Field<'a>>, fewest: usize) -> Vec<Vec<String>> {
    let texts = fields.filter(|field| matches!(field, Field::Text(_))).enumerate();
    let mut of_key: BTreeMap<Key, Vec<String>> = BTreeMap::new();
    for tally in tally_as(texts, Matching::Exact).iter().filter(|tally| tally.count >= fewest) {
        of_key.entry(Key::of(tally.field)).or_default().push(Tally::name(tally));
    }
    let mut merged: Vec<_> = of_key.into_values().filter(|texts| texts.len() > 1).collect();
    merged.iter_mut().for_each(|texts| texts.sort());
    merged.sort();
    merged
}

fn in_words(merged: &[Vec<String>]) -> String {
    let shown: Vec<_> = merged.iter().take(4).map(listed).collect();
    shown.join("; ") + if merged.len() > shown.len() { "; and more" } else { "" }
}

/// A warning that names the labels which are spelt differently and read as one class.
pub(super) fn merged_labels(dataset: &Dataset) -> Option<Warning> {
    if dataset.layout.conventions.matching == Matching::Exact {
        return None;
    }
    let mut all = merged((0..dataset.len()).map(|row| dataset.target(row)), 1);
    all.extend_from_slice(&dataset.origin.merged_labels);
    (!all.is_empty()).then(|| {
        warning!(
            MergedSpellings,
            "labels that differ only in spelling are merged into one class ({}), and the \
             certificate is for the merged classes; {exact} keeps them apart",
            in_words(&all),
            exact = Setting("exact_text")
        )
    })
}

/// A warning if a column of categories has two common spellings that are read as one.
pub(super) fn merged_categories(dataset: &Dataset, column: usize) -> Option<Warning> {
    let Cells::Mixed(cells) = &dataset.values else { return None };
    let cells = || cells[column..].iter().step_by(dataset.inputs());
    let fields = || cells().map(|cell| cell.field(&dataset.texts));
    let fewest = (dataset.len() / 100).max(2);
    let is_common = |wanted: Cell| cells().filter(|&&cell| cell == wanted).count() >= fewest;
    let mut all = merged(fields(), fewest);
    if is_common(Cell::NONE) && is_common(Cell::MISSING) && fields().all(|f| f.number().is_none()) {
        all.push(["None", ""].map(String::from).into());
    }
    (!all.is_empty() && dataset.layout.conventions.matching == Matching::Folded).then(|| {
        warning!(
            MergedSpellings,
            "{} has spellings that are merged into one value ({}); {exact} keeps them apart",
            dataset.layout.describe(column),
            in_words(&all),
            exact = Setting("exact_text")
        )
    })
}

/// The least of some numbers, how often it occurs, and the next above it.
#[derive(Clone, Copy)]
struct Least {
    value: f64,
    count: usize,
    next: f64,
}

impl Least {
    const OF_NONE: Self = Self { value: f64::INFINITY, count: 0, next: f64::INFINITY };

    fn add(&mut self, value: f64) {
        if value < self.value {
            *self = Self { value, count: 1, next: self.value };
        } else if value == self.value {
            self.count += 1;
        } else if value < self.next {
            self.next = value;
        }
    }
}

/// A warning for each column of measurements in which one far-off value repeats, such as -9999.
pub(super) fn sentinels(dataset: &Dataset, is_regression: bool) -> Vec<Warning> {
    const FEWEST_OTHER_VALUES: usize = 10;
    let is_table = dataset.image_shape().is_none() && !matches!(dataset.values, Cells::Bytes(_));
    let inputs = if is_table { dataset.inputs() } else { 0 };
    let number = |row, column| match column < inputs {
        true => dataset.values.get(row * inputs + column).value(),
        false => dataset.target(row).number().unwrap_or(f64::NAN),
    };
    // The greatest is the least of the negated values.
    let mut ends = alloc::vec![[Least::OF_NONE; 2]; inputs + usize::from(is_regression)];
    for row in 0..dataset.len() {
        for (column, [low, high]) in ends.iter_mut().enumerate() {
            low.add(number(row, column));
            high.add(-number(row, column));
        }
    }
    let warn = |(column, &[low, high]): (usize, &[Least; 2])| {
        let is_far = |end: Least, other: Least| {
            let (gap, range) = (end.next - end.value, -other.value - end.next);
            let is_only_negative = end.value <= -9.0 && end.next >= 0.0 && gap * 20.0 > range;
            end.count >= (dataset.len() / 500).max(3)
                && end.value != 0.0
                && (gap > range || is_only_negative)
        };
        let (value, count) = match (is_far(low, high), is_far(high, low)) {
            (true, _) => (low.value, low.count),
            // The negated values are not signed as the column's are, so only the gap counts.
            (_, true) if high.next - high.value > -low.value - high.next => {
                (-high.value, high.count)
            }
            _ => return None,
        };
        let mut distinct = BTreeSet::new();
        let mut values = (0..dataset.len()).map(|row| Key::of_number(number(row, column)));
        let is_measured =
            values.any(|key| distinct.insert(key) && distinct.len() > FEWEST_OTHER_VALUES);
        let name =
            if column < inputs { dataset.layout.describe(column) } else { "the target".into() };
        let value = spelling(Field::Number(value));
        is_measured.then(|| {
            warning!(
                Sentinel,
                "{name} is {value} in {count} rows, far from all its other values; if that stands \
                 for no value, say so with {missing} {value}",
                missing = Setting("missing")
            )
        })
    };
    ends.iter().enumerate().filter_map(warn).collect()
}
