//! The one part of verification that needs training: fitting a learnt prior again.

use super::adaptation;
use super::prior_training::{PriorInputs, PriorTraining};
use crate::base::error::Result;
use crate::data::{Dataset, Encoding};
use crate::guarantee::audit::{Learnt, Lineage, Verification, Verifier};
use crate::runtime::model::Model;

impl Verifier {
    /// A certificate that does not stand is a finding. An error means that nothing could be
    /// checked: the model has no certificate, or the data has other columns.
    pub fn verify(&self, model: &Model, data: &Dataset) -> Result<Verification> {
        self.verify_with(model, data, retrain)
    }
}

fn retrain(lineage: &Lineage, record: &[u8], encoding: &Encoding) -> Result<Learnt> {
    if let Some(base) = lineage.base {
        return adaptation::repeat(base, lineage, encoding);
    }
    let Lineage { rows, compute, provenance, .. } = *lineage;
    let training = match provenance.format {
        1 => PriorTraining::from_format_1(record, &lineage.initial(false).nodes)?,
        _ => PriorTraining::from_bytes(record)?,
    };
    let inputs = PriorInputs { rows, encoding, seed: lineage.seed(), compute };
    training.repeat(lineage.initial(training.learns_spreads), inputs)
}
