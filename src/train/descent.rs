//! Steps of Adam on `mean loss + KL/λ`.

use super::schedule::Schedule;
use crate::base::error::Result;
use crate::learn::net::Network;
use crate::learn::{Adam, Divergence, Examples, KlTerm, Tape};
use crate::math::{Kernels, Tensor};
use alloc::borrow::Cow;
use alloc::vec::Vec;
use core::ops::Range;

/// A network in training.
pub(super) struct Descent<'a> {
    pub network: Network,
    divergence: Cow<'a, Divergence>,
    examples: &'a Examples,
    schedule: &'a Schedule,
    /// Each group of parameters, what its learning rate is multiplied by, and its optimiser.
    optimizers: Vec<(Range<usize>, f32, Adam)>,
    gradient: Tensor,
}

/// The two terms of the objective.
pub(super) struct LossAndKl {
    pub loss: f64,
    pub kl: f64,
}

impl<'a> Descent<'a> {
    pub(super) fn new(
        mut network: Network,
        divergence: &'a Divergence,
        examples: &'a Examples,
        schedule: &'a Schedule,
        kernels: Kernels,
    ) -> Self {
        network.set_kernels(kernels);
        let (means, all) = (network.means().len(), network.parameters().len());
        let groups =
            network.parameter_groups().into_iter().map(|group| (group.range, group.rate_factor));
        let optimizers = groups
            .chain([(means..all, schedule.spread_rate)])
            .map(|(range, factor)| (range, factor, Adam::new().kernels(kernels)))
            .collect();
        let divergence = Cow::Borrowed(divergence);
        Self { network, divergence, examples, schedule, optimizers, gradient: Tensor::zeros([all]) }
    }

    /// One step on `mean loss + kl_weight · KL` over the rows of a batch. It returns both terms as
    /// they were before the step.
    pub(super) fn step(
        &mut self,
        tape: &mut Tape,
        rows: &[usize],
        rate: f32,
        kl_weight: f32,
    ) -> Result<LossAndKl> {
        self.fit_prior_spreads();
        let Self { network, gradient, optimizers, .. } = self;
        let (means, decay) = (network.means().len(), self.schedule.decay);
        let loss = tape.gradient(network, self.examples, rows, gradient)?;
        let kl = self.divergence.add_gradient(network, kl_weight, gradient)?;
        network.update(|parameters| {
            optimizers.iter_mut().try_for_each(|(range, factor, adam)| {
                let (own, rate) = (&mut parameters[range.clone()], rate * *factor);
                let shrink = if range.start < means { rate * decay } else { 0.0 };
                adam.step_and_shrink(own, &gradient[range.clone()], [rate, shrink])
            })
        })?;
        Ok(LossAndKl { loss, kl })
    }

    /// Gives the prior the deviations that minimise the KL. They are rounded to the grid after training.
    fn fit_prior_spreads(&mut self) {
        if self.schedule.chooses_deviations {
            self.divergence.to_mut().fit_spreads(&self.network);
        }
    }

    /// The mean loss of `rows` and the KL, as they stand.
    pub(super) fn evaluate(&mut self, tape: &mut Tape, rows: &[usize]) -> Result<LossAndKl> {
        self.fit_prior_spreads();
        let kl = self.divergence.add_gradient(&self.network, 0.0, &mut self.gradient)?;
        Ok(LossAndKl { loss: tape.value(&self.network, self.examples, rows)?, kl })
    }
}
