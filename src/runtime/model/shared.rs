//! Prediction from many threads, by a handle that owns its model.

use alloc::vec::Vec;
use core::sync::atomic::{AtomicU64, Ordering};

use super::Model;
use crate::base::error::InputError;
use crate::math::noise::Seed;
use crate::runtime::certificate::Predictor;
use crate::runtime::infer::{Engine, Prediction};
use crate::runtime::preprocess::Row;

/// An [`Engine`] that owns its model and predicts through `&self`, for a server's shared state.
///
/// It is `Send + Sync` and takes no lock. It counts its predictions over all threads and gives
/// each its own noise, so give each handle a seed that no other has had.
///
/// ```
/// use certinet::Field::{Missing, Number, Text};
/// use certinet::{Model, Predictor, SharedEngine};
///
/// # let bytes = include_bytes!("../../../tests/released/format-1/int8.export.safetensors");
/// # let entropy = [7; 32];
/// let engine = SharedEngine::new(Model::from_bytes(bytes)?, entropy);
///
/// let worker = std::thread::spawn(move || {
///     let row = [Missing, Text("2025-03-01"), Text("vane"), Number(9.5), Number(80.0), Missing];
///     let mut scratch = Vec::new();
///     let answer = engine.predict(&row, Predictor::Vote { draws: 101 }, &mut scratch).unwrap();
///     assert_eq!(answer.class().map(|class| class.label), Some("fault"));
/// });
/// worker.join().unwrap();
/// # Ok::<(), certinet::Error>(())
/// ```
#[derive(Debug)]
pub struct SharedEngine {
    model: Model,
    scratch_len: usize,
    seed: Seed,
    predictions: AtomicU64,
}

impl SharedEngine {
    /// Its predictions, in the order in which they start, are those of an [`Engine`] with `seed`.
    pub fn new(model: Model, seed: impl Into<Seed>) -> Self {
        let scratch_len = Engine::scratch_len(&model.view());
        Self { model, scratch_len, seed: seed.into(), predictions: AtomicU64::new(0) }
    }

    /// The model that it runs.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// Predicts from a row of raw values, which the model's own preprocessing reads.
    ///
    /// `scratch` grows to what the model needs, and holds the answer's probabilities. A thread
    /// that passes the same one again allocates nothing.
    pub fn predict<'a, 'r>(
        &'a self,
        row: impl Into<Row<'r>>,
        predictor: Predictor,
        scratch: &'a mut Vec<f32>,
    ) -> Result<Prediction<'a>, InputError> {
        scratch.resize(self.scratch_len.max(scratch.len()), 0.0);
        let position = self.predictions.fetch_add(1, Ordering::Relaxed);
        Engine::sized(&self.model.view(), self.seed, scratch).predict_once(
            position,
            row.into(),
            predictor,
        )
    }
}
