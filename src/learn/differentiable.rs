//! Operations of the caller's own.

use crate::math::Kernels;
use crate::runtime::graph::Activation;

/// A function of one row's values, with its derivative. It has no weights and draws no noise.
///
/// [`Tape::replace`](super::Tape::replace) puts one into a network, and
/// [`check_operation`](super::check_operation) tests its derivative.
///
/// ```
/// use certinet::learn::{Differentiable, check_operation};
///
/// /// x/‖x‖.
/// struct Normalise;
///
/// fn dot(a: &[f32], b: &[f32]) -> f32 {
///     a.iter().zip(b).map(|(a, b)| a * b).sum()
/// }
///
/// impl Differentiable for Normalise {
///     fn forward(&self, x: &[f32], y: &mut [f32]) {
///         let norm = dot(x, x).sqrt();
///         y.iter_mut().zip(x).for_each(|(y, x)| *y = x / norm);
///     }
///
///     fn backward(&self, x: &[f32], y: &[f32], dy: &[f32], dx: &mut [f32]) {
///         let (norm, along) = (dot(x, x).sqrt(), dot(y, dy));
///         (0..x.len()).for_each(|i| dx[i] = (dy[i] - along * y[i]) / norm);
///     }
/// }
///
/// check_operation(&Normalise, &[0.5, -1.0, 2.0], 3)?;
/// # Ok::<(), certinet::Error>(())
/// ```
#[doc(alias = "Operation", alias = "CustomOp")]
pub trait Differentiable: Send + Sync {
    /// Writes the function's value at `input`.
    fn forward(&self, input: &[f32], output: &mut [f32]);

    /// Writes the gradient at the input, given that at the output: the transposed Jacobian times
    /// `output_gradient`. `input_gradient` starts as zeros.
    fn backward(
        &self,
        input: &[f32],
        output: &[f32],
        output_gradient: &[f32],
        input_gradient: &mut [f32],
    );
}

/// Element by element, so slices of different lengths give NaN.
impl Differentiable for Activation {
    fn forward(&self, input: &[f32], output: &mut [f32]) {
        if input.len() != output.len() {
            return output.fill(f32::NAN);
        }
        output.copy_from_slice(input);
        self.apply(Kernels::best().0, output);
    }

    fn backward(
        &self,
        input: &[f32],
        output: &[f32],
        output_gradient: &[f32],
        input_gradient: &mut [f32],
    ) {
        if [input.len(), output.len(), output_gradient.len()] != [input_gradient.len(); 3] {
            input_gradient.fill(f32::NAN);
        } else if *self == Self::Probit {
            // Unlike the others', its derivative is no simple function of its output.
            input_gradient.copy_from_slice(input);
            Kernels::best().normal_density(input_gradient);
            input_gradient.iter_mut().zip(output_gradient).for_each(|(own, above)| *own *= above);
        } else {
            input_gradient.copy_from_slice(output_gradient);
            self.pull_back(Kernels::best().0, output, input_gradient);
        }
    }
}
