//! Little-endian fields in byte strings, and the one checksum.

mod crc;

pub(crate) use crc::Crc64;

use crate::base::error::ModelError;
#[cfg(feature = "alloc")]
use alloc::vec::Vec;

/// Takes fields off the front of a byte string. It needs no alignment and never panics.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Reader<'a>(&'a [u8]);

/// Appends the fields that a [`Reader`] takes.
#[cfg(feature = "alloc")]
#[derive(Default)]
pub(crate) struct Writer(Vec<u8>);

/// The byte that stands for one of an enum's choices.
pub(crate) struct Code(pub u8);

macro_rules! number_fields {
    ($($number:ident)*) => {
        impl Reader<'_> {
            $(pub(crate) fn $number(&mut self) -> Result<$number, ModelError> {
                let (field, rest) = self.0.split_first_chunk().ok_or(ModelError::Malformed)?;
                self.0 = rest;
                Ok($number::from_le_bytes(*field))
            })*
        }

        #[cfg(feature = "alloc")]
        impl Writer {
            $(pub(crate) fn $number(&mut self, value: $number) -> &mut Self {
                self.raw(&value.to_le_bytes())
            })*
        }
    };
}
number_fields!(u8 u32 u64 f32 f64);

impl<'a> Reader<'a> {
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

    pub(crate) fn text(&mut self) -> Result<&'a str, ModelError> {
        core::str::from_utf8(self.section()?).map_err(|_| ModelError::Malformed)
    }

    /// A flag, and if it is set, a field.
    #[cfg(feature = "alloc")]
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

#[cfg(feature = "alloc")]
impl Writer {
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

    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    pub(crate) fn finish(self) -> Vec<u8> {
        self.0
    }
}

/// Turns a broken invariant of stored contents into an error.
pub(crate) fn well_formed(holds: bool) -> Result<(), ModelError> {
    if holds { Ok(()) } else { Err(ModelError::Malformed) }
}
