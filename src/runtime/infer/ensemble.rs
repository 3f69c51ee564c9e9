//! Turns a predictor's draws into its answer.

use super::Lanes;
use super::class_sums::{ClassSums, Outputs};
use super::pass::{Lengths, Pass};
use super::prediction::Prediction;
#[cfg(feature = "alloc")]
use super::value_sums::Targets;
use super::value_sums::ValueSums;
use crate::base::error::InputError;
use crate::base::slices::{part, pieces_mut, take};
use crate::math::noise::NoiseStream;
use crate::runtime::certificate::Predictor;
use crate::runtime::format::ModelView;

/// A pass, and the running sums of each of its rows.
pub(crate) struct Ensemble<'a> {
    pub pass: Pass<'a>,
    sums: &'a mut [f32],
}

impl<'a> Ensemble<'a> {
    fn sums_per_row(model: &ModelView) -> usize {
        ClassSums::len(model).max(ValueSums::PER_ROW)
    }

    pub(crate) fn scratch_len(model: &ModelView, lanes: Lanes) -> usize {
        Pass::scratch_len(model, lanes).saturating_add(Self::sums_per_row(model) * lanes.rows())
    }

    #[cfg(feature = "alloc")]
    pub(crate) fn new(model: &'a ModelView<'a>, lanes: Lanes, scratch: &'a mut [f32]) -> Self {
        Self::within(model, lanes, Lengths::of(model, lanes), scratch)
    }

    pub(super) fn within(
        model: &'a ModelView<'a>,
        lanes: Lanes,
        lengths: Lengths,
        mut scratch: &'a mut [f32],
    ) -> Self {
        let pass = Pass::within(model, lanes, lengths, &mut scratch);
        Self { pass, sums: take(&mut scratch, Self::sums_per_row(model) * lanes.rows()) }
    }

    /// Runs the predictor on the `loaded` rows. `targets` are for regression's log-likelihood.
    #[cfg_attr(not(feature = "alloc"), allow(unused_variables, reason = "a device has no targets"))]
    pub(crate) fn run(
        &mut self,
        loaded: usize,
        predictor: Predictor,
        targets: &[Option<f64>],
        noise: &mut NoiseStream,
    ) -> Result<(), InputError> {
        let (model, lanes) = (self.pass.model, self.pass.lanes);
        let votes = matches!(predictor, Predictor::Vote { .. });
        if predictor.draws() == 0 || (votes && model.classes() == 0) {
            return Err(InputError::Predictor);
        }
        #[cfg(feature = "alloc")]
        let targets = Targets::new(model, targets);
        let (rows, span, draws) = (lanes.rows(), self.pass.start(loaded), predictor.draws());
        self.sums.fill(0.0);
        let mut done = 0;
        while done < draws {
            let head = self.pass.run(noise, predictor != Predictor::MeanWeights, true);
            // Every copy of the rows in a block is a draw of its own.
            let mut first = 0;
            while first < rows && done < draws {
                if model.classes() > 0 {
                    let sums = pieces_mut(self.sums, ClassSums::len(model));
                    for (lane, sums) in (first..first + loaded).zip(sums) {
                        let outputs = Outputs { head, lane, rows };
                        ClassSums::new(model, sums).add(model.likelihood, outputs);
                    }
                } else {
                    let mut sums = ValueSums::new(rows, self.sums);
                    let outputs = part(head.sampled, first, span);
                    sums.add(outputs, done == 0);
                    #[cfg(feature = "alloc")]
                    if let Some(targets) = &targets {
                        sums.add_densities(lanes.isa, outputs, targets);
                    }
                }
                (first, done) = (first + span, done + 1);
            }
        }
        Ok(())
    }

    /// The answer for the row at `lane`. Ask once for each row of a [`run`](Self::run).
    #[cfg(feature = "alloc")]
    pub(crate) fn answer(
        &mut self,
        lane: usize,
        predictor: Predictor,
    ) -> Result<Prediction<'_>, InputError> {
        answer((self.pass.model, self.pass.lanes), self.sums, lane, predictor)
    }

    /// The answer for a single row, which lasts as long as the scratch.
    pub(super) fn into_answer(self, predictor: Predictor) -> Result<Prediction<'a>, InputError> {
        answer((self.pass.model, self.pass.lanes), self.sums, 0, predictor)
    }
}

fn answer<'a>(
    (model, lanes): (&ModelView<'a>, Lanes),
    sums: &'a mut [f32],
    lane: usize,
    predictor: Predictor,
) -> Result<Prediction<'a>, InputError> {
    let answer = if model.classes() > 0 {
        let sums = pieces_mut(sums, ClassSums::len(model)).nth(lane);
        let sums = sums.filter(|sums| sums.iter().all(|sum| sum.is_finite()));
        sums.map(|sums| Prediction::Class(ClassSums::new(model, sums).answer(model, predictor)))
    } else {
        ValueSums::new(lanes.rows(), sums).answer(lane, model, predictor).map(Prediction::Value)
    };
    answer.ok_or(InputError::Overflow)
}
