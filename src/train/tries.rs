//! Several tries on one split, of which the best is kept and all are paid for.

use super::Stage;
use super::fitting::Prior;
use super::plan::Plan;
use super::progress::Watcher;
use super::setup::Setup;
use crate::base::error::{ErrorKind, Result, bail};
use crate::guarantee::certify::{Certified, Provenance, certify};

/// `prior_for` gives the prior of the watcher's try, and may read no row of the bound's.
pub(super) fn best_try(
    setup: &Setup,
    plan: &Plan,
    watcher: &mut Watcher,
    prior_for: impl Fn(&mut Watcher) -> Result<Prior>,
) -> Result<Certified> {
    let (fitting, split) = (setup.fitting(plan), &setup.split);
    let mut best: Option<Result<Certified>> = None;
    for attempt in 0..plan.terms.tries {
        watcher.attempt = attempt;
        let prior = prior_for(watcher)?;
        // An earlier try has shown the bound's rows, so when this prior stopped may depend on them.
        if watcher.is_stopped && attempt > 0 {
            break;
        }
        let terms = &prior.terms.clone();
        let model = fitting.fit_posterior(prior, &split.bound(), watcher)?;
        watcher.report(Stage::Certificate, [0, 1], None);
        let seed = Provenance::seed_of_attempt(fitting.seed, attempt);
        let certified = match certify(&model, &split.bound(), terms, seed, fitting.compute) {
            // Another try may yet prove the requirement.
            Err(error) if error.kind() != ErrorKind::Unproven => return Err(error),
            certified => certified,
        };
        if best.as_ref().is_none_or(|best| cost(&certified) < cost(best)) {
            best = Some(certified);
        }
        watcher.report(Stage::Certificate, [1, 1], None);
        if watcher.is_stopped {
            break;
        }
    }
    let Some(best) = best else { bail!(Settings, "the number of tries must be at least 1") };
    best
}

fn cost(result: &Result<Certified>) -> f64 {
    result.as_ref().map_or(f64::INFINITY, Certified::cost)
}
