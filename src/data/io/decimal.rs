//! The usual cell, such as `-12.5` or `1.25e-03`, read sixteen digits at a time.

use wide::bytemuck::cast;
use wide::{i16x8, i32x4, u8x16, u16x8};

/// Up to 10²², these are exact in `f64`.
const TENS: [f64; 23] = [
    1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16,
    1e17, 1e18, 1e19, 1e20, 1e21, 1e22,
];

/// The correctly rounded number in the first `len` bytes of `text`, in which `mark` starts a
/// fraction. `None` proves nothing: a number may have a rarer form, or too many digits.
#[inline(always)]
pub(super) fn parse(text: &[u8], len: usize, mark: Option<u8>) -> Option<f64> {
    let padded;
    let window: &[u8; 32] = match text.first_chunk() {
        Some(window) => window,
        None => {
            padded = pad(text);
            &padded
        }
    };
    // Signs are random, so a branch on them would be mispredicted half the time.
    let space = usize::from(window[0] == b' ');
    let negative = window[space] == b'-';
    let start = space + usize::from(negative);
    let (text, len) = (&window[start..], len.checked_sub(start).filter(|&len| len < 30)?);
    let first = char::from(text[0]).to_digit(10)?;
    let size = match len {
        // Sparse tables hold little else.
        1 => f64::from(first),
        _ => unsigned(text, len, mark, 0).or_else(|| with_exponent(text, len, mark))?,
    };
    Some(f64::from_bits(size.to_bits() | u64::from(negative) << 63))
}

#[inline(never)]
fn pad(text: &[u8]) -> [u8; 32] {
    let mut window = [0; 32];
    window[..text.len()].copy_from_slice(text);
    window
}

#[inline(never)]
fn with_exponent(text: &[u8], len: usize, mark: Option<u8>) -> Option<f64> {
    let [.., b'e' | b'E', sign @ (b'+' | b'-'), tens @ b'0'..=b'9', ones @ b'0'..=b'9'] =
        text[..len]
    else {
        return None;
    };
    let size = isize::from(10 * (tens - b'0') + (ones - b'0'));
    unsigned(text, len - 4, mark, if sign == b'-' { size } else { -size })
}

/// Digits and perhaps a mark, divided by 10^`more_places`.
#[inline(always)]
fn unsigned(text: &[u8], len: usize, mark: Option<u8>, more_places: isize) -> Option<f64> {
    let (mut digits, whole) = sixteen_digits(text, len, mark)?;
    let places = (16 - whole).checked_add_signed(more_places)?;
    if len < 16 {
        // The last digit is a zero, so `f64` holds them exactly, and only the division rounds.
        return Some(digits as i64 as f64 / TENS.get(places)?);
    }
    let rest = &text[17..len.max(17)];
    for &byte in rest {
        digits = digits.checked_mul(10)?.checked_add(char::from(byte).to_digit(10)?.into())?;
    }
    divided(digits, places + rest.len())
}

/// The first sixteen digits as one number, filled up with zeros, and how many precede the mark.
#[inline(always)]
fn sixteen_digits(text: &[u8], len: usize, mark: Option<u8>) -> Option<(u64, usize)> {
    const MASKS: &[u8] = [[0xFF; 16], [0; 16]].as_flattened();
    let load = |bytes: &[u8]| bytes.first_chunk().copied().map(u8x16::from_array);
    let first_lanes = |count: usize| load(&MASKS[16 - count.min(16)..]);
    let digit_bits = |values: u8x16| values.min(u8x16::splat(9)).simd_eq(values).to_bitmask();

    let zeros = u8x16::splat(b'0');
    let (before, after) = (load(text)? - zeros, load(&text[1..])? - zeros);
    let whole = len.min(digit_bits(before).trailing_ones() as usize).min(16);
    let has_fraction = whole < len;
    if whole == 0 || has_fraction & (Some(text[whole]) != mark) {
        return None;
    }
    let values = first_lanes(whole)?.bitselect(before, after)
        & first_lanes(len - usize::from(has_fraction))?;
    if digit_bits(values) != 0xFFFF || cfg!(target_endian = "big") {
        return None;
    }
    // Neighbours are joined into numbers of two, four and eight digits.
    let weights = |high| i16x8::from_array([high, 1, high, 1, high, 1, high, 1]);
    let twos = (cast::<_, u16x8>(values) * u16x8::splat(10 << 8 | 1)) >> 8_u32;
    let fours: i32x4 = cast::<_, i16x8>(twos).dot(weights(100));
    let [high, low, ..] =
        i16x8::from_i32x8_saturate(cast([fours; 2])).dot(weights(10_000)).to_array();
    Some((u64::from(high as u32) * 100_000_000 + u64::from(low as u32), whole))
}

/// For each of [`TENS`], the 64 bits just under its reciprocal, and the power of two that divides them.
const RECIPROCALS: [(u64, u32); TENS.len()] = {
    let (mut all, mut places) = ([(0, 0); TENS.len()], 0);
    while places < TENS.len() {
        let fives = 5_u128.pow(places as u32);
        let twos = 64 + fives.ilog2();
        all[places] = ((((1 << twos) - 1) / fives) as u64, twos + places as u32);
        places += 1;
    }
    all
};

/// `digits` / 10^`places`. It lies between two bounds, so where they round alike, so does it.
#[inline(always)]
fn divided(digits: u64, places: usize) -> Option<f64> {
    let (&(reciprocal, twos), shift) = (RECIPROCALS.get(places)?, 63 - digits.checked_ilog2()?);
    let lower = ((u128::from(digits << shift) * u128::from(reciprocal)) >> 66) as i64;
    let scale = f64::from_bits(u64::from(1023 + 66 - twos - shift) << 52);
    (lower as f64 == (lower + 2) as f64).then_some(lower as f64 * scale)
}

#[cfg(test)]
mod tests {
    use super::parse;
    use crate::data::io::number::{Marks, Parsed};
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use std::format;
    use std::string::String;

    /// Whether `text` is read at all. What is read must be what the standard library reads.
    #[track_caller]
    fn is_read(text: &str) -> bool {
        let found = ["", ",", &"1".repeat(40)].map(|after| {
            parse(format!("{text}{after}").as_bytes(), text.len(), Some(b'.')).map(f64::to_bits)
        });
        let expected = found[0].map(|_| text.trim().parse::<f64>().expect(text).to_bits());
        assert_eq!(found, [expected; 3], "{text}");
        expected.is_some()
    }

    /// `digits` / 10^`places`, with one digit before the point.
    fn scientific(digits: u64, places: usize) -> String {
        let padded = format!("{digits:02}");
        let (first, rest) = padded.split_at(1);
        format!("{first}.{rest}e{:+03}", rest.len() as isize - places as isize)
    }

    #[test]
    fn the_usual_forms_are_read_and_others_left_alone() {
        let usual = ["0", "-0.0", " -7", "007", "5.", "999999999999999", "1.5E+03", "2e-07"];
        let long = ["-0.012345678901234567", "1.234567890123456789e-01", "9999999999999998"];
        for text in usual.iter().chain(&long) {
            assert!(is_read(text), "{text}");
        }
        let tie = "9007199254740993";
        for text in ["", " ", "-", ".", "e", "e-01", "1e", "1.2.3", "1.0e-20", "\u{FF11}", tie] {
            assert!(!is_read(text), "{text}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 5000,
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn any_digits_at_any_place_are_rounded_correctly(digits: u64, shift in 0..64) {
            for places in 1..=22 {
                let padded = format!("{:01$}", digits >> shift, places + 1);
                let (whole, fraction) = padded.split_at(padded.len() - places);
                let text = format!("-{whole}.{fraction}");
                prop_assert!(is_read(&text) || text.len() > 16);
                is_read(&scientific(digits >> shift, places));
            }
        }

        #[test]
        fn ties_and_their_neighbours_are_rounded_correctly(mantissa in 1_u64 << 52..1 << 53) {
            for places in 0..=4 {
                let tie = (2 * mantissa + 1) * 5_u64.pow(places);
                for digits in [tie - 1, tie, tie + 1] {
                    is_read(&scientific(digits, places as usize));
                }
            }
        }

        #[test]
        fn a_whole_cell_is_what_the_general_rules_make_of_it(
            cell in "-?[0-9]{0,9}[.,/:-]?[0-9]{0,4}[.,]?[0-9]{0,3}([eE][+-]0[0-9])?",
        ) {
            for marks in [Marks::default(), Marks::decimal_comma(false), Marks::decimal_comma(true)] {
                if let Some(number) = parse(cell.as_bytes(), cell.len(), marks.decimal()) {
                    prop_assert_eq!(marks.parse(&cell), Parsed::Number(number));
                }
            }
        }
    }
}
