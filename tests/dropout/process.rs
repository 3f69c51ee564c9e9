//! The Gaussian-process view.

use crate::support::{assert_near, mean};
use certinet::dropout::RandomFeatures;
use certinet::estimator::{Estimator, MonteCarlo};
use certinet::{Activation, Weights};
use std::f64::consts::PI;

const ROWS: [f32; 8] = [1.0, 0.0, 0.6, -0.8, -1.5, 0.2, 0.0, 0.0];
const LENGTH_SCALE: f64 = 0.5;

/// Cho and Saul's kernel of order 1, halved, on the inputs over ℓ with a 1 for the bias.
fn arc_cosine(x: &[f32], y: &[f32]) -> f64 {
    let dot = |x: &[f32], y: &[f32]| {
        1.0 + f64::from(x[0] * y[0] + x[1] * y[1]) / (LENGTH_SCALE * LENGTH_SCALE)
    };
    let norms = (dot(x, x) * dot(y, y)).sqrt();
    let angle = (dot(x, y) / norms).min(1.0).acos();
    norms * (angle.sin() + (PI - angle) * angle.cos()) / (2.0 * PI)
}

/// Each covariance's error, over the product of its two deviations.
fn errors(units: usize, seed: u64) -> Vec<f64> {
    let process = RandomFeatures::new(2, units, Activation::Relu, LENGTH_SCALE, seed).unwrap();
    let pairs = ROWS.chunks(2).flat_map(|x| ROWS.chunks(2).map(move |y| (x, y)));
    let error = |((x, y), covariance): ((&[f32], &[f32]), f64)| {
        (covariance - arc_cosine(x, y)) / (arc_cosine(x, x) * arc_cosine(y, y)).sqrt()
    };
    pairs.zip(process.covariance(&ROWS, &ROWS).unwrap()).map(error).collect()
}

#[test]
fn a_wide_relu_layer_has_the_arc_cosine_kernel() {
    // One unit's term has a second moment of at most 6 in these units.
    for error in errors(200_000, 0) {
        assert_near("covariance", error, 0.0, 6.5 * (6.0 / 200_000_f64).sqrt());
    }
}

#[test]
fn its_variance_falls_as_one_over_the_width() {
    // On the diagonal, one unit's term has a variance of exactly 5.
    for units in [30, 1000] {
        let variance = mean((0..1000).map(|seed| errors(units, seed)[0].powi(2)));
        assert_near("K times the variance", units as f64 * variance, 5.0, 1.7);
    }
}

#[test]
fn the_networks_draws_have_the_covariance_function() {
    let process = RandomFeatures::new(2, 20, Activation::Tanh, LENGTH_SCALE, 3).unwrap();
    let network = process.network(1, Weights::Gaussian).unwrap();
    let mut estimates = MonteCarlo::new().on(&network, 1, 4).unwrap();
    for row in ROWS.chunks(2) {
        let draws = estimates.outputs(&row.repeat(50_000)).unwrap();
        let expected = process.covariance(row, row).unwrap()[0];
        let variance = mean(draws.iter().map(|&f| f64::from(f * f)));
        assert_near("variance", variance, expected, 6.5 * expected * (2.0 / 50_000_f64).sqrt());
    }
}

#[test]
fn without_noise_the_network_is_a_standard_normal_matrix_times_the_features() {
    let process = RandomFeatures::new(2, 5000, Activation::Relu, LENGTH_SCALE, 5).unwrap();
    let network = process.network(1, Weights::Dropout { drop_rate: 0.0 }).unwrap();
    let folded = &network.means()[network.weights_of(1).unwrap()];
    let last = || folded.iter().map(|&weight| f64::from(weight) * 5000_f64.sqrt());
    assert_near("variance", mean(last().map(|weight| weight * weight)), 1.0, 0.13);
    let features = process.features(&ROWS[..2]).unwrap();
    let expected = last().zip(features).map(|(weight, feature)| weight * f64::from(feature)).sum();
    let output = MonteCarlo::new().on(&network, 1, 0).unwrap().outputs(&ROWS[..2]).unwrap()[0];
    assert_near("output", output.into(), expected, 1e-4);
}
