//! The statistical test that the paper's propositions are put through.

use crate::base::error::{Result, bail};
use crate::math::real;

/// Tests whether independent estimates have the mean and the variance that theory gives them.
///
/// An inequality such as "A varies less than B" also holds of an estimator that returns 0, so this
/// tests equalities. The radius is the empirical Bernstein inequality's (Maurer and Pontil, 2009)
/// on both sides: √(2·V·L/n) + 7·R·L/(3(n − 1)), with L = ln(4/false alarm), for n estimates with
/// sample variance V. R is their own range, because normal draws have none: so an estimator with
/// rare, huge values needs enough estimates to show them.
///
/// ```
/// use certinet::{estimator::MomentTest, math::Generator};
///
/// let mut draws = vec![0.0; 100_000];
/// Generator::new(7).laplace(&mut draws);
/// let test = MomentTest::new();
/// assert!(test.check(&draws, 0.0, 2.0).is_ok());
/// assert!(test.check(&draws, 0.0, 1.0).is_err());
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct MomentTest {
    false_alarm: f64,
    allowance: f64,
}

/// A measured figure, and how far it can be from the true one. [`MomentTest`] has the formula.
///
/// ```
/// use certinet::estimator::MomentTest;
///
/// let [coin, constant] = [[0.0, 1.0], [0.2, 0.2]].map(|pair| MomentTest::new().mean(&pair.repeat(5000)));
/// let gap = coin? - constant?;
/// assert!(gap.contains(0.3) && !gap.contains(0.0));
/// # Ok::<(), certinet::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ConfidenceInterval {
    /// The figure as measured.
    pub centre: f64,
    /// The true one is at most this far away, but for the chance of a false alarm.
    pub radius: f64,
}

impl MomentTest {
    /// A test that raises a false alarm once in a billion comparisons, with an allowance of 1e-6.
    pub const fn new() -> Self {
        Self { false_alarm: 1e-9, allowance: 1e-6 }
    }

    /// The chance that one comparison fails although the estimator is right.
    pub const fn false_alarm(self, false_alarm: f64) -> Self {
        Self { false_alarm, ..self }
    }

    /// Widens every radius by `allowance · (1 + |centre|)`, for rounding and the theory's own error.
    pub const fn allowance(self, allowance: f64) -> Self {
        Self { allowance, ..self }
    }

    /// The mean of the estimates.
    pub fn mean<T: Copy + Into<f64>>(&self, estimates: &[T]) -> Result<ConfidenceInterval> {
        self.mean_of(estimates.iter().map(|&estimate| estimate.into()))
    }

    /// Their mean squared distance from the true `mean`.
    pub fn variance<T: Copy + Into<f64>>(
        &self,
        estimates: &[T],
        mean: f64,
    ) -> Result<ConfidenceInterval> {
        let errors = estimates.iter().map(|&estimate| estimate.into() - mean);
        self.mean_of(errors.map(|error| error * error))
    }

    /// Fails, and says which is wrong, unless the estimates have this mean and this variance.
    /// Returns both as measured: a test is only as sharp as their radii are small.
    pub fn check<T: Copy + Into<f64>>(
        &self,
        estimates: &[T],
        mean: f64,
        variance: f64,
    ) -> Result<[ConfidenceInterval; 2]> {
        let measured = [self.mean(estimates)?, self.variance(estimates, mean)?];
        for (found, (name, truth)) in measured.iter().zip([("mean", mean), ("variance", variance)])
        {
            if !found.contains(truth) {
                bail!(Numeric, "the {name} of the estimates is {found:.7}, not {truth:.7}");
            }
        }
        Ok(measured)
    }

    fn mean_of(
        &self,
        values: impl ExactSizeIterator<Item = f64> + Clone,
    ) -> Result<ConfidenceInterval> {
        let Self { false_alarm, allowance } = *self;
        if !(false_alarm > 0.0 && false_alarm < 1.0) {
            bail!(
                Settings,
                "the chance of a false alarm must lie between 0 and 1, not {false_alarm}"
            );
        } else if !(0.0..f64::INFINITY).contains(&allowance) {
            bail!(Settings, "the allowance must be finite, and 0 or more, not {allowance}");
        } else if values.len() < 2 {
            bail!(Data, "a test needs at least two estimates, not {}", values.len());
        } else if let Some(index) = values.clone().position(|value| !value.is_finite()) {
            bail!(Numeric, "estimate {index}, or its distance from the mean, is not finite");
        }
        let (count, log) = (values.len() as f64, real::ln(4.0 / false_alarm));
        let centre = values.clone().sum::<f64>() / count;
        let squares = values.clone().map(|value| (value - centre) * (value - centre));
        let variance = squares.sum::<f64>() / (count - 1.0);
        let range = values.clone().fold(centre, f64::max) - values.fold(centre, f64::min);
        let radius =
            real::sqrt(2.0 * variance * log / count) + 7.0 * range * log / (3.0 * (count - 1.0));
        Ok(ConfidenceInterval { centre, radius: radius + allowance * (1.0 + centre.abs()) })
    }
}

impl Default for MomentTest {
    fn default() -> Self {
        Self::new()
    }
}

impl ConfidenceInterval {
    /// Whether `truth` is within the radius.
    pub fn contains(&self, truth: f64) -> bool {
        (self.centre - truth).abs() <= self.radius
    }
}

/// The difference of two figures. Their radii add.
impl core::ops::Sub for ConfidenceInterval {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self { centre: self.centre - other.centre, radius: self.radius + other.radius }
    }
}

/// `centre ± radius`, each with the given precision.
impl core::fmt::Display for ConfidenceInterval {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        self.centre.fmt(f)?;
        f.write_str(" ± ")?;
        self.radius.fmt(f)
    }
}
