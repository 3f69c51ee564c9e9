//! A window of samples from several channels: as it is, or as statistics and bands of its spectrum.

use super::row::{Row, all_finite};
use super::standardiser::soft_clip;
use crate::base::bytes::{ByteReader, well_formed};
use crate::base::error::{InputError, ModelError};
use crate::base::slices::{pieces_mut, take};
use crate::math::kernel::math::ln;
use crate::math::simd::{Scalar, Simd};

/// The most samples in a window, and between the starts of two.
pub(crate) const LONGEST: usize = 1 << 16;
/// A channel's mean, log deviation, skew, kurtosis, least and largest value come before its bands.
pub(crate) const STATISTICS: usize = 6;
/// With more channels, the correlations of their pairs would outnumber the other features.
const MOST_CORRELATED: usize = 16;
/// After its correlation, a pair has for each of these lags how much more the first channel follows
/// the second than leads it. Neither channel's power shows that.
const LAGS: [usize; 2] = [1, 4];
/// It is added to a standardised channel's variance, so that a flat window has finite features.
const LEAST_VARIANCE: f32 = 1e-6;

/// Two floats each: a centre and a factor, or a cosine and a sine.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pairs<'a>(&'a [[u8; 4]]);

impl<'a> Pairs<'a> {
    fn read(reader: &mut ByteReader<'a>) -> Result<Self, ModelError> {
        let pairs = Self(reader.section()?.as_chunks().0);
        well_formed(pairs.floats().all(f32::is_finite)).map(|()| pairs)
    }

    pub(crate) fn len(self) -> usize {
        self.0.len() / 2
    }

    #[inline(never)]
    pub(crate) fn at(self, index: usize) -> [f32; 2] {
        self.0
            .as_chunks()
            .0
            .get(index)
            .map_or([0.0, 1.0], |&[a, b]| [f32::from_le_bytes(a), f32::from_le_bytes(b)])
    }

    pub(crate) fn floats(self) -> impl Iterator<Item = f32> {
        self.0.iter().map(|&word| f32::from_le_bytes(word))
    }

    fn standardise(self, index: usize, value: f32) -> f32 {
        let [centre, factor] = self.at(index);
        (value - centre) * factor
    }
}

/// Reads a signal of a size, whose features may be spectral.
pub(super) type SignalReader =
    for<'a> fn(&mut ByteReader<'a>, [usize; 3], bool) -> Result<SignalInput<'a>, ModelError>;
type FeatureWriter = fn(&SignalInput, Row, &mut [f32], &mut [f32]) -> Result<(), InputError>;

#[derive(Clone, Copy, Debug)]
pub(crate) struct SignalInput<'a> {
    pub window: usize,
    pub hop: usize,
    /// One for each channel.
    pub scales: Pairs<'a>,
    pub spectrum: Option<Spectrum<'a>>,
    pub output_shape: [usize; 3],
    /// Writes a row's features, with scratch. Firmware that reads no signal has no way to this code.
    pub(super) apply: FeatureWriter,
    names: ByteReader<'a>,
}

/// The model stores its sines and cosines, so a device computes none.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Spectrum<'a> {
    /// The first half of the roots of unity, for the window padded to a power of two.
    pub roots: Pairs<'a>,
    /// The frequency at which each band ends. The first starts at 1.
    pub band_ends: &'a [[u8; 4]],
    /// One for each feature. While they are being fitted there are none.
    pub scales: Pairs<'a>,
}

impl<'a> SignalInput<'a> {
    pub(super) fn read(
        reader: &mut ByteReader<'a>,
        [window, width, depth]: [usize; 3],
        is_spectral: bool,
    ) -> Result<Self, ModelError> {
        let (hop, scales) = (reader.count()?, Pairs::read(reader)?);
        let mut signal = Self {
            window,
            hop,
            scales,
            spectrum: None,
            output_shape: [1, window, scales.len()],
            apply: |signal, row, out, scratch| signal.write_features(row, out, scratch),
            names: ByteReader::new(reader.section()?),
        };
        well_formed(
            (2..=LONGEST).contains(&window)
                && (1..=LONGEST).contains(&hop)
                && scales.len() == width * depth,
        )?;
        if is_spectral {
            let (roots, band_ends) = (Pairs::read(reader)?, reader.section()?.as_chunks().0);
            let feature_scales = Pairs::read(reader)?;
            let is_within = |&end| u32::from_le_bytes(end) as usize <= roots.len() + 1;
            well_formed(2 * roots.len() == window.next_power_of_two())?;
            well_formed((1..=64).contains(&band_ends.len()) && band_ends.iter().all(is_within))?;
            let pairs = signal.correlated() * signal.correlated().saturating_sub(1) / 2;
            let width = scales.len() * (STATISTICS + band_ends.len()) + pairs * (1 + LAGS.len());
            well_formed([0, width].contains(&feature_scales.len()))?;
            signal.spectrum = Some(Spectrum { roots, band_ends, scales: feature_scales });
            signal.output_shape = [1, 1, width];
        }
        Ok(signal)
    }

    /// The channels' names, if they had any.
    pub(crate) fn names(mut self) -> impl Iterator<Item = &'a str> {
        core::iter::from_fn(move || self.names.text().ok())
    }

    /// How many of the channels have their correlations taken.
    pub(crate) fn correlated(&self) -> usize {
        if self.scales.len() <= MOST_CORRELATED { self.scales.len() } else { 0 }
    }

    pub(super) fn scratch_len(&self) -> usize {
        self.spectrum.map_or(0, |spectrum| 4 * spectrum.roots.len())
    }

    fn write_features(
        &self,
        row: Row<'_>,
        out: &mut [f32],
        scratch: &mut [f32],
    ) -> Result<(), InputError> {
        let scales = match &self.spectrum {
            Some(spectrum) => {
                self.describe(spectrum, row, out, scratch).map(|()| spectrum.scales)?
            }
            None => row.load(0, 1, 1.0, out).map(|()| self.scales)?,
        };
        if !all_finite(out) {
            return Err(InputError::Overflow);
        }
        for (value, index) in out.iter_mut().zip((0..scales.len()).cycle()) {
            *value = soft_clip(scales.standardise(index, *value));
        }
        Ok(())
    }

    fn describe(
        &self,
        spectrum: &Spectrum,
        row: Row<'_>,
        mut out: &mut [f32],
        mut scratch: &mut [f32],
    ) -> Result<(), InputError> {
        let (real, count) = (take(&mut scratch, 2 * spectrum.roots.len()), self.window as f32);
        let imaginary = scratch;
        for channel in 0..self.scales.len() {
            let [mean, variance] = self.load(row, channel, real)?;
            let (deviation, mut statistics) =
                (Scalar.sqrt(variance), [mean, 0.5 * ln(Scalar, variance), 0.0, 0.0, mean, mean]);
            let [_, _, skew, kurtosis, least, largest] = &mut statistics;
            for &value in &*real {
                let score = value / deviation;
                *skew += score * score * score / count;
                *kurtosis += score * score * score * score / count;
                (*least, *largest) =
                    (Scalar.min(*least, mean + value), Scalar.max(*largest, mean + value));
            }
            take(&mut out, STATISTICS).iter_mut().zip(statistics).for_each(|(out, own)| *out = own);
            imaginary.fill(0.0);
            spectrum.transform(real, imaginary);
            // By Parseval's theorem, this is about the power of the bands together.
            let total = variance * count * spectrum.roots.len() as f32;
            spectrum.bands(real, imaginary, total, take(&mut out, spectrum.band_ends.len()));
        }
        for first in 0..self.correlated() {
            let [_, variance] = self.load(row, first, real)?;
            for second in 0..first {
                let [_, other] = self.load(row, second, imaginary)?;
                let whole = count * Scalar.sqrt(variance * other);
                take(&mut out, 1).fill(lagged_product(real, imaginary, 0) / whole);
                for lag in LAGS {
                    let follows = lagged_product(real, imaginary, lag);
                    take(&mut out, 1)
                        .fill((follows - lagged_product(imaginary, real, lag)) / whole);
                }
            }
        }
        Ok(())
    }

    /// Fills `line` with a standardised channel less its mean, and then zeros. Returns the mean and
    /// the variance.
    #[inline(never)]
    fn load(
        &self,
        row: Row<'_>,
        channel: usize,
        mut line: &mut [f32],
    ) -> Result<[f32; 2], InputError> {
        let (samples, count, [centre, factor]) =
            (take(&mut line, self.window), self.window as f32, self.scales.at(channel));
        line.fill(0.0);
        row.load(channel, self.scales.len(), 1.0, samples)?;
        samples.iter_mut().for_each(|sample| *sample = (*sample - centre) * factor);
        let mean = samples.iter().sum::<f32>() / count;
        samples.iter_mut().for_each(|sample| *sample -= mean);
        Ok([
            mean,
            samples.iter().map(|sample| sample * sample).sum::<f32>() / count + LEAST_VARIANCE,
        ])
    }
}

/// The sum of each `later` sample times the `earlier` one so many places before it.
#[inline(never)]
fn lagged_product(later: &[f32], earlier: &[f32], lag: usize) -> f32 {
    later.iter().skip(lag).zip(earlier).map(|(a, b)| a * b).sum()
}

impl Spectrum<'_> {
    /// The fast Fourier transform, in place. Each frequency ends at the place that has its bits
    /// reversed.
    fn transform(&self, real: &mut [f32], imaginary: &mut [f32]) {
        let (mut half, mut step) = (self.roots.len(), 1);
        while half > 0 {
            for (mut c, mut d) in pieces_mut(real, 2 * half).zip(pieces_mut(imaginary, 2 * half)) {
                let (a, b) = (take(&mut c, half), take(&mut d, half));
                for (index, ((a, b), (c, d))) in
                    a.iter_mut().zip(b).zip(c.iter_mut().zip(d)).enumerate()
                {
                    let ([cos, sin], x, y) = (self.roots.at(index * step), *a - *c, *b - *d);
                    (*a, *b, *c, *d) = (*a + *c, *b + *d, x * cos + y * sin, y * cos - x * sin);
                }
            }
            (half, step) = (half / 2, step * 2);
        }
    }

    /// The root of each band's share of the `total` power.
    fn bands(&self, real: &[f32], imaginary: &[f32], total: f32, out: &mut [f32]) {
        let (mut frequency, unused_bits) = (1_u32, (self.roots.len() as u32).leading_zeros());
        for (out, &end) in out.iter_mut().zip(self.band_ends) {
            let mut power = 0.0;
            while frequency < u32::from_le_bytes(end) {
                let at = frequency.reverse_bits().wrapping_shr(unused_bits) as usize;
                power += real.get(at).zip(imaginary.get(at)).map_or(0.0, |(x, y)| x * x + y * y);
                frequency += 1;
            }
            *out = Scalar.sqrt(power / total);
        }
    }
}

#[cfg(all(test, feature = "alloc"))]
mod tests {
    use super::*;
    use alloc::vec;
    use alloc::vec::Vec;

    /// Against the definitions in `f64`, with a plain Fourier sum.
    #[test]
    fn features_are_the_statistics_and_shares_of_power() {
        let row: Vec<f32> =
            (0..200).map(|at| (at as f32 * at as f32 * 0.37).sin() + (at % 2) as f32).collect();
        let bytes = SignalInput::write([100, 2, 1], 50, (&[[0.0, 1.0]; 2], &[]), Some(&[]));
        // What an image has before its features takes 18 bytes.
        let signal =
            SignalInput::read(&mut ByteReader::new(&bytes[18..]), [100, 2, 1], true).unwrap();
        let (mut found, mut expected) = (vec![0.0; 37], Vec::new());
        signal.write_features(Row::Numbers(&row), &mut found, &mut [0.0; 256]).unwrap();

        let mean = |terms: &mut dyn Iterator<Item = f64>| terms.sum::<f64>() / 100.0;
        let scores = [0, 1].map(|channel| {
            let line: Vec<f64> = row.iter().skip(channel).step_by(2).map(|&x| x.into()).collect();
            let centre = mean(&mut line.iter().copied());
            let deviation = mean(&mut line.iter().map(|x| (x - centre).powi(2))).sqrt();
            let scores: Vec<_> = line.iter().map(|x| (x - centre) / deviation).collect();
            let [skew, kurtosis] =
                [3, 4].map(|power| mean(&mut scores.iter().map(|z| z.powi(power))));
            let [least, largest] =
                [f64::min, f64::max].map(|pick| line.iter().copied().reduce(pick).unwrap());
            expected.extend([centre, deviation.ln(), skew, kurtosis, least, largest]);
            let power = |frequency: i32| {
                let angle = |at: i32| core::f64::consts::TAU * f64::from(at * frequency) / 128.0;
                let part = |wave: fn(f64) -> f64| {
                    (0..).zip(&scores).map(|(at, z)| z * wave(angle(at))).sum::<f64>()
                };
                (part(f64::cos).powi(2) + part(f64::sin).powi(2)) / (100.0 * 64.0)
            };
            let edges = [1, 2, 3, 4, 5, 7, 10, 14, 21, 30, 44, 65];
            expected.extend(
                edges.windows(2).map(|band| (band[0]..band[1]).map(power).sum::<f64>().sqrt()),
            );
            scores
        });
        expected.push(mean(&mut scores[0].iter().zip(&scores[1]).map(|(a, b)| a * b)));
        for lag in [1, 4] {
            let [first, second] = &scores;
            let turn = |at: usize| second[at] * first[at - lag] - first[at] * second[at - lag];
            expected.push(mean(&mut (lag..100).map(turn)));
        }
        for (at, (&found, expected)) in found.iter().zip(expected).enumerate() {
            assert!((f64::from(found) - expected).abs() < 1e-4, "{at}: {found} is not {expected}");
        }
    }
}
