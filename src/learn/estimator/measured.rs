//! The measured variance of an estimator's values and gradients.

use super::estimates::{Estimates, Gradient};
use crate::base::error::{Result, bail};
use alloc::vec::Vec;

/// The mean and the sample variance, Σ (x − mean)²/(n − 1), of each entry of n independent estimates.
///
/// The variance is that of one estimate. The mean's is n times smaller.
///
/// ```
/// use certinet::estimator::{Estimator, MonteCarlo, PartialAggregate};
/// use certinet::{Body, Layer, Network};
///
/// let network = Network::new(&Body::dense(&[8]), 2, Layer::dense(1), 0)?;
/// let plain = MonteCarlo::new().on(&network, 1, 7)?.measure_outputs(&[1.0, -0.5], 1000)?;
/// let aggregated = PartialAggregate::new().on(&network, 1, 7)?.measure_outputs(&[1.0, -0.5], 1000)?;
/// assert!(aggregated.variance[0] < plain.variance[0]); // Proposition 1 of Biggs and Guedj
/// # Ok::<(), certinet::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Measured<T> {
    /// The mean of each entry.
    pub mean: T,
    /// The variance of each entry.
    pub variance: T,
}

impl Estimates<'_> {
    /// Repeats [`outputs`](Self::outputs) so many times, at least twice.
    pub fn measure_outputs(&mut self, rows: &[f32], repeats: usize) -> Result<Measured<Vec<f32>>> {
        measure(repeats, || self.outputs(rows))
    }

    /// Repeats [`gradient`](Self::gradient) so many times, at least twice. That measures the value too.
    pub fn measure_gradient(
        &mut self,
        rows: &[f32],
        factors: &[f32],
        repeats: usize,
    ) -> Result<Measured<Gradient>> {
        let mut count = 0;
        let Measured { mean, variance } = measure(repeats, || {
            let Gradient { value, means, log_spreads } = self.gradient(rows, factors)?;
            count = means.len();
            Ok([&[value], &means[..], &log_spreads].concat())
        })?;
        let [mean, variance] = [mean, variance].map(|all| {
            let (means, log_spreads) = all[1..].split_at(count);
            Gradient { value: all[0], means: means.to_vec(), log_spreads: log_spreads.to_vec() }
        });
        Ok(Measured { mean, variance })
    }
}

/// By Welford's recurrence, which keeps no estimate.
fn measure(
    repeats: usize,
    mut estimate: impl FnMut() -> Result<Vec<f32>>,
) -> Result<Measured<Vec<f32>>> {
    if repeats < 2 {
        bail!(Settings, "a variance needs at least two repeats, not {repeats}");
    }
    let mut sums = Vec::new();
    for count in 1..=repeats {
        let values = estimate()?;
        sums.resize(values.len(), (0.0, 0.0));
        for ((mean, squares), value) in sums.iter_mut().zip(values.into_iter().map(f64::from)) {
            let change = value - *mean;
            *mean += change / count as f64;
            *squares += change * (value - *mean);
        }
    }
    let each = |(mean, squares): (f64, f64)| (mean as f32, (squares / (repeats - 1) as f64) as f32);
    let (mean, variance) = sums.into_iter().map(each).unzip();
    Ok(Measured { mean, variance })
}
