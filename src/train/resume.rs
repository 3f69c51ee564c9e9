//! Going on with a saved model's posterior, on the rows that it was trained on.

use super::convert::stored_network;
use super::fitting::Prior;
use super::posterior_stage::PosteriorStage;
use super::prior_stage::PriorStage;
use super::trainer::Trainer;
use crate::base::error::{Result, bail};
use crate::base::message::Setting;
use crate::data::Dataset;
use crate::guarantee::certify::{Provenance, Terms};
use crate::learn::net::Network;
use crate::runtime::certificate::Method;
use crate::runtime::format::VERSION;
use crate::runtime::model::Model;

impl Trainer {
    /// Takes up a saved PAC-Bayes model where it stopped, on the `data` that it was trained on. Its
    /// prior stays, and its posterior goes on under this trainer's settings or in your own loop.
    ///
    /// The trainer must split and preprocess as the model's did. The old certificate counts as one
    /// more of the [`tries`](Self::tries), since you have seen it.
    ///
    /// ```
    /// use certinet::{Model, Trainer, data::Dataset};
    ///
    /// let rows: Vec<f32> = (0..2000).map(|i| (i as f32 * 12.9898).sin()).collect();
    /// let labels: Vec<bool> = rows.chunks(2).map(|row| row[0] > row[1]).collect();
    /// let data = Dataset::classification(&rows, 2, &labels)?;
    /// let trainer = Trainer::new().prior_fraction(0.0).draws(20);
    /// let first = trainer.clone().epochs(1).train(&data)?;
    ///
    /// let saved = Model::from_bytes(first.model.as_bytes())?;
    /// let second = trainer.epochs(20).resume(&saved, &data)?.train()?;
    /// assert!(second.certificate.bound() < first.certificate.bound());
    /// # Ok::<(), certinet::Error>(())
    /// ```
    pub fn resume<'d>(&self, model: &Model, data: &'d Dataset) -> Result<PosteriorStage<'d>> {
        let view = &model.view();
        let (provenance, contents) = (Provenance::of(view)?, view.contents());
        let Some(old) = view.certificate().filter(|old| old.method == Method::PacBayes) else {
            bail!(
                Model,
                "only a model with a PAC-Bayes certificate can go on learning from its own rows"
            );
        };
        if provenance.format != VERSION {
            bail!(
                Model,
                "the model is from the first release, whose rows were split in another way"
            );
        } else if provenance.is_quantized || self.quantize.is_some() {
            bail!(
                Settings,
                "a resumed model cannot have {}, which rounds the prior",
                Setting("quantize")
            );
        }
        let PriorStage { setup, mut plan, .. } = self.prior_stage(data)?;
        if plan.terms.method != Method::PacBayes {
            bail!(
                Settings,
                "the posterior learns from the bound's rows, so they can be no hold-out"
            );
        } else if setup.split.data_fingerprint() != provenance.data.fingerprint {
            bail!(Data, "{} is not the data that the model was trained on", data.source());
        } else if setup.split.fingerprint() != provenance.split_fingerprint {
            bail!(
                Settings,
                "the model was trained with {} {}, and a {} that set {} of {} aside; use the same",
                Setting("seed"),
                provenance.seed,
                Setting("prior_fraction"),
                provenance.prior_units,
                provenance.data.units
            );
        } else if setup.encoding.preprocess != contents.preprocess
            || setup.encoding.outcome != contents.outcome
        {
            bail!(
                Settings,
                "these settings give other features or classes than the model has; use those that trained it"
            );
        }
        plan.terms.tries = plan.terms.tries.max(old.tries.saturating_add(1));
        let prior = Prior {
            network: stored_network(view, &contents.prior)?,
            terms: plan.terms.expecting(Terms::of(&old).expected_error),
            likelihood: (view.likelihood, view.noise_deviation),
            grid: None,
            integers: None,
            provenance: Provenance { measurement: None, ..provenance },
            history: view.epochs(),
        };
        let mut stage = PosteriorStage::new(setup, plan, prior, true);
        stage.posterior = Network::try_from(model)?;
        stage.posterior.freeze_fixed_layers();
        Ok(stage)
    }
}
