//! Laplace weights, against two closed forms that the crate does not use.

use crate::oracle::{self, dot, simpson, with_parameters};
use crate::samples::flat;
use crate::unbiased::Truth;
use certinet::estimator::{Estimator, MonteCarlo, PartialAggregate, Reinforce};
use certinet::{Activation, Body, Layer, Network, Sampling, Weights};

/// The error that the quadrature's documentation states.
const STATED_ERROR: f64 = 1e-5;
const DISTANCES: [f64; 12] = [0.0, 1e-3, -0.02, 0.1, 0.3, -0.7, 1.0, 2.0, -3.5, 6.0, 20.0, 1e5];

/// `Σ c_j·L_j` is a signed mixture of the `c_j·L_j`, if no two `c_j` are close. This is the mean of
/// `of_one(c_j)` under it.
fn by_partial_fractions(c: &[f64], of_one: impl Fn(f64) -> f64) -> f64 {
    let share = |own: f64| {
        c.iter()
            .filter(|&&other| other != own)
            .map(|other| own * own / (own * own - other * other))
            .product::<f64>()
    };
    c.iter().map(|&own| share(own) * of_one(own.abs())).sum()
}

fn sign(mean: f64, c: &[f64]) -> f64 {
    by_partial_fractions(c, |c| mean.signum() * (1.0 - (-mean.abs() / c).exp()))
}

fn relu(mean: f64, c: &[f64]) -> f64 {
    by_partial_fractions(c, |c| mean.max(0.0) + c / 2.0 * (-mean.abs() / c).exp())
}

/// With `d` equal scales, the sum is the difference of two gamma variables.
fn sign_of_equals(mean: f64, c: f64, d: usize) -> f64 {
    let (mut mass, mut below) = (0.5f64.powi(d as i32), vec![0.0]);
    for k in 0..d {
        below.push(below[k] + mass);
        mass *= (k + d) as f64 / (2 * k + 2) as f64;
    }
    let (mut poisson, mut tail) = ((-mean.abs() / c).exp(), 0.0);
    for j in 0..d {
        tail += poisson * below[d - j];
        poisson *= mean.abs() / c / (j + 1) as f64;
    }
    mean.signum() * (1.0 - 2.0 * tail)
}

fn layer(activation: Activation) -> Layer {
    Layer::dense(1).weights(Weights::Laplace).activation(activation).without_bias()
}

fn linear(activation: Activation, means: &[f64], scales: &[f64]) -> Network {
    let network = Network::new(&Body::new(), means.len(), layer(activation), 0).unwrap();
    with_parameters(network, means, scales)
}

/// The aggregate of one layer whose inputs are all 1: its slopes, and last its value.
fn quadrature(mean: f64, c: &[f64]) -> Vec<f64> {
    let mut means = vec![0.0; c.len()];
    means[0] = mean;
    let network = linear(Activation::Sign, &means, c);
    let mut estimates = PartialAggregate::new().on(&network, 1, 0).unwrap();
    flat(&estimates.gradient(&vec![1.0; c.len()], &[1.0]).unwrap())
}

#[test]
fn the_quadrature_has_its_known_value() {
    let (c, known) = ([0.5, 1.0, 0.25], 0.401_992_661_634_593_4);
    assert!((sign(0.7, &c) - known).abs() < 1e-14);
    assert!((quadrature(0.7, &c)[6] - known).abs() < STATED_ERROR);
}

#[test]
fn the_quadrature_keeps_its_stated_error_with_distinct_scales() {
    let cases: [&[f64]; 5] = [
        &[1.0],
        &[1.0, 1e-3],
        &[0.5, 1.0, 0.25],
        &[3e-4, 1e-4],
        &[900.0, 700.0, 500.0, 300.0, 10.0],
    ];
    for (c, distance) in cases.into_iter().flat_map(|c| DISTANCES.map(|distance| (c, distance))) {
        let (norm, own) = (dot(c, c).sqrt(), quadrature(distance * dot(c, c).sqrt(), c));
        let value = sign(distance * norm, c);
        assert!((own[2 * c.len()] - value).abs() < STATED_ERROR, "{c:?} at {distance}: {own:?}");
        let slope = oracle::slopes(&[distance], |at| sign(at[0] * norm, c))[0];
        assert!((own[0] * norm - slope).abs() < 3e-4, "{c:?} at {distance}: {own:?}, not {slope}");
        let in_logs = oracle::gradient(&[], c, |_, c| sign(distance * norm, c));
        for (own, slope) in own[c.len()..].iter().zip(in_logs) {
            assert!((own - slope).abs() < 1e-4, "{c:?} at {distance}: {own}, not {slope}");
        }
    }
}

/// Here partial fractions would divide by 0.
#[test]
fn the_quadrature_keeps_its_stated_error_with_equal_scales() {
    for d in [2, 3, 10, 100, 800] {
        for mean in DISTANCES.map(|distance| distance * 0.5 * (d as f64).sqrt()) {
            let (own, value) =
                (quadrature(mean, &vec![0.5; d])[2 * d], sign_of_equals(mean, 0.5, d));
            assert!((own - value).abs() < STATED_ERROR, "{d} scales at {mean}: {own}, not {value}");
        }
    }
}

#[test]
fn inputs_of_zero_give_the_sign_of_zero() {
    let network = linear(Activation::Sign, &[1.0], &[1.0]);
    let gradient = PartialAggregate::new().on(&network, 1, 0).unwrap().gradient(&[0.0], &[1.0]);
    assert_eq!(flat(&gradient.unwrap()), [0.0, 0.0, -1.0]);
}

#[test]
fn estimators_of_one_layer_are_unbiased() {
    let (x, means, scales) = ([1.0, -0.5, 0.8], [0.6, 0.4, 0.3], [0.9, 0.7, 0.7]);
    let truth = |activation, aggregate: fn(f64, &[f64]) -> f64| {
        let mean = |means: &[f64], scales: &[f64]| {
            aggregate(dot(means, &x), &[0, 1, 2].map(|j| scales[j] * x[j]))
        };
        Truth {
            network: linear(activation, &means, &scales),
            row: x.map(|x| x as f32).to_vec(),
            value: mean(&means, &scales),
            slopes: oracle::gradient(&means, &scales, mean),
        }
    };
    truth(Activation::Sign, sign).check(Reinforce::new(), 2, 5000);
    truth(Activation::Sign, sign).check(Reinforce::shared(), 2, 30_000);
    truth(Activation::Relu, relu).check(PartialAggregate::new(), 2, 5000);
    truth(Activation::Relu, relu).check(MonteCarlo::new(), 2, 5000);
    truth(Activation::Relu, relu).check(MonteCarlo::new().sampling(Sampling::Flipout), 2, 20_000);
}

#[test]
fn partial_aggregation_is_unbiased_over_a_hidden_layer() {
    let (means, scales) = ([0.5, 1.5, -0.4], [0.7, 0.3, 0.8]);
    let mean = |means: &[f64], scales: &[f64]| {
        let given = |noise: f64| {
            let a = (means[0] + scales[0] * noise).tanh();
            sign(means[1] * a + means[2], &[scales[1] * a, scales[2]])
        };
        simpson(0.0, 20.0, 800).map(|(w, t)| w * (-t).exp() * (given(t) + given(-t)) / 2.0).sum()
    };
    let mut body = Body::new();
    body.layer(Body::INPUT, layer(Activation::Tanh));
    let last = Layer::dense(1).weights(Weights::Laplace);
    let truth = Truth {
        network: with_parameters(Network::new(&body, 1, last, 0).unwrap(), &means, &scales),
        row: vec![1.0],
        value: mean(&means, &scales),
        slopes: oracle::gradient(&means, &scales, mean),
    };
    truth.check(PartialAggregate::new(), 2, 3000);
}
