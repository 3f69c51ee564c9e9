//! Reads dates and times with integer arithmetic.

pub(crate) const DAY: u32 = 86_400;

/// How to read a date such as 01/02/2024. Other spellings have one meaning only.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Order {
    DayFirst,
    MonthFirst,
}

/// A local time. A time zone is ignored, since habits follow the clock on the wall.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Moment {
    /// Days since 1 March of year 0.
    pub(crate) day: u32,
    pub(crate) second: u32,
}

#[derive(Clone, Copy)]
pub(super) enum Token {
    /// A value and its number of digits.
    Digits(u32, usize),
    Month(u32),
}

const MONTHS: [&[u8]; 12] = [
    b"january",
    b"february",
    b"march",
    b"april",
    b"may",
    b"june",
    b"july",
    b"august",
    b"september",
    b"october",
    b"november",
    b"december",
];

impl Moment {
    /// Reads `2024-01-31`, `31.01.2024`, `1/31/24`, `31-Jan-2024` or `January 31, 2024`, each with
    /// or without a time such as `13:05`, `T13:05:09.5Z` or `1:05 PM`.
    pub(crate) fn parse(text: &str, order: Order) -> Option<Self> {
        use Token::{Digits, Month};
        let mut rest = text.as_bytes().trim_ascii();
        let first = token(&mut rest)?;
        let mark = separator(&mut rest)?;
        let second = token(&mut rest)?;
        let same_mark = separator(&mut rest)? == mark;
        let (year, month, day) = match (first, second, token(&mut rest)?) {
            (Digits(y, 4), Digits(m, ..=2) | Month(m), Digits(d, ..=2)) if same_mark => (y, m, d),
            (Digits(d, ..=2), Month(m), Digits(y, digits))
            | (Month(m), Digits(d, ..=2), Digits(y, digits)) => (full_year(y, digits)?, m, d),
            (Digits(a, ..=2), Digits(b, ..=2), Digits(y, digits)) if same_mark && mark != b' ' => {
                // Nobody writes the month first with full stops.
                let day_first = mark == b'.' || order == Order::DayFirst;
                let (month, day) = if day_first { (b, a) } else { (a, b) };
                (full_year(y, digits)?, month, day)
            }
            _ => return None,
        };
        Self::on(year, month, day, clock(rest)?)
    }

    /// `None` if the calendar has no such day.
    pub(super) fn on(year: u32, month: u32, day: u32, second: u32) -> Option<Self> {
        if year == 0 || !(1..=12).contains(&month) || day == 0 {
            return None;
        }
        let day = first_day(year, month) + day - 1;
        (day < first_day(year, month + 1)).then_some(Self { day, second })
    }

    pub(crate) fn days(self) -> f64 {
        f64::from(self.day) + f64::from(self.second as f32 / DAY as f32)
    }
}

/// Counting from March puts the leap day last. Month 13 is the next January.
fn first_day(year: u32, month: u32) -> u32 {
    let (year, month) = if month > 2 { (year, month - 3) } else { (year - 1, month + 9) };
    year * 365 + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5
}

pub(super) fn full_year(year: u32, digits: usize) -> Option<u32> {
    match digits {
        2 => Some(year + if year < 69 { 2000 } else { 1900 }),
        4 => Some(year),
        _ => None,
    }
}

#[inline(never)]
pub(super) fn take_while<'a>(rest: &mut &'a [u8], belongs: fn(&u8) -> bool) -> &'a [u8] {
    let len = rest.iter().take_while(|&byte| belongs(byte)).count();
    rest.split_off(..len).unwrap_or_default()
}

fn separator(rest: &mut &[u8]) -> Option<u8> {
    take_while(rest, |byte| matches!(byte, b'-' | b'/' | b'.' | b',' | b' ')).first().copied()
}

#[inline(never)]
pub(super) fn token(rest: &mut &[u8]) -> Option<Token> {
    let digits = take_while(rest, u8::is_ascii_digit);
    if (1..=4).contains(&digits.len()) {
        let value = digits.iter().fold(0, |value, digit| value * 10 + u32::from(digit & 15));
        return Some(Token::Digits(value, digits.len()));
    }
    let word = take_while(rest, u8::is_ascii_alphabetic);
    let begins = |month: &&[u8]| {
        (3..=month.len()).contains(&word.len()) && month.iter().zip(word).all(|(&a, b)| a == b | 32)
    };
    let month = MONTHS.iter().position(begins).filter(|_| digits.is_empty())?;
    Some(Token::Month(month as u32 + 1))
}

pub(super) fn clock(mut rest: &[u8]) -> Option<u32> {
    if rest.is_empty() {
        return Some(0);
    }
    take_while(&mut rest, |byte| matches!(byte, b' ' | b',' | b'T' | b't'));
    let (mut clock, mut parts) = ([0; 3], 0);
    for slot in &mut clock {
        let Token::Digits(value @ ..=60, ..=2) = token(&mut rest)? else { return None };
        (*slot, parts) = (value, parts + 1);
        if take_while(&mut rest, |&byte| byte == b':').is_empty() {
            break;
        }
    }
    let [hour, minute, second] = clock;
    take_while(&mut rest, |byte| matches!(byte, b'.' | b',' | b' ' | b'0'..=b'9'));
    let hour = match take_while(&mut rest, u8::is_ascii_alphabetic) {
        [b'a' | b'A', b'm' | b'M'] => hour % 12,
        [b'p' | b'P', b'm' | b'M'] => hour % 12 + 12,
        _ => hour,
    };
    take_while(&mut rest, |byte| matches!(byte, b'+' | b'-' | b':' | b' ' | b'0'..=b'9'));
    (parts > 1 && hour < 24 && rest.is_empty()).then_some(hour * 3600 + minute * 60 + second)
}

#[cfg(test)]
mod tests {
    use super::{Moment, Order};

    /// Seconds since 1970.
    fn unix(text: &str, order: Order) -> Option<i64> {
        let moment = Moment::parse(text, order)?;
        Some((i64::from(moment.day) - 719_468) * 86_400 + i64::from(moment.second))
    }

    #[test]
    fn every_spelling_gives_the_same_moment() {
        let leap_day = 1_709_164_800;
        for date in
            ["2024-02-29", "2024/2/29", "29.02.2024", "2/29/24", "29-FEB-24", "Feb 29, 2024"]
        {
            assert_eq!(unix(date, Order::MonthFirst), Some(leap_day), "{date}");
            for time in [" 13:05", "T13:05:00.250Z", " 1:05:00 PM", " 13:05:00+01:00"] {
                let text = std::format!("{date}{time}");
                assert_eq!(unix(&text, Order::MonthFirst), Some(leap_day + 47_100), "{text}");
            }
        }
        assert_eq!(unix("02/01/1970", Order::DayFirst), Some(86_400));
        assert_eq!(unix("31 December 1969", Order::DayFirst), Some(-86_400));
    }

    #[test]
    fn other_text_is_no_date() {
        for text in ["2023-02-29", "2024-13-01", "0000-01-01", "1.2.3", "10.1.10.1", "1-2/2024", ""]
        {
            assert_eq!(unix(text, Order::DayFirst), None, "{text}");
        }
    }
}
