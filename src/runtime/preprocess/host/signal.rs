//! Writes the preprocessing of signals.

use crate::base::bytes::ByteWriter;
use crate::math::real::{cos, exp, ln, round};
use crate::runtime::preprocess::image::{Features, Image};
use crate::runtime::preprocess::signal::SignalInput;
use alloc::vec::Vec;
use core::f64::consts::TAU;

/// New models divide a spectrum into so many bands, each wider than the last by one ratio.
const BANDS: usize = 11;

impl SignalInput<'_> {
    /// The whole stored preprocessing. Each scale is a centre and a factor. Without those of the
    /// `spectral` features, the network gets the samples themselves.
    pub(crate) fn write(
        size: [usize; 3],
        hop: usize,
        (channels, names): (&[[f32; 2]], &[&str]),
        spectral: Option<&[[f32; 2]]>,
    ) -> Vec<u8> {
        let features = if spectral.is_some() { Features::Spectral } else { Features::Waveform };
        let mut writer = ByteWriter::default();
        writer.raw(&Image::write(size, 1.0, features)).count(hop).section(&bytes(channels));
        let mut list = ByteWriter::default();
        names.iter().fold(&mut list, |list, name| list.text(name));
        writer.section(&list.finish());
        if let Some(scales) = spectral {
            let half = size[0].next_power_of_two() / 2;
            let root = |turn: f64| [turn, turn - 0.25].map(|turn| cos(TAU * turn) as f32);
            let roots: Vec<_> =
                (0..half).map(|index| root(index as f64 / (2 * half) as f64)).collect();
            let ends: Vec<_> = band_ends(half).flat_map(u32::to_le_bytes).collect();
            writer.section(&bytes(&roots)).section(&ends).section(&bytes(scales));
        }
        writer.finish()
    }
}

fn bytes(pairs: &[[f32; 2]]) -> Vec<u8> {
    pairs.as_flattened().iter().flat_map(|number| number.to_le_bytes()).collect()
}

/// Bands of the frequencies from 1 to `highest`, each with at least one.
fn band_ends(highest: usize) -> impl Iterator<Item = u32> {
    let (bands, top) = (BANDS.min(highest), highest as f64 + 1.0);
    (1..=bands).scan(1, move |end, band| {
        *end = (round(exp(ln(top) * band as f64 / bands as f64)) as u32).max(*end + 1);
        Some(*end)
    })
}
