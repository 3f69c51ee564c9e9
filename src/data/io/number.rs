//! Numbers as people and spreadsheets write them.

use crate::base::error::{Error, ErrorKind};
use crate::base::message::{Setting, message};
use crate::data::quoted;
use crate::runtime::preprocess::key::trim;
use std::string::String;

/// What a cell turned out to be.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Parsed {
    Number(f64),
    /// Such as `1,234`, in a file that does not show which mark starts a fraction.
    Ambiguous,
    Text,
}

/// What a file's marks mean in `1.234` and `1,234`: true for a decimal mark, false for a
/// thousands separator. Most numbers can be read one way only, and do not need this.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Marks {
    pub(super) point_is_decimal: Option<bool>,
    pub(super) comma_is_decimal: Option<bool>,
}

impl Marks {
    pub(super) fn decimal_comma(is_comma: bool) -> Self {
        Self { point_is_decimal: Some(!is_comma), comma_is_decimal: Some(is_comma) }
    }

    /// For the text in a file that stores numbers as such, or always with a point.
    pub(super) fn beside_typed_numbers(decimal_comma: Option<bool>) -> Self {
        Self { point_is_decimal: Some(true), comma_is_decimal: decimal_comma }
    }

    /// The mark that is known to start a fraction.
    pub(super) fn decimal(self) -> Option<u8> {
        match (self.point_is_decimal, self.comma_is_decimal) {
            (Some(true), _) => Some(b'.'),
            (_, Some(true)) => Some(b','),
            _ => None,
        }
    }

    #[inline(always)]
    pub(super) fn parse(self, text: &str) -> Parsed {
        let bytes = text.as_bytes();
        match bytes {
            [] | [b'A'..=b'Z' | b'a'..=b'z', ..] => Parsed::Text,
            // The point may separate thousands.
            [.., b'.', _, _, _] if self.point_is_decimal != Some(true) => {
                self.parse_formatted(text)
            }
            [b'0'..=b'9', ..] | [b'-', b'0'..=b'9', ..] => {
                plain(bytes).map_or_else(|| self.parse_formatted(text), Parsed::Number)
            }
            _ => self.parse_formatted(text),
        }
    }

    #[inline(never)]
    fn parse_formatted(self, text: &str) -> Parsed {
        let is_wordy = |byte: u8| byte.is_ascii_alphabetic() && byte | 32 != b'e';
        if text.bytes().any(is_wordy) {
            return Parsed::Text;
        }
        match (formatted(text, '.'), formatted(text, ',')) {
            (Some(by_point), Some(by_comma)) if by_point != by_comma => {
                let has_comma = text.contains(',');
                match if has_comma { self.comma_is_decimal } else { self.point_is_decimal } {
                    Some(is_decimal) if is_decimal == has_comma => Parsed::Number(by_comma),
                    Some(_) => Parsed::Number(by_point),
                    None => Parsed::Ambiguous,
                }
            }
            // Where points are decimal, 10.100.100.100 is an address.
            (None, Some(_)) if self.point_is_decimal == Some(true) && !text.contains(',') => {
                Parsed::Text
            }
            (Some(number), _) | (_, Some(number)) => Parsed::Number(number),
            (None, None) => Parsed::Text,
        }
    }
}

/// A number as programs write it, in which `mark` starts a fraction. `None` proves nothing: a number
/// may have a rarer form.
#[inline(always)]
pub(super) fn usual(cell: &[u8], mark: Option<u8>) -> Option<f64> {
    let cell = cell.strip_prefix(b" ").unwrap_or(cell);
    match cell {
        // Sparse tables hold little else.
        [digit @ b'0'..=b'9'] => Some(f64::from(digit - b'0')),
        [..=b'9', ..] if mark == Some(b'.') => plain(cell),
        [..=b'9', ..] if !cell.contains(&b'.') => {
            let mut buffer = [0; 32];
            let digits = buffer.get_mut(..cell.len())?;
            for (digit, &byte) in digits.iter_mut().zip(cell) {
                *digit = if Some(byte) == mark { b'.' } else { byte };
            }
            plain(digits)
        }
        _ => None,
    }
}

#[cold]
pub(super) fn ambiguous(text: &str) -> Error {
    let message = message!(
        "{} could have a decimal mark or a thousands separator, and the file's other numbers do \
         not tell; say which with {decimal} point or {decimal} comma",
        quoted(text),
        decimal = Setting("decimal")
    );
    Error::new(ErrorKind::Data, message)
}

/// Whether a cell shows that the decimal mark is a comma (true) or a point (false).
pub(super) fn shows_decimal_comma(text: &str) -> Option<bool> {
    match (formatted(text, '.'), formatted(text, ',')) {
        (Some(_), None) => text.contains('.').then_some(false),
        (None, Some(_)) => text.contains(',').then_some(true),
        _ => None,
    }
}

/// A number too large for `f64` is a word here, such as the code `12e4567`.
#[inline(always)]
fn plain(text: &[u8]) -> Option<f64> {
    fast_float2::parse(text).ok().filter(|number: &f64| number.is_finite())
}

/// A number with this decimal mark, and perhaps a sign, accountants' brackets or trailing minus,
/// a currency sign, a per cent sign, and separators between thousands.
fn formatted(text: &str, decimal: char) -> Option<f64> {
    const CURRENCIES: [char; 5] = ['$', '€', '£', '¥', '₹'];
    let mut text = trim(text);
    let mut negative = false;
    if let Some(inside) = text.strip_prefix('(').and_then(|text| text.strip_suffix(')')) {
        (text, negative) = (inside, true);
    } else if let Some(rest) = text.strip_suffix('-') {
        (text, negative) = (rest, true);
    }
    // The sign may stand on either side of the currency.
    for _ in 0..2 {
        if let Some(rest) = text.strip_prefix(['-', '\u{2212}', '\u{2013}']).filter(|_| !negative) {
            (text, negative) = (rest, true);
        }
        text = trim(text.strip_prefix(CURRENCIES).unwrap_or(text));
    }
    let is_percent = text.ends_with('%');
    text = trim(text.strip_suffix('%').or(text.strip_suffix(CURRENCIES)).unwrap_or(text));
    text = text.strip_prefix('+').unwrap_or(text);
    if !text.starts_with(|first: char| first.is_ascii_digit() || first == decimal) {
        return None;
    }

    let (whole, fraction) = text.split_at(text.find([decimal, 'e', 'E']).unwrap_or(text.len()));
    let mut digits = String::with_capacity(text.len() + 3);
    match whole.chars().find(|letter| !letter.is_ascii_digit()) {
        None => digits.push_str(whole),
        Some(mark @ ('.' | ',' | ' ' | '\'' | '\u{A0}' | '\u{202F}' | '\u{2009}' | '\u{2019}')) => {
            let (first, last) = (whole.split(mark).next()?, whole.rsplit(mark).next()?);
            // India writes 12,34,567.
            let fits = |group: &str| group.len() == 3 || group.len() == 2 && mark == ',';
            let is_grouped =
                first.len() <= 3 && last.len() == 3 && whole.split(mark).skip(1).all(fits);
            if !is_grouped || first.starts_with('0') || fraction.contains(['e', 'E']) {
                return None;
            }
            digits.extend(whole.split(mark));
        }
        Some(_) => return None,
    }
    if let Some(rest) = fraction.strip_prefix(decimal) {
        digits.push('.');
        digits.push_str(rest);
    } else {
        digits.push_str(fraction);
    }
    // Moving the point, unlike dividing, gives exactly the number that 0.07 gives for 7 %.
    if is_percent {
        digits.push_str("e-2");
    }
    plain(digits.as_bytes()).map(|number| if negative { -number } else { number })
}

#[cfg(test)]
mod tests {
    use super::{Marks, Parsed, usual};
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 5000,
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn a_usual_number_is_what_the_general_rules_make_of_it(
            cell in "[-+]?[0-9]{0,9}[.,/:-]?[0-9]{0,4}[.,]?[0-9]{0,3}([eE][+-]0[0-9])?",
        ) {
            for marks in [Marks::default(), Marks::decimal_comma(false), Marks::decimal_comma(true)] {
                if let Some(number) = usual(cell.as_bytes(), marks.decimal()) {
                    prop_assert_eq!(marks.parse(&cell), Parsed::Number(number));
                }
            }
        }
    }
}
