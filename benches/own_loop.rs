//! The loop of the example `own_loop` against `Trainer`'s, on the paper's network.
//!
//! It prints a JSON line for one thread and one for all. Times are medians of alternating runs, of
//! the epochs alone, and `ratio` is the example's time over the trainer's.

use std::ops::ControlFlow;
use std::time::Instant;

use certinet::data::Dataset;
use certinet::math::Generator;
use certinet::{Annealing, Compute, Error, InstructionSet, Recipe, Stage, Trainer};
use rand_core::Rng;

#[path = "../examples/own_loop/posterior.rs"]
mod posterior;

const ROWS: usize = 20 * posterior::BATCH;
const EPOCHS: usize = 3;
const ROUNDS: usize = 11;

/// The seconds from the posterior's first report to its last.
fn time_trainer(trainer: &Trainer, data: &Dataset) -> Result<f64, Error> {
    let (mut start, mut seconds) = (None, 0.0);
    trainer.train_with(data, |progress| {
        if progress.stage == Stage::Posterior {
            seconds = start.get_or_insert_with(Instant::now).elapsed().as_secs_f64();
        }
        ControlFlow::Continue(())
    })?;
    Ok(seconds)
}

fn main() -> Result<(), Error> {
    let mut pixels = vec![0_u8; ROWS * 28 * 28];
    Generator::new(0).fill_bytes(&mut pixels);
    let labels = Vec::from_iter((0..ROWS).map(|row| row % 2));
    let data = Dataset::images(&pixels, [28, 28, 1], &labels)?;
    let trainer = Trainer::new().recipe(Recipe::Paper).positive([1]).annealing(Annealing::Cosine);
    let trainer = trainer.batch(posterior::BATCH).samples(posterior::SAMPLES);
    let trainer = trainer.learning_rate(posterior::RATE).epochs(EPOCHS).draws(1);
    let stage = trainer.prior_stage(&data)?.train()?;
    let examples = stage.examples()?;

    for compute in [Compute::new(InstructionSet::best(), 1)?, Compute::default()] {
        let mut times = [Vec::new(), Vec::new()];
        for _ in 0..ROUNDS {
            let start = Instant::now();
            posterior::train(stage.prior(), &examples, EPOCHS, &compute)?;
            times[0].push(start.elapsed().as_secs_f64());
            times[1].push(time_trainer(&trainer.clone().compute(&compute), &data)?);
        }
        let [own, trainer] = times.map(|mut times| {
            times.sort_by(f64::total_cmp);
            times[ROUNDS / 2]
        });
        let (threads, ratio) = (compute.threads(), own / trainer);
        print!(r#"{{"measure": "own loop", "threads": {threads}, "unit": "s", "#);
        println!(r#""own_loop": {own:.4}, "trainer": {trainer:.4}, "ratio": {ratio:.3}}}"#);
    }
    Ok(())
}
