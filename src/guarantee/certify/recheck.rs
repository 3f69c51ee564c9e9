//! A stored certificate, worked out and measured again.
//!
//! Only the terms of the claim are taken from the file. Its measured error cannot be recomputed
//! without noise, so it is tested.

use super::holdout::Holdout;
use super::observed::{Observed, stored_cut_offs};
use super::sequence::MOST_CANDIDATES;
use super::sides::Sides;
use super::subgroups::SubgroupList;
use super::units::{Mean, Strata};
use super::{Measurement, Provenance, Terms, gibbs, pac_bayes, rounding};
use crate::base::error::{Result, bail};
use crate::data::BoundRows;
use crate::math::bound;
use crate::math::compute::Compute;
use crate::math::noise::{Purpose, Seed};
use crate::runtime::certificate::{Calibration, Certificate, Inequality, Method};
use crate::runtime::format::ModelView;
use alloc::vec::Vec;

/// The chance that a true stored error is refuted, in total over the tries, classes and tests.
pub(crate) const FALSE_ALARM: f64 = 1e-9;
/// However many draws a file claims, no more terms than this are drawn unless the caller asks.
const MOST_TERMS: usize = 100_000_000;
/// Far above the share of predictions that the rounding of another instruction set or release
/// changes, and the relative amount by which it moves an interval's ends.
const ROUNDING: f64 = 1e-4;
/// Whatever rounding might explain, no bound passes that lies further below the replayed one. One
/// row of a small group weighs so much that an allowance for a few would excuse any edit.
pub(crate) const MOST_EXCUSED: f64 = 0.005;
/// A hold-out draws fresh noise for one unit in so many, so that verifying it takes less than twice
/// as long as certifying.
const UNITS_PER_SAMPLED: usize = 8;

pub(crate) struct Recheck<'a> {
    pub model: &'a ModelView<'a>,
    pub rows: &'a BoundRows<'a>,
    pub measurement: &'a Measurement,
    pub compute: &'a Compute,
}

/// What testing one certificate's stored error found.
pub(crate) struct Retest {
    /// The certificate that our own measurement gives.
    pub own: Certificate,
    /// A stored `empirical_error_upper` below this is refuted.
    pub floor: f64,
    pub refutation: Option<Refutation>,
}

pub(crate) enum Refutation {
    BelowFloor,
    /// The noise that measured a hold-out gives another error than the stored one.
    NotRepeated,
    /// Other rounding might give the stored error, but it lowers the bound by too much to trust.
    BeyondRounding,
    /// On the same rows, the stored noise gives the first error and fresh noise the second.
    LuckyNoise([f64; 2]),
    /// The groups' errors give a higher betting limit than the stored one.
    OtherLimit,
    /// The rows choose another cut-off, share of δ or inequality.
    OtherChoice,
}

impl Recheck<'_> {
    /// What certification would have written, had it measured the stored errors.
    pub(crate) fn rebuild(&self, first: &Certificate) -> Result<Vec<Certificate>> {
        let (model, (terms, sides)) = (self.model, self.terms_and_sides(first)?);
        if !sides.subgroups.matches(&SubgroupList::of(model)) {
            bail!(Model, "the model lists other subgroups than the rows give");
        }
        let mut blank = match terms.method {
            Method::PacBayes => pac_bayes::blank(model, &sides, &terms)?,
            Method::Holdout => sides.blank,
        };
        blank.trained_elsewhere = Provenance::of(model)?.is_trained_elsewhere();
        blank.is_noise_free = super::is_noise_free(model);
        // What follows depends on the model's outputs, so it is taken on trust until the retest.
        let is_sequence = blank.claim.definition().calibration == Calibration::Sequence;
        if blank.claim.shape().is_about_numbers {
            blank.half_width = first.half_width;
        } else if is_sequence {
            blank.share = first.share.min(blank.share);
        } else if blank.grouped && first.inequality == Inequality::Betting {
            blank.inequality = Inequality::Betting;
        }
        blank.set_size = first.set_size().unwrap_or(0.0);

        let strata = Strata::of(model, &sides.counted, &sides.subgroups);
        let labels = Observed::from_labels(strata, terms.positive);
        let count = |of: &Certificate| labels.strata.means(of, labels.losses(of.claim, &[0.0]));
        let counts = count(&blank);
        let rebuild = |stored: Certificate| {
            let (blank, rows) = if stored.is_companion {
                let rows = count(&stored)[0].units;
                (blank.companion(stored.claim, rows), rows)
            } else {
                let rows = if is_sequence { stored.rows } else { counts[stored.scope()].units };
                (blank.in_scope(stored.scope()), rows)
            };
            let Certificate { empirical_error, bound, .. } = stored;
            Ok(Certificate { rows, empirical_error, bound, ..blank }.concluded()?)
        };
        model.certificates().map(rebuild).collect()
    }

    fn terms_and_sides(&self, first: &Certificate) -> Result<(Terms, Sides<'_>)> {
        let positive = self.model.rule.and_then(|rule| rule.positive());
        let terms = Terms { positive: positive.unwrap_or(1), ..Terms::of(first) };
        terms.check()?;
        let are_new = self.measurement.new_rows.is_some();
        Ok((terms, Sides::new(self.rows, &terms, self.model.classes(), are_new)?))
    }

    /// Tests the errors of [rebuilt](Self::rebuild) certificates with the noise of `seed`.
    pub(crate) fn retest(
        &self,
        claimed: &[Certificate],
        seed: Seed,
        draws: Option<u32>,
    ) -> Result<Vec<Retest>> {
        match claimed[0].method {
            Method::PacBayes => self.retest_gibbs(claimed, seed, draws),
            Method::Holdout => self.retest_holdout(claimed, seed),
        }
    }

    /// Whether the measurement can be repeated bit for bit. Another release may round otherwise.
    pub(crate) fn is_exact(&self) -> bool {
        self.measurement.instructions.is_available()
            && self.measurement.release == Provenance::THIS_RELEASE
    }

    fn as_measured(&self) -> Compute {
        self.compute.on(self.measurement.instructions).unwrap_or_else(|| self.compute.clone())
    }

    /// A fresh upper limit would exceed an honest one half the time, so the stored one fails only
    /// if it lies below a fresh lower limit.
    fn retest_gibbs(
        &self,
        claimed: &[Certificate],
        seed: Seed,
        draws: Option<u32>,
    ) -> Result<Vec<Retest>> {
        let (model, (_, sides)) = (self.model, self.terms_and_sides(&claimed[0])?);
        let rows = &sides.counted;
        // A file must not be able to blunt the test by claiming few draws.
        let usual = claimed[0].draws.max(pac_bayes::default_draws(model, rows.len()));
        let draws = draws.unwrap_or(usual.min(most_draws(rows.len())));
        let errors = gibbs::errors(model, rows, draws, (seed, Purpose::Verify), self.compute)?;
        // With the stored noise, so that no seed makes an honest model fail it.
        rounding::check(model, rows, self.measurement.seed, self.as_measured().isa)?;
        let level = false_alarm_of_each(claimed);
        let retest = |(claimed, mean): (&Certificate, Mean)| {
            let terms = mean.units * u64::from(draws);
            let lower = mean.value().map(|error| bound::mean_lower(error, terms, level));
            let floor = lower.transpose()?.unwrap_or(1.0);
            Ok(Retest {
                own: mean.conclude(Certificate { draws, ..*claimed })?,
                floor,
                refutation: (claimed.empirical_error_upper < floor)
                    .then_some(Refutation::BelowFloor),
            })
        };
        let strata = Strata::of(model, rows, &sides.subgroups);
        claimed.iter().zip(strata.means(&claimed[0], |row| Some(errors[row]))).map(retest).collect()
    }

    /// One prediction a row is too noisy to expose a small edit, so the stored noise is replayed.
    /// Fresh noise, on a sample of the units, then tests that the stored noise is nothing special.
    fn retest_holdout(&self, claimed: &[Certificate], seed: Seed) -> Result<Vec<Retest>> {
        let (model, first) = (self.model, claimed[0]);
        let ((terms, sides), compute) = (&self.terms_and_sides(&first)?, &self.as_measured());
        let stored_noise = match model.format_version() {
            1 => self.measurement.seed,
            _ => self.rows.noise_seed(self.measurement.seed),
        };
        let holdout = Holdout { model, sides, terms, seed: stored_noise, compute };
        let replayed = holdout.observe(&sides.counted, (holdout.seed, Purpose::Certify))?;
        let sample = sides.counted.first(sides.counted.units().div_ceil(UNITS_PER_SAMPLED));
        let fresh = holdout.observe(&sample, (seed, Purpose::Verify))?;
        let half_width = first.half_width * if self.is_exact() { 1.0 } else { 1.0 + ROUNDING };
        let cut_offs = &stored_cut_offs(model, &Certificate { half_width, ..first });
        // Rounding, the stored noise and the fresh noise each get a third.
        let level = false_alarm_of_each(claimed) / 3.0;
        let chosen_level =
            if model.rule.is_some() { level / MOST_CANDIDATES as f64 } else { level };

        let mut retests = Vec::new();
        for of_claim in claimed.chunk_by(|a, b| a.claim == b.claim) {
            let (blank, losses) = (&of_claim[0], replayed.losses(of_claim[0].claim, cut_offs));
            let before = fresh.strata.means(blank, losses);
            let now = fresh.strata.means(blank, fresh.losses(blank.claim, cut_offs));
            for (claimed, own) in of_claim.iter().zip(replayed.conclude(blank, cut_offs)?) {
                let allowance = match self.is_exact() {
                    true => 0.0,
                    false => rounding_allowance(
                        replayed.strata.weights(claimed, |row| losses(row).is_some()),
                        level,
                    )?,
                };
                let refutation = match self.disagreement(claimed, &own, allowance) {
                    None => lucky_noise(before[own.scope()], now[own.scope()], chosen_level)?,
                    found => found,
                };
                retests.push(Retest {
                    own,
                    floor: (own.empirical_error - allowance).max(0.0),
                    refutation,
                });
            }
        }
        // Format 1 had no choices to repeat.
        if self.is_exact() && model.format_version() > 1 && (model.rule.is_some() || first.grouped)
        {
            let choices = |of: &Certificate| (of.inequality, of.share, of.set_size);
            let is_chosen = holdout.calibrate(&replayed).is_ok_and(|own| {
                choices(&own.certificates[0]) == choices(&first)
                    && (model.rule.is_none() || own.cut_offs == *cut_offs)
            });
            if !is_chosen {
                retests[0].refutation.get_or_insert(Refutation::OtherChoice);
            }
        }
        Ok(retests)
    }

    /// How a replayed certificate refutes the claimed one, if rounding can move its error so far.
    fn disagreement(
        &self,
        claimed: &Certificate,
        own: &Certificate,
        allowance: f64,
    ) -> Option<Refutation> {
        let is_repeated = match self.is_exact() {
            true => (own.rows, own.empirical_error) == (claimed.rows, claimed.empirical_error),
            false => {
                own.empirical_error - allowance <= claimed.empirical_error
                    && claimed.rows.saturating_sub(own.rows) as f64
                        <= 2.0 * allowance * own.rows as f64
            }
        };
        // Bets weigh some groups more than others, and logarithms differ between machines.
        let is_too_low = claimed.bound < own.bound * (1.0 - 1e-10) - 4.0 * allowance;
        match is_repeated {
            false => Some(Refutation::NotRepeated),
            true if claimed.inequality == Inequality::Betting && is_too_low => {
                Some(Refutation::OtherLimit)
            }
            true => {
                (claimed.bound < own.bound - MOST_EXCUSED).then_some(Refutation::BeyondRounding)
            }
        }
    }
}

fn false_alarm_of_each(claimed: &[Certificate]) -> f64 {
    FALSE_ALARM / (f64::from(claimed[0].tries) * claimed.len() as f64)
}

/// How far other rounding may move a mean of rows that have these `weights` in it.
fn rounding_allowance(mut weights: Vec<f64>, level: f64) -> Result<f64> {
    let (rows, mut changed) = (weights.len() as u64, 0);
    while changed < rows && bound::binomial_lower(changed + 1, rows, level)? <= ROUNDING {
        changed += 1;
    }
    weights.sort_unstable_by(f64::total_cmp);
    Ok(weights.iter().rev().take(changed as usize).sum())
}

pub(super) fn most_draws(rows: usize) -> u32 {
    (MOST_TERMS / rows).max(1) as u32
}

/// Both means estimate the same error, so their confidence limits must meet.
pub(super) fn lucky_noise(stored: Mean, fresh: Mean, level: f64) -> Result<Option<Refutation>> {
    let (Some(before), Some(now), units) = (stored.value(), fresh.value(), stored.units) else {
        return Ok(None);
    };
    // An interval's width was chosen on the stored noise. Misses only fall as it widens, so a
    // limit that holds at each of `units` levels of error holds at every width.
    let step = 1.0 / units as f64;
    let ceiling = bound::mean_upper((before + step).min(1.0), units, level * step)?;
    let is_lucky = ceiling < bound::mean_lower(now, fresh.units, level)?;
    Ok(is_lucky.then_some(Refutation::LuckyNoise([before, now])))
}
