//! Steps of Adam on `mean loss + KL/λ`, made of the public parts of [`learn`](crate::learn) alone.

use crate::base::error::Result;
use crate::learn::net::Network;
use crate::learn::{Adam, Divergence, Examples, KlTerm, Optimizer, Tape};
use crate::math::{Kernels, Tensor};
use alloc::vec::Vec;
use core::ops::Range;

/// A network in training.
pub(super) struct Descent<'a> {
    pub network: Network,
    divergence: &'a Divergence,
    examples: &'a Examples,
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
    /// `spread_rate` is the learning rate of the log spreads, as a multiple of the means'.
    pub(super) fn new(
        mut network: Network,
        divergence: &'a Divergence,
        examples: &'a Examples,
        spread_rate: f32,
        kernels: Kernels,
    ) -> Self {
        network.set_kernels(kernels);
        let (means, all) = (network.means().len(), network.parameters().len());
        let groups = network.groups().into_iter().map(|group| (group.range, group.rate_factor));
        let optimizers = groups
            .chain([(means..all, spread_rate)])
            .map(|(range, factor)| (range, factor, Adam::new().kernels(kernels)))
            .collect();
        Self { network, divergence, examples, optimizers, gradient: Tensor::zeros([all]) }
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
        let Self { network, gradient, optimizers, .. } = self;
        let loss = tape.gradient(network, self.examples, rows, gradient)?;
        let kl = self.divergence.add_gradient(network, kl_weight, gradient)?;
        network.update(|parameters| {
            optimizers.iter_mut().try_for_each(|(range, factor, adam)| {
                adam.step(&mut parameters[range.clone()], &gradient[range.clone()], rate * *factor)
            })
        })?;
        Ok(LossAndKl { loss, kl })
    }

    /// The mean loss of `rows` and the KL, as they stand.
    pub(super) fn evaluate(&mut self, tape: &mut Tape, rows: &[usize]) -> Result<LossAndKl> {
        let kl = self.divergence.add_gradient(&self.network, 0.0, &mut self.gradient)?;
        Ok(LossAndKl { loss: tape.value(&self.network, self.examples, rows)?, kl })
    }
}
