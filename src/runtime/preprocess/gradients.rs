//! Histograms of oriented gradients.
//!
//! Each pixel's Sobel gradient, with zeros outside the image, shares its magnitude linearly
//! between the nearest two of eight directions, and bilinearly between the nearest four cells of
//! a grid. The square roots of the sums are centred and scaled to a fixed length.

use super::pixels::Pixels;
use crate::base::bytes::{ByteReader, well_formed};
use crate::base::error::{InputError, ModelError};
use crate::base::slices::take;
use core::array::from_fn;

const DIRECTIONS: usize = 8;

/// Pixels are handled this many at a time, in loops that the compiler vectorises.
const LANES: usize = 4;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Gradients {
    cells_down: usize,
    cells_across: usize,
    pub(crate) length: f32,
}

impl Gradients {
    pub(super) fn read(reader: &mut ByteReader<'_>, size: [usize; 3]) -> Result<Self, ModelError> {
        let (cells_down, cells_across, length) = (reader.count()?, reader.count()?, reader.f32()?);
        well_formed(cells_down <= size[0] && cells_across <= size[1] && length.is_normal())?;
        Ok(Self { cells_down, cells_across, length })
    }

    pub(super) fn output_shape(&self, [.., channels]: [usize; 3]) -> [usize; 3] {
        [self.cells_down, self.cells_across, channels * DIRECTIONS]
    }

    /// Three padded lines, one line's gradients, and its histograms with a spare at each end.
    pub(super) fn scratch_len(&self, [_, width, _]: [usize; 3]) -> usize {
        let lanes = width.next_multiple_of(LANES);
        3 * (lanes + 2) + 2 * lanes + (self.cells_across + 2) * DIRECTIONS
    }

    pub(super) fn apply(
        &self,
        pixels: &Pixels<'_>,
        out: &mut [f32],
        scratch: &mut [f32],
    ) -> Result<(), InputError> {
        let [height, width, channels] = pixels.size;
        let lanes = width.next_multiple_of(LANES);
        let down = CellAxis::new(self.cells_down, height);
        let across = CellAxis::new(self.cells_across, width);
        out.fill(0.0);
        for channel in 0..channels {
            scratch.fill(0.0);
            let mut rest = &mut *scratch;
            let mut above = take(&mut rest, lanes + 2);
            let mut middle = take(&mut rest, lanes + 2);
            let mut below = take(&mut rest, lanes + 2);
            let (magnitudes, angles) = (take(&mut rest, lanes), take(&mut rest, lanes));
            let (histograms, _) = rest.as_chunks_mut();
            pixels.load(0, channel, below.get_mut(1..=width).unwrap_or_default())?;
            for y in 0..height {
                (above, middle, below) = (middle, below, above);
                pixels.load(y + 1, channel, below.get_mut(1..=width).unwrap_or_default())?;
                sobel([above, middle, below], magnitudes, angles);
                pool(magnitudes.get(..width).unwrap_or_default(), angles, across, histograms);
                let (cell, share) = down.locate(y);
                for (cell, share) in [(cell.wrapping_sub(1), 1.0 - share), (cell, share)] {
                    if cell < self.cells_down {
                        let inner = histograms.get(1..=self.cells_across).unwrap_or_default();
                        let first = cell * self.cells_across * channels + channel;
                        accumulate(inner, share, out, first, channels);
                    }
                }
            }
        }
        normalise(out.as_chunks_mut().0, self.length);
        Ok(())
    }
}

/// Evenly spaced cells along one side of an image.
#[derive(Clone, Copy)]
struct CellAxis {
    cells_per_pixel: f32,
}

impl CellAxis {
    fn new(cells: usize, pixels: usize) -> Self {
        Self { cells_per_pixel: cells as f32 / pixels as f32 }
    }

    /// The first cell whose centre lies after the pixel's, and its share of the pixel.
    fn locate(self, pixel: usize) -> (usize, f32) {
        let place = (pixel as i32 as f32 + 0.5) * self.cells_per_pixel + 0.5;
        let cell = place as i32;
        (cell as usize, place - cell as f32)
    }
}

/// The gradients along the middle line. Angles are in eighths of a turn, from 0 to 8.
#[inline(never)]
fn sobel(lines: [&[f32]; 3], magnitudes: &mut [f32], angles: &mut [f32]) {
    let [above, middle, below] = lines.map(|line| line.windows(3));
    let neighbours = above.zip(middle).zip(below);
    for (((a, m), b), (magnitude, angle)) in neighbours.zip(magnitudes.iter_mut().zip(angles)) {
        let (&[a0, a1, a2], &[m0, _, m2], &[b0, b1, b2]) = (a, m, b) else { return };
        let dx = (a2 - a0) + 2.0 * (m2 - m0) + (b2 - b0);
        let dy = (b0 - a0) + 2.0 * (b1 - a1) + (b2 - a2);
        *magnitude = root(dx * dx + dy * dy);
        *angle = eighths(dx, dy);
    }
}

/// atan2(y, x) in eighths of a turn, from 0 to 8, within 2e-5.
#[inline(always)]
fn eighths(x: f32, y: f32) -> f32 {
    let steep = y.abs() > x.abs();
    let (small, large) = if steep { (x.abs(), y.abs()) } else { (y.abs(), x.abs()) };
    let ratio = small / (large + f32::MIN_POSITIVE);
    // Abramowitz and Stegun 4.4.47, times 4/π.
    let square = ratio * ratio;
    let terms = [-0.108_394_7, 0.229_362_6, -0.420_550_4, 1.273_069];
    let angle = ratio * terms.iter().fold(0.026_528_07, |sum, term| sum * square + term);
    let angle = if steep { 2.0 - angle } else { angle };
    let angle = if x < 0.0 { 4.0 - angle } else { angle };
    if y < 0.0 { 8.0 - angle } else { angle }
}

/// A square root by Newton's method. Stored models depend on its exact bits. Zero gives zero.
#[inline(always)]
fn root(value: f32) -> f32 {
    let mut inverse = f32::from_bits(0x5F37_5A86_u32.wrapping_sub(value.to_bits() >> 1));
    for _ in 0..3 {
        inverse *= 1.5 - 0.5 * value * inverse * inverse;
    }
    value * inverse
}

/// Pools one line's gradients into the histograms across it.
#[inline(never)]
fn pool(magnitudes: &[f32], angles: &[f32], grid: CellAxis, histograms: &mut [[f32; DIRECTIONS]]) {
    histograms.as_flattened_mut().fill(0.0);
    for (x, (&magnitude, &angle)) in magnitudes.iter().zip(angles).enumerate() {
        if magnitude == 0.0 {
            continue;
        }
        let (cell, share) = grid.locate(x);
        let Some([left, right, ..]) = histograms.get_mut(cell..) else { continue };
        let whole = angle as i32;
        let upper = magnitude * (angle - whole as f32);
        for (direction, part) in [(whole as usize, magnitude - upper), (whole as usize + 1, upper)]
        {
            left[direction % DIRECTIONS] += part * (1.0 - share);
            right[direction % DIRECTIONS] += part * share;
        }
    }
}

/// Adds a share of each histogram to every `step`-th histogram of `out`, from `first` on.
fn accumulate(line: &[[f32; DIRECTIONS]], share: f32, out: &mut [f32], first: usize, step: usize) {
    let (out, _) = out.as_chunks_mut::<DIRECTIONS>();
    for (cell, histogram) in line.iter().enumerate() {
        if let Some(sums) = out.get_mut(first + cell * step) {
            *sums = from_fn(|direction| sums[direction] + share * histogram[direction]);
        }
    }
}

fn normalise(histograms: &mut [[f32; DIRECTIONS]], length: f32) {
    histograms.as_flattened_mut().iter_mut().for_each(|value| *value = root(*value));
    let mean = total(histograms, |value| value) / histograms.as_flattened().len() as f32;
    let norm = root(total(histograms, |value| (value - mean) * (value - mean)));
    let factor = if norm > 1e-12 { length / norm } else { 0.0 };
    histograms.as_flattened_mut().iter_mut().for_each(|value| *value = (*value - mean) * factor);
}

/// Sums each direction apart, which vectorises without changing the order of additions.
fn total(histograms: &[[f32; DIRECTIONS]], term: impl Fn(f32) -> f32) -> f32 {
    let add = |sums: [f32; DIRECTIONS], next: &[f32; DIRECTIONS]| {
        from_fn(|direction| sums[direction] + term(next[direction]))
    };
    histograms.iter().fold([0.0; DIRECTIONS], add).iter().sum()
}
