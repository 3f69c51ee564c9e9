//! The first half of a run, for a caller who trains with a loop of their own.

use super::convert::check_fit;
use super::fitting::Prior;
use super::plan::Plan;
use super::posterior_stage::PosteriorStage;
use super::progress::{Watcher, go_on};
use super::recipe::Outline;
use super::setup::Setup;
use super::{Trained, Trainer, record};
use crate::base::error::{Result, bail};
use crate::base::message::Setting;
use crate::data::Dataset;
use crate::guarantee::certify::check_counts;
use crate::learn::Examples;
use crate::learn::net::Network;
use crate::runtime::certificate::Method;

/// A run whose rows are split and whose prior is not yet frozen. It offers the prior's rows alone.
///
/// | Certificate | Steps |
/// |---|---|
/// | PAC-Bayes | [`train`](Self::train) the prior or [`freeze`](Self::freeze) your own, and go on with the [`PosteriorStage`] |
/// | Hold-out | Train a network on the [`examples`](Self::examples), and [`certify`](Self::certify) it |
///
/// Each step consumes the stage, so nothing that the bound's rows show can flow back into it. The
/// types cannot stop you from reading those rows in the data set yourself, which voids the
/// certificate. So does keeping the best of several runs, unless [`Trainer::tries`] pays for them.
///
/// ```
/// use certinet::estimator::PartialAggregate;
/// use certinet::learn::{Adam, Optimizer, StandardLoss, Tape};
/// use certinet::{Method, Trainer, data::Dataset};
///
/// let rows: Vec<f32> = (0..2000).map(|i| (i as f32 * 12.9898).sin()).collect();
/// let labels: Vec<bool> = rows.chunks(2).map(|row| row[0] > row[1]).collect();
/// let data = Dataset::classification(&rows, 2, &labels)?;
/// let stage = Trainer::new().method(Method::Holdout).prior_stage(&data)?;
///
/// let (mut network, examples) = (stage.network().clone(), stage.examples()?);
/// let mut tape = Tape::new(&network, PartialAggregate::new(), 1, StandardLoss::ZeroOne, 7)?;
/// let (mut adam, mut gradient) = (Adam::new(), network.parameters().to_vec());
/// let all = Vec::from_iter(0..examples.len());
/// for _ in 0..100 {
///     tape.gradient(&network, &examples, &all, &mut gradient)?;
///     network.update(|parameters| adam.step(parameters, &gradient, 0.05))?;
/// }
/// assert!(stage.certify(network)?.certificate.bound() < 0.1);
/// # Ok::<(), certinet::Error>(())
/// ```
#[must_use]
pub struct PriorStage<'d> {
    pub(super) setup: Setup<'d>,
    pub(super) plan: Plan,
    network: Network,
}

impl Trainer {
    /// Does all that comes before training: checks `data`, splits it, fits the preprocessing on the
    /// prior's rows, and settles what the recipe leaves to trials on them.
    pub fn prior_stage<'d>(&self, data: &'d Dataset) -> Result<PriorStage<'d>> {
        let setup = Setup::new(Outline::new(&self.resolved()?.without_prior()?, data)?, data)?;
        let plan = setup.plan(&mut Watcher::new(&mut go_on))?;
        check_counts(&setup.outcome()?, &setup.split.bound(), &plan.terms)?;
        let network = setup.fitting(&plan).network(0)?;
        Ok(PriorStage { setup, plan, network })
    }
}

impl<'d> PriorStage<'d> {
    /// The trainer's network, with the first weights that its seed gives.
    pub fn network(&self) -> &Network {
        &self.network
    }

    /// Preprocesses the prior's rows. A target is a class's index, or a standardised number.
    pub fn examples(&self) -> Result<Examples> {
        self.setup.examples(self.setup.split.prior().selection(), &self.plan)
    }

    /// Makes the prior as the trainer would, so that verification can make it again. With a
    /// [`prior_fraction`](Trainer::prior_fraction) of 0 it is the [network](Self::network) as it stands.
    pub fn train(self) -> Result<PosteriorStage<'d>> {
        self.check_has_posterior()?;
        let (fitting, rows) = (self.setup.fitting(&self.plan), self.setup.split.prior());
        let prior = fitting.fit_prior(&rows, &mut Watcher::new(&mut go_on))?;
        Ok(PosteriorStage::new(self.setup, self.plan, prior, false))
    }

    /// Makes `prior` the prior. It may have any layers that suit the features and the target.
    ///
    /// Verification cannot repeat your code, so it says that it has taken this prior on trust.
    ///
    /// Weights from a model that has seen any of these rows void the certificate. This refuses only
    /// one that had the very same rows; [`Trainer::prior`] looks for any overlap.
    pub fn freeze(self, prior: Network) -> Result<PosteriorStage<'d>> {
        self.check_has_posterior()?;
        let prior = self.adopt(prior)?;
        Ok(PosteriorStage::new(self.setup, self.plan, prior, true))
    }

    /// Certifies `network` as it stands, on the rows that it could not see.
    pub fn certify(self, network: Network) -> Result<Trained> {
        let prior = self.adopt(network)?;
        let stage = PosteriorStage::new(self.setup, self.plan, prior, true);
        let network = stage.posterior().clone();
        stage.certify(&network)
    }

    fn check_has_posterior(&self) -> Result<()> {
        if self.plan.terms.method == Method::Holdout {
            bail!(
                Settings,
                "nothing may train on a hold-out's rows; certify the network from this stage, or \
                 set {} to pac-bayes",
                Setting("method")
            );
        }
        Ok(())
    }

    fn adopt(&self, network: Network) -> Result<Prior> {
        let rows = &self.setup.split.prior();
        if rows.len() == 0 {
            bail!(
                Settings,
                "a prior that sees no rows must be the one that the seed gives; set {} above 0 to \
                 learn your own",
                Setting("prior_fraction")
            );
        }
        if network.learnt_from == Some(self.setup.split.data_fingerprint()) {
            bail!(
                Data,
                "the network is from a model that was trained on these rows, so the bound cannot \
                 count them; go on with `Trainer::resume`"
            );
        }
        check_fit(&network, &self.setup.preprocess()?, &self.setup.outcome()?)?;
        self.plan.terms.check_network(network.nodes.iter().copied())?;
        Ok(self.setup.fitting(&self.plan).freeze(
            network.into(),
            Some(record::by_caller()),
            rows,
            0,
        ))
    }
}

impl core::fmt::Debug for PriorStage<'_> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        let rows = self.setup.split.prior().len();
        f.debug_struct("PriorStage").field("rows", &rows).finish_non_exhaustive()
    }
}
