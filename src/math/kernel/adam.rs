//! Adam (Kingma and Ba, 2015), in one pass over the parameters.

use crate::math::platform::wrong_shape;
use crate::math::simd::{Isa, Simd, dispatch};

const FIRST_DECAY: f64 = 0.9;
const SECOND_DECAY: f64 = 0.999;

/// A smaller moment becomes zero. Otherwise it would decay to a subnormal, which is slow, and stay.
const LEAST_MOMENT: f32 = 1e-30;

/// The constants of one step, with β₁ = 0.9 and β₂ = 0.999.
#[derive(Clone, Copy, Debug)]
pub struct AdamStep {
    /// The learning rate.
    pub rate: f32,
    /// Added to the root of the corrected second moment.
    pub epsilon: f32,
    first_correction: f32,
    second_correction: f32,
}

impl AdamStep {
    /// The step numbered `step`, counting from 1, with ε = 1e-8.
    pub fn new(rate: f32, step: u64) -> Self {
        debug_assert!(step >= 1);
        let correction = |decay| (1.0 / (1.0 - power(decay, step))) as f32;
        Self {
            rate,
            epsilon: 1e-8,
            first_correction: correction(FIRST_DECAY),
            second_correction: correction(SECOND_DECAY),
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
    dispatch!(isa, |s| adam_on(s, step, values, gradient, first, second))
}

#[inline(always)]
fn adam_on<S: Simd>(
    s: S,
    step: AdamStep,
    values: &mut [f32],
    gradient: &[f32],
    first: &mut [f32],
    second: &mut [f32],
) {
    let moments = first.chunks_mut(S::LANES).zip(second.chunks_mut(S::LANES));
    let parameters = values.chunks_mut(S::LANES).zip(gradient.chunks(S::LANES));
    for ((values, gradient), (first, second)) in parameters.zip(moments) {
        let gradient = s.load_partial(gradient);
        let mean = average(s, first, gradient, FIRST_DECAY);
        let square = average(s, second, gradient * gradient, SECOND_DECAY);
        let scale = s.sqrt(square * s.splat(step.second_correction)) + s.splat(step.epsilon);
        let change = mean * s.splat(step.rate * step.first_correction) / scale;
        s.store_partial(s.load_partial(values) - change, values);
    }
}

/// Folds `sample` into a moving average, and returns the result.
#[inline(always)]
fn average<S: Simd>(s: S, moment: &mut [f32], sample: S::F32, decay: f64) -> S::F32 {
    let share = sample * s.splat((1.0 - decay) as f32);
    let new = s.mul_add(s.load_partial(moment), s.splat(decay as f32), share);
    let new = s.select(s.lt(s.abs(new), s.splat(LEAST_MOMENT)), s.splat(0.0), new);
    s.store_partial(new, moment);
    new
}
