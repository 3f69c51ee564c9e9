//! Fits the scales of a signal's channels and features, on the prior's rows.

use super::PriorRows;
use crate::base::error::{Result, bail};
use crate::math::real::sqrt;
use crate::runtime::preprocess::signal::{LONGEST, SignalInput};
use crate::runtime::preprocess::{Features, Field, Preprocess};
use alloc::vec;
use alloc::vec::Vec;

/// The stored preprocessing of windows of this size: samples, and then channels.
pub(super) fn fit(rows: &PriorRows<'_>, size: [usize; 3], features: Features) -> Result<Vec<u8>> {
    let (rows, [window, width, depth]) = (rows.selection(), size);
    if !(2..=LONGEST).contains(&window) {
        bail!(Data, "a signal's window has 2 to {LONGEST} samples, not {window}");
    } else if rows.len() == 0 {
        bail!(Data, "no rows are set aside to fit the signal's scales on");
    }
    let hop = rows.layout().conventions.windows.as_ref().map_or(window, |windows| windows.hop);
    let names: Vec<_> = rows.layout().channel_names().collect();
    let channels =
        (&scales(|| rows.fields().filter_map(Field::number), width * depth)[..], &names[..]);
    if features == Features::Waveform {
        return Ok(SignalInput::write(size, hop, channels, None));
    }
    let unscaled = SignalInput::write(size, hop, channels, Some(&[]));
    let preprocess = Preprocess::parse(&unscaled)?;
    let mut features = vec![0.0; rows.len() * preprocess.width()];
    rows.preprocess(&preprocess, &mut features)?;
    let spectral = scales(|| features.iter().map(|&feature| feature.into()), preprocess.width());
    Ok(SignalInput::write(size, hop, channels, Some(&spectral)))
}

/// The mean and the reciprocal of the deviation of each of `count` series, whose values alternate.
fn scales<I: Iterator<Item = f64>>(values: impl Fn() -> I, count: usize) -> Vec<[f32; 2]> {
    let mean_of = |term: &dyn Fn(usize, f64) -> f64| {
        let (mut sums, mut len) = (vec![0.0; count], 0);
        for (value, series) in values().zip((0..count).cycle()) {
            (sums[series], len) =
                (sums[series] + term(series, value), len + usize::from(series == 0));
        }
        sums.iter().map(|sum| sum / len as f64).collect::<Vec<_>>()
    };
    let means = mean_of(&|_, value| value);
    let variances = mean_of(&|series, value| (value - means[series]) * (value - means[series]));
    let scale = |(&mean, variance): (&f64, f64)| {
        // What varies only by rounding must not be amplified.
        let factor = (1.0 / sqrt(variance)) as f32;
        [
            mean as f32,
            if factor.is_normal() && sqrt(variance) > 1e-6 * mean.abs() { factor } else { 1.0 },
        ]
    };
    means.iter().zip(variances).map(scale).collect()
}
