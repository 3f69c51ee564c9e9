//! Gradients against finite differences.

use super::differentiable::Differentiable;
use crate::base::error::{Result, bail};
use crate::math::Generator;
use alloc::vec;

/// A long step may cross a kink and a short one drowns in rounding, so any of these may agree.
const STEPS: [f32; 5] = [1e-2, 3e-3, 3e-2, 1e-3, 3e-4];
/// How far an entry may be off, as a share of itself and of the largest entry.
const OWN_SHARE: f32 = 5e-3;
const LARGEST_SHARE: f32 = 1e-3;

/// Checks a function's gradient at `point` against central differences, (f(x + h) − f(x − h))/2h.
///
/// `function` returns its value, and adds its gradient to a slice of zeros. It must give the same
/// value whenever it gets the same point. Each entry must agree, at one of five steps h from 3e-4 to
/// 3e-2, to within 0.5 % of itself plus 0.1 % of the largest. That takes two calls or more an entry.
///
/// # Errors
///
/// With the first entry that does not agree, and both figures for it.
///
/// ```
/// use certinet::learn::check_gradient;
///
/// let cube = |factor: f32| {
///     move |x: &[f32], gradient: &mut [f32]| {
///         gradient[0] = factor * x[0] * x[0];
///         Ok(f64::from(x[0]).powi(3))
///     }
/// };
/// assert!(check_gradient(&[1.5], cube(3.0)).is_ok());
/// assert!(check_gradient(&[1.5], cube(2.9)).is_err());
/// ```
pub fn check_gradient(
    point: &[f32],
    mut function: impl FnMut(&[f32], &mut [f32]) -> Result<f64>,
) -> Result<()> {
    let mut gradient = vec![0.0; point.len()];
    let value = function(point, &mut gradient)?;
    if point.is_empty() {
        bail!(Data, "the point has no values, so there is no gradient to check");
    } else if !value.is_finite() {
        bail!(Numeric, "the function is {value} at the point");
    } else if let Some(index) = gradient.iter().position(|entry| !entry.is_finite()) {
        bail!(Numeric, "entry {index} of the gradient is {}", gradient[index]);
    }
    let largest = gradient.iter().fold(0.0, |largest, entry| entry.abs().max(largest));
    let (mut moved, mut unused) = (point.to_vec(), gradient.clone());
    'entries: for (index, &claimed) in gradient.iter().enumerate() {
        let mut first = None;
        for step in STEPS {
            let reach = step * point[index].abs().max(1.0);
            let [above, below] = [point[index] + reach, point[index] - reach];
            let mut value_at = |place| {
                moved[index] = place;
                unused.fill(0.0);
                function(&moved, &mut unused)
            };
            let found = ((value_at(above)? - value_at(below)?) / f64::from(above - below)) as f32;
            moved[index] = point[index];
            if (found - claimed).abs() <= OWN_SHARE * claimed.abs() + LARGEST_SHARE * largest {
                continue 'entries;
            }
            first = first.or(Some(found));
        }
        let found = first.unwrap_or(f32::NAN);
        bail!(
            Numeric,
            "entry {index} of the gradient is {claimed}, but finite differences give {found}"
        );
    }
    Ok(())
}

/// Checks an operation's derivative at `input`, where it gives so many `outputs`.
///
/// It is [`check_gradient`] on a fixed, random combination of the outputs.
pub fn check_operation(
    operation: &(impl Differentiable + ?Sized),
    input: &[f32],
    outputs: usize,
) -> Result<()> {
    if outputs == 0 {
        bail!(Data, "an operation needs at least one output");
    }
    let (mut factors, mut output) = (vec![0.0; outputs], vec![0.0; outputs]);
    Generator::new(0).normal(&mut factors);
    // A factor near 0 would hide its output.
    factors.iter_mut().for_each(|factor| *factor += 0.5_f32.copysign(*factor));
    check_gradient(input, |input, gradient| {
        operation.forward(input, &mut output);
        operation.backward(input, &output, &factors, gradient);
        Ok(output
            .iter()
            .zip(&factors)
            .map(|(&value, &factor)| f64::from(value) * f64::from(factor))
            .sum())
    })
}
