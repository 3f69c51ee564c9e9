//! Propositions 1 to 5 and Equation 11. Each variance must equal the oracle's, since an inequality
//! alone would also hold of an estimator that returned 0.

use crate::oracle::{Given, Spec, dot, erf_of};
use crate::samples::{Measured, gradients, outputs};
use certinet::Activation::{self, Identity, Probit, Relu, Sigmoid, Sign, Tanh};
use certinet::Sampling;
use certinet::estimator::{ConditionalSign, Estimator, MonteCarlo, PartialAggregate, Reinforce};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use std::f64::consts::FRAC_2_PI;

const OUTPUTS: usize = 200_000;
const GRADIENTS: usize = 25_000;

/// A network, and how it is sampled.
#[derive(Clone, Debug)]
struct Trial {
    spec: Spec,
    samples: usize,
    seed: u64,
    /// Its start gives a direction among the last layer's means.
    direction: Vec<f64>,
}

fn trials(outputs: &'static [Activation], spreads: [f64; 2]) -> impl Strategy<Value = Trial> {
    let bodies = prop_oneof![
        (Just(Sign), vec(1..=3usize, 0..=3)),
        (select(&[Relu, Sigmoid, Tanh][..]), select(vec![vec![1], vec![2], vec![1, 1]])),
    ];
    let x = vec(prop_oneof![-1.2..-0.2, 0.2..1.2], 1..=3);
    let numbers = (vec(-1.5..1.5, 40), vec(spreads[0]..=spreads[1], 40), vec(-1.0..1.0, 4));
    (bodies, select(outputs), any::<bool>(), x, numbers, 1..=4usize, any::<u64>()).prop_map(
        |((hidden, widths), output, biased, x, (means, spreads, direction), samples, seed)| {
            // The paper assumes that the last layer's input is never 0.
            let biased = biased || hidden != Sign;
            let mut spec = Spec { x, widths, hidden, output, biased, means, spreads };
            let len = spec.start(spec.widths.len() + 1);
            spec.means.truncate(len);
            spec.spreads.truncate(len);
            Trial { spec, samples, seed, direction }
        },
    )
}

/// Equation 5: any output that has an aggregate, and any variances.
fn general() -> impl Strategy<Value = Trial> {
    trials(&[Sign, Identity, Relu, Probit], [0.4, 1.1])
}

/// Section 4: a sign output, and unit variances.
fn signed() -> impl Strategy<Value = Trial> {
    trials(&[Sign], [1.0, 1.0])
}

impl Trial {
    /// One layer on the input `η`.
    fn linear(mu: &[f64], eta: &[f64], samples: usize) -> Self {
        Self { spec: Spec::signs(eta, &[], mu), samples, seed: 1, direction: eta.to_vec() }
    }

    fn estimates(&self, estimator: impl Estimator) -> Vec<f64> {
        let network = self.spec.network();
        outputs(estimator.on(&network, self.samples, self.seed).unwrap(), &self.spec.row(), OUTPUTS)
    }

    /// `T` times the variance of `values`, whose one-draw mean and mean square are given.
    fn scaled_variance(&self, name: &str, values: &[f64], [mean, square]: [f64; 2]) -> Measured {
        let root = (self.samples as f64).sqrt();
        let scaled: Vec<_> = values.iter().map(|value| root * (value - mean)).collect();
        Measured::variance_of(name, &scaled, [0.0, square - mean * mean])
    }

    /// `T·V[F̂]` and `T·V[F̂*]`.
    fn output_variances(&self) -> [Measured; 2] {
        let (spec, mean) = (&self.spec, self.spec.mean());
        let [plain, aggregated] = [spec.expect(|a| a.square), spec.expect(|a| a.mean * a.mean)];
        [
            self.scaled_variance("F̂", &self.estimates(MonteCarlo::new()), [mean, plain]),
            self.scaled_variance(
                "F̂*",
                &self.estimates(PartialAggregate::new()),
                [mean, aggregated],
            ),
        ]
    }

    fn unit_direction(&self) -> Vec<f64> {
        let direction = &self.direction[..self.spec.last().len()];
        direction.iter().map(|part| part / dot(direction, direction).sqrt()).collect()
    }

    /// `T·V[u·Ĝ]` and `T·V[u·Ĝ*]`.
    fn gradient_variances(&self) -> [Measured; 2] {
        let (Self { spec, samples, seed, .. }, u) = (self, self.unit_direction());
        // The score along `u` has this variance, of which `along²` is shared with the sum's noise.
        let spreads = &spec.spreads[spec.last()];
        let total: f64 = u.iter().zip(spreads).map(|(u, spread)| (u / spread).powi(2)).sum();
        let along = |a: &Given| dot(&u, &a.scaled);
        let mean = spec.expect(|a| along(a) * a.score);
        let plain =
            spec.expect(|a| total * a.square + along(a).powi(2) * (a.squared_score - a.square));
        let aggregated = spec.expect(|a| (along(a) * a.score).powi(2));

        let network = spec.network();
        let aggregate = match spec.hidden {
            Sign => ConditionalSign::paper().on(&network, *samples, *seed),
            _ => PartialAggregate::new().on(&network, *samples, *seed),
        };
        [
            ("Ĝ", Reinforce::new().on(&network, *samples, *seed), plain),
            ("Ĝ*", aggregate, aggregated),
        ]
        .map(|(name, estimates, square)| {
            let gradients = gradients(estimates.unwrap(), &spec.row(), GRADIENTS);
            let slopes: Vec<_> = gradients.iter().map(|all| dot(&u, &all[spec.last()])).collect();
            self.scaled_variance(name, &slopes, [mean, square])
        })
    }

    /// `1 − erf²(‖μ‖/√2)`.
    fn printed_bound(&self) -> f64 {
        let mu = &self.spec.means[self.spec.last()];
        1.0 - erf_of(dot(mu, mu).sqrt()).powi(2)
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 10,
        max_shrink_iters: 8,
        rng_seed: RngSeed::Fixed(2021),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn proposition_1_aggregation_lowers_the_variance_of_outputs(trial in general()) {
        let [plain, aggregated] = trial.output_variances();
        aggregated.assert_at_most(plain);
    }

    #[test]
    fn proposition_2_aggregation_lowers_the_covariance_of_gradients(trial in general()) {
        let [plain, aggregated] = trial.gradient_variances();
        aggregated.assert_at_most(plain);
    }

    #[test]
    fn proposition_3_corrected_brackets_the_gain(trial in signed()) {
        let [plain, aggregated] = trial.output_variances();
        let gain = plain.minus(aggregated);
        gain.assert_is(1.0 - trial.spec.expect(|a| a.mean * a.mean), "the gain");
        Measured::exactly(trial.printed_bound()).assert_at_most(gain);
        gain.assert_at_most(Measured::exactly(1.0 - trial.spec.mean().powi(2)));
    }

    #[test]
    fn proposition_4_strengthened_gains_a_constant_in_every_direction(trial in signed()) {
        let [plain, aggregated] = trial.gradient_variances();
        Measured::exactly(1.0 - FRAC_2_PI).assert_at_most(plain.minus(aggregated));
    }

    #[test]
    fn proposition_5_orders_the_variances_of_the_losses(trial in signed(), y in select(&[-1.0, 1.0][..])) {
        let (mean, samples) = (trial.spec.mean(), trial.samples as f64);
        let variance = |name, estimates: Vec<f64>, loss: fn(f64) -> f64, variance: f64| {
            let losses: Vec<_> = estimates.into_iter().map(|output| loss(y * output)).collect();
            Measured::variance_of(name, &losses, [(1.0 - y * mean) / 2.0, variance])
        };
        let (linear, zero_one) = (|margin| (1.0 - margin) / 2.0, |margin| f64::from(margin < 0.0));
        let (spread, limit) = (trial.spec.expect(|a| (a.mean - mean).powi(2)), (1.0 - mean * mean) / 4.0);
        let one_draw = Trial { samples: 1, ..trial.clone() };
        let aggregated =
            variance("ℓ(F̂*)", trial.estimates(PartialAggregate::new()), linear, spread / 4.0 / samples);
        let plain = variance("ℓ(F̂)", trial.estimates(MonteCarlo::new()), linear, limit / samples);
        let gibbs = variance("ℓ(f)", one_draw.estimates(MonteCarlo::new()), zero_one, limit);
        aggregated.assert_at_most(plain);
        plain.assert_at_most(gibbs);
    }

    #[test]
    fn equation_11_the_gibbs_error_is_the_linear_loss(trial in signed(), y in select(&[-1.0, 1.0][..])) {
        let drawn = Trial { samples: 1, ..trial.clone() }.estimates(MonteCarlo::new().sampling(Sampling::Direct));
        prop_assert!(drawn.iter().all(|output| output.abs() == 1.0));
        let error = Measured::mean_of(drawn.iter().map(|&output| f64::from(output != y)));
        let aggregated = trial.estimates(PartialAggregate::new());
        let linear = Measured::mean_of(aggregated.iter().map(|output| (1.0 - y * output) / 2.0));
        for measured in [error, linear] {
            measured.assert_is((1.0 - y * trial.spec.mean()) / 2.0, "the loss");
        }
    }
}

#[test]
fn proposition_3_as_printed_is_false() {
    let trial = Trial::linear(&[3.0, 0.0], &[0.0, 1.0], 2);
    let [plain, aggregated] = trial.output_variances();
    let gain = plain.minus(aggregated);
    gain.assert_is(1.0, "the gain");
    assert!((trial.printed_bound() - 0.0054).abs() < 1e-4);
    assert!(gain.mean - gain.tolerance > 100.0 * trial.printed_bound());
}

#[test]
fn proposition_3_corrected_is_tight_when_the_input_lies_along_the_means() {
    let trial = Trial::linear(&[0.3, 0.4], &[1.5, 2.0], 3);
    let [plain, aggregated] = trial.output_variances();
    for end in [trial.printed_bound(), 1.0 - trial.spec.mean().powi(2)] {
        plain.minus(aggregated).assert_is(end, "the gain");
    }
}

#[test]
fn proposition_4_strengthened_is_tight_at_zero_means() {
    let [plain, aggregated] = Trial::linear(&[0.0, 0.0], &[1.5, 2.0], 2).gradient_variances();
    plain.minus(aggregated).assert_is(1.0 - FRAC_2_PI, "the gain");
}

#[test]
fn the_worked_example_has_its_known_variance() {
    let trial = Trial { spec: Spec::worked_example(), samples: 5, seed: 1, direction: Vec::new() };
    trial.output_variances()[1].assert_is(0.576_256_849_1, "T·V[F̂*]");
}
