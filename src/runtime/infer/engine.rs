//! Prediction without a heap.

use super::ensemble::{Ensemble, answer};
use super::pass::{Lengths, Pass};
use super::{Lanes, Prediction};
use crate::base::error::InputError;
use crate::base::slices::take;
use crate::math::noise::{NoiseStream, Purpose, Seed};
use crate::math::simd::Isa;
use crate::runtime::certificate::Predictor;
use crate::runtime::format::ModelView;
use crate::runtime::preprocess::Row;

/// Predicts one row at a time in scratch that you give it. It never allocates or panics.
///
/// A certificate holds only if every prediction has fresh noise. An engine counts its predictions
/// and gives each its own stream, so give each engine a seed that no other has had.
///
/// ```
/// use certinet::Field::{Missing, Number, Text};
/// use certinet::{Engine, ModelView, Predictor};
///
/// # let flash = include_bytes!("../../../tests/released/format-1/int8.export.safetensors");
/// # let entropy = [7; 32];
/// let model = ModelView::new(flash)?;
/// let mut scratch = [0.0; 1024];
/// let mut engine = Engine::new(&model, entropy, &mut scratch)?;
///
/// let row = [Missing, Text("2025-03-01"), Text("vane"), Number(9.5), Number(80.0), Missing];
/// let answer = engine.predict(&row, Predictor::Vote { draws: 101 })?;
/// assert_eq!(answer.class().map(|class| class.label), Some("fault"));
/// # Ok::<(), Box<dyn core::error::Error>>(())
/// ```
pub struct Engine<'a> {
    model: ModelView<'a>,
    isa: Isa,
    lengths: Lengths,
    scratch: &'a mut [f32],
    seed: Seed,
    predictions: u64,
    has_noise: bool,
}

impl<'a> Engine<'a> {
    /// How many values of scratch an engine needs for `model`, with any predictor.
    pub fn scratch_len(model: &ModelView) -> usize {
        let lanes = Lanes::one(Isa::scalar());
        Lengths::of(model, lanes).total().saturating_add(Ensemble::sums_len(model, lanes))
    }

    /// Fails if `scratch` is shorter than [`scratch_len`](Self::scratch_len).
    pub fn new(
        model: &ModelView<'a>,
        seed: impl Into<Seed>,
        scratch: &'a mut [f32],
    ) -> Result<Self, InputError> {
        let needed = Self::scratch_len(model);
        if scratch.len() < needed {
            return Err(InputError::Scratch { needed });
        }
        Ok(Self::sized(model, seed.into(), scratch))
    }

    /// For `scratch` that is known to be long enough.
    pub(crate) fn sized(model: &ModelView<'a>, seed: Seed, scratch: &'a mut [f32]) -> Self {
        Self::on(Isa::best(), model, seed, scratch)
    }

    pub(crate) fn on(isa: Isa, model: &ModelView<'a>, seed: Seed, scratch: &'a mut [f32]) -> Self {
        let lengths = Lengths::of(model, Lanes::one(isa));
        let has_noise = model.has_noise();
        Self { model: *model, isa, lengths, scratch, seed, predictions: 0, has_noise }
    }

    /// Predicts from a row of raw values, which the model's own preprocessing reads.
    pub fn predict<'r>(
        &mut self,
        row: impl Into<Row<'r>>,
        predictor: Predictor,
    ) -> Result<Prediction<'_>, InputError> {
        let position = self.predictions;
        self.predictions = position.wrapping_add(1);
        Engine { scratch: &mut *self.scratch, ..*self }.predict_once(
            position,
            row.into(),
            predictor,
        )
    }

    /// Predicts with the noise of the prediction at `position`, counted from 0.
    // Never inlined: one copy serves every kind of row, and its stack is freed between predictions.
    #[inline(never)]
    pub(crate) fn predict_once(
        self,
        position: u64,
        row: Row,
        predictor: Predictor,
    ) -> Result<Prediction<'a>, InputError> {
        #[cfg(feature = "alloc")]
        if let Some(assessed) = self.model.assessed {
            return assessed.answer(&self.model, row, self.scratch);
        }
        if self.model.is_assessed() {
            return Err(InputError::Predictor);
        }
        let predictor =
            if self.has_noise { predictor } else { predictor.without_noise(self.model.classes()) };
        // Deriving a key would be a quarter of a small network's work.
        let mut noise = match predictor != Predictor::MeanWeights {
            true => NoiseStream::new(self.isa, self.seed, Purpose::Predict, 0, position),
            false => NoiseStream::unused(self.isa),
        };
        let (lanes, mut room) = (Lanes::one(self.isa), self.scratch);
        let sums = take(&mut room, Ensemble::sums_len(&self.model, lanes));
        let pass = Pass::within(&self.model, lanes, self.lengths, &mut &mut *room);
        let mut ensemble = Ensemble::around(pass, sums);
        ensemble.pass.load(0, row)?;
        ensemble.accumulate(1, predictor, &mut noise, |_, _| {})?;
        answer((&self.model, lanes), sums, 0, predictor)
    }
}

impl ModelView<'_> {
    /// Whether a prediction draws anything.
    pub(crate) fn has_noise(&self) -> bool {
        !self.is_integer() && self.layers().any(|(node, _)| node.output.drawn)
    }
}

impl core::fmt::Debug for Engine<'_> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("Engine").field("predictions", &self.predictions).finish_non_exhaustive()
    }
}
