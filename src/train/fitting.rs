//! Carrying out a plan: first the prior on its rows, then the posterior on the bound's.

use super::epoch_loop::EpochLoop;
use super::plan::Plan;
use super::prior_training::{PriorInputs, PriorTraining};
use super::progress::Watcher;
use super::tradeoff::Goal;
use super::{Epoch, Stage, Trainer, history, last_layer};
use crate::base::error::{Result, bail};
use crate::data::checks::Screening;
use crate::data::{BoundRows, Encoding, Identity, PriorRows, SeenRows};
use crate::guarantee::audit::Learnt;
use crate::guarantee::certify::{Provenance, Terms};
use crate::guarantee::integers;
use crate::learn::net::prior_grid::PriorFactors;
use crate::learn::net::{Grid, Network, Quantization};
use crate::learn::{Divergence, Examples};
use crate::math::compute::Compute;
use crate::runtime::certificate::Method;
use crate::runtime::format::{Contents, OutputMeaning, VERSION, tag};
use crate::runtime::integer::check_task;
use crate::runtime::model::Model;
use crate::runtime::preprocess::Preprocess;
use alloc::vec::Vec;

/// Digests of all the rows, which fitting copies into the model and cannot learn from.
pub(super) struct DataRecord {
    pub identity: Identity,
    pub seen: SeenRows,
    pub screening: Screening,
}

#[derive(Clone, Copy)]
pub(super) struct Fitting<'a> {
    pub plan: &'a Plan,
    pub encoding: &'a Encoding,
    pub record: &'a DataRecord,
    pub quantize: Option<Quantization>,
    pub seed: u64,
    pub compute: &'a Compute,
}

/// A network that has seen no row but the prior's.
pub(super) struct Prior {
    pub network: Network,
    /// The plan's terms, with what the prior's rows have settled.
    pub terms: Terms,
    /// What the outputs mean, and a Gaussian likelihood's deviation.
    pub likelihood: (OutputMeaning, f32),
    pub grid: Option<Grid>,
    /// The section of an integer model, or why there can be none.
    pub integers: Option<Result<Vec<u8>>>,
    pub provenance: Provenance,
    pub history: Vec<Epoch>,
}

impl Prior {
    fn has_learnt(&self) -> bool {
        self.provenance.training.is_some() || self.provenance.adaptation.is_some()
    }

    /// If the plan has a grid of priors, becomes the one that is nearest to `posterior`. The
    /// certificate pays for that.
    pub(super) fn choose_deviations(&mut self, plan: &Plan, posterior: &Network) {
        if self.has_learnt() || !plan.posterior.is_some_and(|own| own.chooses_deviations) {
            return;
        }
        // A resumed model's prior has its factors already, so this starts from the seed.
        let Provenance { seed, attempt, ref inits, .. } = self.provenance;
        let (nodes, seed) =
            (self.network.nodes.clone(), Provenance::seed_of_attempt(seed, attempt));
        let learns_spreads = self.network.variables.learns_spreads;
        self.network = Network::initialised(nodes, inits.clone(), learns_spreads, seed);
        let factors = PriorFactors::choose(&self.network, posterior);
        factors.apply(&mut self.network);
        self.provenance.prior_factors = Some(factors);
    }

    /// Where a posterior starts: the same weights, with the fixed layers kept from moving.
    pub(super) fn posterior(&self) -> Network {
        let mut posterior = self.network.clone();
        posterior.freeze_fixed_layers();
        posterior
    }
}

impl<'a> Fitting<'a> {
    pub(super) fn new(
        trainer: &'a Trainer,
        plan: &'a Plan,
        encoding: &'a Encoding,
        record: &'a DataRecord,
    ) -> Self {
        let quantize = trainer.quantize;
        Self { plan, encoding, record, quantize, seed: trainer.seed, compute: &trainer.compute }
    }

    /// The network as it starts, if the plan can train and certify it.
    pub(super) fn network(&self, attempt: u32) -> Result<Network> {
        let Plan { body, last, style, terms, .. } = self.plan;
        let seed = Provenance::seed_of_attempt(self.seed, attempt);
        let preprocess = Preprocess::parse(&self.encoding.preprocess)?;
        if self.is_integer() {
            check_task(&preprocess, self.encoding.options.regress)?;
        }
        let shape = preprocess.shape().into();
        let network = Network::styled(body, shape, *last, style, seed)?;
        terms.check_network(network.nodes.iter().copied())?;
        self.plan.schedules().try_for_each(|schedule| schedule.check(&network.nodes))?;
        Ok(network)
    }

    /// A hold-out's model, without its certificate.
    pub(super) fn fit(&self, rows: &PriorRows, watcher: &mut Watcher) -> Result<Model> {
        let prior = self.fit_prior(rows, watcher)?;
        self.model(&prior, &prior.network)
    }

    pub(super) fn fit_prior(&self, rows: &PriorRows, watcher: &mut Watcher) -> Result<Prior> {
        if self.encoding.split_fingerprint != rows.split_fingerprint() {
            bail!(Model, "the preprocessing was fitted under another split");
        }
        let seed = Provenance::seed_of_attempt(self.seed, watcher.attempt);
        let (mut learnt, mut history) = (Learnt::from(self.network(watcher.attempt)?), Vec::new());
        let mut training = PriorTraining::of(self.plan);
        if let Some(training) = &mut training {
            let inputs = PriorInputs { rows, encoding: self.encoding, seed, compute: self.compute };
            learnt = training.train(learnt.network, inputs, watcher, &mut history)?;
        }
        let training = training.map(PriorTraining::to_bytes);
        Ok(Prior { history, ..self.freeze(learnt, training, rows, watcher.attempt) })
    }

    /// Makes `network` the prior. `training` is the record of how it learnt from `rows`, if it did.
    pub(super) fn freeze(
        &self,
        Learnt { mut network, expected_error, likelihood }: Learnt,
        training: Option<Vec<u8>>,
        rows: &PriorRows,
        attempt: u32,
    ) -> Prior {
        let grid = self.quantize.map(|_| Grid::impose(&mut network, training.is_some()));
        let provenance = Provenance {
            format: VERSION,
            release: Provenance::THIS_RELEASE.into(),
            seed: self.seed,
            attempt,
            instructions: self.compute.instruction_set(),
            data: self.record.identity.clone(),
            seen: self.record.seen.clone(),
            screening: self.record.screening.clone(),
            new_rows_screening: Screening::default(),
            prior_units: rows.units() as u64,
            split_fingerprint: rows.split_fingerprint(),
            encoding: self.encoding.options.clone(),
            inits: network.inits.clone(),
            training,
            is_quantized: grid.is_some(),
            prior_factors: None,
            adaptation: None,
            measurement: None,
        };
        let prior = Prior {
            network,
            terms: self.plan.terms.expecting(expected_error),
            likelihood: likelihood.unwrap_or(self.plan.likelihood()),
            grid,
            integers: None,
            provenance,
            history: Vec::new(),
        };
        let section = || integers::section(&self.model(&prior, &prior.network)?.view(), rows);
        Prior { integers: self.is_integer().then(section), ..prior }
    }

    fn is_integer(&self) -> bool {
        self.quantize == Some(Quantization::Integer)
    }

    /// The model as it will ship, but for its certificate. A hold-out's is the prior as it stands.
    pub(super) fn fit_posterior(
        &self,
        prior: Prior,
        rows: &BoundRows,
        watcher: &mut Watcher,
    ) -> Result<Model> {
        let (start, starts_learnt) = (prior.posterior(), prior.has_learnt());
        self.fit_posterior_from(prior, (start, starts_learnt), rows, watcher)
    }

    /// The same from any weights. Those that have learnt already are kept if training does no better.
    pub(super) fn fit_posterior_from(
        &self,
        mut prior: Prior,
        (mut posterior, starts_learnt): (Network, bool),
        rows: &BoundRows,
        watcher: &mut Watcher,
    ) -> Result<Model> {
        if let Some(schedule) = self.plan.posterior.as_ref().filter(|_| !watcher.is_stopped) {
            let (Self { encoding, compute, .. }, terms) = (*self, prior.terms);
            let examples =
                &Examples::preprocessed(rows.selection(), encoding, terms.per_class, compute)?;
            let mut run = |from: &Network, start: Network, examples: &Examples| {
                let epochs = EpochLoop {
                    stage: Stage::Posterior,
                    schedule,
                    examples,
                    divergence: &Divergence::new(from)?.estimator(schedule.scheme),
                    starts_learnt,
                    goal: Goal {
                        units: examples.units(),
                        delta: terms.delta / f64::from(terms.tries),
                        inequality: terms.inequality,
                        expected_error: terms.expected_error,
                    },
                    seed: Provenance::seed_of_attempt(self.seed, watcher.attempt),
                    compute,
                };
                epochs.run(start, watcher, &mut prior.history)
            };
            posterior = if last_layer::is_all_that_moves(&posterior) {
                let (from, start) =
                    (last_layer::alone(&prior.network)?, last_layer::alone(&posterior)?);
                let last = run(&from, start, &last_layer::inputs(&posterior, examples, compute))?;
                last_layer::replaced(&posterior, &last)
            } else {
                run(&prior.network, posterior, examples)?
            };
            prior.choose_deviations(self.plan, &posterior);
        }
        self.model(&prior, &posterior)
    }

    pub(super) fn model(&self, prior: &Prior, posterior: &Network) -> Result<Model> {
        let (likelihood, noise_deviation) = prior.likelihood;
        let has_prior = self.plan.terms.method == Method::PacBayes;
        let stored = [posterior, &prior.network].map(|network| network.stored(prior.grid.as_ref()));
        let integers = prior.integers.clone().transpose()?;
        Model::from_contents(&Contents {
            preprocess: &self.encoding.preprocess,
            outcome: &self.encoding.outcome,
            likelihood,
            noise_deviation,
            nodes: posterior.nodes.clone(),
            posterior: stored[0].parameters(),
            prior: if has_prior { stored[1].parameters() } else { Vec::new() },
            certificates: Vec::new(),
            provenance: &prior.provenance.to_bytes(),
            history: &history::to_bytes(&prior.history),
            sections: integers.iter().map(|section| (tag::INTEGER, &section[..])).collect(),
        })
    }
}
