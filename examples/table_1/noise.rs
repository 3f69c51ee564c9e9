//! How far the noise of one step's gradient exceeds the gradient, at the first weights.

use certinet::data::Dataset;
use certinet::estimator::{ConditionalSign, Estimator, PartialAggregate, Reinforce};
use certinet::learn::{Examples, StandardLoss, Tape};
use certinet::math::{Generator, Kernels, Tensor};
use certinet::{Activation, Error, Network, Recipe, Trainer};

const BATCH: usize = 256;
const BATCHES: usize = 4000;

fn dot(a: &[f32], b: &[f32]) -> f64 {
    Kernels::best().dot(a, b).map_or(f64::NAN, f64::from)
}

/// Gives `take` the gradient of each of many random batches, from one draw a row.
fn gradients(
    (network, examples): (&Network, &Examples),
    estimator: impl Estimator,
    seed: u64,
    mut take: impl FnMut(&[f32]),
) -> Result<(), Error> {
    let mut tape = Tape::new(network, estimator, 1, StandardLoss::ZeroOne, seed)?;
    let (mut random, mut order) = (Generator::new(seed), Vec::from_iter(0..examples.len()));
    let mut gradient = Tensor::zeros([network.parameters().len()]);
    while tape.steps() < BATCHES as u64 {
        random.shuffle(&mut order);
        for batch in order.chunks_exact(BATCH).take(BATCHES - tape.steps() as usize) {
            tape.gradient(network, examples, batch, &mut gradient)?;
            take(&gradient);
        }
    }
    Ok(())
}

/// The mean and the standard error of a gradient's component along `direction`, and its mean
/// squared length.
fn measure(
    subject: (&Network, &Examples),
    estimator: impl Estimator,
    seed: u64,
    direction: &[f32],
) -> Result<[f64; 3], Error> {
    let (length, mut sums) = (dot(direction, direction).sqrt(), [0.0; 3]);
    gradients(subject, estimator, seed, |gradient| {
        let along = dot(gradient, direction) / length;
        let terms = [along, along * along, dot(gradient, gradient)];
        (0..3).for_each(|index| sums[index] += terms[index] / BATCHES as f64);
    })?;
    let [mean, square, squared_length] = sums;
    Ok([mean, ((square - mean * mean) / (BATCHES - 1) as f64).sqrt(), squared_length])
}

fn print_rows(
    data: &Dataset,
    activation: Activation,
    aggregated: impl Estimator,
) -> Result<(), Error> {
    let trainer = Trainer::new().recipe(Recipe::Paper).positive(5..=9).activation(activation);
    let stage = trainer.prior_stage(data)?.train()?;
    let subject = (stage.prior(), &stage.examples()?);
    // Draws of its own give the direction, so that it favours neither estimator.
    let mut direction = vec![0.0; stage.prior().parameters().len()];
    gradients(subject, aggregated, 0, |gradient| {
        direction.iter_mut().zip(gradient).for_each(|(sum, entry)| *sum += entry / BATCHES as f32);
    })?;
    let rows = [
        ("aggregated", measure(subject, aggregated, 1, &direction)?),
        ("reinforce", measure(subject, Reinforce::shared(), 2, &direction)?),
    ];
    // Two independent means of the gradient have its squared length as their expected product.
    let signal = rows[0].1[0] * dot(&direction, &direction).sqrt();
    for (name, [mean, error, squared_length]) in rows {
        let variance = squared_length - signal;
        let ratio = variance / signal;
        println!(
            "| {activation} | {name} | {mean:.2e} ± {error:.1e} | {variance:.2e} | {ratio:.1e} |"
        );
    }
    Ok(())
}

pub fn print_table(data: &Dataset) -> Result<(), Error> {
    println!("| Units | Estimator | Mean along the gradient | Total variance | Over ‖gradient‖² |");
    println!("|---|---|--:|--:|--:|");
    print_rows(data, Activation::Relu, PartialAggregate::new())?;
    print_rows(data, Activation::Sign, ConditionalSign::new())
}
