//! The second half of a run, for a caller who trains with a loop of their own.

use super::Trained;
use super::convert::check_fit;
use super::fitting::Prior;
use super::plan::Plan;
use super::progress::{Watcher, go_on};
use super::setup::Setup;
use crate::base::error::{Result, bail};
use crate::guarantee::certify::{Provenance, Terms, certify};
use crate::learn::Examples;
use crate::learn::net::Network;
use crate::runtime::model::Model;
use alloc::format;

/// A PAC-Bayes run whose prior is frozen, so that a posterior may learn from the bound's rows.
///
/// The bound holds for all posteriors at once. So train in any way, look at any figure, and keep
/// the weights that you like best: the KL divergence from the prior pays for it all. A
/// [`PriorStage`](crate::PriorStage) or [`Trainer::resume`](crate::Trainer::resume) gives one.
///
/// ```
/// use certinet::{Trainer, data::Dataset};
///
/// let rows: Vec<f32> = (0..2000).map(|i| (i as f32 * 12.9898).sin()).collect();
/// let labels: Vec<bool> = rows.chunks(2).map(|row| row[0] > row[1]).collect();
/// let data = Dataset::classification(&rows, 2, &labels)?;
/// let stage = Trainer::new().epochs(5).draws(20).prior_stage(&data)?.train()?;
/// assert_eq!(stage.examples()?.units(), 400);
///
/// // The last layer's bias moves by two of its deviations, which costs 2²/2 nats.
/// let mut posterior = stage.posterior().clone();
/// let bias = posterior.means().len() - 1;
/// posterior.means_mut()[bias] += 2.0 * stage.prior().spreads()[bias];
/// let kl = stage.certify(&posterior)?.certificate.kl().unwrap();
/// assert!((kl - 2.0).abs() < 1e-3);
/// # Ok::<(), certinet::Error>(())
/// ```
#[must_use]
pub struct PosteriorStage<'d> {
    setup: Setup<'d>,
    plan: Plan,
    prior: Prior,
    pub(super) posterior: Network,
    /// Whether the prior is from anywhere but this trainer's recipe, in this run.
    is_prior_given: bool,
}

impl<'d> PosteriorStage<'d> {
    pub(super) fn new(setup: Setup<'d>, plan: Plan, prior: Prior, is_prior_given: bool) -> Self {
        Self { setup, plan, posterior: prior.posterior(), prior, is_prior_given }
    }

    /// The frozen prior, as the model file will hold it.
    pub fn prior(&self) -> &Network {
        &self.prior.network
    }

    /// Where the posterior starts: at the prior, or where a resumed model stopped.
    pub fn posterior(&self) -> &Network {
        &self.posterior
    }

    /// Preprocesses the bound's rows. A target is a class's index.
    pub fn examples(&self) -> Result<Examples> {
        self.setup.examples(self.setup.split.bound().selection(), &self.plan)
    }

    /// Trains the [posterior](Self::posterior) as the trainer would, and certifies it.
    pub fn train(self) -> Result<Trained> {
        let Self { setup, plan, prior, posterior, is_prior_given } = self;
        let (attempt, terms) = (prior.provenance.attempt, prior.terms);
        let start = (posterior, is_prior_given || prior.provenance.training.is_some());
        let mut unwatched = go_on;
        let watcher = &mut Watcher::new(&mut unwatched);
        watcher.attempt = attempt;
        let model =
            setup.fitting(&plan).fit_posterior_from(prior, start, &setup.split.bound(), watcher)?;
        let mut trained = conclude(&model, &setup, &plan, (attempt, &terms))?;
        if let Some(schedule) = plan.posterior.filter(|_| is_prior_given) {
            let (epochs, objective) = (schedule.epochs, schedule.objective);
            trained.summary =
                format!("a given prior; posterior from {objective}, epochs: {epochs}");
        }
        Ok(trained)
    }

    /// Certifies `posterior`, which must have the prior's layers. Its fixed layers, if it has any,
    /// must not have moved.
    pub fn certify(self, posterior: &Network) -> Result<Trained> {
        let Self { ref setup, ref plan, mut prior, .. } = self;
        if posterior.nodes != prior.network.nodes {
            bail!(Settings, "the prior and the posterior have different layers");
        }
        check_fit(posterior, &setup.preprocess()?, &setup.outcome()?)?;
        prior.choose_deviations(plan, posterior);
        let model = setup.fitting(plan).model(&prior, posterior)?;
        let summary =
            format!("the caller's own training of {} weights and biases", posterior.means().len());
        Ok(Trained {
            summary,
            ..conclude(&model, setup, plan, (prior.provenance.attempt, &prior.terms))?
        })
    }
}

fn conclude(
    model: &Model,
    setup: &Setup,
    plan: &Plan,
    (attempt, terms): (u32, &Terms),
) -> Result<Trained> {
    let trainer = &setup.outline.trainer;
    let seed = Provenance::seed_of_attempt(trainer.seed, attempt);
    let certified = certify(model, &setup.split.bound(), terms, seed, &trainer.compute)?;
    Trained::new(certified, setup, plan, false)
}

impl core::fmt::Debug for PosteriorStage<'_> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        let rows = self.setup.split.bound().len();
        f.debug_struct("PosteriorStage").field("rows", &rows).finish_non_exhaustive()
    }
}
