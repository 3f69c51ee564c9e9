//! Dates and times in a stated format, such as `%y/%m/%d`.

use super::date::{Moment, Order, Token, clock, full_year, take_while, token};

impl Moment {
    /// `2024-01-31` has one meaning, so it may stand in for any format.
    pub(super) fn parse_as_or_iso(text: &str, pattern: &[u8]) -> Option<Self> {
        let is_iso = text.as_bytes().get(4) == Some(&b'-');
        Self::parse_as(text, pattern)
            .or_else(|| Self::parse(text, Order::DayFirst).filter(|_| is_iso))
    }

    /// Reads `text` by a pattern in the manner of `strptime`. If the pattern has no hour, a time
    /// such as `13:05` may follow. A missing year, month or day is that of 1 January 2000.
    pub(crate) fn parse_as(text: &str, mut pattern: &[u8]) -> Option<Self> {
        let rest = &mut text.as_bytes().trim_ascii();
        let (mut year, mut month, mut day, mut day_of_year) = (2000, 1, 1, 1);
        let (mut hour, mut minute, mut second) = (None, 0, 0);
        while let Some(&letter) = pattern.split_off_first() {
            match letter {
                b' ' => _ = take_while(rest, |&byte| byte == b' ').first()?,
                b'%' => match pattern.split_off_first()? {
                    b'Y' => year = digits(rest, 4, 4)?,
                    b'y' => year = full_year(digits(rest, 2, 2)?, 2)?,
                    b'm' => month = digits(rest, 1, 2)?,
                    b'b' | b'B' => {
                        let Token::Month(named) = token(rest)? else { return None };
                        month = named;
                    }
                    b'd' => day = digits(rest, 1, 2)?,
                    b'j' => day_of_year = digits(rest, 1, 3)?,
                    b'H' | b'I' => hour = Some(digits(rest, 1, 2)?),
                    b'M' => minute = digits(rest, 2, 2)?,
                    b'S' => second = digits(rest, 2, 2)?,
                    b'p' => {
                        hour = Some(match take_while(rest, u8::is_ascii_alphabetic) {
                            [b'a' | b'A', b'm' | b'M'] => hour? % 12,
                            [b'p' | b'P', b'm' | b'M'] => hour? % 12 + 12,
                            _ => return None,
                        });
                    }
                    b'a' | b'A' | b'Z' => _ = take_while(rest, u8::is_ascii_alphabetic),
                    b'f' => _ = take_while(rest, u8::is_ascii_digit),
                    b'z' => {
                        take_while(rest, |byte| matches!(byte, b'Z' | b'+' | b'-' | b'0'..=b':'));
                    }
                    _ => return None,
                },
                _ if rest.split_off_first() == Some(&letter) => {}
                _ => return None,
            }
        }
        let second = match hour {
            None => clock(rest)?,
            Some(hour @ ..24) if minute < 60 && second <= 60 && rest.is_empty() => {
                hour * 3600 + minute * 60 + second
            }
            Some(_) => return None,
        };
        let date = Self::on(year, month, day, second)?;
        (1..=366).contains(&day_of_year).then(|| Self { day: date.day + day_of_year - 1, second })
    }
}

/// Takes a number of `fewest` to `most` digits.
#[inline(never)]
fn digits(rest: &mut &[u8], fewest: usize, most: usize) -> Option<u32> {
    let len = rest.iter().take(most).take_while(|byte| byte.is_ascii_digit()).count();
    let digits = rest.split_off(..len).filter(|_| len >= fewest)?;
    Some(digits.iter().fold(0, |value, digit| value * 10 + u32::from(digit & 15)))
}

#[cfg(test)]
mod tests {
    use super::super::date::{Moment, Order};

    #[test]
    fn patterns_give_the_moment_that_the_usual_spelling_does() {
        let expected = Moment::parse("2021-06-09 15:04:00", Order::DayFirst);
        let cases = [
            ("21/06/09 3:04 PM", "%y/%m/%d"),
            ("20210609:1504", "%Y%m%d:%H%M"),
            ("2021-06-09-15:04:00", "%Y-%m-%d-"),
            ("Wed Jun  9 15:04:00 2021", "%a %b %d %H:%M:%S %Y"),
            ("2021.160 03.04pm", "%Y.%j %I.%M%p"),
            ("20210609T150400.25+02:00", "%Y%m%dT%H%M%S.%f%z"),
        ];
        for (text, pattern) in cases {
            assert_eq!(Moment::parse_as(text, pattern.as_bytes()), expected, "{text}");
        }
        for text in ["20210631:1504", "20210609:2404", "20210609:150", "20210609:1504x"] {
            assert_eq!(Moment::parse_as(text, b"%Y%m%d:%H%M"), None, "{text}");
        }
    }
}
