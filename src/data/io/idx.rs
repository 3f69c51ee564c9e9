//! The header of an IDX file, the format of MNIST.

use super::element::{ArrayHeader, Kind};
use super::input::Input;
use crate::base::error::{Result, bail};

pub(super) fn describe(input: &mut Input<'_>) -> Result<ArrayHeader> {
    let magic = input.header(4)?;
    let (kind, size) = match magic[2] {
        0x08 => (Kind::Unsigned, 1),
        0x09 => (Kind::Signed, 1),
        0x0B => (Kind::Signed, 2),
        0x0C => (Kind::Signed, 4),
        0x0D => (Kind::Float, 4),
        0x0E => (Kind::Float, 8),
        code => bail!(Data, "{}: IDX has no number type {code:#04x}", input.source.name),
    };
    let sides = input.header(4 * usize::from(magic[3]))?;
    let shape = sides.as_chunks().0.iter().map(|&side| u32::from_be_bytes(side) as usize).collect();
    Ok(ArrayHeader { kind, size, big_endian: true, fortran_order: false, shape })
}
