//! Whether rows that are said to be new were among a model's training rows.

use super::Finding;
use crate::base::error::{Result, bail};
use crate::base::message::Setting;
use crate::data::{Dataset, SharedRows};
use crate::guarantee::certify::Provenance;
use crate::runtime::format::ModelView;
use alloc::{format, string::String};

/// Also refuses rows that are new, but from groups that are not. `data` has the model's columns.
///
/// It never picks out the new rows: some would match by chance, and the rest be no fair sample.
pub(crate) fn check(model: &ModelView, provenance: &Provenance, data: &Dataset) -> Finding {
    let shared = provenance.seen.shared_with(data, model);
    if provenance.data.is_grouped && !data.has_groups() {
        return Err(lacks_groups(data));
    }
    let finding = check_rows(data, &shared)?;
    match shared.known_group {
        None => Ok(finding),
        Some(row) => Err(format!(
            "{}: the training data had a group of this name; leave such groups out or, if they \
             only share a name, rename them",
            data.place(row)
        )),
    }
}

/// Rows that are to be certified need groups if any of the model's earlier rows had them.
pub(crate) fn check_groups(provenance: &Provenance, data: &Dataset) -> Result<()> {
    if (provenance.data.is_grouped || provenance.certified_rows().is_grouped) && !data.has_groups()
    {
        bail!(Data, "{}; name their column with {}", lacks_groups(data), Setting("group"));
    }
    Ok(())
}

fn lacks_groups(data: &Dataset) -> String {
    format!("the model's rows came in groups, so {} needs its groups too", data.source())
}

pub(super) fn check_rows(data: &Dataset, shared: &SharedRows) -> Finding {
    let (source, SharedRows { rows, expected, .. }) = (data.source(), shared);
    if shared.has_same_rows {
        return Err(format!("{source} holds the very rows that the model was trained on"));
    }
    let (Some(&first), Some(&last)) = (rows.first(), rows.last()) else {
        return Ok("no row matches the stored digests of the training rows".into());
    };
    let finding = format!(
        "{} rows match the stored digests of the training rows, where chance repeats explain \
         about {expected:.0}",
        rows.len()
    );
    match shared.is_beyond_chance {
        false => Ok(finding),
        true => Err(format!(
            "{source} overlaps the training data: {finding} (the first is {}, and the last {}); \
             give only rows that were gathered apart from those",
            data.place(first),
            data.place(last)
        )),
    }
}
