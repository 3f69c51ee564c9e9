//! The variance of each estimator against `T` and `‖μ‖`, beside the theory.
//!
//! The network has two sign units under a sign output with means `μ`, and unit variances. Its hidden
//! layer has four patterns, so the theory is a short sum.

use certinet::estimator::{
    ConditionalSign, Estimates, Estimator, Exact, MonteCarlo, PartialAggregate, Reinforce, Tree,
};
use certinet::{Activation, Body, Error, Layer, Network};
use std::f64::consts::{PI, SQRT_2};

const X: [f32; 2] = [0.6, 0.8];
const HIDDEN_MEANS: [[f32; 2]; 2] = [[0.6, 0.2], [-0.3, 0.8]];
/// The direction of `μ`.
const DIRECTION: [f32; 2] = [0.8, 0.6];
const ESTIMATES: usize = 10_000;

fn network(norm: f32) -> Result<Network, Error> {
    let mut body = Body::new();
    body.layer(Body::INPUT, Layer::dense(2).activation(Activation::Sign).without_bias());
    let mut network = Network::new(&body, [1, 1, 2], Layer::dense(1).without_bias(), 0)?;
    let means = [HIDDEN_MEANS[0], HIDDEN_MEANS[1], DIRECTION.map(|part| norm * part)];
    network.means_mut().copy_from_slice(means.as_flattened());
    Ok(network)
}

fn dot(a: [f32; 2], b: [f32; 2]) -> f64 {
    f64::from(a[0] * b[0] + a[1] * b[1])
}

/// For one draw: the variances of `F̂` and `F̂*`, and the traces of the covariances of `Ĝ` and `Ĝ*`.
fn theory(norm: f32) -> [f64; 4] {
    let (mut mean, mut square, mut gradient, mut gradient_square) = (0.0, 0.0, [0.0; 2], 0.0);
    for a in [[-1.0, -1.0], [-1.0, 1.0], [1.0, -1.0], [1.0, 1.0]] {
        let chance_of = |unit: usize| {
            (1.0 + f64::from(a[unit]) * libm::erf(dot(HIDDEN_MEANS[unit], X) / SQRT_2)) / 2.0
        };
        let (chance, z) =
            (chance_of(0) * chance_of(1), f64::from(norm) * dot(DIRECTION, a) / SQRT_2);
        let (aggregate, slope) = (libm::erf(z / SQRT_2), (2.0 / PI).sqrt() * (-z * z / 2.0).exp());
        mean += chance * aggregate;
        square += chance * aggregate * aggregate;
        gradient = [0, 1].map(|unit| gradient[unit] + chance * slope * f64::from(a[unit]) / SQRT_2);
        gradient_square += chance * slope * slope;
    }
    let length = gradient[0] * gradient[0] + gradient[1] * gradient[1];
    [1.0 - mean * mean, square - mean * mean, 2.0 - length, gradient_square - length]
}

fn variance(values: impl ExactSizeIterator<Item = f32> + Clone) -> f64 {
    let count = values.len() as f64;
    let mean = values.clone().map(f64::from).sum::<f64>() / count;
    values.map(|value| (f64::from(value) - mean).powi(2)).sum::<f64>() / (count - 1.0)
}

fn of_outputs(mut estimates: Estimates) -> Result<f64, Error> {
    Ok(variance(estimates.outputs(&X.repeat(ESTIMATES))?.into_iter()))
}

/// The summed variances of the slopes in the hidden layer's means, and in `μ`.
fn of_gradients(mut estimates: Estimates) -> Result<[f64; 2], Error> {
    let draws = (0..ESTIMATES).map(|_| estimates.gradient(&X, &[1.0]));
    let draws = draws.collect::<Result<Vec<_>, _>>()?;
    let of_slope = |index: usize| variance(draws.iter().map(|gradient| gradient.means[index]));
    Ok([0..4, 4..6].map(|layer| layer.map(of_slope).sum()))
}

fn main() -> Result<(), Error> {
    println!("Each variance is measured on {ESTIMATES} estimates, with the theory in brackets.");
    for (norm, samples) in [0.0, 1.0, 4.0].into_iter().flat_map(|n| [1, 4, 16].map(|t| (n, t))) {
        let network = network(norm)?;
        let [plain, aggregated, score, slope] =
            theory(norm).map(|variance| variance / samples as f64);
        println!("\n‖μ‖ = {norm}, T = {samples}");
        for (name, estimates, theory) in [
            ("MonteCarlo", MonteCarlo::new().on(&network, samples, 1)?, plain),
            ("PartialAggregate", PartialAggregate::new().on(&network, samples, 2)?, aggregated),
        ] {
            println!("  {name:24} output {:.4} ({theory:.4})", of_outputs(estimates)?);
        }
        for (name, estimates, theory) in [
            ("Reinforce", Reinforce::new().on(&network, samples, 3)?, score),
            ("ConditionalSign::paper", ConditionalSign::paper().on(&network, samples, 4)?, slope),
            ("ConditionalSign", ConditionalSign::new().on(&network, samples, 5)?, slope),
            ("Tree", Tree::new().on(&network, samples, 6)?, slope),
            ("Exact", Exact::new().on(&network, samples, 7)?, 0.0),
        ] {
            let [hidden, last] = of_gradients(estimates)?;
            println!("  {name:24} ∇μ     {last:.4} ({theory:.4})   hidden layer's {hidden:.4}");
        }
    }
    Ok(())
}
