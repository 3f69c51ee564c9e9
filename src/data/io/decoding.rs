//! Turns bytes into text.
//!
//! A model's fingerprint of its rows depends on how they were decoded, so these rules are frozen
//! with the file format. A statistical detector cannot take their place: chardetng knows no UTF-16,
//! garbles a file that has lines of both kinds, and would decode other files in a new way.

use super::input::Input;
use encoding_rs::{UTF_16BE, UTF_16LE, WINDOWS_1252};
use encoding_rs_io::DecodeReaderBytesBuilder;
use std::borrow::Cow;
use std::boxed::Box;
use std::string::String;
use std::vec::Vec;
use unicode_normalization::{UnicodeNormalization, is_nfc};

impl Input<'_> {
    /// Follows a byte-order mark, and drops it. UTF-16 without one shows by its zero bytes.
    pub(super) fn decoded(self) -> Self {
        let unmarked = match self.head[..] {
            [1..=0xFF, 0, 1..=0xFF, 0, ..] => Some(UTF_16LE),
            [0, 1..=0xFF, 0, 1..=0xFF, ..] => Some(UTF_16BE),
            _ => None,
        };
        let mut decoder = DecodeReaderBytesBuilder::new();
        decoder.encoding(unmarked).bom_override(true).utf8_passthru(true).strip_bom(true);
        Self { bytes: Box::new(decoder.build(self.bytes)), ..self }
    }
}

/// UTF-8, or else Windows-1252. A stream cannot be searched ahead for the first byte that tells
/// them apart, so this is settled for each line.
pub(super) fn text(bytes: Vec<u8>) -> String {
    let text = String::from_utf8(bytes).unwrap_or_else(|error| {
        WINDOWS_1252.decode_without_bom_handling(error.as_bytes()).0.into()
    });
    if is_composed(&text) { text } else { text.nfc().collect() }
}

/// macOS may write "ö" as "o" and a separate accent.
fn is_composed(text: &str) -> bool {
    encoding_rs::mem::is_ascii(text.as_bytes()) || is_nfc(text)
}

/// A value of a typed format, as it would be in a line of text.
pub(super) fn composed(text: Cow<'_, str>) -> Cow<'_, str> {
    if is_composed(&text) { text } else { text.nfc().collect::<String>().into() }
}
