//! Drawing many estimates, and comparing their moments with the truth.

use crate::oracle::ALLOWANCE;
use certinet::estimator::{ConfidenceInterval, Estimates, Gradient, MomentTest};

const TEST: MomentTest = MomentTest::new().allowance(ALLOWANCE);

/// A sample's mean, and how far that can be from the true one.
#[derive(Clone, Copy, Debug)]
pub struct Measured {
    pub mean: f64,
    pub tolerance: f64,
}

impl Measured {
    pub fn mean_of(values: impl Iterator<Item = f64>) -> Self {
        Self::of(TEST.mean(&values.collect::<Vec<_>>()).unwrap())
    }

    fn of(interval: ConfidenceInterval) -> Self {
        Self { mean: interval.centre, tolerance: interval.radius }
    }

    /// Asserts the mean and the variance of `values`, and returns the latter as measured.
    #[track_caller]
    pub fn variance_of(name: &str, values: &[f64], [mean, variance]: [f64; 2]) -> Self {
        match TEST.check(values, mean, variance) {
            Ok([_, variance]) => Self::of(variance),
            Err(error) => panic!("{name}: {error}"),
        }
    }

    pub fn exactly(mean: f64) -> Self {
        Self { mean, tolerance: ALLOWANCE }
    }

    pub fn minus(self, other: Self) -> Self {
        Self { mean: self.mean - other.mean, tolerance: self.tolerance + other.tolerance }
    }

    pub fn agrees_with(self, truth: f64) -> bool {
        (self.mean - truth).abs() <= self.tolerance
    }

    #[track_caller]
    pub fn assert_is(self, truth: f64, name: &str) {
        assert!(self.agrees_with(truth), "{name} is {self:?}, not {truth}");
    }

    #[track_caller]
    pub fn assert_at_most(self, other: Self) {
        assert!(self.mean - other.mean <= self.tolerance + other.tolerance, "{self:?} > {other:?}");
    }
}

/// So many independent estimates of one row's outputs.
pub fn outputs(mut estimates: Estimates, row: &[f32], count: usize) -> Vec<f64> {
    estimates.outputs(&row.repeat(count)).unwrap().into_iter().map(f64::from).collect()
}

/// So many independent estimates of the gradient of the rows' mean output.
pub fn gradients(mut estimates: Estimates, rows: &[f32], count: usize) -> Vec<Vec<f64>> {
    (0..count).map(|_| flat(&estimates.gradient(rows, &[1.0]).unwrap())).collect()
}

/// The slopes in the means, then those in the log spreads, and last the value.
pub fn flat(gradient: &Gradient) -> Vec<f64> {
    let slopes = gradient.means.iter().chain(&gradient.log_spreads);
    slopes.chain([&gradient.value]).map(|&slope| f64::from(slope)).collect()
}

/// Asserts that [`gradients`] are unbiased, closely enough to tell the largest slope from half itself.
#[track_caller]
pub fn assert_unbiased(name: &str, gradients: &[Vec<f64>], value: f64, slopes: &[f64]) {
    let largest = slopes.iter().fold(0.0, |largest, slope| slope.abs().max(largest));
    assert_eq!(gradients[0].len(), slopes.len() + 1);
    for (index, &truth) in slopes.iter().chain([&value]).enumerate() {
        let measured = Measured::mean_of(gradients.iter().map(|gradient| gradient[index]));
        measured.assert_is(truth, &format!("{name}: entry {index}"));
        assert!(
            measured.tolerance < largest / 2.0,
            "{name}: {measured:?} is too noisy for {largest}"
        );
    }
}
