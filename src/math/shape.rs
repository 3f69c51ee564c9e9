//! The error of operands that do not fit each other.

use core::fmt;

/// Why a slice or a matrix does not fit where it was given. Nothing was computed or changed.
///
/// ```
/// use certinet::math::{MatrixView, ShapeError};
///
/// let error = MatrixView::new(&[1.0; 5], [2, 3]).unwrap_err();
/// assert!(matches!(error, ShapeError::Length { expected: 6, found: 5, .. }));
/// assert_eq!(error.to_string(), "the slice has 5 values, where 6 are needed");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ShapeError {
    /// A slice has the wrong length.
    #[non_exhaustive]
    Length {
        /// Which operand it is, in words.
        operand: &'static str,
        /// How many values it must have.
        expected: usize,
        /// How many it has.
        found: usize,
    },
    /// A matrix has the wrong shape.
    #[non_exhaustive]
    Matrix {
        /// Which operand it is, in words.
        operand: &'static str,
        /// The rows and columns that it must have.
        expected: [usize; 2],
        /// Those that it has.
        found: [usize; 2],
    },
    /// The rows of a matrix to be written overlap.
    Overlap,
    /// A shape has more values than memory can hold.
    TooLarge,
}

impl ShapeError {
    pub(crate) fn check_length(
        operand: &'static str,
        found: usize,
        expected: usize,
    ) -> Result<(), Self> {
        if found == expected { Ok(()) } else { Err(Self::Length { operand, expected, found }) }
    }

    pub(crate) fn check_matrix(
        operand: &'static str,
        found: [usize; 2],
        expected: [usize; 2],
    ) -> Result<(), Self> {
        if found == expected { Ok(()) } else { Err(Self::Matrix { operand, expected, found }) }
    }
}

impl fmt::Display for ShapeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Length { operand, expected, found } => {
                write!(f, "{operand} has {found} values, where {expected} are needed")
            }
            Self::Matrix { operand, expected: [m, n], found: [rows, columns] } => {
                write!(f, "{operand} is {rows}×{columns}, where {m}×{n} is needed")
            }
            Self::Overlap => f.write_str("the stride is less than a row, so the rows overlap"),
            Self::TooLarge => f.write_str("the shape has more values than memory can hold"),
        }
    }
}

impl core::error::Error for ShapeError {}

#[cfg(feature = "alloc")]
impl From<ShapeError> for crate::base::error::Error {
    fn from(error: ShapeError) -> Self {
        Self::new(crate::base::error::ErrorKind::Data, alloc::format!("{error}"))
    }
}
