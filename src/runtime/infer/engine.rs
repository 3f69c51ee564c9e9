//! Prediction without a heap.

use super::ensemble::{Ensemble, answer};
use super::pass::{Lengths, LoadedNode, Pass};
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
    prepared: Prepared<'a>,
    scratch: &'a mut [f32],
    predictions: u64,
}

/// Decoding a node takes as long as a small layer does, and keeping one takes about 200 bytes.
const DECODED_NODES: usize = 3;

/// What an engine works out once, for all its predictions.
struct Prepared<'a> {
    model: ModelView<'a>,
    isa: Isa,
    lengths: Lengths,
    seed: Seed,
    has_noise: bool,
    first_nodes: [Option<LoadedNode<'a>>; DECODED_NODES],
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
        let first_nodes = [None; DECODED_NODES];
        let prepared = Prepared { model: *model, isa, lengths, seed, has_noise, first_nodes };
        Self { prepared, scratch, predictions: 0 }
    }

    /// Predicts from a row of raw values, which the model's own preprocessing reads.
    pub fn predict<'r>(
        &mut self,
        row: impl Into<Row<'r>>,
        predictor: Predictor,
    ) -> Result<Prediction<'_>, InputError> {
        let position = self.predictions;
        self.predictions = position.wrapping_add(1);
        // The nodes are decoded here, since after `new` each move of the engine would copy them.
        if position == 0 {
            for (index, node) in self.prepared.first_nodes.iter_mut().enumerate() {
                *node = LoadedNode::read(&self.prepared.model, index);
            }
        }
        self.prepared.predict_once(self.scratch, position, row.into(), predictor)
    }

    /// Predicts with the noise of the prediction at `position`, counted from 0.
    #[cfg(feature = "alloc")]
    pub(crate) fn predict_once(
        self,
        position: u64,
        row: Row,
        predictor: Predictor,
    ) -> Result<Prediction<'a>, InputError> {
        self.prepared.predict_once(self.scratch, position, row, predictor)
    }
}

impl<'a> Prepared<'a> {
    // Never inlined: one copy serves every kind of row, and its stack is freed between predictions.
    #[inline(never)]
    fn predict_once(
        &self,
        scratch: &'a mut [f32],
        position: u64,
        row: Row,
        predictor: Predictor,
    ) -> Result<Prediction<'a>, InputError> {
        #[cfg(feature = "alloc")]
        if let Some(assessed) = self.model.assessed {
            return assessed.answer(&self.model, row, scratch);
        }
        if self.model.is_assessed() || predictor == Predictor::Assessed {
            return Err(InputError::Predictor);
        }
        let predictor =
            if self.has_noise { predictor } else { predictor.without_noise(self.model.classes()) };
        // Deriving a key would be a quarter of a small network's work.
        let mut stream;
        let noise = if predictor != Predictor::MeanWeights {
            stream = NoiseStream::new(self.isa, self.seed, Purpose::Predict, 0, position);
            Some(&mut stream)
        } else {
            None
        };
        let (lanes, mut room) = (Lanes::one(self.isa), scratch);
        let sums = take(&mut room, Ensemble::sums_len(&self.model, lanes));
        let mut pass = Pass::within(&self.model, lanes, self.lengths, &mut &mut *room);
        pass.first_nodes = &self.first_nodes;
        let mut ensemble = Ensemble::around(pass, sums);
        ensemble.pass.load(0, row)?;
        ensemble.accumulate(1, predictor, noise, |_, _| {})?;
        answer((&self.model, lanes), sums, 0, predictor)
    }
}

impl core::fmt::Debug for Engine<'_> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("Engine").field("predictions", &self.predictions).finish_non_exhaustive()
    }
}
