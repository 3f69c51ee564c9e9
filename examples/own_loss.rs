//! Trains with a loss and an optimiser of its own, checks their gradient, and certifies intervals.
//!
//! One target in 50 is wild, which Huber's loss shrugs off.

use certinet::data::Dataset;
use certinet::estimator::MonteCarlo;
use certinet::learn::{Cosine, Loss, LossBlock, Optimizer, RateSchedule, Tape};
use certinet::math::{Generator, Tensor};
use certinet::{Activation, Body, Error, Trainer, Weights};

/// Half the squared error up to `knee`, and a straight line beyond.
#[derive(Clone)]
struct Huber {
    knee: f32,
}

impl Loss for Huber {
    fn evaluate(&self, block: &mut LossBlock) {
        block.each_row(|row| {
            let error = row.means[0] - row.targets[0];
            let clipped = error.clamp(-self.knee, self.knee);
            row.mean_gradients[0] = clipped;
            clipped * (error - clipped / 2.0)
        });
    }
}

/// Steps of one size, against the sign of the gradient's moving average.
#[derive(Default)]
struct SignMomentum(Vec<f32>);

impl Optimizer for SignMomentum {
    fn step(&mut self, parameters: &mut [f32], gradient: &[f32], rate: f32) -> Result<(), Error> {
        self.0.resize(parameters.len(), 0.0);
        for ((parameter, average), entry) in parameters.iter_mut().zip(&mut self.0).zip(gradient) {
            *average += 0.1 * (entry - *average);
            *parameter -= rate * average.signum();
        }
        Ok(())
    }
}

fn noisy_sine(rows: usize) -> Result<Dataset, Error> {
    let (mut random, mut inputs, mut targets) =
        (Generator::new(1), vec![0.0; rows], vec![0.0; rows]);
    random.uniform(&mut inputs);
    random.normal(&mut targets);
    for (row, (target, x)) in targets.iter_mut().zip(&inputs).enumerate() {
        *target = (6.0 * x).sin() + 0.1 * *target + if row % 50 == 0 { 10.0 } else { 0.0 };
    }
    Dataset::regression(&inputs, 1, &targets)
}

fn main() -> Result<(), Error> {
    let data = noisy_sine(5000)?;
    let trainer = Trainer::new().body(Body::dense(&[16])).activation(Activation::Tanh);
    let stage = trainer.weights(Weights::Fixed).tau(100.0).prior_stage(&data)?;
    let (mut network, examples) = (stage.network().clone(), stage.examples()?);

    let mut tape = Tape::new(&network, MonteCarlo::new(), 1, Huber { knee: 0.1 }, 7)?;
    tape.check_gradient(&network, &examples, &[0, 1, 2, 3])?;
    println!("The gradient agrees with finite differences.");

    let (mut optimizer, steps) = (SignMomentum::default(), 3000);
    let mut gradient = Tensor::zeros([network.parameters().len()]);
    let rows = Vec::from_iter(0..examples.len());
    for (step, batch) in (0..steps).zip(rows.chunks(64).cycle()) {
        tape.gradient(&network, &examples, batch, &mut gradient)?;
        let rate = 0.01 * Cosine::new(steps).factor(step);
        network.update(|parameters| optimizer.step(parameters, &gradient, rate))?;
    }
    println!("{}", stage.certify(network)?.certificate);
    Ok(())
}
