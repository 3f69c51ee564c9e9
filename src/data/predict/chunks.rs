//! Reading a file of any length for prediction.

use super::BatchEngine;
use crate::base::error::Result;
use crate::data::Dataset;
use crate::data::io::Reader;
use crate::math::kernel::BLOCK;
use std::path::Path;

impl BatchEngine<'_> {
    /// The model's columns of a file, in chunks of bounded size. Predicting them in turn gives
    /// what predicting the whole would. Of a folder, the test images are taken.
    #[doc(hidden)]
    pub fn read_chunks(
        &self,
        reader: Reader,
        path: &Path,
    ) -> Result<impl Iterator<Item = Result<Dataset>> + use<>> {
        const VALUES: usize = 1 << 21;
        let reader = reader.aligned_to(&self.model.layout()).compute(&self.compute);
        let test = if path.is_dir() { reader.read_test(path)? } else { None };
        // Rows share their noise in blocks, so a chunk is a whole number of those.
        let blocks = (VALUES / BLOCK / self.model.inputs().max(self.model.classes())).clamp(1, 128);
        let chunks = test.is_none().then(|| reader.chunks(path, blocks * BLOCK)).transpose()?;
        Ok(test.map(Ok).into_iter().chain(chunks.into_iter().flatten()))
    }
}
