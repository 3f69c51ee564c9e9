//! Optimisers.

use crate::base::error::Result;
use crate::math::kernel::{AdamStep, adam};
use crate::math::tensor::Buffer;
use crate::math::{Kernels, ShapeError};

/// A rule that moves parameters against their gradient.
///
/// ```
/// use certinet::{Error, learn::Optimizer};
///
/// /// θ ← θ − rate·∇.
/// struct Descent;
///
/// impl Optimizer for Descent {
///     fn step(&mut self, parameters: &mut [f32], gradient: &[f32], rate: f32) -> Result<(), Error> {
///         parameters.iter_mut().zip(gradient).for_each(|(value, by)| *value -= rate * by);
///         Ok(())
///     }
/// }
///
/// let mut parameters = [1.0, 2.0];
/// Descent.step(&mut parameters, &[2.0, -2.0], 0.25)?;
/// assert_eq!(parameters, [0.5, 2.5]);
/// # Ok::<(), Error>(())
/// ```
#[doc(alias = "Optimiser")]
pub trait Optimizer {
    /// Takes one step at this learning rate. For a network, call it inside
    /// [`Network::update`](crate::Network::update).
    fn step(&mut self, parameters: &mut [f32], gradient: &[f32], rate: f32) -> Result<()>;
}

/// Adam (Kingma and Ba, 2015), with β₁ = 0.9, β₂ = 0.999 and ε = 1e-8.
///
/// At step t, m ← β₁m + (1 − β₁)∇ and v ← β₂v + (1 − β₂)∇². Then θ ← θ − rate·m̂/(√v̂ + ε), where
/// m̂ = m/(1 − β₁ᵗ) and v̂ = v/(1 − β₂ᵗ). The first step fixes the number of parameters. To give parts
/// of a network different rates, give each its own `Adam`.
///
/// ```
/// use certinet::learn::{Adam, Optimizer};
///
/// // The minimum of (x − 3)².
/// let (mut adam, mut x) = (Adam::new(), [0.0]);
/// for _ in 0..500 {
///     let gradient = [2.0 * (x[0] - 3.0)];
///     adam.step(&mut x, &gradient, 0.1)?;
/// }
/// assert!((x[0] - 3.0).abs() < 1e-3);
/// # Ok::<(), certinet::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Adam {
    kernels: Kernels,
    /// β₂, if it is not the usual one.
    second_decay: Option<f64>,
    steps: u64,
    first_moments: Buffer,
    second_moments: Buffer,
}

impl Adam {
    /// An optimiser that has taken no step.
    pub fn new() -> Self {
        Self::default()
    }

    /// Computes with these kernels, and not the fastest.
    pub fn kernels(self, kernels: Kernels) -> Self {
        Self { kernels, ..self }
    }

    pub(crate) fn second_decay(self, second_decay: f64) -> Self {
        Self { second_decay: Some(second_decay), ..self }
    }

    /// A step of AdamW, which first shrinks the parameters by this share.
    pub(crate) fn step_and_shrink(
        &mut self,
        parameters: &mut [f32],
        gradient: &[f32],
        [rate, shrink]: [f32; 2],
    ) -> Result<()> {
        let len = parameters.len();
        ShapeError::check_length("the gradient", gradient.len(), len)?;
        if self.steps == 0 {
            (self.first_moments, self.second_moments) = (Buffer::zeros(len), Buffer::zeros(len));
        }
        ShapeError::check_length("the list of parameters", len, self.first_moments.len())?;
        self.steps += 1;
        let Self { kernels, second_decay, steps, first_moments, second_moments } = self;
        let mut step = AdamStep::new(rate, *steps, second_decay.unwrap_or(AdamStep::SECOND_DECAY));
        step.shrink = shrink;
        adam(kernels.0, step, parameters, gradient, first_moments, second_moments);
        Ok(())
    }
}

impl Optimizer for Adam {
    fn step(&mut self, parameters: &mut [f32], gradient: &[f32], rate: f32) -> Result<()> {
        self.step_and_shrink(parameters, gradient, [rate, 0.0])
    }
}
