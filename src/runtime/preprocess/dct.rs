//! The low frequencies of the orthonormal two-dimensional DCT-II.

use super::pixels::Pixels;
use crate::base::bytes::{ByteReader, well_formed};
use crate::base::error::{InputError, ModelError};
use crate::base::slices::take;

/// The model stores its cosines, so a device computes none.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Dct<'a> {
    down: Basis<'a>,
    across: Basis<'a>,
}

/// For each pixel along one side, its weight in each frequency.
#[derive(Clone, Copy, Debug)]
struct Basis<'a> {
    frequencies: usize,
    weights: &'a [[u8; 4]],
}

impl<'a> Basis<'a> {
    fn read(reader: &mut ByteReader<'a>, side: usize) -> Result<Self, ModelError> {
        let frequencies = reader.count()?;
        well_formed((1..=side).contains(&frequencies))?;
        let (weights, _) = reader.raw(side.saturating_mul(4 * frequencies))?.as_chunks();
        well_formed(weights.iter().all(|&weight| f32::from_le_bytes(weight).is_finite()))?;
        Ok(Self { frequencies, weights })
    }

    fn at(&self, pixel: usize) -> impl Iterator<Item = f32> {
        let weights = self.weights.get(pixel * self.frequencies..(pixel + 1) * self.frequencies);
        weights.unwrap_or_default().iter().map(|&weight| f32::from_le_bytes(weight))
    }
}

impl<'a> Dct<'a> {
    pub(super) fn read(reader: &mut ByteReader<'a>, size: [usize; 3]) -> Result<Self, ModelError> {
        Ok(Self { down: Basis::read(reader, size[0])?, across: Basis::read(reader, size[1])? })
    }

    /// The stored weights down and across, each `[pixel][frequency]`.
    pub(crate) fn cosines(&self) -> [impl Iterator<Item = f32>; 2] {
        [self.down, self.across].map(|basis| basis.weights.iter().map(|&w| f32::from_le_bytes(w)))
    }

    pub(super) fn output_shape(&self, [.., channels]: [usize; 3]) -> [usize; 3] {
        [self.down.frequencies, self.across.frequencies, channels]
    }

    pub(super) fn scratch_len(&self, [_, width, channels]: [usize; 3]) -> usize {
        width + self.across.frequencies * (channels + 1)
    }

    pub(super) fn apply(
        &self,
        pixels: &Pixels<'_>,
        out: &mut [f32],
        mut scratch: &mut [f32],
    ) -> Result<(), InputError> {
        let [height, width, channels] = pixels.size;
        let line = take(&mut scratch, width);
        let spectrum = take(&mut scratch, self.across.frequencies);
        let interleaved = scratch;
        out.fill(0.0);
        for y in 0..height {
            for channel in 0..channels {
                pixels.load(y, channel, line)?;
                spectrum.fill(0.0);
                for (x, &pixel) in line.iter().enumerate().filter(|&(_, &pixel)| pixel != 0.0) {
                    for (sum, weight) in spectrum.iter_mut().zip(self.across.at(x)) {
                        *sum += pixel * weight;
                    }
                }
                for (frequency, &sum) in spectrum.iter().enumerate() {
                    if let Some(slot) = interleaved.get_mut(frequency * channels + channel) {
                        *slot = sum;
                    }
                }
            }
            let mut rest = &mut *out;
            for weight in self.down.at(y) {
                for (sum, value) in take(&mut rest, interleaved.len()).iter_mut().zip(&*interleaved)
                {
                    *sum += value * weight;
                }
            }
        }
        Ok(())
    }
}
