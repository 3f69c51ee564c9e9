//! The owned bytes of a model file.

mod annotation;
mod export;
#[cfg(feature = "std")]
pub(crate) mod file;
#[cfg(feature = "std")]
pub(crate) mod shared;

use crate::base::error::{ModelError, Result, bail};
use crate::math::tensor::Buffer;
use crate::runtime::certificate::Certificate;
use crate::runtime::format::Capabilities;
use crate::runtime::format::{Contents, ModelView};

/// A trained model: the immutable bytes of its file.
///
/// Its [`view`](Self::view) tells what it is and holds its certificate.
///
/// ```
/// use certinet::{Model, Trainer, data::Dataset};
///
/// let rows: Vec<f32> = (0..400).map(|i| (i as f32 * 12.9898).sin()).collect();
/// let labels: Vec<bool> = rows.chunks(2).map(|row| row[0] > row[1]).collect();
/// let trained = Trainer::new().draws(20).train(&Dataset::classification(&rows, 2, &labels)?)?;
///
/// let copy = Model::from_bytes(trained.model.as_bytes())?;
/// assert_eq!((copy.view().inputs(), copy.view().label(1)), (2, Some("true")));
/// assert_eq!(copy.certificate(), Some(trained.certificate));
/// # Ok::<(), certinet::Error>(())
/// ```
#[derive(Clone)]
pub struct Model(Buffer<u8>);

impl Model {
    /// Checks and copies a model file's bytes.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, ModelError> {
        ModelView::new(bytes)?;
        Ok(Self(Buffer::copy_of(bytes)))
    }

    pub(crate) fn from_contents(contents: &Contents) -> Result<Self> {
        match Self::from_bytes(&contents.to_bytes()) {
            Ok(model) => Ok(model),
            Err(_) => {
                bail!(
                    Numeric,
                    "a weight or its spread is out of range; if it was being trained, lower the learning rate"
                )
            }
        }
    }

    /// The file's bytes.
    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }

    /// The model's certificate. With one for each class, it is that with the largest bound.
    pub fn certificate(&self) -> Option<Certificate> {
        self.view().certificate()
    }

    /// The model as the heap-free core sees it.
    pub fn view(&self) -> ModelView<'_> {
        ModelView::reopen(&self.0, &Capabilities::ALL).expect("a model's bytes have been checked")
    }
}

impl core::fmt::Debug for Model {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_tuple("Model").field(&self.view()).finish()
    }
}
