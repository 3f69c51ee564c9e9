//! The features of all training rows, in a form that stays small for images and for many categories.

use crate::base::slices::touch;
use crate::math::simd::{Isa, dispatch};
use alloc::vec;
use alloc::vec::Vec;

/// Neighbouring features that all equal `before` up to one place, and `after` beyond it.
///
/// That describes a one-hot category, the ramps of a number, and any single feature.
#[derive(Clone, Copy, Debug)]
pub(crate) struct FeatureRun {
    pub len: usize,
    pub before: f32,
    pub after: f32,
}

#[derive(Clone)]
pub(crate) enum FeatureRows {
    /// Every feature, row after row.
    Dense { width: usize, features: Vec<f32> },
    /// Pixels, row after row, and what they are divided by.
    Bytes { width: usize, pixels: Vec<u8>, divisor: f32 },
    /// For each run of each row, its one place and the feature there.
    Packed { width: usize, runs: Vec<FeatureRun>, places: Vec<PackedRun> },
}

#[derive(Clone, Copy, Default)]
#[repr(C, packed(2))]
pub(crate) struct PackedRun {
    place: u16,
    value: f32,
}

impl FeatureRows {
    pub(crate) fn width(&self) -> usize {
        let (Self::Dense { width, .. } | Self::Bytes { width, .. } | Self::Packed { width, .. }) =
            self;
        *width
    }

    /// The features of these rows, in order. All but dense rows are spread out in `buffer`.
    pub(crate) fn get<'a>(
        &'a self,
        rows: &'a [usize],
        buffer: &'a mut Vec<f32>,
    ) -> impl Iterator<Item = &'a [f32]> {
        let (width, features, is_dense) = match self {
            Self::Dense { width, features } => (*width, features, true),
            Self::Bytes { width, pixels, divisor } => {
                let images = || rows.iter().map(|row| &pixels[row * width..][..*width]);
                images().for_each(touch);
                buffer.resize(rows.len() * width, 0.0);
                for (image, out) in images().zip(buffer.chunks_exact_mut(*width)) {
                    dispatch!(Isa::best(), |_s| divide(image, *divisor, out));
                }
                (*width, &*buffer, false)
            }
            Self::Packed { width, runs, places } => {
                buffer.resize(rows.len() * width, 0.0);
                for (&row, out) in rows.iter().zip(buffer.chunks_exact_mut(*width)) {
                    unpack(runs, &places[row * runs.len()..], out);
                }
                (*width, &*buffer, false)
            }
        };
        rows.iter().enumerate().map(move |(lane, &row)| {
            &features[if is_dense { row } else { lane } * width..][..width]
        })
    }
}

/// Packs whole rows, which `write` spreads out one at a time given its position.
pub(crate) fn pack<E>(
    runs: &[FeatureRun],
    places: &mut [PackedRun],
    mut write: impl FnMut(usize, &mut [f32]) -> Result<(), E>,
) -> Result<(), E> {
    let mut features = vec![0.0; runs.iter().map(|run| run.len).sum()];
    for (row, places) in places.chunks_exact_mut(runs.len()).enumerate() {
        write(row, &mut features)?;
        let mut rest = &features[..];
        for (run, packed) in runs.iter().zip(places) {
            let values;
            (values, rest) = rest.split_at(run.len);
            let place = values.iter().position(|&value| value != run.before).unwrap_or(run.len - 1);
            *packed = PackedRun { place: place as u16, value: values[place] };
        }
    }
    Ok(())
}

/// The compiler vectorises this itself, given a token's features. Every instruction set divides alike.
#[inline(always)]
fn divide(pixels: &[u8], divisor: f32, out: &mut [f32]) {
    for (out, &pixel) in out.iter_mut().zip(pixels) {
        *out = f32::from(pixel) / divisor;
    }
}

fn unpack(runs: &[FeatureRun], places: &[PackedRun], mut out: &mut [f32]) {
    for (run, &PackedRun { place, value }) in runs.iter().zip(places) {
        let (values, place) = (crate::base::slices::take(&mut out, run.len), usize::from(place));
        values[..place].fill(run.before);
        values[place] = value;
        values[place + 1..].fill(run.after);
    }
}
