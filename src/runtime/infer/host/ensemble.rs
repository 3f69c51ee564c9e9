//! An ensemble for a block of rows, which can also score the targets of a regression.

use crate::base::error::InputError;
use crate::math::kernel::{Line, elementwise, math};
use crate::math::noise::NoiseStream;
use crate::math::simd::{Isa, Simd};
use crate::runtime::certificate::Predictor;
use crate::runtime::format::ModelView;
use crate::runtime::infer::ensemble::{Ensemble, answer};
use crate::runtime::infer::value_sums::ValueSums;
use crate::runtime::infer::{Lanes, Pass, Prediction};

impl<'a> Ensemble<'a> {
    pub(crate) fn scratch_len(model: &ModelView, lanes: Lanes) -> usize {
        Pass::scratch_len(model, lanes).saturating_add(Self::sums_len(model, lanes))
    }

    pub(crate) fn new(model: &'a ModelView<'a>, lanes: Lanes, mut scratch: &'a mut [f32]) -> Self {
        Self::around(Pass::new(model, lanes, &mut scratch), scratch)
    }

    /// Runs the predictor on the `loaded` rows. `targets` are for regression's log-likelihood.
    pub(crate) fn run(
        &mut self,
        loaded: usize,
        predictor: Predictor,
        targets: &[Option<f64>],
        noise: &mut NoiseStream,
    ) -> Result<(), InputError> {
        let (isa, targets) = (self.pass.lanes.isa, Targets::new(self.pass.model, targets));
        self.accumulate(loaded, predictor, Some(noise), |sums, outputs| {
            targets.iter().for_each(|targets| sums.add_densities(isa, outputs, targets));
        })
    }

    /// The answer for the row at `lane`. Ask once for each row of a [`run`](Self::run).
    pub(crate) fn answer(
        &mut self,
        lane: usize,
        predictor: Predictor,
    ) -> Result<Prediction<'_>, InputError> {
        answer((self.pass.model, self.pass.lanes), self.sums, lane, predictor)
    }
}

/// The true values of a block's rows, in the network's own units.
struct Targets {
    values: Line,
    /// 1 for a row that has one, and 0 for others.
    known: Line,
    /// One over the likelihood's deviation.
    sharpness: f32,
}

impl Targets {
    /// `None` if no row has one.
    fn new(model: &ModelView, targets: &[Option<f64>]) -> Option<Self> {
        let target = |row: usize| targets.get(row).copied().flatten();
        let scaled = |target| ((target - model.outcome.shift()) / model.outcome.scale()) as f32;
        targets.iter().any(Option::is_some).then(|| Self {
            values: core::array::from_fn(|row| target(row).map_or(0.0, scaled)),
            known: core::array::from_fn(|row| target(row).is_some().into()),
            sharpness: 1.0 / model.noise_deviation,
        })
    }
}

impl ValueSums<'_> {
    /// Adds the densities of the targets under the same draw.
    fn add_densities(&mut self, isa: Isa, outputs: &[f32], targets: &Targets) {
        let rows = outputs.len();
        elementwise!(isa, |s| (output = outputs, target = targets.values[..rows], known = targets.known[..rows])
            -> (least = self.least[..rows], sum = self.densities[..rows]) {
            let residual = (target - output) * s.splat(targets.sharpness);
            let own = s.min(s.splat(f32::MAX), s.splat(0.5) * residual * residual);
            let (is_least, ratio) = (s.lt(own, least), math::exp(s, -s.abs(own - least)));
            let [rescaled, added] = [s.mul_add(sum, ratio, known), s.mul_add(known, ratio, sum)];
            [s.select(is_least, own, least), s.select(is_least, rescaled, added)]
        });
    }
}
