//! A stored certificate, worked out and measured again.
//!
//! Only the terms of the claim are taken from the file. Its measured error cannot be recomputed
//! without noise, so it is tested.

use super::units::{self, Mean, Means};
use super::{Measurement, Provenance, Terms, gibbs, holdout, pac_bayes, rounding};
use crate::base::error::Result;
use crate::data::BoundRows;
use crate::math::bound;
use crate::math::compute::Compute;
use crate::math::noise::{Purpose, Seed};
use crate::runtime::certificate::{Certificate, Claim, Method};
use crate::runtime::format::ModelView;
use alloc::vec;
use alloc::vec::Vec;

/// The chance that a true stored error is refuted, in total over the tries, classes and tests.
pub(crate) const FALSE_ALARM: f64 = 1e-9;
/// However many draws a file claims, no more terms than this are drawn unless the caller asks.
const MOST_TERMS: usize = 100_000_000;
/// Far above the share of predictions that the rounding of another instruction set or release
/// changes, and the relative amount by which it moves an interval's ends.
const ROUNDING: f64 = 1e-4;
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
    /// On the same rows, the stored noise gives the first error and fresh noise the second.
    LuckyNoise([f64; 2]),
}

impl Recheck<'_> {
    /// What certification would have written, had it measured the stored errors.
    pub(crate) fn rebuild(&self, first: &Certificate) -> Result<Vec<Certificate>> {
        let (Self { model, rows, .. }, terms) = (self, Terms::of(first));
        terms.check()?;
        let mut blank = match terms.method {
            Method::PacBayes => pac_bayes::blank(model, rows, &terms)?,
            Method::Holdout => terms.blank(model.classes(), rows.dataset().has_groups()),
        };
        blank.from_new_rows = self.measurement.new_rows.is_some();
        if terms.coverage.is_some() {
            blank.half_width = first.half_width;
        }
        let counts = Means::new(model, rows, &vec![0.0; rows.len()]);
        let rebuild = |(stored, count): (Certificate, &Mean)| {
            let Certificate { class, empirical_error, .. } = stored;
            Ok(Certificate { class, rows: count.units, empirical_error, ..blank }.concluded()?)
        };
        model.certificates().zip(counts.for_claim(blank.claim)).map(rebuild).collect()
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
        let Self { model, rows, .. } = self;
        // A file must not be able to blunt the test by claiming few draws.
        let usual = claimed[0].draws.max(pac_bayes::default_draws(model, rows.len()));
        let draws = draws.unwrap_or(usual.min(most_draws(rows.len())));
        let errors = gibbs::errors(model, rows, draws, (seed, Purpose::Verify), self.compute)?;
        // With the stored noise, so that no seed makes an honest model fail it.
        rounding::check(model, rows, self.measurement.seed, self.as_measured().isa)?;
        let retest = |(claimed, mean): (&Certificate, &Mean)| {
            let (terms, level) = (mean.units * u64::from(draws), claimed.share_of(FALSE_ALARM));
            let lower = mean.value().map(|error| bound::mean_lower(error, terms, level));
            let floor = lower.transpose()?.unwrap_or(1.0);
            Ok(Retest {
                own: mean.conclude(Certificate { draws, ..*claimed })?,
                floor,
                refutation: (claimed.empirical_error_upper < floor)
                    .then_some(Refutation::BelowFloor),
            })
        };
        let means = Means::new(model, rows, &errors);
        claimed.iter().zip(means.for_claim(claimed[0].claim)).map(retest).collect()
    }

    /// One prediction a row is too noisy to expose a small edit, so the stored noise is replayed.
    /// Fresh noise, on a sample of the units, then tests that the stored noise is nothing special.
    fn retest_holdout(&self, claimed: &[Certificate], seed: Seed) -> Result<Vec<Retest>> {
        let (Self { model, rows, .. }, first) = (self, claimed[0]);
        let sample = rows.first(rows.units().div_ceil(UNITS_PER_SAMPLED));
        let reach = first.half_width * if self.is_exact() { 1.0 } else { 1.0 + ROUNDING };
        let losses = |rows, noise| -> Result<Vec<f64>> {
            let misses = holdout::misses(model, rows, first.predictor, noise, &self.as_measured())?;
            Ok(if first.claim == Claim::Coverage {
                holdout::outside(&misses, reach)
            } else {
                misses
            })
        };
        let replayed = losses(rows, (self.measurement.seed, Purpose::Certify))?;
        let means = [
            Means::new(model, rows, &replayed),
            Means::new(model, &sample, &replayed[..sample.len()]),
            Means::new(model, &sample, &losses(&sample, (seed, Purpose::Verify))?),
        ];
        let retest = |(class, claimed): (usize, &Certificate)| {
            let [all, stored, fresh] = means.each_ref().map(|of| of.for_claim(first.claim)[class]);
            // Rounding, the stored noise and the fresh noise each get a third.
            let level = claimed.share_of(FALSE_ALARM / 3.0);
            let own = all.conclude(*claimed)?;
            let floor =
                (own.empirical_error - self.rounding_allowance(claimed.class(), level)?).max(0.0);
            let is_repeated = match self.is_exact() {
                true => own.empirical_error == claimed.empirical_error,
                false => floor <= claimed.empirical_error,
            };
            let refutation = match is_repeated {
                true => lucky_noise(stored, fresh, level)?,
                false => Some(Refutation::NotRepeated),
            };
            Ok(Retest { own, floor, refutation })
        };
        claimed.iter().enumerate().map(retest).collect()
    }

    /// How far other rounding may move the mean error of one class, or of all rows.
    fn rounding_allowance(&self, class: Option<usize>, level: f64) -> Result<f64> {
        if self.is_exact() {
            return Ok(0.0);
        }
        let mut shares = units::shares(self.model, self.rows, class);
        let (rows, mut changed) = (shares.len() as u64, 0);
        while changed < rows && bound::binomial_lower(changed + 1, rows, level)? <= ROUNDING {
            changed += 1;
        }
        shares.sort_unstable_by(f64::total_cmp);
        Ok(shares.iter().rev().take(changed as usize).sum())
    }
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
    let is_lucky = ceiling < bound::mean_lower(now, units, level)?;
    Ok(is_lucky.then_some(Refutation::LuckyNoise([before, now])))
}
