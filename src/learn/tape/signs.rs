//! Gradients through sign units, which are +1 with probability `Φ(M/s)` given their input.

use super::loss::{Cost, HeadSums, log_cdf_slope, normal_pdf, standardised};
use crate::math::kernel::{BLOCK, Line, elementwise};
use crate::math::simd::Isa;
use crate::runtime::infer::layer::Moments;

/// Equation 10: the cost times `∂ ln Φ(a·M/s) / ∂M`, for the drawn signs `a`.
pub(super) fn multiply_scores(
    isa: Isa,
    moments: Moments,
    signs: &[f32],
    cost: &Line,
    gradients: &mut [f32],
) {
    elementwise!(isa, |s| (mean = moments.mean, deviation = moments.deviation, a = signs, cost = cost)
        -> (_ = gradients, _ = moments.noise) {
        let (z, inverse) = standardised(s, mean, deviation);
        [cost * a * inverse * log_cdf_slope(s, a * z), -z]
    });
}

/// Turns each unit's `cost(+1) − cost(−1)` into the exact derivative `… · φ(M/s)/s`.
pub(super) fn sum_over_values(isa: Isa, moments: Moments, gradients: &mut [f32]) {
    elementwise!(isa, |s| (mean = moments.mean, deviation = moments.deviation)
        -> (difference = gradients, _ = moments.noise) {
        let (z, inverse) = standardised(s, mean, deviation);
        [difference * normal_pdf(s, z) * inverse, -z]
    });
}

/// The aggregated last layer over sign units. Flipping one moves its means but no deviation.
pub(super) struct Flips<'a> {
    pub cost: &'a mut Cost,
    pub head: Moments<'a>,
    /// The means of its weights, `[output][unit]`.
    pub weights: &'a [f32],
}

impl Flips<'_> {
    /// Writes each unit's weighted `cost(+1) − cost(−1)`, the other units staying as drawn.
    pub(super) fn differences(self, isa: Isa, signs: &[f32], row_weights: &Line, out: &mut [f32]) {
        let Moments { mean, deviation, noise: flipped } = self.head;
        let drawn = self.cost.value(isa, HeadSums { mean, deviation });
        let (signs, out) = (signs.as_chunks::<BLOCK>().0, out.as_chunks_mut::<BLOCK>().0);
        for (unit, (a, out)) in signs.iter().zip(out).enumerate() {
            let lines = mean.chunks_exact(BLOCK).zip(flipped.chunks_exact_mut(BLOCK));
            for ((mean, flipped), weight) in
                lines.zip(self.weights[unit..].iter().step_by(signs.len()))
            {
                (0..BLOCK).for_each(|row| flipped[row] = mean[row] - 2.0 * weight * a[row]);
            }
            let other = self.cost.value(isa, HeadSums { mean: flipped, deviation });
            *out =
                core::array::from_fn(|row| row_weights[row] * a[row] * (drawn[row] - other[row]));
        }
    }
}
