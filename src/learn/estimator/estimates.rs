//! An estimator at work on one network.

use crate::base::error::{Result, bail};
use crate::learn::net::Network;
use crate::learn::tape::loss::{AnyLoss, Cost};
use crate::learn::tape::{BlockTape, Scheme, StandardLoss, Streams};
use crate::math::kernel::BLOCK;
use crate::math::noise::Seed;
use crate::math::simd::Isa;
use alloc::vec;
use alloc::vec::Vec;

/// A source of estimates for one network. Every call draws fresh noise.
pub struct Estimates<'a> {
    network: &'a Network,
    scheme: Scheme,
    tape: BlockTape,
    seed: Seed,
    calls: u64,
}

// A tape may hold a caller's loss or operation, but this one's holds neither.
impl core::panic::UnwindSafe for Estimates<'_> {}
impl core::panic::RefUnwindSafe for Estimates<'_> {}

/// An estimate of a gradient, laid out as [`Network::means`] is.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Gradient {
    /// The estimate, from the same draws, of what was differentiated.
    pub value: f32,
    /// The derivative in each mean.
    pub means: Vec<f32>,
    /// The derivative in the logarithm of each spread. It is empty if no layer has spreads.
    pub log_spreads: Vec<f32>,
}

impl<'a> Estimates<'a> {
    pub(super) fn new(
        network: &'a Network,
        scheme: Scheme,
        samples: usize,
        seed: Seed,
    ) -> Result<Self> {
        let loss = AnyLoss::new(StandardLoss::Linear);
        scheme.check_has_signs(&network.nodes, &loss)?;
        scheme.check_value(&network.nodes, &loss, samples)?;
        network.check_finite()?;
        let tape = BlockTape::new(
            Isa::best(),
            &network.nodes,
            &network.variables,
            scheme,
            Cost::new(loss, &network.nodes),
            samples,
        );
        Ok(Self { network, scheme, tape, seed, calls: 0 })
    }

    /// Estimates the mean outputs of each of the `rows`, which lie one after another.
    pub fn outputs(&mut self, rows: &[f32]) -> Result<Vec<f32>> {
        let mut outputs = Vec::new();
        self.run(rows, &vec![0.0; self.network.outputs()], None, |tape, lane, _| {
            outputs.extend(tape.mean_outputs.iter().skip(lane).step_by(BLOCK));
        })?;
        Ok(outputs)
    }

    /// Estimates the gradient of `Σ factors[k] · F_k(x)`, averaged over the `rows`.
    ///
    /// It fails, and says what to use instead, if the estimator has no gradient for the network.
    pub fn gradient(&mut self, rows: &[f32], factors: &[f32]) -> Result<Gradient> {
        let (network, mut total) = (self.network, 0.0);
        self.scheme.check_gradient(&network.nodes, &AnyLoss::new(StandardLoss::Linear))?;
        if factors.len() != network.outputs() {
            bail!(
                Settings,
                "there are {} factors for {} outputs",
                factors.len(),
                network.outputs()
            );
        }
        let mut means = vec![0.0; network.variables.gradient_len()];
        self.run(rows, factors, Some(&mut means), |_, _, value| total += f64::from(value))?;
        self.tape.finish(&network.variables, &mut means);
        let log_spreads = means.split_off(network.variables.len());
        Ok(Gradient {
            value: (total / (rows.len() / network.inputs()) as f64) as f32,
            means,
            log_spreads,
        })
    }

    fn run(
        &mut self,
        rows: &[f32],
        factors: &[f32],
        mut gradient: Option<&mut [f32]>,
        mut take_row: impl FnMut(&BlockTape, usize, f32),
    ) -> Result<()> {
        let width = self.network.inputs();
        if rows.is_empty() || !rows.len().is_multiple_of(width) {
            bail!(Data, "{} values are not whole rows of {width}", rows.len());
        } else if let Some(index) = rows.iter().position(|value| !value.is_finite()) {
            bail!(Data, "value {} of row {} is not finite", index % width + 1, index / width + 1);
        }
        let weight = width as f32 / rows.len() as f32;
        self.calls += 1;
        for (block, rows) in rows.chunks(width * BLOCK).enumerate() {
            let mut streams = Streams::new(
                Isa::best(),
                self.seed,
                crate::math::noise::Purpose::Sample,
                self.calls,
                block,
            );
            self.tape.load(rows.chunks_exact(width).map(|row| (row, factors, weight)));
            let values =
                self.tape.run(&self.network.variables, &mut streams, gradient.as_deref_mut());
            (0..rows.len() / width).for_each(|lane| take_row(&self.tape, lane, values[lane]));
        }
        Ok(())
    }
}

impl core::fmt::Debug for Estimates<'_> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("Estimates").field("calls", &self.calls).finish_non_exhaustive()
    }
}
