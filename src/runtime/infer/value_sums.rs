//! A regression model's answers, from running sums over its draws.

use super::prediction::ValuePrediction;
use crate::base::slices::{copy, take};
use crate::math::kernel::math;
use crate::math::simd::{Scalar, Simd};
use crate::runtime::certificate::Predictor;
use crate::runtime::format::ModelView;

const HALF_LN_TWO_PI: f32 = 0.918_938_5;

/// Each field has a value for each row.
pub(super) struct ValueSums<'a> {
    /// The first output; the sum of the differences from it, and of their squares.
    first: &'a mut [f32],
    sum: &'a mut [f32],
    squares: &'a mut [f32],
    /// Half the least squared residual, and the sum of the densities as multiples of the one there.
    pub least: &'a mut [f32],
    pub densities: &'a mut [f32],
}

impl<'a> ValueSums<'a> {
    pub(super) const PER_ROW: usize = 5;

    pub(super) fn new(rows: usize, mut sums: &'a mut [f32]) -> Self {
        let [first, sum, squares, least, densities] = [rows; 5].map(|len| take(&mut sums, len));
        Self { first, sum, squares, least, densities }
    }

    /// Adds one draw of the first rows' outputs.
    pub(super) fn add(&mut self, outputs: &[f32], is_first: bool) {
        if is_first {
            copy(outputs, self.first);
            self.least.fill(f32::MAX);
        }
        let sums = self.sum.iter_mut().zip(&mut *self.squares);
        for ((output, first), (sum, squares)) in outputs.iter().zip(&*self.first).zip(sums) {
            *sum += output - first;
            *squares += (output - first) * (output - first);
        }
    }

    /// `None` if the row's outputs overflowed.
    pub(super) fn answer(
        self,
        row: usize,
        model: &ModelView,
        predictor: Predictor,
    ) -> Option<ValuePrediction> {
        let of_row = |sums: &[f32]| sums.get(row).copied().filter(|sum| sum.is_finite());
        let (first, sum, squares) = (of_row(self.first)?, of_row(self.sum)?, of_row(self.squares)?);
        let (least, densities) = (of_row(self.least)?, of_row(self.densities)?);
        let (draws, noise) = (predictor.draws() as f32, model.noise_deviation);
        let (shift, scale) = (model.outcome.shift(), model.outcome.scale());
        let variance = Scalar.max(0.0, squares / draws - (sum / draws) * (sum / draws));
        let mean = model.outcome.confine(shift + scale * f64::from(first + sum / draws));
        let deviation = scale * f64::from(Scalar.sqrt(noise * noise + variance));
        let certificate =
            model.certificate().filter(|claim| claim.predictor == predictor || claim.is_noise_free);
        let reach = certificate.map(|certificate| certificate.half_width * deviation);
        Some(ValuePrediction {
            mean,
            deviation,
            interval: reach
                .map(|reach| [mean - reach, mean + reach].map(|end| model.outcome.confine(end))),
            // Only a whole data set comes with targets.
            log_likelihood: (cfg!(feature = "alloc") && densities > 0.0).then(|| {
                let ln = |x: f32| math::ln(Scalar, x);
                let in_own_units = ln(densities / draws) - least - HALF_LN_TWO_PI - ln(noise);
                f64::from(in_own_units - ln(scale as f32))
            }),
        })
    }
}
