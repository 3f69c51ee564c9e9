//! Equation 12 of Biggs and Guedj (2021): Adam on the partially aggregated error plus KL/λ.

use certinet::estimator::PartialAggregate;
use certinet::learn::{Adam, Cosine, Divergence, Examples, StandardLoss, Tape};
use certinet::learn::{KlTerm, Optimizer, RateSchedule};
use certinet::math::{Generator, Tensor};
use certinet::{Compute, Error, Network};

pub const BATCH: usize = 256;
/// The paper's T: the draws of the hidden layers for each row.
pub const SAMPLES: usize = 10;
pub const RATE: f32 = 0.02;

pub fn train(
    prior: &Network,
    examples: &Examples,
    epochs: usize,
    compute: &Compute,
) -> Result<Network, Error> {
    let (mut posterior, mut random) = (prior.clone(), Generator::new(7));
    let tape =
        Tape::new(prior, PartialAggregate::new(), SAMPLES, StandardLoss::ZeroOne, &mut random)?;
    let mut tape = tape.compute(compute).mixed_precision(true);
    let (kl, mut adam) = (Divergence::new(prior)?, Adam::new());
    let mut gradient = Tensor::zeros([posterior.parameters().len()]);
    let mut order = Vec::from_iter(0..examples.len());
    let schedule = Cosine::new((epochs * order.len().div_ceil(BATCH)) as u64);
    let lambda = examples.units() as f32;

    for _ in 0..epochs {
        random.shuffle(&mut order);
        for batch in order.chunks(BATCH) {
            let rate = RATE * schedule.factor(tape.steps());
            tape.gradient(&posterior, examples, batch, &mut gradient)?;
            kl.add_gradient(&posterior, 1.0 / lambda, &mut gradient)?;
            posterior.update(|parameters| adam.step(parameters, &gradient, rate))?;
        }
    }
    Ok(posterior)
}
