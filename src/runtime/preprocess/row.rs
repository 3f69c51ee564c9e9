//! A raw input row.

use crate::base::error::InputError;

/// One value of a table's row.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Field<'a> {
    /// A number. NaN counts as missing.
    Number(f64),
    /// A category, a date or a label. Letter case and surrounding spaces do not matter.
    Text(&'a str),
    /// No value.
    Missing,
}

/// One raw input, in the order of the model's columns.
///
/// An image lists its pixels line by line, the channel varying fastest.
///
/// ```
/// use certinet::{Field, Row};
///
/// let readings = Row::from(&[0.5_f32, f32::NAN]);
/// let pixels = Row::from(&[0_u8, 255, 255, 0]);
/// let record = Row::from(&[Field::Number(39.0), Field::Text("pump"), Field::Missing]);
/// # assert!(matches!((readings, pixels, record), (Row::Numbers(_), Row::Bytes(_), Row::Fields(_))));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Row<'a> {
    /// Numbers. NaN means missing, where the model has a substitute.
    Numbers(&'a [f32]),
    /// Numbers from 0 to 255, such as pixels.
    Bytes(&'a [u8]),
    /// Numbers, text and missing values.
    Fields(&'a [Field<'a>]),
    /// The 16-bit readings of a model that was quantised to integers, as its C takes them. To any
    /// other model they are plain numbers.
    Readings(&'a [i16]),
}

macro_rules! row_from {
    ($($variant:ident($value:ty))*) => {$(
        impl<'a> From<&'a [$value]> for Row<'a> {
            fn from(values: &'a [$value]) -> Self {
                Self::$variant(values)
            }
        }

        impl<'a, const N: usize> From<&'a [$value; N]> for Row<'a> {
            fn from(values: &'a [$value; N]) -> Self {
                Self::$variant(values)
            }
        }
    )*};
}
row_from!(Numbers(f32) Bytes(u8) Fields(Field<'a>));

impl Field<'_> {
    /// The number, if it is one.
    pub fn number(self) -> Option<f64> {
        if let Self::Number(number) = self { Some(number) } else { None }
    }

    /// The value of `column` as an `f32`, where nothing can stand in for a missing one.
    fn finite(self, column: usize) -> Result<f32, InputError> {
        match self {
            Self::Number(number) if (number as f32).is_finite() => Ok(number as f32),
            Self::Text(_) => Err(InputError::NotANumber { column }),
            Self::Number(_) | Self::Missing => Err(InputError::NotFinite { column }),
        }
    }
}

impl<'a> Row<'a> {
    pub(crate) fn len(self) -> usize {
        match self {
            Self::Numbers(values) => values.len(),
            Self::Bytes(values) => values.len(),
            Self::Fields(values) => values.len(),
            Self::Readings(values) => values.len(),
        }
    }

    /// The value at `column`, with NaN and whatever lies past the end as missing.
    pub(crate) fn field(self, column: usize) -> Field<'a> {
        let field = match self {
            Self::Numbers(values) => values.get(column).map(|&value| Field::Number(value.into())),
            Self::Bytes(values) => values.get(column).map(|&value| Field::Number(value.into())),
            Self::Fields(values) => values.get(column).copied(),
            Self::Readings(values) => values.get(column).map(|&value| Field::Number(value.into())),
        };
        match field {
            Some(Field::Number(number)) if number.is_nan() => Field::Missing,
            field => field.unwrap_or(Field::Missing),
        }
    }

    /// Fills `out` with every `step`-th value from `start` on, divided by `divisor`.
    #[inline(never)]
    pub(super) fn load(
        self,
        start: usize,
        step: usize,
        divisor: f32,
        out: &mut [f32],
    ) -> Result<(), InputError> {
        match self {
            Self::Bytes(values) if step == 1 => {
                for (out, &value) in out.iter_mut().zip(values.get(start..).unwrap_or_default()) {
                    *out = f32::from(value) / divisor;
                }
                return Ok(());
            }
            Self::Numbers(values) if step == 1 => {
                for (out, &value) in out.iter_mut().zip(values.get(start..).unwrap_or_default()) {
                    *out = value / divisor;
                }
                if all_finite(out) {
                    return Ok(());
                }
            }
            _ => {}
        }
        for (index, out) in out.iter_mut().enumerate() {
            let column = start + index * step;
            *out = self.field(column).finite(column)? / divisor;
        }
        Ok(())
    }
}

/// Without an early exit, so that it vectorises.
pub(super) fn all_finite(values: &[f32]) -> bool {
    values.iter().fold(true, |all, value| all & value.is_finite())
}
