//! Why rows cannot prove a requirement: what they could prove, and how many it would take.

use super::observed::Observed;
use super::requirement::Requirement;
use super::sides::Sides;
use super::units::{Mean, Strata};
use crate::base::error::{Result, bail};
use crate::base::message::{Message, Setting, message};
use crate::data::quoted;
use crate::math::{bound, real};
use crate::runtime::certificate::{Calibration, Certificate};
use crate::runtime::preprocess::Outcome;
use alloc::format;
use alloc::string::String;

/// No advice is given that takes more units than this.
const MOST_UNITS: u64 = 1 << 40;

/// A requirement, and the rows that are to prove it.
pub(super) struct Attempt<'a> {
    pub requirement: Requirement,
    pub outcome: &'a Outcome<'a>,
    pub sides: &'a Sides<'a>,
}

impl Attempt<'_> {
    /// Fails if even a model that is never wrong would fail. It reads the labels, but only to refuse.
    pub(super) fn check_counts(&self, positive: usize) -> Result<()> {
        let (Sides { counted, subgroups, .. }, blank) = (self.sides, self.sides.blank);
        let strata = Strata::new(self.outcome, counted.dataset(), counted.indices(), subgroups);
        let perfect = Observed::from_labels(strata, positive);
        let definition = blank.claim.definition();
        let passes_all = definition.calibration != Calibration::Lowest;
        let is_right =
            |row: usize| (definition.loss)(perfect.cases[row], passes_all) == Some(false);
        let means = perfect.strata.means(&blank, |row| is_right(row).then_some(0.0));
        let fewest = means.into_iter().enumerate().min_by_key(|(_, mean)| mean.units);
        let (scope, mean) = fewest.unwrap_or_default();
        let best = mean.conclude(blank.in_scope(scope))?;
        if best.meets_requirement() {
            return Ok(());
        }
        let (units, there_are) = (best.units_name(), best.rows);
        let Some(needed) = self.units_needed(&best, 0.0) else {
            return self.refuse(message!("it takes more {units} than any file has"));
        };
        if blank.claim.shape().is_about_numbers && blank.subgroups == 0 {
            bail!(
                Data,
                "intervals that cover {} of new rows need at least {needed} held-out {units}, and \
                 there are {there_are}; supply more, or ask for less coverage",
                blank.level,
            );
        }
        let (rows, scope) =
            (definition.wording.rows.trim_end_matches(" of this class"), self.scope(&best));
        let rows = if blank.grouped && !rows.is_empty() {
            format!(" with rows{rows}")
        } else {
            rows.into()
        };
        self.refuse(message!(
            "it takes at least {needed} held-out {units}{rows}{scope}, and there {} {there_are}. {}{}",
            if definition.calibration == Calibration::Sequence { "can only be" } else { "are" },
            self.provable(&best, "At best they prove"),
            self.advice(&best, needed),
        ))
    }

    /// Refuses, given what the model achieved at each cut-off that was `tried`.
    pub(super) fn refuse_model<T>(&self, tried: &[Certificate]) -> Result<T> {
        let nearest = tried.iter().min_by(|a, b| a.bound.total_cmp(&b.bound));
        let nearest = nearest.unwrap_or(&self.sides.blank);
        let (Certificate { rows, empirical_error: rate, .. }, units) =
            (*nearest, nearest.units_name());
        let (scope, loss) = (self.scope(nearest), nearest.claim.loss_name());
        // The rows that a cut-off needs fall as its evidence against the allowed rate grows.
        let allowed = self.sides.blank.allowed_rate();
        let evidence = |own: &&Certificate| {
            own.rows as f64 * bound::kl(own.empirical_error, allowed).unwrap_or(0.0)
        };
        let hopeful = tried.iter().filter(|own| own.rows > 0 && own.empirical_error < allowed);
        let cheapest = hopeful.max_by(|a, b| evidence(a).total_cmp(&evidence(b)));
        let advice = cheapest
            .and_then(|own| Some(self.advice(own, self.units_needed(own, own.empirical_error)?)));
        let advice =
            advice.unwrap_or("More rows alone would not do: it takes a better model".into());
        self.refuse(message!(
            "at its best cut-off the model has {:.2} % {loss} in {rows} held-out {units}{scope}. {}{advice}. \
             Asking again of the same rows is a second attempt, so divide {} by the number of attempts",
            100.0 * rate,
            self.provable(nearest, "That proves about"),
            Setting("delta"),
        ))
    }

    fn refuse<T>(&self, cause: Message) -> Result<T> {
        let Requirement { level, .. } = self.requirement;
        bail!(Unproven, "{} {level} cannot be proved: {cause}", self.requirement.setting())
    }

    /// A sentence with the level that `evidence` proves, rounded the safe way.
    fn provable(&self, evidence: &Certificate, opening: &str) -> Message {
        let steps = real::ceil(evidence.bound * 1e4);
        let states_rest = evidence.claim.definition().wording.states_rest;
        let level = if states_rest { 1e4 - steps } else { steps } / 1e4;
        match steps < 1e4 {
            true => message!("{opening} {} {level}. ", self.requirement.setting()),
            false => "".into(),
        }
    }

    fn advice(&self, evidence: &Certificate, needed: u64) -> Message {
        let (all, units) = (self.sides.counted.dataset().units(), evidence.units_name());
        if evidence.rows == 0 {
            return message!("Supply such {units}");
        }
        let wanted = real::ceil(all as f64 * needed as f64 / evidence.rows as f64);
        let other = match evidence.from_new_rows {
            true => "".into(),
            false => message!(", or a lower {}", Setting("prior_fraction")),
        };
        message!("It would take about {wanted} {units} in all, in place of {all}{other}")
    }

    /// About the fewest units that meet the requirement with this `rate` of losses among them.
    fn units_needed(&self, evidence: &Certificate, rate: f64) -> Option<u64> {
        let required = Certificate { level: self.requirement.level, ..*evidence };
        let suffice = |units: u64| {
            let mean = Mean { total: real::ceil(rate * units as f64), units };
            mean.conclude(required).is_ok_and(|certificate| certificate.meets_requirement())
        };
        if rate >= required.allowed_rate() {
            return None;
        }
        let doubled = core::iter::successors(Some(evidence.rows + 1), |units| Some(2 * units));
        let enough =
            doubled.take_while(|&units| units <= MOST_UNITS).find(|&units| suffice(units))?;
        Some(bound::furthest_count(enough, evidence.rows, suffice))
    }

    fn scope(&self, certificate: &Certificate) -> String {
        let class = certificate.class().and_then(|class| self.outcome.label(class));
        let subgroup = certificate.subgroup().and_then(|at| self.sides.subgroups.name(at));
        let class = class.map(|label| format!(" of class {}", quoted(label)));
        let subgroup = subgroup.map(|name| format!(" in subgroup {}", quoted(name)));
        class.into_iter().chain(subgroup).collect()
    }
}
