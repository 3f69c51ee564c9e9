//! A whole adaptation: check that the rows are new, fine-tune, train the posterior, certify.

use super::{networks, settings};
use crate::base::error::{Result, bail};
use crate::base::message::Setting;
use crate::base::warning::warning;
use crate::data::{Dataset, checks};
use crate::guarantee::audit::overlap;
use crate::guarantee::certify::{Adaptation, Provenance, check_counts};
use crate::runtime::model::Model;
use crate::train::plan::Plan;
use crate::train::prior_training::{PriorInputs, PriorTraining};
use crate::train::progress::Watcher;
use crate::train::recipe::Outline;
use crate::train::setup::Setup;
use crate::train::tries::best_try;
use crate::train::{Trained, Trainer};
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

pub(in crate::train) fn adapt(
    trainer: &Trainer,
    base: &Model,
    data: &Dataset,
    watcher: &mut Watcher,
) -> Result<Trained> {
    let view = &base.view();
    let mut network = networks::without_noise(base)?;
    let trainer = &settings::complete(trainer, view)?;
    let given = &*data.relabelled(&view.layout())?;
    checks::test_targets(given, &view.outcome)?;
    checks::targets_within(given, view.outcome.range())?;
    let (record, adaptation) = (Provenance::of(view)?, Adaptation::of(view)?);
    let data = &*record.seen.leave_out(given)?;
    let mut setup = Setup::new(Outline::new(trainer, data)?, data)?;
    overlap::check_groups(&record, data)?;
    // Copies would hide an overlap, so the rows are compared once any are dropped.
    if let Err(cause) = overlap::check(view, &record, setup.split.dataset()) {
        bail!(Data, "the bound cannot count rows that the {} has seen: {cause}", Setting("prior"));
    }
    if data.len() < given.len() {
        setup.warnings.push(warning!(
            SkippedRows,
            "{}: the {} was trained on {} of these rows, which are left out; the certificate is \
             about rows like the other {}",
            given.source(),
            Setting("prior"),
            given.len() - data.len(),
            data.len()
        ));
    }
    let certified_on = record.measurement.as_ref().and_then(|own| own.new_rows.as_ref());
    if certified_on.is_some_and(|rows| rows.fingerprint == setup.split.data_fingerprint()) {
        setup.warnings.push(warning!(
            SecondAttempt,
            "the {} was already certified on these rows, so this is a second attempt; to choose \
             between attempts, divide {} by their number",
            Setting("prior"),
            Setting("delta")
        ));
    }
    let plan = settings::plan(&setup, view)?;
    check_counts(&view.outcome, &setup.split.bound(), &plan.terms)?;
    let (fitting, rows) = (setup.fitting(&plan), &setup.split.prior());

    let (mut training, mut history) = (PriorTraining::of(&plan), Vec::new());
    plan.prior.map_or(Ok(()), |tuning| tuning.check(&network.nodes))?;
    if let Some(training) = &mut training {
        let (seed, compute) = (settings::tuning_seed(trainer.seed), &trainer.compute);
        let inputs = PriorInputs { rows, encoding: &setup.encoding, seed, compute };
        network = training.train(network, inputs, watcher, &mut history)?.network;
    }
    let best = best_try(&setup, &plan, watcher, |watcher| {
        let start = match &plan.posterior {
            Some(_) => networks::with_noise(&network, watcher.attempt, plan.terms.tries)?,
            None => network.clone().into(),
        };
        plan.posterior.map_or(Ok(()), |posterior| posterior.check(&start.network.nodes))?;
        let training = training.map(PriorTraining::to_bytes);
        let mut prior = fitting.freeze(start, training, rows, watcher.attempt);
        let seen = [&record, &prior.provenance].map(|own| own.seen.clone());
        prior.provenance.seen = seen.into_iter().collect();
        prior.provenance.adaptation = Some(adaptation);
        prior.history.clone_from(&history);
        Ok(prior)
    })?;
    let trained = Trained::new(best, &setup, &plan, watcher.is_stopped)?;
    Ok(Trained { summary: summary(&setup, &plan), ..trained })
}

fn summary(Setup { split, .. }: &Setup, plan: &Plan) -> String {
    let name = if split.dataset().has_groups() { "groups" } else { "rows" };
    let (aside, counted) = (split.prior().units(), split.bound().units());
    let tuning =
        plan.prior.map(|own| format!(", fine-tuned for {} epochs on {aside} {name}", own.epochs));
    let evidence = match plan.posterior {
        None => format!("{counted} held out"),
        Some(own) => format!(
            "its last layer's posterior from {} epochs on {counted} {name}, under the best of {} \
             prior deviations",
            own.epochs, plan.terms.tries
        ),
    };
    format!("an existing model{}; {evidence}", tuning.unwrap_or_default())
}
