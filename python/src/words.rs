//! The library's sentences, with settings spelt as Python's keywords.

use certinet::present::{Description, Style};
use certinet::{Message, Warning};

/// A result as text, and as the JSON that the command prints.
pub type Described = (String, String);

/// Each warning's kind and sentence.
pub type Warnings = Vec<(String, String)>;

pub fn style() -> Style {
    Style::new().spell(keyword)
}

pub fn keyword(setting: &str) -> String {
    match setting {
        "group" => "`groups`".into(),
        "target" | "labels" => "`y`".into(),
        "lambda" => "`lambda_`".into(),
        "regress" => "a `Regressor`".into(),
        same => format!("`{same}`"),
    }
}

pub fn line(message: &Message) -> String {
    style().line(message)
}

pub fn described(description: &Description) -> Described {
    (description.to_text(style().width(88)), description.to_json(style()))
}

pub fn warnings(all: impl IntoIterator<Item = Warning>) -> Warnings {
    all.into_iter().map(|warning| (warning.name().into(), line(warning.message()))).collect()
}
