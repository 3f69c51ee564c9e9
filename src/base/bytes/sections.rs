//! Tagged, length-prefixed sections: the part of a model file that can grow.

use super::reader::{ByteReader, well_formed};
use crate::base::error::ModelError;

/// Names a section, and says what a reader that does not know it may do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Tag(pub(super) u8);

impl Tag {
    const SKIPPABLE: u8 = 0x80;
    const HOST_ONLY: u8 = 0x40;

    /// A section that changes what the rest means. Numbers are below 64.
    pub(crate) const fn required(number: u8) -> Self {
        Self(number)
    }

    /// A section that a reader may skip.
    pub(crate) const fn skippable(number: u8) -> Self {
        Self(Self::SKIPPABLE | number)
    }

    /// A section that a reader may skip, and that an export leaves out.
    pub(crate) const fn host_only(number: u8) -> Self {
        Self::skippable(Self::HOST_ONLY | number)
    }

    pub(crate) const fn byte(self) -> u8 {
        self.0
    }

    pub(crate) fn is_required(self) -> bool {
        self.0 & Self::SKIPPABLE == 0
    }

    pub(crate) fn is_host_only(self) -> bool {
        !self.is_required() && self.0 & Self::HOST_ONLY != 0
    }
}

/// Sections in the rising order of their tags, so that none comes twice.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Sections<'a>(&'a [u8]);

impl<'a> Sections<'a> {
    /// Fails if a section is required and not among the `known`.
    pub(crate) fn new(bytes: &'a [u8], known: &[Tag]) -> Result<Self, ModelError> {
        let (mut reader, mut previous) = (ByteReader::new(bytes), None);
        while !reader.rest().is_empty() {
            let tag = Tag(reader.u8()?);
            reader.section()?;
            well_formed(previous.replace(tag) < Some(tag))?;
            if tag.is_required() && !known.contains(&tag) {
                return Err(ModelError::Unsupported);
            }
        }
        Ok(Self(bytes))
    }

    pub(crate) fn iter(self) -> impl Iterator<Item = (Tag, &'a [u8])> {
        let mut reader = ByteReader::new(self.0);
        core::iter::from_fn(move || Some((Tag(reader.u8().ok()?), reader.section().ok()?)))
    }

    #[inline(never)]
    pub(crate) fn get(self, tag: Tag) -> Option<&'a [u8]> {
        self.iter().find(|section| section.0 == tag).map(|section| section.1)
    }

    /// Reads a section, if it is there. Fields that a later release has appended are left unread.
    pub(crate) fn optional<T>(
        self,
        tag: Tag,
        read: impl FnOnce(&mut ByteReader<'a>) -> Result<T, ModelError>,
    ) -> Result<Option<T>, ModelError> {
        self.get(tag).map(|bytes| read(&mut ByteReader::new(bytes))).transpose()
    }

    /// The same for a section that must be there.
    pub(crate) fn read<T>(
        self,
        tag: Tag,
        read: impl FnOnce(&mut ByteReader<'a>) -> Result<T, ModelError>,
    ) -> Result<T, ModelError> {
        self.optional(tag, read)?.ok_or(ModelError::Malformed)
    }
}
