//! Appending the fields and sections that a reader takes.

use super::sections::Tag;
use alloc::collections::BTreeMap;
use alloc::vec::Vec;

#[derive(Default)]
pub(crate) struct ByteWriter(Vec<u8>);

macro_rules! numbers {
    ($($number:ident)*) => {
        impl ByteWriter {
            $(pub(crate) fn $number(&mut self, value: $number) -> &mut Self {
                self.raw(&value.to_le_bytes())
            })*
        }
    };
}
numbers!(u8 u32 u64 f32 f64);

impl ByteWriter {
    /// The limits on data and models keep every count within 32 bits.
    pub(crate) fn count(&mut self, count: usize) -> &mut Self {
        self.u32(u32::try_from(count).unwrap_or(u32::MAX))
    }

    pub(crate) fn flag(&mut self, flag: bool) -> &mut Self {
        self.u8(flag.into())
    }

    pub(crate) fn raw(&mut self, bytes: &[u8]) -> &mut Self {
        self.0.extend_from_slice(bytes);
        self
    }

    pub(crate) fn section(&mut self, bytes: &[u8]) -> &mut Self {
        self.count(bytes.len()).raw(bytes)
    }

    pub(crate) fn texts(&mut self, texts: &[alloc::string::String]) -> &mut Self {
        texts.iter().fold(self.count(texts.len()), |writer, text| writer.text(text))
    }

    pub(crate) fn text(&mut self, text: &str) -> &mut Self {
        self.section(text.as_bytes())
    }

    pub(crate) fn optional<T>(
        &mut self,
        field: Option<T>,
        write: impl FnOnce(&mut Self, T) -> &mut Self,
    ) -> &mut Self {
        match field {
            Some(field) => write(self.flag(true), field),
            None => self.flag(false),
        }
    }

    pub(crate) fn finish(self) -> Vec<u8> {
        self.0
    }
}

/// Collects tagged sections, in any order.
#[derive(Default)]
pub(crate) struct SectionWriter(BTreeMap<Tag, ByteWriter>);

impl SectionWriter {
    /// Starts a section, in place of any that has this tag.
    pub(crate) fn start(&mut self, tag: Tag) -> &mut ByteWriter {
        self.0.remove(&tag);
        self.0.entry(tag).or_default()
    }

    pub(crate) fn finish(self) -> Vec<u8> {
        let mut all = ByteWriter::default();
        for (tag, section) in self.0 {
            all.u8(tag.0).section(&section.0);
        }
        all.finish()
    }
}
