//! The owned bytes of a model file.

mod export;
#[cfg(feature = "std")]
mod file;

use crate::error::{ModelError, Result, bail};
use crate::format::{Contents, ModelView};
use crate::tensor::Buffer;

/// A trained model: the immutable bytes of its file.
///
/// Its [`view`](Self::view) tells what it is and holds its certificate.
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
                bail!(Numeric, "a weight or its spread is out of range; lower the learning rate")
            }
        }
    }

    /// The file's bytes.
    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }

    /// The model as the heap-free core sees it.
    pub fn view(&self) -> ModelView<'_> {
        ModelView::reopen(&self.0).expect("a model's bytes have been checked")
    }
}

impl core::fmt::Debug for Model {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_tuple("Model").field(&self.view()).finish()
    }
}
