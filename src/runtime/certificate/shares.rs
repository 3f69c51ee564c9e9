//! How one δ is divided among a model's certificates. Every share is rounded down.

use super::claim::Calibration;
use super::{Certificate, Claim};
use crate::math::bound::{divide_down, subtract_down};

/// What a requirement keeps of δ when it has a companion. The rows that decide a requirement are
/// the scarce ones, and a companion loses little by having the rest.
const REQUIREMENT_SHARE: f64 = 0.99;

impl Certificate {
    /// The same with a certificate for each of so many subgroups, and its share of δ set.
    ///
    /// Subgroups divide δ unless one cut-off must pass in them all.
    pub(crate) fn with_subgroups(self, subgroups: usize) -> Self {
        let share = match (self.claim.shape().companion, self.required()) {
            (Some(_), _) => REQUIREMENT_SHARE,
            (None, Some(_)) => 1.0,
            (None, None) => divide_down(1.0, subgroups.max(1) as f64),
        };
        Self { subgroups: subgroups as u32, share, ..self }
    }

    pub(crate) fn in_scope(&self, scope: usize) -> Self {
        Self { class: scope as u32 % self.classes, subgroup: scope as u32 / self.classes, ..*self }
    }

    pub(crate) fn with_part_of_delta(&self, parts: usize, of: usize) -> Self {
        let part = || divide_down((self.share * parts as f64).next_down(), of as f64);
        Self { share: if parts == of { self.share } else { part() }, ..*self }
    }

    /// The blank for this requirement's companion, over all subgroups, if it counts so many `units`.
    ///
    /// Where those units had a part in choosing the cut-off, its limit must hold at every cut-off:
    /// that is, at each number of losses.
    pub(crate) fn companion(&self, claim: Claim, units: u64) -> Self {
        let had_a_part =
            self.grouped || self.claim.definition().calibration == Calibration::Sequence;
        let limits = if had_a_part { units.max(1) } else { 1 };
        let share = divide_down(subtract_down(1.0, REQUIREMENT_SHARE), limits as f64);
        Self { claim, is_companion: true, level: 0.0, subgroup: 0, subgroups: 0, share, ..*self }
    }
}
