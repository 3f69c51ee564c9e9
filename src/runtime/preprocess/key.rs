//! When two values are the same category, label or name.

use super::Field;

/// A 64-bit digest (FNV-1a) that ignores letter case and surrounding spaces.
///
/// Comparing keys spares a device all text handling. Their values are part of the file format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Key(pub(crate) u64);

/// Whether letter case tells two categories or labels apart.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Matching {
    #[default]
    Folded,
    Exact,
}

impl Matching {
    pub(crate) fn exact_if(is_exact: bool) -> Self {
        if is_exact { Self::Exact } else { Self::Folded }
    }
}

/// What people, spreadsheets, R, pandas, SAS and databases write for "no value".
const MISSING_MARKS: [Key; 19] = Key::of_each([
    "", "?", "na", "n/a", "n.a.", "#n/a", "#na", "<na>", "nan", "-nan", "nat", "null", "\\n",
    "none", "-", "--", ".", "\u{2013}", "\u{2014}",
]);

/// The marks from here on can also be honest labels, as in "none" and "severe", or "+" and "-".
const FIRST_POSSIBLE_LABEL: usize = 13;

impl Key {
    pub(crate) const MISSING: Self = Self(0xCBF2_9CE4_8422_2325);

    pub(crate) fn of(field: Field<'_>) -> Self {
        match field {
            Field::Number(number) => Self::of_number(number),
            Field::Text(text) => Self::of_text(text),
            Field::Missing => Self::MISSING,
        }
    }

    pub(crate) fn matching(field: Field<'_>, matching: Matching) -> Self {
        match (field, matching) {
            (Field::Text(text), Matching::Exact) => {
                trim(text).chars().fold(Self::MISSING, |key, letter| key.then(letter.into()))
            }
            _ => Self::of(field),
        }
    }

    pub(crate) fn of_number(number: f64) -> Self {
        // Adding zero turns -0 into 0.
        if number.is_nan() { Self::MISSING } else { Self((number + 0.0).to_bits()) }
    }

    pub(crate) fn of_text(text: &str) -> Self {
        let mut key = Self::MISSING;
        fold(text, |letter| key = key.then(letter));
        key
    }

    /// Whether a feature with this key is missing.
    pub(crate) fn is_missing(self) -> bool {
        MISSING_MARKS.contains(&self)
    }

    /// Whether a target with this key is missing.
    pub(crate) fn is_missing_label(self) -> bool {
        MISSING_MARKS.iter().take(FIRST_POSSIBLE_LABEL).any(|&mark| mark == self)
    }

    const fn then(self, letter: u32) -> Self {
        Self((self.0 ^ letter as u64).wrapping_mul(0x0100_0000_01B3))
    }

    /// The keys of lower-case words, each ASCII or a single three-byte character.
    const fn of_each<const N: usize>(words: [&str; N]) -> [Self; N] {
        let (mut keys, mut word) = ([Self::MISSING; N], 0);
        while word < N {
            let mut bytes = words[word].as_bytes();
            if let &[a @ 0xE0..=0xEF, b, c] = bytes {
                let letter = (a as u32 & 15) << 12 | (b as u32 & 63) << 6 | c as u32 & 63;
                (keys[word], bytes) = (keys[word].then(letter), &[]);
            }
            while let [letter, rest @ ..] = bytes {
                (keys[word], bytes) = (keys[word].then(*letter as u32), rest);
            }
            word += 1;
        }
        keys
    }
}

/// Without ASCII's spaces and the two no-break spaces.
pub(crate) fn trim(text: &str) -> &str {
    let mut bytes = text.as_bytes();
    while let [b'\t'..=b'\r' | b' ', rest @ ..]
    | [0xC2, 0xA0, rest @ ..]
    | [0xE2, 0x80, 0xAF, rest @ ..] = bytes
    {
        bytes = rest;
    }
    let start = text.len() - bytes.len();
    while let [rest @ .., b'\t'..=b'\r' | b' ']
    | [rest @ .., 0xC2, 0xA0]
    | [rest @ .., 0xE2, 0x80, 0xAF] = bytes
    {
        bytes = rest;
    }
    text.get(start..start + bytes.len()).unwrap_or(text)
}

/// Emits the trimmed text's code points in lower case, with plain spaces for no-break ones.
///
/// This knows Latin, Greek and Cyrillic. The full Unicode tables would take a third of a device's
/// flash, and change between compiler releases.
pub(crate) fn fold(text: &str, mut emit: impl FnMut(u32)) {
    for letter in trim(text).chars().map(u32::from) {
        let lower = match letter {
            0x41..=0x5A => letter + 32,
            0..=0x7F => letter,
            0xA0 | 0x202F => 0x20,
            // The capital of "ß" is "SS".
            0xDF | 0x1E9E => {
                emit(0x73);
                0x73
            }
            0xC0..=0xD6 | 0xD8..=0xDE | 0x391..=0x3AB | 0x410..=0x42F => letter + 32,
            0x130 | 0x131 => 0x69,
            0x100..=0x137 | 0x14A..=0x177 | 0x218..=0x21B | 0x490..=0x4BF => letter | 1,
            0x1E00..=0x1E95 | 0x1EA0..=0x1EFF => letter | 1,
            0x139..=0x148 | 0x179..=0x17E => letter + (letter & 1),
            0x178 => 0xFF,
            0x386 => 0x3AC,
            0x388..=0x38A => letter + 37,
            0x38C => 0x3CC,
            0x38E | 0x38F => letter + 63,
            0x3C2 => 0x3C3,
            0x400..=0x40F => letter + 80,
            _ => letter,
        };
        emit(lower);
    }
}

#[cfg(all(test, feature = "alloc"))]
mod tests {
    use super::Key;

    #[test]
    fn case_and_spaces_do_not_matter() {
        for word in ["Straße", "éclair", "Łódź", "οδός", "Ёлка", "Việt", "ığdır", "Timișoara"]
        {
            let shouted = std::format!(" {}\u{A0}", word.to_uppercase());
            assert_eq!(Key::of_text(word), Key::of_text(&shouted), "{word}");
        }
        assert_eq!(Key::of_text("a b c"), Key::of_text("a\u{A0}b\u{202F}c"));
        assert_ne!(Key::of_text("a b"), Key::of_text("ab"));
        assert_ne!(Key::of_text("é"), Key::of_text("e"));
    }

    #[test]
    fn keys_are_the_published_fnv_values() {
        assert_eq!(Key::of_text("FooBar").0, 0x8594_4171_F739_67E8);
    }

    #[test]
    fn some_marks_are_missing_features_but_honest_labels() {
        for (mark, as_label) in [(" ", true), ("NA", true), ("None", false), ("—", false)] {
            assert!(Key::of_text(mark).is_missing());
            assert_eq!(Key::of_text(mark).is_missing_label(), as_label);
        }
        assert!(!Key::of_text("no").is_missing());
    }
}
