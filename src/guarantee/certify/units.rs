//! From the losses of rows to means over independent units, which are rows or whole groups.

use super::subgroups::SubgroupList;
use crate::base::error::Result;
use crate::data::{BoundRows, Dataset};
use crate::math::bound::{self, after_roundings};
use crate::runtime::certificate::{Certificate, Inequality};
use crate::runtime::format::ModelView;
use crate::runtime::preprocess::Outcome;
use alloc::vec;
use alloc::vec::Vec;

/// A mean of losses in `[0, 1]`, each from an independent unit.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Mean {
    pub total: f64,
    pub units: u64,
}

impl Mean {
    fn add(&mut self, loss: f64) {
        self.total += loss;
        self.units += 1;
    }

    pub(crate) fn value(self) -> Option<f64> {
        (self.units > 0).then(|| self.total / self.units as f64)
    }

    /// Completes `blank` with this mean as its evidence.
    pub(super) fn conclude(self, blank: Certificate) -> Result<Certificate> {
        let empirical_error = self.value().unwrap_or(1.0);
        Ok(Certificate { rows: self.units, empirical_error, ..blank }.concluded()?)
    }
}

/// The class of each of the bound's rows, if the model has it.
pub(super) fn classes(model: &ModelView, rows: &BoundRows) -> Vec<Option<usize>> {
    let class = |&row: &u32| model.outcome.class_of(rows.dataset().target(row as usize));
    rows.indices().iter().map(class).collect()
}

/// The class, the subgroup and the unit of each of some rows.
///
/// A certificate counts the rows of one scope: all rows, or those of a class, of a subgroup, or of
/// both. The methods take any one certificate of a claim, and answer for each of its scopes.
pub(crate) struct Strata {
    classes: Vec<Option<u16>>,
    class_count: usize,
    /// Empty if the claim has no subgroups.
    subgroups: Vec<Option<u16>>,
    /// Where each group ends, if there are any.
    group_ends: Option<Vec<u32>>,
}

impl Strata {
    /// `rows` must keep each group together.
    pub(crate) fn new(
        outcome: &Outcome,
        data: &Dataset,
        rows: &[u32],
        list: &SubgroupList,
    ) -> Self {
        let class = |row: usize| Some(outcome.class_of(data.target(row))? as u16);
        // In shuffled order, each row of a large table would wait for memory.
        let all: Vec<_> = match rows.len() > data.len() / 4 {
            true => (0..data.len()).map(class).collect(),
            false => Vec::new(),
        };
        let class =
            |&row: &u32| all.get(row as usize).map_or_else(|| class(row as usize), |it| *it);
        let ends = || data.unit_spans(rows).map(|span| span.end as u32).collect();
        Self {
            classes: rows.iter().map(class).collect(),
            class_count: outcome.classes(),
            subgroups: list.positions(data, rows),
            group_ends: data.has_groups().then(ends),
        }
    }

    pub(super) fn of(model: &ModelView, rows: &BoundRows, list: &SubgroupList) -> Self {
        Self::new(&model.outcome, rows.dataset(), rows.indices(), list)
    }

    pub(super) fn len(&self) -> usize {
        self.classes.len()
    }

    pub(super) fn class(&self, row: usize) -> Option<usize> {
        self.classes[row].map(usize::from)
    }

    /// The position among `claim`'s certificates of the one that counts this row.
    pub(super) fn scope(&self, claim: &Certificate, row: usize) -> Option<usize> {
        let class = if claim.classes > 1 { self.class(row)? } else { 0 };
        let subgroup = if claim.subgroups > 0 { self.subgroups[row]?.into() } else { 0_usize };
        Some(subgroup * claim.classes as usize + class)
    }

    /// Tells `visit` the scope, the last row and the mean loss of each unit in turn, once for each
    /// scope in which the unit has a row with a `loss`.
    pub(crate) fn each_unit(
        &self,
        claim: &Certificate,
        loss: impl Fn(usize) -> Option<f64>,
        mut visit: impl FnMut(usize, usize, f64),
    ) {
        let counted = |row| Some((self.scope(claim, row)?, loss(row)?));
        let Some(ends) = &self.group_ends else {
            let visit = |row| counted(row).into_iter().for_each(|own| visit(own.0, row, own.1));
            return (0..self.len()).for_each(visit);
        };
        let (mut within, mut start) = (vec![Mean::default(); claim.scopes()], 0);
        for end in ends.iter().map(|&end| end as usize) {
            (start..end).filter_map(counted).for_each(|(scope, loss)| within[scope].add(loss));
            for scope in (start..end).filter_map(|row| self.scope(claim, row)) {
                let mean = core::mem::take(&mut within[scope]).value();
                mean.into_iter().for_each(|loss| visit(scope, end - 1, loss));
            }
            start = end;
        }
    }

    pub(crate) fn means(
        &self,
        claim: &Certificate,
        loss: impl Fn(usize) -> Option<f64>,
    ) -> Vec<Mean> {
        let mut means = vec![Mean::default(); claim.scopes()];
        self.each_unit(claim, loss, |scope, _, loss| means[scope].add(loss));
        means
    }

    /// Completes `blank` once for each of its scopes.
    pub(super) fn conclude(
        &self,
        blank: &Certificate,
        loss: impl Fn(usize) -> Option<f64>,
    ) -> Result<Vec<Certificate>> {
        let mut sequences = vec![Vec::new(); blank.scopes()];
        if blank.inequality == Inequality::Betting {
            self.each_unit(blank, &loss, |scope, _, loss| sequences[scope].push(loss));
        }
        let conclude = |(scope, (mean, losses)): (usize, (Mean, Vec<f64>))| {
            let mut blank = blank.in_scope(scope);
            if !losses.is_empty() {
                // Each loss is a quotient. A gambler who stops early may end below the mean.
                let limit = bound::betting_upper(&losses, blank.inequality_delta())?;
                blank.bound = after_roundings(limit, 1).clamp(mean.value().unwrap_or(1.0), 1.0);
            }
            mean.conclude(blank)
        };
        self.means(blank, loss).into_iter().zip(sequences).enumerate().map(conclude).collect()
    }

    /// The mean loss of each class, which no certificate need be about.
    pub(super) fn class_means(
        &self,
        claim: &Certificate,
        loss: impl Fn(usize) -> Option<f64>,
    ) -> Vec<Option<f64>> {
        if self.class_count == 0 {
            return Vec::new();
        }
        let by_class = Certificate { classes: self.class_count as u32, subgroups: 0, ..*claim };
        self.means(&by_class, loss).into_iter().map(Mean::value).collect()
    }

    /// What each row that `claim` counts weighs in its mean over units.
    pub(super) fn weights(
        &self,
        claim: &Certificate,
        is_counted: impl Fn(usize) -> bool,
    ) -> Vec<f64> {
        let is_own = |row| is_counted(row) && self.scope(claim, row) == Some(claim.scope());
        let (mut sizes, mut start) = (Vec::new(), 0);
        self.each_unit(
            claim,
            |row| is_own(row).then_some(0.0),
            |_, last, _| {
                sizes.push((start..=last).filter(|&row| is_own(row)).count());
                start = last + 1;
            },
        );
        let of_unit = |&size| core::iter::repeat_n(1.0 / (size * sizes.len()) as f64, size);
        sizes.iter().flat_map(of_unit).collect()
    }
}
