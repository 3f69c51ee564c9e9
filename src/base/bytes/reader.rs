//! Taking little-endian fields off a byte string.

use crate::base::error::ModelError;

/// Takes fields off the front of a byte string. It needs no alignment and never panics.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ByteReader<'a>(&'a [u8]);

/// The byte that stands for one of an enum's choices.
pub(crate) struct Code(pub u8);

macro_rules! numbers {
    ($($number:ident)*) => {
        impl ByteReader<'_> {
            $(pub(crate) fn $number(&mut self) -> Result<$number, ModelError> {
                let (field, rest) = self.0.split_first_chunk().ok_or(ModelError::Malformed)?;
                self.0 = rest;
                Ok($number::from_le_bytes(*field))
            })*
        }
    };
}
numbers!(u8 u32 u64 f32 f64);

impl<'a> ByteReader<'a> {
    pub(crate) fn new(bytes: &'a [u8]) -> Self {
        Self(bytes)
    }

    /// A length, a count or a position, stored in 32 bits.
    pub(crate) fn count(&mut self) -> Result<usize, ModelError> {
        Ok(self.u32()? as usize)
    }

    pub(crate) fn flag(&mut self) -> Result<bool, ModelError> {
        match self.u8()? {
            0 => Ok(false),
            1 => Ok(true),
            _ => Err(ModelError::Malformed),
        }
    }

    pub(crate) fn choice<T: TryFrom<Code, Error = ModelError>>(&mut self) -> Result<T, ModelError> {
        Code(self.u8()?).try_into()
    }

    pub(crate) fn raw(&mut self, len: usize) -> Result<&'a [u8], ModelError> {
        let (field, rest) = self.0.split_at_checked(len).ok_or(ModelError::Malformed)?;
        self.0 = rest;
        Ok(field)
    }

    /// Bytes that follow their own length.
    pub(crate) fn section(&mut self) -> Result<&'a [u8], ModelError> {
        let len = self.count()?;
        self.raw(len)
    }

    #[cfg(feature = "alloc")]
    pub(crate) fn texts(&mut self) -> Result<alloc::vec::Vec<alloc::string::String>, ModelError> {
        (0..self.count()?).map(|_| self.text().map(Into::into)).collect()
    }

    pub(crate) fn text(&mut self) -> Result<&'a str, ModelError> {
        core::str::from_utf8(self.section()?).map_err(|_| ModelError::Malformed)
    }

    /// A flag, and if it is set, a field.
    pub(crate) fn optional<T>(
        &mut self,
        read: impl FnOnce(&mut Self) -> Result<T, ModelError>,
    ) -> Result<Option<T>, ModelError> {
        self.flag()?.then(|| read(self)).transpose()
    }

    pub(crate) fn rest(&self) -> &'a [u8] {
        self.0
    }

    /// Fails if bytes are left over.
    pub(crate) fn finish(self) -> Result<(), ModelError> {
        well_formed(self.0.is_empty())
    }
}

/// Turns a broken invariant of stored contents into an error.
pub(crate) fn well_formed(holds: bool) -> Result<(), ModelError> {
    if holds { Ok(()) } else { Err(ModelError::Malformed) }
}
