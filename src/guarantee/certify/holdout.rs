//! Hold-out certificates: one prediction for each row that nothing was fitted or chosen on.

use super::evidence::Evidence;
use super::observed::Observed;
use super::sequence::Sequence;
use super::sides::{MOST_SET_ASIDE, Sides};
use super::subgroups::SubgroupList;
use super::units::Strata;
use super::unproven::Attempt;
use super::{Terms, cut_off};
use crate::base::error::{Result, bail};
use crate::data::predict::BatchEngine;
use crate::data::{BoundRows, Dataset};
use crate::math::compute::Compute;
use crate::math::noise::{Purpose, Seed};
use crate::runtime::certificate::{Calibration, Certificate, DecisionRule, Inequality, headline};
use crate::runtime::format::ModelView;
use alloc::vec;
use alloc::vec::Vec;

/// Where groups' errors have more than this share of a coin's variance, betting gains nothing.
const COIN_LIKE: f64 = 0.8;

#[derive(Clone, Copy)]
pub(super) struct Holdout<'a> {
    pub model: &'a ModelView<'a>,
    pub sides: &'a Sides<'a>,
    pub terms: &'a Terms,
    /// Of the predictions' noise: see [`BoundRows::noise_seed`].
    pub seed: Seed,
    pub compute: &'a Compute,
}

impl Holdout<'_> {
    pub(super) fn certify(&self) -> Result<Evidence> {
        self.calibrate(&self.observe(&self.sides.counted, (self.seed, Purpose::Certify))?)
    }

    /// The scores of these rows, before any cut-off.
    pub(super) fn observe(&self, rows: &BoundRows, noise: (Seed, Purpose)) -> Result<Observed> {
        self.observe_rows((rows.dataset(), rows.indices()), &self.sides.subgroups, noise)
    }

    fn observe_rows(
        &self,
        rows: (&Dataset, &[u32]),
        subgroups: &SubgroupList,
        (seed, purpose): (Seed, Purpose),
    ) -> Result<Observed> {
        let mut model = *self.model;
        let kind = self.terms.claim().shape().rule;
        model.rule = kind.map(|kind| DecisionRule::open(kind, self.terms.positive));
        let engine = BatchEngine::with_purpose(model, seed, purpose).compute(self.compute);
        let strata = Strata::new(&model.outcome, rows.0, rows.1, subgroups);
        Observed::new(engine, self.terms.predictor, rows, strata)
    }

    /// The scores of some of the rows that are set aside, and the number of units that they form.
    fn pilot(&self) -> Result<(Observed, usize)> {
        let aside = self.sides.set_aside;
        let left_out = 1.0 - (MOST_SET_ASIDE as f64 / aside.units().max(1) as f64).min(1.0);
        let data = aside.split_off(left_out).0.selection().to_dataset()?;
        let rows: Vec<u32> = (0..data.len() as u32).collect();
        let noise = (self.seed, Purpose::Evaluate);
        Ok((self.observe_rows((&data, &rows), &SubgroupList::default(), noise)?, data.units()))
    }

    /// Whether betting should beat Chernoff's limit. It does unless the losses of the groups that
    /// are set aside are each near 0 or 1.
    fn favours_betting(&self, blank: &Certificate) -> Result<bool> {
        let aside = self.sides.set_aside;
        if aside.units() == 0 || aside.units() == aside.len() {
            return Ok(aside.units() == 0);
        }
        let ((pilot, units), mut moments) = (self.pilot()?, [0.0; 2]);
        let overall = Certificate { classes: 1, subgroups: 0, ..*blank };
        pilot.strata.each_unit(&overall, pilot.losses(blank.claim, &[0.0]), |_, _, loss| {
            moments = [moments[0] + loss, moments[1] + loss * loss];
        });
        let [mean, square] = moments.map(|sum| sum / units as f64);
        Ok(square - mean * mean <= COIN_LIKE * mean * (1.0 - mean))
    }

    /// Chooses the cut-offs, if the claim has any, and concludes.
    pub(super) fn calibrate(&self, observed: &Observed) -> Result<Evidence> {
        let mut blank = self.sides.blank;
        if blank.grouped && self.terms.requirement.is_none() && self.favours_betting(&blank)? {
            blank.inequality = Inequality::Betting;
        }
        let cut_offs = match self.terms.requirement {
            None => vec![0.0],
            Some(requirement) => {
                let attempt =
                    Attempt { requirement, outcome: &self.model.outcome, sides: self.sides };
                let cut_offs;
                (cut_offs, blank.share) = self.choose(observed, &attempt)?;
                cut_offs
            }
        };
        if blank.claim.shape().is_about_numbers {
            blank.half_width = cut_offs[0].abs();
        }
        blank.set_size = observed.set_size(&cut_offs);
        let mut certificates = observed.conclude(&blank, &cut_offs)?;
        if let Some(claim) = blank.claim.shape().companion {
            let mean = observed
                .strata
                .means(&blank.companion(claim, 0), observed.losses(claim, &cut_offs))[0];
            certificates.push(mean.conclude(blank.companion(claim, mean.units))?);
        }
        Ok(Evidence {
            certificates,
            class_errors: observed.class_errors(&blank, &cut_offs),
            cut_offs,
        })
    }

    /// The cut-offs, and the share of δ that they were tested with.
    fn choose(&self, observed: &Observed, attempt: &Attempt) -> Result<(Vec<f64>, f64)> {
        let blank = &self.sides.blank;
        if blank.claim.definition().calibration == Calibration::Sequence {
            let (pilot, units) = self.pilot()?;
            let scale = self.sides.counted.units() as f64 / units.max(1) as f64;
            let sequence = Sequence::new(&pilot, blank, scale)?;
            return match sequence.lowest(observed, blank)? {
                Some((threshold, share)) => Ok((vec![threshold], share)),
                None => attempt.refuse_model(&sequence.weakest(observed, blank)?),
            };
        }
        if let Some(cut_offs) = cut_off::boldest(observed, blank)? {
            return Ok((cut_offs, blank.share));
        } else if blank.claim.shape().is_about_numbers {
            bail!(Numeric, "the model's errors are too large for a finite interval");
        }
        // The counts suffice, so these are rows whose labels the model lacks.
        let safest = observed.conclude(blank, &[f64::MIN])?.into_iter();
        attempt.refuse_model(headline(safest).as_slice())
    }
}
