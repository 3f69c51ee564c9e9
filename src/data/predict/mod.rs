//! Prediction for whole data sets, on every core.

pub(crate) mod calibration;
mod choice;
#[cfg(feature = "io")]
mod chunks;
mod predictions;
mod score;
mod single_row;
mod unknown_categories;

pub(crate) use choice::MAX_DRAWS;
pub use choice::PredictorKind;
pub use predictions::Predictions;
pub use score::{ClassScore, Score, ValueScore};

use crate::base::error::Result;
use crate::base::slices::touch;
use crate::base::warning::{Warning, sentences};
use crate::data::{Dataset, InputRanges, Layout};
use crate::math::compute::Compute;
use crate::math::kernel::BLOCK;
use crate::math::noise::{NoiseStream, Purpose, Seed};
use crate::math::tensor::Buffer;
use crate::runtime::certificate::Predictor;
use crate::runtime::format::ModelView;
use crate::runtime::infer::{Ensemble, Lanes, Pass};
use crate::runtime::model::Model;
use crate::runtime::preprocess::Row;
use alloc::string::String;
use alloc::vec::Vec;
use unknown_categories::UnknownCategories;

/// Predicts data sets, or a stream of them, with fresh noise for every row.
///
/// With the same seed, its Gibbs predictions are those of an [`Engine`](crate::Engine) that is
/// given the same rows in the same order. Votes and averages agree with an engine's in
/// distribution, because here a block of rows draws its noise together.
///
/// ```
/// use certinet::{BatchEngine, Predictor, Trainer, data::Dataset};
///
/// let rows: Vec<f32> = (0..400).map(|i| (i as f32 * 12.9898).sin()).collect();
/// let labels: Vec<bool> = rows.chunks(2).map(|row| row[0] > row[1]).collect();
/// let data = Dataset::classification(&rows, 2, &labels)?;
/// let model = Trainer::new().draws(20).train(&data)?.model;
///
/// let predictions = BatchEngine::new(&model, 7).predict(&data, Predictor::Vote { draws: 15 })?;
/// for answer in predictions.iter().filter_map(|prediction| prediction.class()) {
///     println!("{} (entropy {})", answer.label, answer.entropy);
/// }
/// assert!(predictions.score(&data)?.classification.unwrap().error < 0.1);
/// # Ok::<(), certinet::Error>(())
/// ```
// A clone would repeat the noise.
#[derive(Debug)]
#[must_use]
pub struct BatchEngine<'m> {
    model: ModelView<'m>,
    seed: Seed,
    purpose: Purpose,
    compute: Compute,
    predictions: u64,
    /// What the readers of the rows so far have warned of.
    of_readers: Vec<Warning>,
    unknown_categories: UnknownCategories,
    /// Read when they are first needed.
    ranges: Option<InputRanges>,
}

impl<'m> BatchEngine<'m> {
    /// A certificate holds only for fresh noise, so do not use one seed twice in earnest.
    pub fn new(model: &'m Model, seed: impl Into<Seed>) -> Self {
        Self::with_purpose(model.view(), seed.into(), Purpose::Predict)
    }

    /// A seed that the first row's inputs give. Runs with it can be repeated, and yet a program that
    /// starts afresh for each row gives different rows different noise. It is below 2⁵³.
    pub fn default_seed(model: &Model, data: &Dataset) -> Result<u64> {
        let first = data.select(&[0][..data.len().min(1)])?;
        let (view, first) = (model.view(), first.aligned(&model.view().layout())?);
        let mut fields = Vec::new();
        let row = if first.is_empty() { Row::Fields(&[]) } else { first.row(0, &mut fields) };
        Ok(view.default_seed(row))
    }

    pub(crate) fn with_purpose(model: ModelView<'m>, seed: Seed, purpose: Purpose) -> Self {
        let (compute, of_readers, unknown_categories) = Default::default();
        Self {
            model,
            seed,
            purpose,
            compute,
            predictions: 0,
            of_readers,
            unknown_categories,
            ranges: None,
        }
    }

    /// Where the work runs.
    pub fn compute(self, compute: &Compute) -> Self {
        Self { compute: compute.clone(), ..self }
    }

    /// Predicts every row, in order. Named columns may come in any order.
    pub fn predict(&mut self, data: &Dataset, predictor: Predictor) -> Result<Predictions<'m>> {
        choice::check_draws(predictor)?;
        let data = data.aligned(&self.model.layout())?;
        for warning in data.warnings() {
            if !self.of_readers.contains(warning) {
                self.of_readers.push(warning.clone());
            }
        }
        self.unknown_categories.count(&self.model, &data);
        self.ranges.get_or_insert_with(|| InputRanges::of(&self.model)).count(&self.model, &data);
        let rows: Vec<_> = (0..data.len() as u32).collect();
        let mut predictions = self.predict_rows(&data, &rows, predictor)?;
        if self.model.cuts_windows() {
            predictions.window_ends = (0..data.len()).map(|row| data.origin.number(row)).collect();
        }
        Ok(predictions)
    }

    pub(crate) fn model(&self) -> &ModelView<'m> {
        &self.model
    }

    /// A warning for each column in which the rows so far had categories that the model lacks, or
    /// values far from those of training.
    pub fn typed_warnings(&self) -> Vec<Warning> {
        let far = self.ranges.iter().flat_map(InputRanges::warnings);
        far.chain(self.unknown_categories.warnings()).chain(self.of_readers.clone()).collect()
    }

    /// The sentences of [`typed_warnings`](Self::typed_warnings).
    pub fn warnings(&self) -> Vec<String> {
        sentences(&self.typed_warnings())
    }

    /// Predicts these rows of a data set whose columns are the model's.
    pub(crate) fn predict_rows(
        &mut self,
        data: &Dataset,
        rows: &[u32],
        predictor: Predictor,
    ) -> Result<Predictions<'m>> {
        let predictor = match self.model.has_noise() {
            true => predictor,
            false => predictor.without_noise(self.model.classes()),
        };
        let work =
            self.model.multiplications().saturating_mul(rows.len() * predictor.draws() as usize);
        let predict = |&mut (first, rows): &mut _| self.predict_share(data, first, rows, predictor);
        let mut all = Predictions::new(self.model);
        for part in self.compute.map(shares(&self.compute, rows, work), predict) {
            all.append(part?);
        }
        self.predictions += rows.len() as u64;
        Ok(all)
    }

    fn predict_share(
        &self,
        data: &Dataset,
        first: usize,
        rows: &[u32],
        predictor: Predictor,
    ) -> Result<Predictions<'m>> {
        let Self { model, seed, purpose, .. } = *self;
        if let Some(assessed) = model.assessed {
            let (mut predictions, mut fields) = (Predictions::new(model), Vec::new());
            let mut scratch = Buffer::zeros(2 * model.classes());
            for row in rows.iter().map(|&row| row as usize) {
                let answer = assessed.answer(&model, data.row(row, &mut fields), &mut scratch);
                predictions.push(answer.map_err(|error| data.explain(row, error))?);
            }
            return Ok(predictions);
        }
        let isa = self.compute.isa;
        // One draw a row runs as on a device, so that the two agree draw for draw.
        let lanes = if predictor.draws() > 1 { Lanes::block(isa) } else { Lanes::one(isa) };
        let mut scratch = Buffer::zeros(Ensemble::scratch_len(&model, lanes));
        let mut ensemble = Ensemble::new(&model, lanes, &mut scratch);
        let (mut predictions, mut targets) = (Predictions::new(model), Vec::new());
        for (start, rows) in
            (self.predictions + first as u64..).step_by(lanes.rows()).zip(rows.chunks(lanes.rows()))
        {
            load(&mut ensemble.pass, data, rows)?;
            targets.clear();
            targets.extend(rows.iter().map(|&row| data.target(row as usize).number()));
            ensemble.run(
                rows.len(),
                predictor,
                &targets,
                &mut NoiseStream::new(isa, seed, purpose, 0, start),
            )?;
            for (lane, &row) in rows.iter().enumerate() {
                predictions.push(
                    ensemble
                        .answer(lane, predictor)
                        .map_err(|error| data.explain(row as usize, error))?,
                );
            }
        }
        Ok(predictions)
    }
}

impl ModelView<'_> {
    /// The columns that the model takes, for reading a file by their names.
    pub fn layout(&self) -> Layout {
        Layout::of_model(&self.preprocess, &self.outcome)
    }
}

/// Preprocesses up to a block of a data set's rows into a pass.
pub(crate) fn load(pass: &mut Pass, data: &Dataset, rows: &[u32]) -> Result<()> {
    let mut fields = Vec::new();
    rows.iter().filter_map(|&row| data.bytes(row as usize)).for_each(touch);
    rows.iter().map(|&row| row as usize).enumerate().try_for_each(|(lane, row)| {
        pass.load(lane, data.row(row, &mut fields)).map_err(|error| data.explain(row, error))
    })
}

/// Divides `rows` among as many threads as so many multiplications are worth. Each share comes with
/// the position of its first row, which is a whole number of blocks.
pub(crate) fn shares<'r>(
    compute: &Compute,
    rows: &'r [u32],
    multiplications: usize,
) -> impl Iterator<Item = (usize, &'r [u32])> + use<'r> {
    let blocks = rows.len().div_ceil(BLOCK).max(1);
    let len = blocks.div_ceil(compute.workers_for(blocks, multiplications)) * BLOCK;
    (0..).step_by(len).zip(rows.chunks(len))
}
