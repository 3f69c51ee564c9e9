//! Brings a column's numbers to a common scale.

use crate::base::bytes::{ByteReader, well_formed};
use crate::base::error::ModelError;

/// Standardises a number.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Standardiser {
    pub(crate) centre: f64,
    /// The reciprocal of the spread.
    pub(crate) factor: f64,
}

impl Standardiser {
    pub(super) fn read(reader: &mut ByteReader<'_>) -> Result<Self, ModelError> {
        let (centre, factor) = (reader.f64()?, reader.f64()?);
        well_formed(centre.is_finite() && factor.is_normal())?;
        Ok(Self { centre, factor })
    }

    /// The z-score up to ±4. Beyond, each doubling adds 2, up to ±16.
    pub(crate) fn apply(self, number: f64) -> f32 {
        soft_clip(((number - self.centre) * self.factor) as f32)
    }
}

/// Leaves a z-score up to ±4 alone, and bends what lies beyond.
pub(super) fn soft_clip(score: f32) -> f32 {
    if score.abs() <= 4.0 {
        return score;
    }
    // A float's bits are a piecewise linear logarithm.
    let doublings = (score.abs().to_bits() - 4_f32.to_bits()) as f32 / (1 << 23) as f32;
    (4.0 + 2.0 * if doublings < 6.0 { doublings } else { 6.0 }).copysign(score)
}
