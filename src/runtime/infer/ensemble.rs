//! Turns a predictor's draws into its answer.

use super::Lanes;
use super::class_sums::{ClassSums, Outputs};
use super::pass::Pass;
use super::prediction::Prediction;
use super::value_sums::ValueSums;
use crate::base::error::InputError;
use crate::base::slices::{part, pieces_mut, take};
use crate::math::noise::NoiseStream;
use crate::runtime::certificate::Predictor;
use crate::runtime::format::ModelView;

/// A pass, and the running sums of each of its rows.
pub(crate) struct Ensemble<'a> {
    pub pass: Pass<'a>,
    pub(super) sums: &'a mut [f32],
}

impl<'a> Ensemble<'a> {
    /// The room that the sums take, beside that of the pass.
    pub(super) fn sums_len(model: &ModelView, lanes: Lanes) -> usize {
        ClassSums::len(model).max(ValueSums::PER_ROW) * lanes.rows()
    }

    pub(super) fn around(pass: Pass<'a>, mut room: &'a mut [f32]) -> Self {
        Self { sums: take(&mut room, Self::sums_len(pass.model, pass.lanes)), pass }
    }

    /// Runs the predictor on the `loaded` rows. `on_values` sees each draw of a regression model.
    pub(super) fn accumulate(
        &mut self,
        loaded: usize,
        predictor: Predictor,
        noise: Option<&mut NoiseStream>,
        on_values: impl Fn(&mut ValueSums, &[f32]),
    ) -> Result<(), InputError> {
        let (model, lanes) = (self.pass.model, self.pass.lanes);
        let votes = matches!(predictor, Predictor::Vote { .. });
        if predictor.draws() == 0 || (votes && model.classes() == 0) {
            return Err(InputError::Predictor);
        }
        let (rows, span, draws) = (lanes.rows(), self.pass.start(loaded), predictor.draws());
        self.sums.fill(0.0);
        let (mut noise, mut done) = (noise.filter(|_| predictor != Predictor::MeanWeights), 0);
        while done < draws {
            let head = self.pass.run(noise.as_deref_mut(), true);
            // Every copy of the rows in a block is a draw of its own.
            let mut first = 0;
            while first < rows && done < draws {
                if model.classes() > 0 {
                    let sums = pieces_mut(self.sums, ClassSums::len(model));
                    for (lane, sums) in (first..first + loaded).zip(sums) {
                        let outputs = Outputs { head, lane, rows };
                        ClassSums::new(model, sums).add(model, outputs);
                    }
                } else {
                    let mut sums = ValueSums::new(rows, self.sums);
                    let outputs = part(head.sampled, first, span);
                    sums.add(outputs, done == 0);
                    on_values(&mut sums, outputs);
                }
                (first, done) = (first + span, done + 1);
            }
        }
        Ok(())
    }
}

pub(super) fn answer<'a>(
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
