//! The variance of each estimator against `T` and `‖μ‖`, beside the theory.
//!
//! The network has three sign units under a sign output with means `μ`, and unit variances. Its
//! hidden layer has eight patterns, so the theory is a short sum.

use certinet::estimator::{
    ConditionalSign, Estimates, Estimator, Exact, MonteCarlo, PartialAggregate, Reinforce, Tree,
};
use certinet::{Activation, Body, Error, Layer, Network};
use std::f64::consts::{PI, SQRT_2};

const X: [f32; 2] = [0.6, 0.8];
const HIDDEN_MEANS: [[f32; 2]; 3] = [[0.6, 0.2], [-0.3, 0.8], [0.5, -0.9]];
/// The direction of `μ`.
const DIRECTION: [f32; 3] = [0.64, 0.6, 0.48];
const ESTIMATES: usize = 5000;

fn network(norm: f32) -> Result<Network, Error> {
    let mut body = Body::new();
    body.layer(Body::INPUT, Layer::dense(3).activation(Activation::Sign).without_bias());
    let mut network = Network::new(&body, 2, Layer::dense(1).without_bias(), 0)?;
    let means = [HIDDEN_MEANS.as_flattened(), &DIRECTION.map(|part| norm * part)].concat();
    network.set_means(&means)?;
    Ok(network)
}

fn dot(a: &[f32], b: &[f32]) -> f64 {
    a.iter().zip(b).map(|(a, b)| f64::from(a * b)).sum()
}

/// For one draw: the variances of `F̂` and `F̂*`, and the traces of the covariances of `Ĝ` and `Ĝ*`.
fn theory(norm: f32) -> [f64; 4] {
    let (mut mean, mut square, mut gradient, mut gradient_square) = (0.0, 0.0, [0.0; 3], 0.0);
    let units = [0, 1, 2];
    for pattern in 0..8 {
        let a = units.map(|unit| if pattern >> unit & 1 == 1 { 1.0 } else { -1.0 });
        let chance_of = |unit: usize| {
            (1.0 + f64::from(a[unit]) * libm::erf(dot(&HIDDEN_MEANS[unit], &X) / SQRT_2)) / 2.0
        };
        let (chance, length) = (units.map(chance_of).iter().product::<f64>(), dot(&a, &a).sqrt());
        let z = f64::from(norm) * dot(&DIRECTION, &a) / length;
        let (aggregate, slope) = (libm::erf(z / SQRT_2), (2.0 / PI).sqrt() * (-z * z / 2.0).exp());
        mean += chance * aggregate;
        square += chance * aggregate * aggregate;
        gradient = units.map(|unit| gradient[unit] + chance * slope * f64::from(a[unit]) / length);
        gradient_square += chance * slope * slope;
    }
    let of_mean: f64 = gradient.iter().map(|slope| slope * slope).sum();
    [1.0 - mean * mean, square - mean * mean, 3.0 - of_mean, gradient_square - of_mean]
}

fn of_outputs(mut estimates: Estimates) -> Result<f32, Error> {
    Ok(estimates.measure_outputs(&X, ESTIMATES)?.variance[0])
}

/// The summed variances of the gradient in the hidden layer's means, and in `μ`.
fn of_gradients(mut estimates: Estimates) -> Result<[f32; 2], Error> {
    let variances = estimates.measure_gradient(&X, &[1.0], ESTIMATES)?.variance.means;
    Ok([0..6, 6..9].map(|layer| variances[layer].iter().sum()))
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
