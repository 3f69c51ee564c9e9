//! The lowest threshold that meets a requirement on the rows that the threshold itself selects.
//!
//! Rows that are not counted fix the candidates, from the highest down, and mark a few as starts.
//! Each start brings an equal share of δ. A candidate is tested with all that has gathered since the
//! last failure, so a share is spent on at most one false candidate.

use super::cut_off::beside;
use super::observed::Observed;
use crate::base::error::Result;
use crate::math::{bound, real};
use crate::runtime::certificate::{Certificate, headline};
use alloc::vec::Vec;

/// Neighbouring candidates differ by at most these parts of the selected rows and of all rows.
const STEPS: [usize; 2] = [16, 100];
/// No more candidates than this are ever proposed.
pub(super) const MOST_CANDIDATES: usize = 256;
/// Each start selects at least twice the rows of the one before, and there are about so many.
const MOST_STARTS: f64 = 5.0;

pub(super) struct Sequence {
    /// Each threshold, and whether it is a start.
    candidates: Vec<(f64, bool)>,
}

impl Sequence {
    /// `scale` is the number of counted units for each unit of the `pilot`.
    pub(super) fn new(pilot: &Observed, blank: &Certificate, scale: f64) -> Result<Self> {
        let overall = Certificate { subgroups: 0, ..*blank };
        let selected = |&threshold: &f64| {
            let units =
                pilot.strata.means(&overall, pilot.losses(blank.claim, &[threshold]))[0].units;
            units as f64 * scale / blank.scopes() as f64
        };
        let thresholds = thresholds(pilot, blank);
        let most = thresholds.last().map_or(0.0, selected);
        // A start with fewer rows than this would fail without a single loss.
        let delta = blank.inequality_delta() / MOST_STARTS;
        let fewest = bound::rows_for_coverage(1.0 - blank.allowed_rate(), delta)? as f64;
        let ratio = real::exp(real::ln((most / fewest).max(1.0)) / MOST_STARTS).max(2.0);
        let mut next = fewest.min(most);
        let mark = |threshold: f64| {
            let units = selected(&threshold);
            let is_start = units >= next;
            next = if is_start { (units * ratio).max(1.0) } else { next };
            (threshold, is_start)
        };
        Ok(Self { candidates: thresholds.into_iter().map(mark).collect() })
    }

    /// The lowest threshold that passes, and the share of δ that it was tested with.
    pub(super) fn lowest(
        &self,
        observed: &Observed,
        blank: &Certificate,
    ) -> Result<Option<(f64, f64)>> {
        let (mut gathered, mut lowest) = (0, None);
        for &(threshold, is_start) in &self.candidates {
            gathered += usize::from(is_start);
            if gathered == 0 {
                continue;
            }
            let trial = blank.with_part_of_delta(gathered, self.starts());
            match observed
                .conclude(&trial, &[threshold])?
                .iter()
                .all(Certificate::meets_requirement)
            {
                true => lowest = Some((threshold, trial.share)),
                false => gathered = 0,
            }
        }
        Ok(lowest)
    }

    /// The weakest certificate at each tested threshold, with one start's share of δ.
    pub(super) fn weakest(
        &self,
        observed: &Observed,
        blank: &Certificate,
    ) -> Result<Vec<Certificate>> {
        let trial = Certificate { level: 0.0, ..blank.with_part_of_delta(1, self.starts()) };
        let weakest = |&(threshold, _): &(f64, bool)| {
            Ok(headline(observed.conclude(&trial, &[threshold])?.into_iter()).unwrap_or(trial))
        };
        let tested = self.candidates.iter().skip_while(|(_, is_start)| !is_start);
        tested.map(weakest).collect()
    }

    fn starts(&self) -> usize {
        self.candidates.iter().filter(|(_, is_start)| *is_start).count().max(1)
    }
}

/// Thresholds beside the pilot's scores, down to where too few of its rows could be right.
fn thresholds(pilot: &Observed, blank: &Certificate) -> Vec<f64> {
    let mut scores: Vec<f64> = pilot.cases.iter().map(|case| case.score).collect();
    scores.sort_unstable_by(|a, b| b.total_cmp(a));
    let loss = blank.claim.definition().loss;
    let right = pilot.cases.iter().filter(|&&case| loss(case, true) == Some(false)).count();
    // The pilot is a sample, so this is generous.
    let most = 1.5 * (right + 2) as f64 / (1.0 - blank.allowed_rate());
    let step = |rank: &usize| Some(rank + (rank / STEPS[0]).min(scores.len() / STEPS[1]).max(1));
    let ranks = core::iter::successors(Some(0), step).take_while(|&rank| rank as f64 <= most);
    let mut thresholds: Vec<f64> =
        ranks.map_while(|rank| scores.get(rank)).map(|&score| beside(score, blank)).collect();
    if most >= scores.len() as f64 {
        thresholds.push(f64::MIN);
    }
    thresholds.dedup();
    thresholds.drain(..thresholds.len().saturating_sub(MOST_CANDIDATES));
    thresholds
}
