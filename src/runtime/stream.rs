//! Windows from samples that arrive one at a time.

use crate::base::error::InputError;
use crate::runtime::format::ModelView;

/// Gathers a signal's samples into a model's windows, in a buffer that you give it.
///
/// The windows are those that training cut from a recording. Samples are `f32` numbers, or the
/// `i16` [readings](crate::Row::Readings) of an integer model.
///
/// ```
/// use certinet::{Engine, InputError, ModelView, Predictor, Stream};
///
/// fn watch(model: &ModelView, engine: &mut Engine, samples: &[[f32; 3]]) -> Result<(), InputError> {
///     let mut buffer = [0.0; 128 * 3];
///     let mut stream = Stream::new(model, &mut buffer)?;
///     for sample in samples {
///         if let Some(window) = stream.push(sample)? {
///             println!("{:?}", engine.predict(window, Predictor::Gibbs)?);
///         }
///     }
///     Ok(())
/// }
/// ```
#[derive(Debug)]
pub struct Stream<'a, T = f32> {
    window: &'a mut [T],
    channels: usize,
    /// The values from the start of one window to that of the next.
    hop: usize,
    /// The values since the start of this window.
    filled: usize,
}

impl<'a, T: Copy> Stream<'a, T> {
    /// Fails if `buffer` is shorter than the model's [`inputs`](ModelView::inputs). For a model
    /// that is not of a signal, each sample is a whole row.
    pub fn new(model: &ModelView, buffer: &'a mut [T]) -> Result<Self, InputError> {
        let needed = model.inputs();
        let window = buffer.get_mut(..needed).ok_or(InputError::Scratch { needed })?;
        let [samples, hop] = model.window().zip(model.hop()).map_or([1, 1], <[_; 2]>::from);
        let channels = needed / samples.max(1);
        Ok(Self { window, channels, hop: hop.saturating_mul(channels), filled: 0 })
    }

    /// Adds a sample, with one value for each channel. Returns the window that it completes, if any.
    pub fn push(&mut self, sample: &[T]) -> Result<Option<&[T]>, InputError> {
        if sample.len() != self.channels {
            return Err(InputError::Length { expected: self.channels, found: sample.len() });
        }
        if self.filled >= self.window.len().max(self.hop) {
            self.filled -= self.hop;
            // `copy_within` would link a panic.
            let cells = core::cell::Cell::from_mut(&mut *self.window).as_slice_of_cells();
            cells.iter().zip(cells.iter().skip(self.hop)).for_each(|(to, from)| to.set(from.get()));
        }
        self.window.iter_mut().skip(self.filled).zip(sample).for_each(|(to, &from)| *to = from);
        self.filled += self.channels;
        Ok((self.filled == self.window.len()).then_some(&*self.window))
    }

    /// Forgets the samples so far. Call it after a gap, so that no window crosses that.
    pub fn restart(&mut self) {
        self.filled = 0;
    }
}
