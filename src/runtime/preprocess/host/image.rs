//! Writes the preprocessing of images.

use crate::base::bytes::ByteWriter;
use crate::math::real::{cos, sqrt};
use crate::runtime::preprocess::image::{Features, Image};
use alloc::vec::Vec;

/// How many frequencies of the DCT new models keep along each side.
const FREQUENCIES: usize = 12;

/// For gradients, new models have a cell for every so many pixels along a side,
const STRIDE: usize = 4;
/// but no fewer and no more cells than this,
const CELLS: [usize; 2] = [4, 8];
/// and features of this Euclidean length.
const LENGTH: f32 = 8.0;

impl Image<'_> {
    /// The whole stored preprocessing of an image. The divisor is at least 1.
    pub(crate) fn write(size: [usize; 3], divisor: f32, features: Features) -> Vec<u8> {
        let mut writer = ByteWriter::default();
        writer.u8(Self::TAG).count(size[0]).count(size[1]).count(size[2]);
        writer.f32(divisor).u8(features as u8);
        match features {
            // What a signal needs follows.
            Features::Raw | Features::Signal | Features::Spectral | Features::Waveform => {}
            Features::Dct => size[..2].iter().for_each(|&side| write_cosines(&mut writer, side)),
            Features::Gradients => write_grid(&mut writer, size),
        }
        writer.finish()
    }
}

#[cfg(test)]
impl crate::runtime::preprocess::Preprocess<'_> {
    /// The stored form that passes `count` numbers on as they are.
    pub(crate) fn write_numbers(count: usize) -> Vec<u8> {
        Image::write([1, 1, count], 1.0, Features::Raw)
    }
}

fn write_cosines(writer: &mut ByteWriter, side: usize) {
    let frequencies = side.min(FREQUENCIES);
    writer.count(frequencies);
    for pixel in 0..side {
        for frequency in 0..frequencies {
            let turns = ((2 * pixel + 1) * frequency % (4 * side)) as f64 / (4 * side) as f64;
            let norm = sqrt(if frequency == 0 { 1.0 } else { 2.0 } / side as f64);
            writer.f32((norm * cos(core::f64::consts::TAU * turns)) as f32);
        }
    }
}

fn write_grid(writer: &mut ByteWriter, [height, width, _]: [usize; 3]) {
    let cells = |side: usize| (side / STRIDE).clamp(CELLS[0], CELLS[1]).min(side);
    writer.count(cells(height)).count(cells(width)).f32(LENGTH);
}
