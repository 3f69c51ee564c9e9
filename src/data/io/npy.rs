//! The header of a NumPy file.

use super::element::{Description, Kind};
use super::input::Input;
use crate::base::error::{Result, bail};
use crate::data::quoted;
use std::string::String;

/// NumPy itself refuses headers over 10,000 bytes.
const MAX_HEADER: usize = 1 << 16;

/// The longest text element, in characters.
const MAX_TEXT: usize = 1 << 16;

pub(super) fn describe(input: &mut Input<'_>) -> Result<Description> {
    let length = match input.header(8)?[6] {
        1 => input.header(2)?,
        2 | 3 => input.header(4)?,
        version => bail!(Data, "{}: NPY version {version} is unknown", input.source.name),
    };
    let length = length.iter().rfold(0, |length, &byte| length << 8 | usize::from(byte));
    if length > MAX_HEADER {
        bail!(
            Data,
            "{}: the header claims {length} bytes; the limit is {MAX_HEADER}",
            input.source.name
        );
    }
    let header = String::from_utf8_lossy(&input.header(length)?).replace('"', "'");
    let value =
        |key: &str| Some(header.split_once(key)?.1.trim_start().strip_prefix(':')?.trim_start());
    let between = |key, open, close| Some(value(key)?.strip_prefix(open)?.split_once(close)?.0);
    if value("'descr'").is_some_and(|descr| descr.starts_with('[')) {
        bail!(
            Data,
            "{}: the array has named fields; save it as CSV or as plain numbers",
            input.source.name
        );
    }
    let shape = between("'shape'", '(', ')').and_then(|sides| {
        let sides = sides.split(',').map(str::trim).filter(|side| !side.is_empty());
        sides.map(|side| side.trim_end_matches('L').parse().ok()).collect()
    });
    let order =
        value("'fortran_order'").filter(|v| v.starts_with("True") || v.starts_with("False"));
    let (Some(descr), Some(order), Some(shape)) = (between("'descr'", '\'', '\''), order, shape)
    else {
        bail!(Data, "{}: the NPY header is damaged", input.source.name);
    };
    let mut code = descr.trim_start_matches(['<', '>', '|', '=']).chars();
    let (kind, size) = match (code.next(), code.as_str().parse().unwrap_or(0)) {
        (Some('b'), 1) => (Kind::Bool, 1),
        (Some('u'), size @ (1 | 2 | 4 | 8)) => (Kind::Unsigned, size),
        (Some('i'), size @ (1 | 2 | 4 | 8)) => (Kind::Signed, size),
        (Some('f'), size @ (2 | 4 | 8)) => (Kind::Float, size),
        (Some('S'), size @ 1..=MAX_TEXT) => (Kind::Ascii, size),
        (Some('U'), size @ 1..=MAX_TEXT) => (Kind::Unicode, 4 * size),
        (Some('O'), _) => bail!(
            Data,
            "{}: the array holds pickled Python objects; save it with astype(float) or astype(str)",
            input.source.name
        ),
        _ => bail!(
            Data,
            "{}: the type {} is not real numbers or text",
            input.source.name,
            quoted(descr)
        ),
    };
    let (big_endian, fortran_order) = (descr.starts_with('>'), order.starts_with("True"));
    Ok(Description { kind, size, big_endian, fortran_order, shape })
}
