//! Writes a model's target and its lists of names, and finds a label's class.

use crate::base::bytes::ByteWriter;
use crate::runtime::preprocess::key::{Key, Matching, trim};
use crate::runtime::preprocess::outcome::{CLASSES, EXACT, POSITIVE, QUANTITY, Task};
use crate::runtime::preprocess::vocabulary::Vocabulary;
use crate::runtime::preprocess::{Field, Outcome};
use alloc::string::String;
use alloc::vec::Vec;

impl<'a> Outcome<'a> {
    /// The labels that are stored: the classes' own, or those that form class 1.
    pub(crate) fn stored_labels(&self) -> Vec<&'a str> {
        match self.kind {
            Task::Classes(labels) | Task::Positive(labels) => labels.names().collect(),
            Task::Quantity { .. } => Vec::new(),
        }
    }

    /// Whether the labels are found under their own names.
    pub(crate) fn has_keys_of_names(&self) -> bool {
        match self.kind {
            Task::Classes(labels) | Task::Positive(labels) => {
                labels.has_keys_of_names(self.matching)
            }
            Task::Quantity { .. } => true,
        }
    }

    /// The target column's name; empty if it had none.
    pub(crate) fn name(&self) -> &'a str {
        self.name
    }

    /// The labels that make up class 1, if the task was made binary by listing them.
    pub(crate) fn positive(&self) -> Option<impl Iterator<Item = &'a str> + use<'a>> {
        match self.kind {
            Task::Positive(labels) => Some(labels.names()),
            Task::Classes(_) | Task::Quantity { .. } => None,
        }
    }

    /// The class of a target; `None` if it is missing or the model has no such class.
    pub(crate) fn class_of(&self, target: Field<'_>) -> Option<usize> {
        let key = Key::matching(target, self.matching);
        match self.kind {
            Task::Classes(labels) => labels.find(key),
            Task::Positive(labels) if labels.find(key).is_some() => Some(1),
            Task::Positive(_) => (!key.is_missing_label()).then_some(0),
            Task::Quantity { .. } => None,
        }
    }

    #[cfg(test)]
    pub(crate) fn write_classes(name: &str, labels: &[(String, Key)]) -> Vec<u8> {
        Self::write_labels(name, labels, false, Matching::Folded)
    }

    /// The labels are the classes, or if `are_positive`, together they are class 1.
    pub(crate) fn write_labels(
        name: &str,
        labels: &[(String, Key)],
        are_positive: bool,
        matching: Matching,
    ) -> Vec<u8> {
        let tag = if are_positive { POSITIVE } else { CLASSES };
        let mut writer = ByteWriter::default();
        writer.text(name).u8(if matching == Matching::Exact { tag | EXACT } else { tag });
        Vocabulary::write(&mut writer, labels, matching);
        writer.finish()
    }

    pub(crate) fn write_quantity(name: &str, shift: f64, scale: f64, range: [f64; 2]) -> Vec<u8> {
        let mut writer = ByteWriter::default();
        writer.text(name).u8(QUANTITY).f64(shift).f64(scale);
        if range != Self::ANY_NUMBER {
            writer.f64(range[0]).f64(range[1]);
        }
        writer.finish()
    }
}

impl Vocabulary<'_> {
    /// Each name comes with the key of its value.
    pub(crate) fn write(writer: &mut ByteWriter, entries: &[(String, Key)], matching: Matching) {
        Self::write_with(writer, entries, matching, |_| None);
    }

    /// Whether the index is what the names give. Rows are looked up by the one, and people read
    /// the other.
    pub(super) fn has_keys_of_names(&self, matching: Matching) -> bool {
        let as_text = |name| Key::matching(Field::Text(name), matching);
        let is_own = |(key, position)| {
            let name = self.name(position).unwrap_or_default();
            let numbers =
                trim(name).parse().into_iter().flat_map(|it: f64| [it, (it as f32).into()]);
            numbers.map(Key::of_number).chain([as_text(name)]).any(|own| own == key)
        };
        self.entries().all(is_own) && self.names().all(|name| self.find(as_text(name)).is_some())
    }

    /// The same, where a name may have one more key.
    pub(crate) fn write_with(
        writer: &mut ByteWriter,
        entries: &[(String, Key)],
        matching: Matching,
        alias: impl Fn(&(String, Key)) -> Option<Key>,
    ) {
        let (mut index, mut ends, mut names) = (Vec::new(), ByteWriter::default(), String::new());
        for (position, (name, key)) in entries.iter().enumerate() {
            let as_text = Key::matching(Field::Text(name), matching);
            index.extend([(*key, false, position), (as_text, true, position)]);
            index.extend(alias(&entries[position]).map(|key| (key, true, position)));
            names.push_str(name);
            ends.count(names.len());
        }
        index.sort_unstable();
        index.dedup_by_key(|&mut (key, ..)| key);
        writer.count(index.len() * 12);
        for (key, _, position) in index {
            writer.u64(key.0).count(position);
        }
        writer.section(&ends.finish()).text(&names);
    }
}
