//! What a user should know about a result that is no failure.

use super::message::Message;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt;

macro_rules! kinds {
    ($($(#[$doc:meta])* $variant:ident = $name:literal,)+) => {
        /// What a [`Warning`] is about.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum WarningKind {
            $($(#[$doc])* $variant,)+
        }

        impl WarningKind {
            const ALL: &[Self] = &[$(Self::$variant),+];

            /// The kind's name in JSON and in model files. It never changes.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)+
                }
            }
        }
    };
}

kinds! {
    /// A kind that only the later release which wrote the model knows. See [`Warning::name`].
    Unknown = "unknown",

    /// A column has both numbers and text, and is read as text.
    MixedColumn = "mixed-column",
    /// A column's dates could begin with the day or the month.
    AmbiguousDates = "ambiguous-dates",
    /// A column that may be a quantity or a time is skipped.
    SkippedColumn = "skipped-column",
    /// Labels or categories that are spelt differently are read as one.
    MergedSpellings = "merged-spellings",
    /// One far-off number repeats in a column, and may stand for a missing value.
    Sentinel = "sentinel",
    /// The reader left out lines that are no data, or rows without a target.
    SkippedRows = "skipped-rows",
    /// A file could be read in another way: its first row as a header, or another of its sheets.
    AmbiguousFile = "ambiguous-file",
    /// A signal has so few recordings or groups that their number decides the bound.
    FewGroups = "few-groups",
    /// Rows to predict have categories that the model lacks.
    UnknownCategory = "unknown-category",

    /// Many rows are exact copies of others, and so may not be independent.
    CopiedRows = "copied-rows",
    /// Rows share the values of a column that looks like an ID, and so may not be independent.
    SharedId = "shared-id",

    /// A column gives away the order of sorted rows, and so their targets.
    SortedRows = "sorted-rows",
    /// The rows look like a series in time, and so may not be independent.
    TimeSeries = "time-series",
    /// Rows to predict lie far outside the range that training saw.
    FarInputs = "far-inputs",
    /// The error on these rows is higher than the certificate allows.
    ContradictedBound = "contradicted-bound",

    /// A label that the settings or the model name is in no row.
    AbsentLabel = "absent-label",
    /// Some rows have a label that the model has no class for.
    UnknownLabel = "unknown-label",
    /// A label looks like a slip for another.
    MisspeltLabel = "misspelt-label",
    /// The targets look like measurements, and are read as classes.
    NumericClasses = "numeric-classes",
    /// A class is so rare that a low error says little about it.
    RareClass = "rare-class",

    /// Some rows are of a subgroup that has no certificate.
    UnlistedSubgroup = "unlisted-subgroup",

    /// The bound is no better than the error of guessing, or a regression no better than the mean.
    NoBetterThanGuessing = "no-better-than-guessing",
    /// The estimator trains another network than the one that is stored and certified.
    EstimatorMismatch = "estimator-mismatch",

    /// An imported network's outputs may not mean what the model takes them to.
    AmbiguousOutputs = "ambiguous-outputs",

    /// The model was already certified on these rows.
    SecondAttempt = "second-attempt",
    /// Something else has learnt from the rows of the certificate.
    ReusedRows = "reused-rows",
    /// No certificate covers these predictions.
    Uncertified = "uncertified",
    /// A setting had no effect.
    UnusedSetting = "unused-setting",
    /// What a model file records disagrees with what it holds.
    InconsistentModel = "inconsistent-model",
}

/// Something that may make a result misleading: its kind for programs, its sentence for people.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Warning {
    name: String,
    message: Message,
}

impl Warning {
    pub(crate) fn new(kind: WarningKind, message: Message) -> Self {
        Self { name: kind.name().into(), message }
    }

    /// What it is about.
    pub fn kind(&self) -> WarningKind {
        let known = WarningKind::ALL.iter().find(|kind| kind.name() == self.name);
        known.copied().unwrap_or(WarningKind::Unknown)
    }

    /// The name of its kind, even of one that this release does not know.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its sentence, which is also how it displays.
    pub fn message(&self) -> &Message {
        &self.message
    }

    /// The same warning, with the text around its settings edited.
    pub(crate) fn with_text(&self, edit: impl Fn(&str) -> String) -> Self {
        Self { name: self.name.clone(), message: self.message.with_text(edit) }
    }

    /// The same warning, after a phrase that says where it applies.
    pub(crate) fn prefixed(&self, place: &str) -> Self {
        Self { name: self.name.clone(), message: Message::new(format_args!("{place}: {self}")) }
    }

    /// The stored form: the name, a zero byte and the message.
    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        [self.name.as_bytes(), &self.message.to_bytes()].join(&0)
    }

    pub(crate) fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let (name, message) = bytes.split_at(bytes.iter().position(|&byte| byte == 0)?);
        let name = core::str::from_utf8(name).ok()?.into();
        Some(Self { name, message: Message::from_bytes(&message[1..])? })
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.message.fmt(f)
    }
}

/// The warnings as plain sentences.
pub(crate) fn sentences(warnings: &[Warning]) -> Vec<String> {
    warnings.iter().map(ToString::to_string).collect()
}

/// A [`Warning`] of the named kind with a formatted message.
macro_rules! warning {
    ($kind:ident, $($message:tt)+) => {
        $crate::base::warning::Warning::new(
            $crate::base::warning::WarningKind::$kind,
            $crate::base::message::message!($($message)+),
        )
    };
}
pub(crate) use warning;

#[cfg(test)]
mod tests {
    use super::{Warning, WarningKind};
    use crate::base::message::Setting;

    #[test]
    fn every_kind_is_found_by_its_name() {
        for &kind in WarningKind::ALL {
            assert_eq!(Warning::new(kind, "".into()).kind(), kind);
        }
    }

    #[test]
    fn a_stored_warning_comes_back_even_if_its_kind_is_from_a_later_release() {
        let known = warning!(RareClass, "a\0b: see {}", Setting("per_class"));
        assert_eq!(Warning::from_bytes(&known.to_bytes()), Some(known));

        let stored = b"new-kind\0try \xFFnew_setting\xFF";
        let later = Warning::from_bytes(stored).unwrap();
        assert_eq!((later.kind(), later.name()), (WarningKind::Unknown, "new-kind"));
        assert!(later.message().settings().eq(["new_setting"]));
        assert_eq!(later.to_bytes(), stored);
    }
}
