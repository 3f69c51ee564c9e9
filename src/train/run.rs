//! A whole run: split the rows, fit the prior's side, train the posterior, certify.

use super::adaptation::adapt;
use super::progress::{Watcher, go_on};
use super::recipe::Outline;
use super::setup::Setup;
use super::tries::best_try;
use super::{Progress, Trained, Trainer};
use crate::base::error::Result;
use crate::data::{Copies, Dataset};
use crate::guarantee::certify::check_counts;
use crate::runtime::certificate::Method;
use crate::runtime::model::Model;
use core::ops::ControlFlow;

impl Trainer {
    /// Trains on `data` and certifies the result.
    ///
    /// # Errors
    ///
    /// If a setting is out of range or does not go with another, the rows cannot be learnt from as
    /// they are, training diverges, or the rows cannot prove a requirement.
    /// [`Error::kind`](crate::Error::kind) tells which.
    pub fn train(&self, data: &Dataset) -> Result<Trained> {
        self.train_with(data, go_on)
    }

    /// The same, telling `watch` of its progress many times a second. If `watch` breaks, training
    /// stops, and what there is gets certified.
    ///
    /// ```
    /// use certinet::{Trainer, data::Dataset};
    /// use std::ops::ControlFlow;
    ///
    /// let rows: Vec<f32> = (0..400).map(|i| (i as f32 * 12.9898).sin()).collect();
    /// let labels: Vec<bool> = rows.chunks(2).map(|row| row[0] > row[1]).collect();
    /// let data = Dataset::classification(&rows, 2, &labels)?;
    /// let trained = Trainer::new().draws(20).train_with(&data, |progress| match progress.epoch {
    ///     Some(epoch) if epoch.loss < 0.3 => ControlFlow::Break(()),
    ///     _ => ControlFlow::Continue(()),
    /// })?;
    /// assert!(trained.was_stopped);
    /// # Ok::<(), certinet::Error>(())
    /// ```
    pub fn train_with(
        &self,
        data: &Dataset,
        mut watch: impl FnMut(&Progress) -> ControlFlow<()>,
    ) -> Result<Trained> {
        let watcher = &mut Watcher::new(&mut watch);
        let trainer = self.resolved()?;
        if let Some(model) = &trainer.prior {
            return adapt(&trainer, model, data, watcher);
        }
        let setup = Setup::new(Outline::new(&trainer, data)?, data)?;
        let plan = setup.plan(watcher)?;
        check_counts(&setup.outcome()?, &setup.split.bound(), &plan.terms)?;
        let best = best_try(&setup, &plan, watcher, |watcher| {
            setup.fitting(&plan).fit_prior(&setup.split.prior(), watcher)
        })?;
        Trained::new(best, &setup, &plan, watcher.is_stopped)
    }

    /// Trains on every row, as a hold-out's model is trained on its share. No row is left to
    /// certify with, so the model has no certificate and no intervals.
    pub fn train_uncertified(&self, data: &Dataset) -> Result<Model> {
        let (trainer, mut unwatched) =
            (self.resolved()?.without_prior()?.method(Method::Holdout), go_on);
        // Copies can only make a certificate false.
        let trainer = trainer.copies(Copies::Keep);
        let mut outline = Outline::new(&trainer, data)?;
        outline.prior_units = data.units();
        let (setup, watcher) = (Setup::new(outline, data)?, &mut Watcher::new(&mut unwatched));
        setup.fitting(&setup.plan(watcher)?).fit(&setup.split.prior(), watcher)
    }
}
