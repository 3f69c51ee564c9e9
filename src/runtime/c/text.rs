//! Numbers and users' text as C spells them.
//!
//! Nothing that comes out of here has a `$`, which stands for the model's name until the end.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

const LINE_WIDTH: usize = 100;

/// A literal that gives back exactly this finite number.
pub(super) fn float(number: f32) -> String {
    format!("{number:?}f")
}

/// A string literal of printable ASCII, with no trigraph and nothing that starts a comment.
pub(super) fn string(text: &str) -> String {
    let spell = |byte: u8| match byte {
        b'"' | b'\\' | b'?' | b'$' | b'*' | ..b' ' | 0x7F.. => format!("\\{byte:03o}"),
        _ => char::from(byte).into(),
    };
    format!("\"{}\"", text.bytes().map(spell).collect::<String>())
}

/// Text that cannot end a comment or a line, or change how an editor shows what follows.
pub(super) fn commented(text: &str) -> String {
    let spell = |letter: char| match letter {
        '*' | '\\' | '?' | '$' => format!("<U+{:04X}>", u32::from(letter)),
        ' '..='~' | '×' | '−' | '≤' | '≥' | '±' => letter.into(),
        _ if letter.is_alphanumeric() => letter.into(),
        _ => format!("<U+{:04X}>", u32::from(letter)),
    };
    text.chars().map(spell).collect()
}

/// As many of the words to a line as fit, each line after its `margin`.
pub(super) fn wrapped(margin: &str, words: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let mut lines: Vec<String> = Vec::new();
    for word in words {
        let word = word.as_ref();
        match lines.last_mut().filter(|line| line.len() + word.len() < LINE_WIDTH) {
            Some(line) => line.extend([" ", word]),
            None => lines.push([margin, word].concat()),
        }
    }
    lines.join("\n")
}

/// A block comment of one paragraph, which must be safe already.
pub(super) fn comment(paragraph: &str) -> String {
    let words = paragraph.split(' ').chain(["*/"]);
    wrapped(" * ", words).replacen(" * ", "/* ", 1).replace("\n * */", "\n */")
}

/// The letters and digits of `name` as an identifier that neither C nor C++ reserves.
pub(super) fn identifier(name: &str) -> String {
    let words = name.split(|letter: char| !letter.is_ascii_alphanumeric());
    let mut words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
    if words.first().is_none_or(|word| word.starts_with(|letter: char| letter.is_ascii_digit())) {
        words.insert(0, "model");
    }
    words.join("_")
}
