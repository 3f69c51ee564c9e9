//! Which rows may shape a claim, and which are counted for it.

use super::Terms;
use super::subgroups::SubgroupList;
use crate::base::error::Result;
use crate::data::{BoundRows, PriorRows};
use crate::runtime::certificate::{Calibration, Certificate};

/// Where a claim needs rows to shape it and training has left none, one new unit in so many does.
const UNITS_PER_SET_ASIDE: usize = 8;
/// More would not make the candidates for a cut-off any finer.
pub(super) const MOST_SET_ASIDE: usize = 4096;

pub(crate) struct Sides<'s> {
    /// The rows that may list subgroups, propose cut-offs and choose the inequality.
    pub set_aside: PriorRows<'s>,
    pub counted: BoundRows<'s>,
    pub subgroups: SubgroupList,
    /// A certificate on the terms, with no evidence in it yet.
    pub blank: Certificate,
}

impl<'s> Sides<'s> {
    pub(crate) fn new(
        rows: &BoundRows<'s>,
        terms: &Terms,
        classes: usize,
        are_new: bool,
    ) -> Result<Self> {
        let data = rows.dataset();
        let is_sequence = terms.claim().definition().calibration == Calibration::Sequence;
        // Given each row's subgroup, rows are still independent draws, so they may list their own.
        // Groups are not, since one may span several subgroups.
        let lists_aside = data.has_groups() && !data.subgroup_names().is_empty();
        let has_none = rows.set_aside(0).0.units() == 0;
        let more = if has_none && (is_sequence || lists_aside) {
            rows.units().div_ceil(UNITS_PER_SET_ASIDE).min(MOST_SET_ASIDE)
        } else {
            0
        };
        let (set_aside, counted) = rows.set_aside(more);
        let listing = match lists_aside || !has_none {
            true => set_aside.selection(),
            false => counted.selection(),
        };
        let subgroups = SubgroupList::new(data, listing.subgroups())?;
        let blank = terms.blank(classes, subgroups.len(), data.has_groups());
        Ok(Self {
            set_aside,
            counted,
            subgroups,
            blank: Certificate { from_new_rows: are_new, ..blank },
        })
    }
}
