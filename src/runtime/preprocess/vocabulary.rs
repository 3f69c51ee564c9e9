//! A stored list of categories or labels.

use super::key::Key;
use crate::base::bytes::{ByteReader, well_formed};
use crate::base::error::ModelError;

/// Names in order, and a sorted index from keys to their positions.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Vocabulary<'a> {
    /// A key and a position each. A name that is a number is found as number and as text.
    index: &'a [[u8; 12]],
    /// Where each name ends in `names`.
    ends: &'a [[u8; 4]],
    names: &'a [u8],
}

fn entry(&[a, b, c, d, e, f, g, h, position @ ..]: &[u8; 12]) -> (Key, usize) {
    (Key(u64::from_le_bytes([a, b, c, d, e, f, g, h])), u32::from_le_bytes(position) as usize)
}

impl<'a> Vocabulary<'a> {
    /// Takes constant time; [`check`](Self::check) looks at the contents.
    pub(super) fn read(reader: &mut ByteReader<'a>) -> Result<Self, ModelError> {
        let (index, index_tail) = reader.section()?.as_chunks();
        let (ends, ends_tail) = reader.section()?.as_chunks();
        well_formed(index_tail.is_empty() && ends_tail.is_empty())?;
        Ok(Self { index, ends, names: reader.section()? })
    }

    pub(super) fn check(&self) -> Result<(), ModelError> {
        let mut previous = None;
        for (key, position) in self.index.iter().map(entry) {
            well_formed(previous < Some(key) && position < self.len())?;
            previous = Some(key);
        }
        well_formed(self.names().count() == self.len())
    }

    #[cfg(feature = "alloc")]
    pub(super) fn entries(&self) -> impl Iterator<Item = (Key, usize)> {
        self.index.iter().map(entry)
    }

    pub(crate) fn len(&self) -> usize {
        self.ends.len()
    }

    pub(crate) fn find(&self, key: Key) -> Option<usize> {
        let found = self.index.binary_search_by_key(&key, |bytes| entry(bytes).0).ok()?;
        Some(entry(self.index.get(found)?).1)
    }

    pub(crate) fn name(&self, position: usize) -> Option<&'a str> {
        let end = |position| self.ends.get(position).map(|&end| u32::from_le_bytes(end) as usize);
        let start = position.checked_sub(1).map_or(Some(0), end)?;
        core::str::from_utf8(self.names.get(start..end(position)?)?).ok()
    }

    pub(crate) fn names(self) -> impl Iterator<Item = &'a str> {
        (0..self.len()).map_while(move |position| self.name(position))
    }
}
