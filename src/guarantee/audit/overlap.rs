//! Whether rows that are said to be new were among a model's training rows.

use super::Finding;
use crate::data::{Dataset, Shared};
use crate::guarantee::certify::Provenance;
use crate::math::bound;
use crate::runtime::format::ModelView;
use alloc::format;

/// The chance of refusing rows that are new.
const FALSE_REFUSAL: f64 = 1e-4;

/// Also refuses rows that are new, but from groups that are not.
pub(super) fn check(model: &ModelView, provenance: &Provenance, data: &Dataset) -> Finding {
    let shared = provenance.sample.shared_with(data, &model.preprocess);
    if provenance.data.is_grouped && !data.has_groups() {
        return Err(format!(
            "the model's training rows came in groups, so {} needs its groups too",
            data.source()
        ));
    }
    let finding = check_rows(provenance, data, &shared)?;
    match shared.known_group {
        None => Ok(finding),
        Some(row) => Err(format!(
            "{}: the training data had a group of this name; leave such groups out or, if they \
             only share a name, rename them",
            data.place(row)
        )),
    }
}

/// If the rows are new, they are as likely to equal a sampled training row as the other training
/// rows were. So of all rows that do, they hold no more than their share.
pub(super) fn check_rows(provenance: &Provenance, data: &Dataset, shared: &Shared) -> Finding {
    let (sample, source) = (&provenance.sample, data.source());
    if shared.has_same_rows {
        return Err(format!("{source} holds the very rows that the model was trained on"));
    }
    let Some(&first) = shared.rows.first() else {
        return Ok("no row equals one in the stored sample of training rows".into());
    };
    let (rows, hits) = (data.len() as f64, shared.rows.len() as f64);
    let (others, repeats) = (sample.others as f64, sample.repeats as f64);
    // Where rows do repeat by chance, a whole group may do so at once.
    let group_size = |rows: f64, units: f64| if repeats > 0.0 { rows / units } else { 1.0 };
    let clump = group_size(rows, data.units() as f64)
        .max(group_size(provenance.data.rows as f64, provenance.data.units as f64));
    let terms = (((hits + repeats) / clump) as u64).max(1);
    let least_share = bound::mean_lower(hits / (hits + repeats), terms, FALSE_REFUSAL);
    let expected = rows * repeats / others.max(1.0);
    let finding = format!(
        "{hits} rows equal one in the stored sample of training rows, where chance repeats \
         explain about {expected:.0}"
    );
    match least_share.is_ok_and(|share| share <= rows / (rows + others)) {
        true => Ok(finding),
        false => Err(format!(
            "{source} overlaps the training data: {finding} (the first is {})",
            data.place(first)
        )),
    }
}
