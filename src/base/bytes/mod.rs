//! Little-endian fields and tagged sections in byte strings, and the one checksum.

#![cfg_attr(not(feature = "alloc"), allow(dead_code, reason = "a device reads fewer kinds"))]

mod crc;
mod reader;
mod sections;
#[cfg(feature = "alloc")]
mod writer;

pub(crate) use crc::Crc64;
pub(crate) use reader::{ByteReader, Code, well_formed};
pub(crate) use sections::{Sections, Tag};
#[cfg(feature = "alloc")]
pub(crate) use writer::{ByteWriter, SectionWriter};
