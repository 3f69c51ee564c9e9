//! Sentences for people that know which of their words are settings.
//!
//! Each front end spells a setting in its own way: `per_class` is `--per-class` to the command. A
//! mark inside the text could be imitated by a column's name, so the marks travel beside it.

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::{self, Display, Write};
use core::{ptr, str};

/// The sentence of an [`Error`](crate::Error) or a [`Warning`](crate::Warning).
///
/// It names a setting as its method does, and displays that name between backquotes.
///
/// ```
/// use certinet::{Trainer, data::Dataset};
///
/// let data = Dataset::classification(&[0.1, 0.2, 0.3, 0.4], 1, &["a", "b", "a", "b"])?;
/// let error = Trainer::new().positive(["a", "a"]).train(&data).unwrap_err();
/// assert_eq!(error.to_string(), "`positive` lists \"a\" twice");
/// let as_keyword = error.message().spelt(|setting| format!("{setting}="));
/// assert_eq!(as_keyword, "positive= lists \"a\" twice");
/// # Ok::<(), certinet::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Message {
    /// Plain text and the names of settings in turn, with text first.
    pieces: Vec<String>,
}

/// Stands between stored pieces. No UTF-8 text holds this byte.
const SEPARATOR: u8 = 0xFF;

impl Message {
    /// `text` as it displays. The settings of any message or error that it shows stay settings.
    pub fn new(text: impl Display) -> Self {
        let mut pieces = Pieces(Vec::from([String::new()]));
        // Like `format!`, this keeps what was written if a `Display` fails.
        let _ = write!(pieces, "{text}");
        Self { pieces: pieces.0 }
    }

    /// The settings that it names, in order.
    pub fn settings(&self) -> impl Iterator<Item = &str> {
        self.pieces.iter().skip(1).step_by(2).map(String::as_str)
    }

    /// The sentence with each setting as `spell` writes it.
    pub fn spelt(&self, spell: impl Fn(&str) -> String) -> String {
        self.edited(1, spell).collect()
    }

    pub(crate) fn with_text(&self, edit: impl Fn(&str) -> String) -> Self {
        Self { pieces: self.edited(0, edit).collect() }
    }

    /// The pieces, with `edit` applied to the even ones (0) or the odd ones (1).
    fn edited(&self, parity: usize, edit: impl Fn(&str) -> String) -> impl Iterator<Item = String> {
        let pieces = self.pieces.iter().enumerate();
        pieces.map(move |(at, piece)| if at % 2 == parity { edit(piece) } else { piece.clone() })
    }

    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        self.pieces.iter().map(String::as_bytes).collect::<Vec<_>>().join(&SEPARATOR)
    }

    pub(crate) fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let pieces = bytes.split(|&byte| byte == SEPARATOR);
        let pieces = pieces.map(|piece| str::from_utf8(piece).ok().map(String::from));
        Some(Self { pieces: pieces.collect::<Option<_>>()? })
    }
}

impl From<String> for Message {
    fn from(text: String) -> Self {
        Self { pieces: Vec::from([text]) }
    }
}

impl From<&str> for Message {
    fn from(text: &str) -> Self {
        String::from(text).into()
    }
}

impl Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.pieces.iter().enumerate().try_for_each(|(at, piece)| match at % 2 {
            0 => f.write_str(piece),
            _ => Setting(piece).fmt(f),
        })
    }
}

/// A setting, by the name of its method, as an argument of [`message!`] or `bail!`.
#[derive(Clone, Copy)]
pub(crate) struct Setting<'a>(pub &'a str);

/// The backquote around a setting. It is told from any other backquote by its address.
fn quote() -> &'static str {
    // The second byte keeps the linker from merging this with a literal backquote.
    static QUOTE: [u8; 2] = [b'`', SEPARATOR];
    str::from_utf8(&QUOTE[..1]).unwrap_or_default()
}

impl Display for Setting<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        [quote(), self.0, quote()].into_iter().try_for_each(|text| f.write_str(text))
    }
}

/// Collects formatted text, and starts a new piece on each side of a [`Setting`].
struct Pieces(Vec<String>);

impl Write for Pieces {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        match self.0.last_mut() {
            Some(piece) if !ptr::eq(text, quote()) => piece.push_str(text),
            _ => self.0.push(String::new()),
        }
        Ok(())
    }
}

/// Like `format!`, but a [`Setting`] among the arguments stays one, even inside another message.
macro_rules! message {
    ($($text:tt)+) => {
        $crate::base::message::Message::new(format_args!($($text)+))
    };
}
pub(crate) use message;

#[cfg(test)]
mod tests {
    use super::{Message, Setting};
    use alloc::format;
    use alloc::string::ToString;

    #[test]
    fn only_a_setting_is_spelt_as_one() {
        let (column, quote) = ("`group`".to_string(), "`");
        let inner = message!("{column} {quote}x{quote} needs {}", Setting("per_class"));
        let outer = message!("{}: {inner}.", Setting("group"));
        assert_eq!(outer.to_string(), "`group`: `group` `x` needs `per_class`.");
        assert_eq!(
            outer.spelt(|name| format!("<{name}>")),
            "<group>: `group` `x` needs <per_class>."
        );
        assert!(outer.settings().eq(["group", "per_class"]));
        assert_eq!(Message::from_bytes(&outer.to_bytes()), Some(outer));
    }
}
