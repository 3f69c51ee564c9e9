//! Prediction without a heap.

use super::tally::{self, Tally};
use super::{Lanes, Prediction};
use crate::certificate::Predictor;
use crate::error::InputError;
use crate::format::ModelView;
use crate::noise::{Noise, Purpose, Seed};
use crate::preprocess::Row;
use crate::simd::Isa;

/// Predicts one row at a time in scratch that you give it. It never allocates or panics.
///
/// A certificate holds only if every prediction has fresh noise. An engine counts its predictions
/// and gives each its own stream, so give each engine a seed that no other has had.
///
/// ```
/// use certinet::{Engine, ModelView, Predictor, Seed};
///
/// fn classify(model: &[u8], readings: &[f32], entropy: [u8; 32]) -> Option<usize> {
///     let model = ModelView::new(model).ok()?;
///     let mut scratch = [0.0; 2048];
///     let mut engine = Engine::new(&model, Seed::from(entropy), &mut scratch).ok()?;
///     Some(engine.predict(readings, Predictor::Gibbs).ok()?.class()?.index)
/// }
/// assert_eq!(classify(b"not a model", &[0.5], [7; 32]), None);
/// ```
pub struct Engine<'a> {
    model: &'a ModelView<'a>,
    scratch: &'a mut [f32],
    isa: Isa,
    seed: Seed,
    predictions: u64,
}

impl<'a> Engine<'a> {
    /// How many values of scratch an engine needs for `model`, with any predictor.
    pub fn scratch_len(model: &ModelView) -> usize {
        Tally::scratch_len(model, Lanes::one(Isa::scalar()))
    }

    /// Fails if `scratch` is shorter than [`scratch_len`](Self::scratch_len).
    pub fn new(
        model: &'a ModelView<'a>,
        seed: impl Into<Seed>,
        scratch: &'a mut [f32],
    ) -> Result<Self, InputError> {
        let needed = Self::scratch_len(model);
        if scratch.len() < needed {
            return Err(InputError::Scratch { needed });
        }
        Ok(Self { model, scratch, isa: Isa::best(), seed: seed.into(), predictions: 0 })
    }

    /// Predicts from a row of raw values, which the model's own preprocessing reads.
    pub fn predict<'r>(
        &mut self,
        row: impl Into<Row<'r>>,
        predictor: Predictor,
    ) -> Result<Prediction<'_>, InputError> {
        self.predict_row(row.into(), predictor)
    }

    /// One copy serves every kind of row, and its stack is free again between predictions.
    #[inline(never)]
    fn predict_row(
        &mut self,
        row: Row,
        predictor: Predictor,
    ) -> Result<Prediction<'_>, InputError> {
        let mut noise = Noise::new(self.isa, self.seed, Purpose::Predict, 0, self.predictions);
        self.predictions = self.predictions.wrapping_add(1);
        let mut tally = Tally::new(self.model, Lanes::one(self.isa), self.scratch);
        tally.pass.load(0, row)?;
        tally.run(1, predictor, &[], &mut noise)?;
        tally::answer(self.model, Some(tally.into_sums()), predictor)
    }
}

impl core::fmt::Debug for Engine<'_> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("Engine").field("predictions", &self.predictions).finish_non_exhaustive()
    }
}
