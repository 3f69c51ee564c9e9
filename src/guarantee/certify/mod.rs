//! From a model's bytes and the bound's rows to a certificate.
//!
//! Everything here reads the model as it ships, through [`infer`](crate::runtime::infer), and knows nothing
//! of how it was trained.

mod divergence;
mod gibbs;
mod holdout;
mod pac_bayes;
mod provenance;
mod recheck;
mod reference;
mod rounding;
mod slack;
mod terms;
#[cfg(test)]
mod tests;
mod units;

pub(crate) use divergence::of_node as kl_of_node;
pub(crate) use provenance::{Digests, Measurement, Provenance};
pub(crate) use recheck::{FALSE_ALARM, Recheck, Refutation, Retest};
pub(crate) use terms::Terms;

use crate::base::error::{Result, bail};
use crate::data::{BoundRows, Dataset, Identity, Split};
use crate::math::compute::Compute;
use crate::math::noise::Seed;
use crate::runtime::certificate::Method;
use crate::runtime::format::Contents;
use crate::runtime::model::Model;
use alloc::vec::Vec;
use units::Evidence;

/// A model with its certificate, and what was measured on the way.
pub(crate) struct Certified {
    pub model: Model,
    /// The error on the bound's rows of each class; `None` for a class that has none.
    pub class_errors: Vec<Option<f64>>,
}

/// Certifies `model` on the bound's side of the split that it was fitted under.
///
/// `seed` must not have been used to certify any model that this one was chosen over.
pub(crate) fn certify(
    model: &Model,
    rows: &BoundRows,
    terms: &Terms,
    seed: Seed,
    compute: &Compute,
) -> Result<Certified> {
    let provenance = Provenance::of(&model.view())?;
    if provenance.split_fingerprint != rows.split_fingerprint() {
        bail!(
            Model,
            "the model was fitted under another split, so these rows may have shaped its prior"
        );
    }
    measure(model, provenance, (rows, None), terms, seed, compute)
}

/// Certifies `model` on all of `data`, which must have shaped neither it nor `terms`.
pub(crate) fn certify_on_new_rows(
    model: &Model,
    data: &Dataset,
    terms: &Terms,
    seed: Seed,
    compute: &Compute,
) -> Result<Certified> {
    let (provenance, split) = (Provenance::of(&model.view())?, Split::whole(data));
    measure(model, provenance, (&split.bound(), Some(Identity::of(data))), terms, seed, compute)
}

/// Measures the model on the rows, and writes the result into it with a record of how.
fn measure(
    model: &Model,
    mut provenance: Provenance,
    (rows, new_rows): (&BoundRows, Option<Identity>),
    terms: &Terms,
    seed: Seed,
    compute: &Compute,
) -> Result<Certified> {
    // The digests are of the bytes that will be stored, which are in the current format.
    let model = &Model::from_contents(&model.view().contents())?;
    let view = model.view();
    let Evidence { mut certificates, class_errors } = match terms.method {
        Method::PacBayes => pac_bayes::certify(&view, rows, terms, seed, compute)?,
        Method::Holdout => holdout::certify(&view, rows, terms, seed, compute)?,
    };
    certificates.iter_mut().for_each(|certificate| certificate.from_new_rows = new_rows.is_some());
    let (instructions, digests) = (compute.instruction_set(), Digests::of(&view));
    let release = Provenance::THIS_RELEASE.into();
    provenance.measurement = Some(Measurement { release, seed, instructions, new_rows, digests });
    let provenance = &provenance.to_bytes();
    let model = Model::from_contents(&Contents { certificates, provenance, ..view.contents() })?;
    Ok(Certified { model, class_errors })
}
