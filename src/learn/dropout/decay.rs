//! The conversions between weight decay, length scale and precision.

use crate::base::error::{Result, bail};
use crate::math::real;
use crate::runtime::graph::Weights;

/// How a target depends on the network's outputs, which fixes the loss `E` of the L2 objective.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Likelihood {
    /// Classes: `E` is the cross-entropy, and τ is 1.
    Softmax,
    /// A number with normal noise: `E = ½(y − ŷ)²`.
    Gaussian {
        /// τ, in the units of `y`. A [`Trainer`](crate::Trainer) standardises its target, so for
        /// its objectives this is the target's own τ times the target's variance.
        tau: f64,
    },
}

/// The λ for which `mean E + λ Σ(‖W‖² + ‖b‖²)` is minus the evidence lower bound over `N·τ`, up to
/// a constant: `λ = ℓ²·m / (2·N·τ)`.
///
/// The weights' prior is `N(0, 1/ℓ²)`, and the biases' is `N(0, 1/(ℓ²·m))`. `m` is the mean square
/// of the noise's factor: `1 − r` for dropout and DropConnect at the drop rate `r`, `1/(1 − r)` for
/// Gaussian noise, and 1 for fixed weights.
///
/// ```
/// use certinet::Weights;
/// use certinet::dropout::{Likelihood, weight_decay};
///
/// let (weights, rows) = (Weights::Dropout { drop_rate: 0.5 }, 1000);
/// let decay = weight_decay(weights, Likelihood::Gaussian { tau: 0.25 }, rows, 0.1)?;
/// assert!((decay - 1e-5).abs() < 1e-12);
/// # Ok::<(), certinet::Error>(())
/// ```
pub fn weight_decay(
    weights: Weights,
    likelihood: Likelihood,
    rows: usize,
    length_scale: f64,
) -> Result<f64> {
    let length_scale = positive("the length scale", length_scale)?;
    Ok(length_scale * length_scale * factor(weights, rows)? / likelihood.tau()?)
}

/// The prior's length scale ℓ that a weight decay implies: [`weight_decay`] solved for ℓ.
pub fn length_scale(
    weights: Weights,
    likelihood: Likelihood,
    rows: usize,
    weight_decay: f64,
) -> Result<f64> {
    let at_one = self::weight_decay(weights, likelihood, rows, 1.0)?;
    Ok(real::sqrt(positive("the weight decay", weight_decay)? / at_one))
}

/// The precision τ that a length scale and a weight decay imply: [`weight_decay`] solved for τ.
pub fn tau(weights: Weights, rows: usize, length_scale: f64, weight_decay: f64) -> Result<f64> {
    let unit = Likelihood::Gaussian { tau: 1.0 };
    let at_one = self::weight_decay(weights, unit, rows, length_scale)?;
    Ok(at_one / positive("the weight decay", weight_decay)?)
}

impl Likelihood {
    fn tau(self) -> Result<f64> {
        match self {
            Self::Softmax => Ok(1.0),
            Self::Gaussian { tau } => positive("tau", tau),
        }
    }
}

/// `m / 2N`.
fn factor(weights: Weights, rows: usize) -> Result<f64> {
    if weights.has_spread() {
        let name = weights.name();
        bail!(Settings, "{name} weights pay a KL divergence, which no weight decay equals");
    } else if !weights.is_valid() {
        bail!(Settings, "a drop rate must be at least 0 and less than 1");
    }
    Ok(f64::from(weights.second_moment()) / (2.0 * positive("the number of rows", rows as f64)?))
}

pub(super) fn positive(name: &str, number: f64) -> Result<f64> {
    if !(number > 0.0 && number.is_finite()) {
        bail!(Settings, "{name} must be a positive number, not {number}");
    }
    Ok(number)
}
