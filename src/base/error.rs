//! Errors: two small `Copy` enums for the heap-free core, and one with a message for the rest.

use core::fmt;

/// Why bytes could not be opened as a model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ModelError {
    /// The bytes are some other kind of file.
    NotAModel,
    /// The file ends before its contents do.
    Truncated,
    /// The file has this format version, which only a later release reads.
    UnknownVersion(u32),
    /// The bytes changed after they were written.
    Checksum,
    /// The checksum holds, but the contents contradict each other.
    Malformed,
    /// The model uses an operation or a section that only a later release knows.
    Unsupported,
    /// The model needs code that was left out; open it with its
    /// [`Capabilities`](crate::Capabilities).
    MissingCapability,
}

impl fmt::Display for ModelError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotAModel => f.write_str("this is not a certinet model"),
            Self::Truncated => f.write_str("the model is cut short"),
            Self::UnknownVersion(version) => {
                write!(f, "the model has format version {version}; a later certinet reads it")
            }
            Self::Checksum => f.write_str("the model's checksum fails: it changed after saving"),
            Self::Malformed => f.write_str("the model's contents contradict each other"),
            Self::Unsupported => f.write_str("the model needs a later certinet to read it"),
            Self::MissingCapability => f.write_str("the model needs code that was left out"),
        }
    }
}

impl core::error::Error for ModelError {}

/// Why a model could not predict a row. Positions count from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum InputError {
    /// The row has the wrong number of values.
    Length {
        /// How many the model takes.
        expected: usize,
        /// How many the row has.
        found: usize,
    },
    /// A value is infinite, or is missing where the model has no substitute.
    NotFinite {
        /// The value's position in the row.
        column: usize,
    },
    /// Text stands where the model takes a number.
    NotANumber {
        /// The value's position in the row.
        column: usize,
    },
    /// Something else stands where the model takes a date.
    NotADate {
        /// The value's position in the row.
        column: usize,
    },
    /// The row's values are so large that the network overflows.
    Overflow,
    /// The scratch buffer is too short.
    Scratch {
        /// How many `f32` values it must hold.
        needed: usize,
    },
    /// The predictor takes no draws, or is a vote on a regression model. A build without `alloc`
    /// has none for an assessed model.
    Predictor,
    /// A value lies outside [0, 1] where an assessed model takes a probability.
    NotAProbability {
        /// The value's position in the row.
        column: usize,
    },
    /// A value is not above 0 where an assessed model takes a deviation.
    NotPositive {
        /// The value's position in the row.
        column: usize,
    },
    /// A value is none of an assessed model's labels.
    UnknownLabel {
        /// The value's position in the row.
        column: usize,
    },
}

impl fmt::Display for InputError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Length { expected, found } => {
                write!(f, "the model takes {expected} values a row, not {found}")
            }
            Self::NotFinite { column } => write!(f, "value {} is not finite", column + 1),
            Self::NotANumber { column } => write!(f, "value {} is text, not a number", column + 1),
            Self::NotADate { column } => write!(f, "value {} is not a date", column + 1),
            Self::NotAProbability { column } => {
                write!(f, "value {} is not a probability", column + 1)
            }
            Self::NotPositive { column } => write!(f, "value {} is not above 0", column + 1),
            Self::UnknownLabel { column } => write!(f, "value {} is no known label", column + 1),
            Self::Overflow => f.write_str("the values are so large that the network overflows"),
            Self::Scratch { needed } => write!(f, "the scratch must hold {needed} values"),
            Self::Predictor => f.write_str("a predictor needs a draw, and a vote needs classes"),
        }
    }
}

impl core::error::Error for InputError {}

#[cfg(feature = "alloc")]
pub use described::{Error, ErrorKind};
#[cfg(feature = "alloc")]
pub(crate) use described::{Result, bail};

#[cfg(feature = "alloc")]
mod described {
    use super::{InputError, ModelError};
    use crate::base::message::{Message, message};
    use core::fmt;

    pub(crate) type Result<T, E = Error> = core::result::Result<T, E>;

    /// What an [`Error`] is about.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    #[non_exhaustive]
    pub enum ErrorKind {
        /// The rows, or the file that holds them.
        Data,
        /// A setting is out of range, or does not go with another.
        Settings,
        /// A model's bytes.
        Model,
        /// Training diverged, or a figure could not be computed accurately.
        Numeric,
        /// The operating system refused a read or a write.
        Io,
        /// The rows cannot prove what was required of the model.
        Unproven,
    }

    /// A failure, with a message that names its cause and place.
    ///
    /// The [`Message`] names a setting as its method does, such as
    /// [`per_class`](crate::Trainer::per_class).
    ///
    /// ```
    /// use certinet::{ErrorKind, data::Dataset};
    ///
    /// let error = Dataset::classification(&[0.1, 0.2, 0.3], 2, &["ok"]).unwrap_err();
    /// assert_eq!(error.kind(), ErrorKind::Data);
    /// assert_eq!(error.to_string(), "3 values do not make whole rows of 2");
    /// ```
    #[derive(Clone, Debug)]
    pub struct Error {
        kind: ErrorKind,
        message: Message,
        model_error: Option<ModelError>,
    }

    impl Error {
        pub(crate) fn new(kind: ErrorKind, message: impl Into<Message>) -> Self {
            Self { kind, message: message.into(), model_error: None }
        }

        /// What the error is about.
        pub fn kind(&self) -> ErrorKind {
            self.kind
        }

        /// Its sentence, which is also how it displays.
        pub fn message(&self) -> &Message {
            &self.message
        }

        /// Why a model's bytes could not be opened, if that is the failure.
        pub fn model_error(&self) -> Option<ModelError> {
            self.model_error
        }

        /// Puts the place, such as a file or a row, before the message.
        pub(crate) fn at(self, place: impl fmt::Display) -> Self {
            Self { message: message!("{place}: {}", self.message), ..self }
        }
    }

    impl fmt::Display for Error {
        fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            self.message.fmt(f)
        }
    }

    impl core::error::Error for Error {}

    impl From<ModelError> for Error {
        fn from(error: ModelError) -> Self {
            Self { kind: ErrorKind::Model, message: Message::new(error), model_error: Some(error) }
        }
    }

    impl From<InputError> for Error {
        fn from(error: InputError) -> Self {
            let is_setting = matches!(error, InputError::Predictor | InputError::Scratch { .. });
            let kind = if is_setting { ErrorKind::Settings } else { ErrorKind::Data };
            Self::new(kind, Message::new(error))
        }
    }

    /// Returns an [`Error`] of the named kind with a formatted message.
    macro_rules! bail {
        ($kind:ident, $($message:tt)+) => {
            return Err($crate::base::error::Error::new(
                $crate::base::error::ErrorKind::$kind,
                $crate::base::message::message!($($message)+),
            ))
        };
    }
    pub(crate) use bail;
}
