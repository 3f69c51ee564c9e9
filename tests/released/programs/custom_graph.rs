//! Trains and certifies a network that is no chain of layers: two branches meet in a product, and
//! the last layer also reads the input.
//!
//! The class says whether two numbers have the same sign, which that product expresses directly.

use certinet::data::Dataset;
use certinet::{Activation, BatchEngine, Body, Error, Layer, Predictor, Trainer};
use rand_chacha::ChaCha8Rng;
use rand_core::{Rng, SeedableRng};

fn rows(count: usize, seed: u64) -> Result<Dataset, Error> {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let uniform = |_| random.next_u32() as f32 / u32::MAX as f32 - 0.5;
    let features: Vec<f32> = (0..2 * count).map(uniform).collect();
    let labels: Vec<bool> = features.chunks(2).map(|row| row[0] * row[1] > 0.0).collect();
    Dataset::classification(&features, 2, &labels)
}

fn main() -> Result<(), Error> {
    let mut body = Body::new();
    let branch = Layer::dense(4).activation(Activation::Tanh);
    let left = body.layer(Body::INPUT, branch);
    let right = body.layer(Body::INPUT, branch);
    let product = body.multiply(left, right);
    body.concatenate(product, Body::INPUT);

    let trained = Trainer::new().body(body).train(&rows(10_000, 0)?)?;
    println!("{}", trained.certificate);

    let fresh = rows(10_000, 1)?;
    let predictions = BatchEngine::new(&trained.model, 2).predict(&fresh, Predictor::Gibbs)?;
    if let Some(score) = predictions.score(&fresh)?.classification {
        println!("On fresh rows it is wrong {:.2} % of the time.", 100.0 * score.error);
    }
    Ok(())
}
