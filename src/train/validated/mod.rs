//! Networks without noise, stopped, chosen and calibrated by cross-validation on the prior's rows.
//!
//! Each candidate is trained once for each fold that it leaves out. The folds' rows choose the step
//! to stop at, the candidates' weights in the blend, and the factor that calibrates its logits.

mod assembly;
mod blend;
mod candidates;
mod folds;
mod member;
mod trial;
mod validation;

use super::calibration::{Fit, Validated};
use super::prior_inputs::PriorInputs;
use super::progress::WORK_BETWEEN_REPORTS;
use super::progress::Watcher;
use super::schedule::Schedule;
use super::{Epoch, Stage, retyping};
use crate::base::error::Result;
use crate::guarantee::audit::Learnt;
use crate::learn::Examples;
use crate::learn::net::Network;
use crate::math::real;
use crate::runtime::format::OutputMeaning;
use crate::runtime::preprocess::{Outcome, Preprocess};
use alloc::vec::Vec;
pub(super) use candidates::{dense_weights, ramps, schedule};
use folds::Folds;
use trial::Trial;
pub(super) use validation::Validation;

/// How often, at most, a run is validated.
const CHECKS: usize = 25;
/// The deviation of a PAC-Bayes prior's last layer, as a share of the length of a unit's weights.
/// It changes hardly an answer.
const DEVIATION: f64 = 0.004;

impl Validation {
    /// `given` has the layers, or at least the inputs and the outputs.
    pub(super) fn train(
        self,
        (schedule, per_class): (&Schedule, bool),
        given: &Network,
        PriorInputs { rows, encoding, seed, compute }: PriorInputs,
        (watcher, history): (&mut Watcher, &mut Vec<Epoch>),
    ) -> Result<Learnt> {
        let classes = Outcome::parse(&encoding.outcome)?.classes();
        let examples = &Examples::preprocessed(rows.selection(), encoding, per_class, compute)?;
        let preprocess = &Preprocess::parse(&encoding.preprocess)?;
        let lineup = candidates::lineup(self, given, preprocess, examples.len())?;
        let folds = &Folds::new(rows.selection(), examples, classes, lineup.folds);
        let trial = |(index, candidate)| {
            Trial::new(candidate, (folds, lineup.is_blended), schedule, seed.derive(index), compute)
        };
        let mut trials = (0..).zip(&lineup.candidates).map(trial).collect::<Result<Vec<_>>>()?;

        let steps = folds.steps(schedule);
        let work = trials.iter().map(Trial::work).sum::<usize>();
        let (checks, mut done, mut latest) = (schedule.epochs.min(CHECKS) as u64, 0, None);
        watcher.report(Stage::Prior, [0, steps], latest);
        for due in (1..=checks).map(|check| steps * check / checks) {
            while done < due && !watcher.is_stopped && trials.iter().any(Trial::goes_on) {
                done = due.min(done + (WORK_BETWEEN_REPORTS / work).max(1) as u64);
                trial::advance(&mut trials, done, compute)?;
                if done == due {
                    let loss = trials.iter_mut().map(Trial::check).fold(f32::MAX, f32::min);
                    let (stage, kl, lambda, bound) = (Stage::Prior, 0.0, 0.0, None);
                    latest = Some(Epoch { stage, loss, kl, lambda, bound });
                    history.extend(latest);
                }
                watcher.report(Stage::Prior, [done, steps], latest);
            }
        }

        let results: Vec<_> = trials.into_iter().map(Trial::finish).collect();
        let (shares, sums) = blend::choose(&results, folds, lineup.is_blended);
        let validated = folds.validated(&sums);
        let fit = validated.fit(1.0);
        let network = assembly::join(&results, &shares, fit.factor)?;
        self.conclude(network, (validated, fit), per_class)
    }

    /// What was learnt, given a calibrated `network` and how it did on rows that it never saw.
    pub(super) fn conclude(
        self,
        network: Network,
        (validated, fit): (Validated, Fit),
        per_class: bool,
    ) -> Result<Learnt> {
        let classes = validated.classes;
        Ok(Learnt {
            network: match self.is_prior {
                true => retyping::with_gaussian_head(&network, DEVIATION)?,
                false => network,
            },
            expected_error: (classes > 0).then(|| validated.expected_error(per_class)),
            likelihood: Some(match classes {
                0 => (OutputMeaning::Gaussian, real::sqrt(fit.squared_error) as f32),
                _ => (OutputMeaning::Softmax, 1.0),
            }),
        })
    }
}
