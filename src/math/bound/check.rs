//! What the arguments of a bound must satisfy, and the error when they do not.

use core::fmt;

/// Why a bound could not be computed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum BoundError {
    /// The named quantity is infinite or not a number.
    NotFinite(&'static str),
    /// The named quantity is below 0.
    Negative(&'static str),
    /// The named quantity is outside [0, 1].
    NotAProbability(&'static str),
    /// δ is outside (0, 1).
    Delta,
    /// The coverage is outside (0, 1).
    Coverage,
    /// Catoni's λ is not a finite number above 1.
    Lambda,
    /// Catoni's α is not a finite number above 1.
    Alpha,
    /// There are no rows or terms.
    NoRows,
    /// There are more errors than rows.
    TooManyErrors,
}

impl fmt::Display for BoundError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotFinite(name) => write!(f, "{name} is not finite"),
            Self::Negative(name) => write!(f, "{name} is negative"),
            Self::NotAProbability(name) => write!(f, "{name} must be between 0 and 1"),
            Self::Delta => f.write_str("delta must be above 0 and below 1"),
            Self::Coverage => f.write_str("the coverage must be above 0 and below 1"),
            Self::Lambda => f.write_str("lambda must be finite and above 1"),
            Self::Alpha => f.write_str("alpha must be finite and above 1"),
            Self::NoRows => f.write_str("a bound needs at least one row"),
            Self::TooManyErrors => f.write_str("there are more errors than rows"),
        }
    }
}

impl core::error::Error for BoundError {}

#[cfg(feature = "alloc")]
impl From<BoundError> for crate::Error {
    fn from(error: BoundError) -> Self {
        use crate::ErrorKind::{Data, Numeric, Settings};
        use BoundError::*;
        use alloc::string::ToString;

        let kind = match error {
            NotFinite(_) | Negative(_) | NotAProbability(_) => Numeric,
            Delta | Coverage | Lambda | Alpha => Settings,
            NoRows | TooManyErrors => Data,
        };
        Self::new(kind, error.to_string())
    }
}

pub(super) fn require(holds: bool, otherwise: BoundError) -> Result<(), BoundError> {
    if holds { Ok(()) } else { Err(otherwise) }
}

pub(super) fn finite(value: f64, name: &'static str) -> Result<(), BoundError> {
    require(value.is_finite(), BoundError::NotFinite(name))
}

pub(super) fn non_negative(value: f64, name: &'static str) -> Result<(), BoundError> {
    finite(value, name)?;
    require(value >= 0.0, BoundError::Negative(name))
}

pub(super) fn probability(value: f64, name: &'static str) -> Result<(), BoundError> {
    finite(value, name)?;
    require((0.0..=1.0).contains(&value), BoundError::NotAProbability(name))
}

pub(super) fn above_one(value: f64, otherwise: BoundError) -> Result<(), BoundError> {
    require(value > 1.0 && value.is_finite(), otherwise)
}

pub(super) fn rows(rows: u64) -> Result<(), BoundError> {
    require(rows > 0, BoundError::NoRows)
}

pub(super) fn delta(delta: f64) -> Result<(), BoundError> {
    require(0.0 < delta && delta < 1.0, BoundError::Delta)
}

pub(super) fn coverage(coverage: f64) -> Result<(), BoundError> {
    require(0.0 < coverage && coverage < 1.0, BoundError::Coverage)
}
