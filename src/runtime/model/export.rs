//! A model without what only verification and reports need.

use super::Model;
use crate::math::tensor::Buffer;

impl Model {
    /// What a device needs: the model without its prior, its provenance and its training history.
    ///
    /// It predicts exactly as the whole model does, and carries the same certificate. Only the whole
    /// model can be verified, so keep that too. The same model always gives the same export.
    ///
    /// ```
    /// use certinet::{Engine, Quantization, Trainer, data::Dataset};
    ///
    /// let rows: Vec<f32> = (0..400).map(|i| (i as f32 * 12.9898).sin()).collect();
    /// let labels: Vec<bool> = rows.chunks(2).map(|row| row[0] > row[1]).collect();
    /// let data = Dataset::classification(&rows, 2, &labels)?;
    /// let trained = Trainer::new().epochs(5).quantize(Quantization::Int8).train(&data)?;
    ///
    /// let export = trained.model.export();
    /// let (flash, ram) = (export.as_bytes().len(), 4 * Engine::scratch_len(&export.view()));
    /// println!("{flash} bytes of flash and {ram} of scratch");
    /// assert_eq!(export.certificate(), Some(trained.certificate));
    /// # Ok::<(), certinet::Error>(())
    /// ```
    #[must_use]
    pub fn export(&self) -> Self {
        Self(Buffer::copy_of(&self.view().export_bytes()))
    }
}
