//! The header of a NumPy file.

use super::element::{ArrayHeader, Kind};
use super::input::Input;
use crate::base::error::{Result, bail};
use crate::data::quoted;
use npyz::{DType, Endianness, NpyHeader, Order, TypeChar};
use std::string::{String, ToString};

/// NumPy itself refuses headers over 10,000 bytes.
const MAX_HEADER: usize = 1 << 16;

/// The longest text element, in characters.
const MAX_TEXT: usize = 1 << 16;

/// The header's bytes, once they are known to be few and flat enough to hand to a parser.
fn bounded_header(input: &mut Input<'_>) -> Result<std::vec::Vec<u8>> {
    let magic = input.header(8)?;
    let stored = input.header(if magic[6] == 1 { 2 } else { 4 })?;
    let length = stored.iter().rfold(0, |length, &byte| length << 8 | usize::from(byte));
    if length > MAX_HEADER {
        let name = &input.source.name;
        bail!(Data, "{name}: the header claims {length} bytes; the limit is {MAX_HEADER}");
    }
    // Python 2 wrote a shape as (3L, 4L).
    let text =
        String::from_utf8_lossy(&input.header(length)?).replace("L,", " ,").replace("L)", " )");
    if text.matches(['(', '[', '{']).count() > 2 {
        let name = &input.source.name;
        bail!(Data, "{name}: the array has named fields; save it as CSV or as plain numbers");
    }
    // npyz multiplies the sides, with no check for overflow.
    let shape = text.split(['(', ')']).nth(1).unwrap_or_default();
    let sides = shape.split(',').filter_map(|side| side.trim().parse::<u64>().ok());
    if sides.map(|side| side.max(1)).try_fold(1, u64::checked_mul).is_none() {
        bail!(Data, "{}: the header claims shape ({shape}), past the limits", input.source.name);
    }
    Ok([&magic, &stored, text.as_bytes()].concat())
}

pub(super) fn describe(input: &mut Input<'_>) -> Result<ArrayHeader> {
    let header = NpyHeader::from_reader(&bounded_header(input)?[..]);
    let name = &input.source.name;
    let Ok((DType::Plain(code), header)) = header.map(|header| (header.dtype(), header)) else {
        bail!(Data, "{name}: the NPY header is damaged, or of an unknown version");
    };
    let (kind, size) = match (code.type_char(), usize::try_from(code.size_field()).unwrap_or(0)) {
        (TypeChar::Bool, 1) => (Kind::Bool, 1),
        (TypeChar::Uint, size @ (1 | 2 | 4 | 8)) => (Kind::Unsigned, size),
        (TypeChar::Int, size @ (1 | 2 | 4 | 8)) => (Kind::Signed, size),
        (TypeChar::Float, size @ (2 | 4 | 8)) => (Kind::Float, size),
        (TypeChar::ByteStr, size @ 1..=MAX_TEXT) => (Kind::Ascii, size),
        (TypeChar::UnicodeStr, size @ 1..=MAX_TEXT) => (Kind::Unicode, 4 * size),
        (TypeChar::Object, _) => bail!(
            Data,
            "{name}: the array holds pickled Python objects; save it with astype(float) or astype(str)"
        ),
        _ => bail!(
            Data,
            "{name}: the type {} is not real numbers or text",
            quoted(&code.to_string())
        ),
    };
    Ok(ArrayHeader {
        kind,
        size,
        big_endian: code.endianness() == Endianness::Big,
        fortran_order: header.order() == Order::Fortran,
        shape: header.shape().iter().map(|&side| side.try_into().unwrap_or(usize::MAX)).collect(),
    })
}
