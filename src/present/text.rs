//! Keeps users' text from acting as a command, in a terminal or in a spreadsheet.

use alloc::borrow::ToOwned;
use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt::Write;

/// Whether a character can move the cursor, start an escape sequence or reverse the text.
fn is_active(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// `text` on one line, with its active characters spelled out.
pub(super) fn inert(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for character in text.chars() {
        if is_active(character) {
            safe.extend(character.escape_default());
        } else {
            safe.push(character);
        }
    }
    safe
}

/// Compact JSON that a terminal only displays. It parses to the same value.
pub(super) fn inert_json(value: &serde_json::Value) -> String {
    let mut safe = String::new();
    for character in value.to_string().chars() {
        if is_active(character) {
            let _ = write!(safe, "\\u{:04x}", u32::from(character));
        } else {
            safe.push(character);
        }
    }
    safe
}

/// A CSV cell that a spreadsheet does not run as a formula, even if it splits at semicolons.
pub(super) fn csv_cell(text: &str) -> String {
    let guard = |piece| if is_formula(piece) { format!("'{piece}") } else { piece.to_owned() };
    let cell = inert(text).split(';').map(guard).collect::<Vec<_>>().join(";");
    if cell.contains([',', ';', '"']) { format!("\"{}\"", cell.replace('"', "\"\"")) } else { cell }
}

/// A plain number is none, nor is a sign on its own.
fn is_formula(text: &str) -> bool {
    let text = text.trim_start_matches([' ', '"']);
    text.starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
        && !matches!(text, "+" | "-")
        && !text.parse().is_ok_and(f64::is_finite)
}
