//! Finding a test set's mistakes before training, when they cost no time.

use super::Trainer;
use super::recipe::Outline;
use super::setup::Setup;
use crate::base::error::Result;
use crate::base::warning::{Warning, sentences};
use crate::data::{Dataset, Layout, checks};
use crate::runtime::model::Model;
use alloc::string::String;
use alloc::vec;
use alloc::vec::Vec;

impl Trainer {
    /// Checks that a model trained on `data` could be scored on `test`: that the columns match, the
    /// values can be read and the labels are the same. It returns warnings, and trains only the short
    /// trial that chooses a signal's features.
    pub fn test_set_warnings(&self, data: &Dataset, test: &Dataset) -> Result<Vec<Warning>> {
        let trainer = self.resolved()?;
        let setup;
        let (preprocess, outcome) = match trainer.prior.as_ref().map(Model::view) {
            Some(prior) => (prior.preprocess, prior.outcome),
            None => {
                setup = Setup::new(Outline::new(&trainer, data)?, data)?;
                (setup.preprocess()?, setup.outcome()?)
            }
        };
        let test = test.aligned(&Layout::of_model(&preprocess, &outcome))?;
        // Rows that are images were found to be finite when they were read.
        if test.image_shape().is_none() {
            let (mut features, mut fields) = (vec![0.0; preprocess.width()], Vec::new());
            let mut scratch = vec![0.0; preprocess.scratch_len()];
            for row in 0..test.len() {
                preprocess
                    .apply(test.row(row, &mut fields), &mut features, &mut scratch)
                    .map_err(|error| test.explain(row, error))?;
            }
        }
        Ok([test.warnings(), &checks::test_targets(&test, &outcome)?].concat())
    }

    /// The sentences of [`test_set_warnings`](Self::test_set_warnings).
    pub fn check_test_set(&self, data: &Dataset, test: &Dataset) -> Result<Vec<String>> {
        Ok(sentences(&self.test_set_warnings(data, test)?))
    }
}
