//! A number's place among its column's quantiles, as features that each rise over one interval.
//!
//! They let a small network follow sharp or skewed effects of one column, as a tree does.

use crate::base::bytes::{ByteReader, well_formed};
use crate::base::error::ModelError;

/// Rising knots. Each pair of neighbours gives a feature that goes from −½ to ½ between them.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Ramps<'a>(&'a [[u8; 4]]);

impl<'a> Ramps<'a> {
    pub(super) fn read(reader: &mut ByteReader<'a>) -> Result<Self, ModelError> {
        let (knots, rest) = reader.section()?.as_chunks();
        let ramps = Self(knots);
        let rises = |[low, high]: [f32; 2]| low < high && (high - low).is_finite();
        well_formed(rest.is_empty() && ramps.intervals().all(rises)).map(|()| ramps)
    }

    pub(crate) fn knots(self) -> impl Iterator<Item = f32> {
        self.0.iter().map(|&knot| f32::from_le_bytes(knot))
    }

    pub(crate) fn len(self) -> usize {
        self.0.len().saturating_sub(1)
    }

    /// Every ramp's height at `value`.
    pub(super) fn at(self, value: f32) -> impl Iterator<Item = f32> {
        self.intervals()
            .map(move |[low, high]| ((value - low) / (high - low)).clamp(0.0, 1.0) - 0.5)
    }

    fn intervals(self) -> impl Iterator<Item = [f32; 2]> {
        self.0.windows(2).filter_map(|pair| Some(pair.first_chunk()?.map(f32::from_le_bytes)))
    }
}

#[cfg(all(test, feature = "alloc"))]
mod tests {
    use super::*;
    use crate::base::bytes::ByteWriter;
    use alloc::vec::Vec;

    fn heights(sorted: &[f32], count: usize, value: f32) -> Vec<f32> {
        let mut writer = ByteWriter::default();
        Ramps::write(&mut writer, sorted, count);
        Ramps::read(&mut ByteReader::new(&writer.finish())).unwrap().at(value).collect()
    }

    #[test]
    fn knots_lie_at_the_quantiles() {
        let even: Vec<f32> = (1..=100).map(|value| value as f32).collect();
        assert_eq!(heights(&even, 4, 31.25), [0.5, -0.25, -0.5, -0.5]);
        assert_eq!(heights(&even, 4, 1e30), [0.5; 4]);
    }

    #[test]
    fn a_column_that_is_mostly_zero_keeps_its_ramps() {
        let sparse: Vec<f32> = (-9899..=100).map(|value| value.max(0) as f32).collect();
        assert_eq!(heights(&sparse, 4, 0.0), [-0.5; 4]);
    }

    #[test]
    fn two_values_get_none() {
        assert!(heights(&[0.0, 0.0, 1.0, 1.0], 4, 1.0).is_empty());
    }
}
