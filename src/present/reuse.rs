//! The warning about rows that something else has learnt from before training.

use crate::base::error::Result;
use crate::base::warning::warning;
use crate::guarantee::certify::Provenance;
use crate::train::Trained;
use alloc::string::ToString;

impl Trained {
    /// Records that `user`, such as a scaler or a search over settings, saw the same rows. That
    /// voids the certificate, so the model warns of it until it is certified on new rows.
    pub fn declare_reuse(mut self, user: &str) -> Result<Self> {
        let warning = warning!(
            ReusedRows,
            "{user} has learnt from these rows too, so a certificate from them is void; certify \
             the model on fresh rows"
        );
        let store = |record: &mut Provenance| record.screening.warnings.insert(0, warning.clone());
        self.model = Provenance::amend(&self.model, store)?;
        self.warnings.insert(0, warning.to_string());
        self.typed_warnings.insert(0, warning);
        Ok(self)
    }
}
