//! Between a value and its text.

use crate::runtime::preprocess::Field;
use crate::runtime::preprocess::key::{Key, trim};
use alloc::string::{String, ToString};

/// A text as a field, so that `1`, `1.0` and `+1` are one value.
pub(crate) fn label(text: &str) -> Field<'_> {
    match trim(text).parse::<f64>() {
        Ok(number) if number.is_finite() => Field::Number(number),
        _ => Field::Text(trim(text)),
    }
}

/// `7` and `7.0` are one group, but long serial numbers are not rounded into each other.
pub(crate) fn group_key(name: &str) -> Key {
    match label(name) {
        Field::Number(number) if number.abs() < 1e15 => Key::of_number(number),
        _ => Some(Key::of_text(name)).filter(|key| !key.is_missing_label()).unwrap_or(Key::MISSING),
    }
}

/// How a field is written in a model or a message.
pub(crate) fn spelling(field: Field<'_>) -> String {
    match field {
        Field::Number(number) => (number + 0.0).to_string(),
        Field::Text(text) => text.into(),
        Field::Missing => String::new(),
    }
}
