//! Adam (Kingma and Ba, 2015), in one pass over the parameters.

use super::elementwise;
use crate::math::platform::wrong_shape;
use crate::math::simd::{Isa, Simd};

const FIRST_DECAY: f64 = 0.9;

/// A smaller moment becomes zero. Otherwise it would decay to a subnormal, which is slow, and stay.
const LEAST_MOMENT: f32 = 1e-30;

/// The constants of one step, with β₁ = 0.9.
#[derive(Clone, Copy, Debug)]
pub struct AdamStep {
    /// The learning rate.
    pub rate: f32,
    /// Added to the root of the corrected second moment.
    pub epsilon: f32,
    /// The share by which the values shrink first, as in AdamW.
    pub shrink: f32,
    second_decay: f64,
    first_correction: f32,
    second_correction: f32,
}

impl AdamStep {
    /// The usual β₂.
    pub const SECOND_DECAY: f64 = 0.999;

    /// The step numbered `step`, counting from 1, with ε = 1e-8 and this β₂.
    pub fn new(rate: f32, step: u64, second_decay: f64) -> Self {
        debug_assert!(step >= 1);
        let correction = |decay| (1.0 / (1.0 - power(decay, step))) as f32;
        Self {
            rate,
            epsilon: 1e-8,
            shrink: 0.0,
            second_decay,
            first_correction: correction(FIRST_DECAY),
            second_correction: correction(second_decay),
        }
    }
}

fn power(base: f64, exponent: u64) -> f64 {
    (0..u64::BITS - exponent.leading_zeros())
        .rev()
        .fold(1.0, |y, bit| y * y * if exponent >> bit & 1 == 1 { base } else { 1.0 })
}

/// Updates the moments `first` and `second` with `gradient`, and moves `values` against it.
pub fn adam(
    isa: Isa,
    step: AdamStep,
    values: &mut [f32],
    gradient: &[f32],
    first: &mut [f32],
    second: &mut [f32],
) {
    if [gradient.len(), first.len(), second.len()] != [values.len(); 3] {
        return wrong_shape(values);
    }
    elementwise!(isa, |s| (d = gradient) -> (value = values, mean = first, square = second) {
        let mean = average(s, mean, d, FIRST_DECAY);
        let square = average(s, square, d * d, step.second_decay);
        let scale = s.sqrt(square * s.splat(step.second_correction)) + s.splat(step.epsilon);
        let change = mean * s.splat(step.rate * step.first_correction) / scale;
        [value * s.splat(1.0 - step.shrink) - change, mean, square]
    })
}

/// Folds `sample` into a moving average.
#[inline(always)]
fn average<S: Simd>(s: S, old: S::F32, sample: S::F32, decay: f64) -> S::F32 {
    let new = s.mul_add(old, s.splat(decay as f32), sample * s.splat((1.0 - decay) as f32));
    s.select(s.lt(s.abs(new), s.splat(LEAST_MOMENT)), s.splat(0.0), new)
}
