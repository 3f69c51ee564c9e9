//! From a model's bytes and the bound's rows to a certificate.
//!
//! Everything here reads the model as it ships, through [`infer`](crate::runtime::infer), and knows nothing
//! of how it was trained.

mod baseline;
mod column_shares;
mod cut_off;
mod divergence;
mod evidence;
mod few_groups;
mod gibbs;
mod holdout;
mod observed;
mod pac_bayes;
mod provenance;
mod recheck;
mod reference;
mod requirement;
mod rounding;
mod sequence;
mod sides;
mod slack;
mod subgroups;
mod terms;
#[cfg(test)]
mod tests;
mod units;
mod unproven;

pub(crate) use baseline::{no_better_than_guessing, no_better_than_the_mean};
pub(crate) use column_shares::ColumnShares;
pub use column_shares::Drift;
pub(crate) use divergence::of_node as kl_of_node;
pub(crate) use few_groups::few_groups;
pub(crate) use observed::{Observed, stored_cut_offs};
pub(crate) use provenance::{Adaptation, Digests, Measurement, Provenance};
pub(crate) use recheck::{FALSE_ALARM, MOST_EXCUSED, Recheck, Refutation, Retest};
pub(crate) use requirement::{Requirement, RequirementSettings, requirement_setters};
pub(crate) use subgroups::SubgroupList;
pub(crate) use terms::Terms;
pub(crate) use units::Strata;

use crate::base::error::{Result, bail};
use crate::data::{BoundRows, Dataset, Identity, Split};
use crate::math::compute::Compute;
use crate::math::noise::Seed;
use crate::runtime::certificate::{DecisionRule, Method};
use crate::runtime::format::{Contents, ModelView, tag};
use crate::runtime::model::Model;
use crate::runtime::preprocess::Outcome;
use alloc::vec::Vec;
use evidence::Evidence;
use holdout::Holdout;
use sides::Sides;
use unproven::Attempt;

/// A model with its certificate, and what was measured on the way.
pub(crate) struct Certified {
    pub model: Model,
    /// The error on the bound's rows of each class; `None` for a class that has none.
    pub class_errors: Vec<Option<f64>>,
}

impl Certified {
    /// Smaller is better: what meeting a requirement costs, or else the bound.
    pub(crate) fn cost(&self) -> f64 {
        let Some(own) = self.model.view().companion().or(self.model.certificate()) else {
            return f64::INFINITY;
        };
        own.set_size().or(own.coverage().map(|_| own.half_width)).unwrap_or(own.bound)
    }
}

/// Fails if these rows are too few to prove the requirement, whatever the model.
pub(crate) fn check_counts(outcome: &Outcome, rows: &BoundRows, terms: &Terms) -> Result<()> {
    check_sides(outcome, &Sides::new(rows, terms, outcome.classes(), false)?, terms)
}

fn check_sides(outcome: &Outcome, sides: &Sides, terms: &Terms) -> Result<()> {
    let attempt = terms.requirement.map(|requirement| Attempt { requirement, outcome, sides });
    attempt.map_or(Ok(()), |attempt| attempt.check_counts(terms.positive))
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

fn is_noise_free(model: &ModelView) -> bool {
    !model.is_assessed() && !model.has_noise()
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
    let view = &model.view();
    let sides = &Sides::new(rows, terms, view.classes(), new_rows.is_some())?;
    check_sides(&view.outcome, sides, terms)?;
    let Evidence { mut certificates, class_errors, cut_offs } = match terms.method {
        Method::PacBayes => pac_bayes::certify(view, sides, terms, seed, compute)?,
        Method::Holdout => {
            Holdout { model: view, sides, terms, seed: rows.noise_seed(seed), compute }.certify()?
        }
    };
    for own in &mut certificates {
        own.trained_elsewhere = provenance.is_trained_elsewhere();
        own.is_noise_free = is_noise_free(view);
    }
    let rule = terms.claim().shape().rule;
    let rule = rule.map(|kind| DecisionRule::write(kind, terms.positive, &cut_offs));
    let shares = ColumnShares::measure(view, rows).to_bytes();
    let sections = [
        (tag::DECISION_RULE, rule),
        (tag::SUBGROUPS, sides.subgroups.to_bytes()),
        (tag::COLUMN_SHARES, Some(shares)),
    ];
    let mut contents = Contents { certificates, ..view.contents() };
    for (tag, bytes) in &sections {
        contents.sections.remove(tag);
        contents.sections.extend(bytes.as_deref().map(|bytes| (*tag, bytes)));
    }
    // The digests are of the bytes that will be stored, which are in the current format.
    let digests = Digests::of(&Model::from_contents(&contents)?.view());
    let instructions = compute.instruction_set();
    let release = Provenance::THIS_RELEASE.into();
    provenance.measurement = Some(Measurement { release, seed, instructions, new_rows, digests });
    let provenance = &provenance.to_bytes();
    let model = Model::from_contents(&Contents { provenance, ..contents })?;
    Ok(Certified { model, class_errors })
}
