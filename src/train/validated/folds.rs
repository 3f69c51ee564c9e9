//! The prior's rows, cut into folds of whole units.

use crate::data::Selection;
use crate::learn::Examples;
use crate::train::calibration::Validated;
use crate::train::schedule::Schedule;
use alloc::vec::Vec;
use core::ops::Range;

/// A fold is a fifth of the units, or about so many rows if that is less. More would tell little more.
const MOST_ROWS: usize = 2000;

pub(super) struct Folds<'a> {
    pub examples: &'a Examples,
    /// They follow each other from row 0. The split has shuffled the units.
    pub spans: Vec<Range<usize>>,
    classes: usize,
}

impl<'a> Folds<'a> {
    /// At most five. With a single unit, the one fold is also what is learnt from.
    pub(super) fn new(
        rows: Selection,
        examples: &'a Examples,
        classes: usize,
        count: usize,
    ) -> Self {
        let mut ends = Vec::from([0]);
        ends.extend(rows.unit_spans().map(|span| span.end));
        let units = ends.len() - 1;
        let parts = (rows.len() / MOST_ROWS).max(5).min(units.max(1));
        let end = |part: usize| ends[(units as u64 * part as u64 / parts as u64) as usize];
        let spans = (0..count.min(parts)).map(|part| end(part)..end(part + 1)).collect();
        Self { examples, spans, classes }
    }

    /// The rows that a member learns from if it leaves these out.
    pub(super) fn others(&self, left_out: &Range<usize>) -> Vec<usize> {
        let is_all = left_out.len() == self.examples.len();
        (0..self.examples.len()).filter(|row| is_all || !left_out.contains(row)).collect()
    }

    /// The steps that each member takes at most. An epoch has as many rows as there are in all.
    pub(super) fn steps(&self, schedule: &Schedule) -> u64 {
        (schedule.epochs as u64).saturating_mul(self.examples.len().div_ceil(schedule.batch) as u64)
    }

    /// `sums` has the folds' rows in order, each from the member that left it out.
    pub(super) fn validated<'s>(&'s self, sums: &'s [f32]) -> Validated<'s> {
        let Self { examples, classes, .. } = *self;
        let rows = self.spans.last().map_or(0, |last| last.end);
        let (targets, weights) = (&examples.targets()[..rows], &examples.weights()[..rows]);
        Validated { sums, targets, weights, classes }
    }
}
