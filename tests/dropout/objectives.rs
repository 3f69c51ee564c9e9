//! The L2 objective and the ELBO, against their minimisers in closed form.

use crate::support::{NOISES, Random, assert_near, layer, mean, moments, signs, values};
use certinet::data::Dataset;
use certinet::dropout::{Likelihood, Noise, length_scale, weight_decay};
use certinet::{Body, Model, Objective, Predictor, Trainer, Weights};

/// A linear problem whose target is far from standard.
struct Problem {
    data: Dataset,
    deviation: f64,
    /// The mean of each feature times the standardised target.
    correlations: [f64; 2],
}

fn problem(rows: usize, agreeing: usize) -> Problem {
    let (features, mut random) = (signs(rows, agreeing), Random::new(1));
    let targets: Vec<f32> =
        features.chunks(2).map(|x| 50.0 + 9.0 * x[0] - 3.0 * x[1] + random.normal()).collect();
    let (centre, deviation) = moments(&targets);
    let correlations = [0, 1].map(|column| {
        let rows = features.chunks(2).zip(&targets);
        mean(rows.map(|(x, &y)| f64::from(x[column]) * (f64::from(y) - centre) / deviation))
    });
    Problem { data: Dataset::regression(&features, 2, &targets).unwrap(), deviation, correlations }
}

fn linear() -> Trainer {
    Trainer::new().regress(true).body(Body::new()).epochs(3000).learning_rate(0.02).samples(8)
}

#[test]
fn both_objectives_reach_the_ridge_solution_of_each_noise() {
    let (Problem { data, deviation, correlations: [c0, c1] }, decay, tau) =
        (problem(64, 3), 0.2, 0.3);
    for noise in NOISES {
        // The mean and the variance of a factor, at a drop rate of 0.4.
        let (m, v) =
            if noise == Noise::GaussianNoise { (1.0, 0.4 / 0.6) } else { (0.6, 0.4 * 0.6) };
        let (diagonal, off) = (m * m + v + 2.0 * decay, m * m * 0.5);
        let expected = [diagonal * c0 - off * c1, diagonal * c1 - off * c0]
            .map(|weight| m * weight / (diagonal * diagonal - off * off));

        let likelihood = Likelihood::Gaussian { tau: tau * deviation * deviation };
        let scale = length_scale(noise.at(0.4), likelihood, data.len(), decay).unwrap();
        let trainer = linear().weights(noise.at(0.4)).tau(tau);
        for trainer in [trainer.clone().weight_decay(decay), trainer.length_scale(scale)] {
            let [weights, _] = layer(&trainer.train_uncertified(&data).unwrap(), 0);
            for (&weight, expected) in weights.iter().zip(expected) {
                assert_near(noise.name(), weight, expected, 0.006);
            }
        }
    }
}

#[test]
fn the_elbo_of_gaussian_weights_reaches_the_exact_posterior() {
    let (Problem { data, deviation, correlations }, tau, scale) = (problem(16, 2), 0.02, 4.0);
    let trainer = linear().weights(Weights::Gaussian).tau(tau).length_scale(scale);
    let model = trainer.train_uncertified(&data).unwrap();
    // The columns are orthogonal, so the true posterior is a product of normals too.
    let evidence = 16.0 * tau * deviation * deviation;
    let variance = 1.0 / (evidence + scale * scale);
    for (&weight, correlation) in layer(&model, 0)[0].iter().zip(correlations) {
        assert_near("mean", weight, evidence * correlation * variance, 0.006);
    }
    let row = Dataset::numbers(&[3.0, -4.0].repeat(100), 2).unwrap();
    let predicted = values(&model, Predictor::Average { draws: 2000 }, &row);
    let expected = 1.0 / tau + deviation * deviation * variance * (9.0 + 16.0 + 1.0);
    let actual = mean(predicted.iter().map(|value| value.deviation.powi(2)));
    assert_near("predictive variance", actual, expected, 0.02 * expected);
}

#[test]
fn a_softmax_network_takes_the_same_path_under_both_objectives() {
    let (features, scores) = Random::new(2).rows(90, |x, noise| x[0] * x[1] + 0.3 * noise);
    let labels: Vec<_> = scores.iter().map(|score| score.clamp(-1.0, 1.0).round() as i32).collect();
    let data = Dataset::classification(&features, 2, &labels).unwrap();
    let parameters = |model: Model| [layer(&model, 0), layer(&model, 1)].concat().concat();
    for noise in NOISES {
        let trainer = Trainer::new().weights(noise.at(0.3)).body(Body::dense(&[6])).epochs(200);
        let train = |trainer: Trainer| parameters(trainer.train_uncertified(&data).unwrap());
        let elbo = train(trainer.clone().objective(Objective::Elbo).length_scale(1.5));
        let distance = |decay| {
            let l2 = train(trainer.clone().weight_decay(decay));
            l2.iter().zip(&elbo).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max)
        };
        let decay = weight_decay(noise.at(0.3), Likelihood::Softmax, 90, 1.5).unwrap();
        assert!(distance(decay) < 1e-4, "{noise}: {}", distance(decay));
        assert!(distance(1.2 * decay) > 1e-2, "{noise}: {}", distance(1.2 * decay));
    }
}

#[test]
fn the_conversions_have_the_stated_values_and_invert_each_other() {
    let squares = NOISES.map(|noise| noise.at(0.75)).into_iter().zip([0.25, 0.25, 4.0]);
    for (weights, square) in squares.chain([(Weights::Fixed, 1.0)]) {
        let gaussian = Likelihood::Gaussian { tau: 5.0 };
        for (likelihood, tau) in [(Likelihood::Softmax, 1.0), (gaussian, 5.0)] {
            let decay = weight_decay(weights, likelihood, 100, 3.0).unwrap();
            assert_near("decay", decay, 9.0 * square / (200.0 * tau), 1e-15);
            assert_near(
                "scale",
                length_scale(weights, likelihood, 100, decay).unwrap(),
                3.0,
                1e-12,
            );
            assert_near(
                "tau",
                certinet::dropout::tau(weights, 100, 3.0, decay).unwrap(),
                tau,
                1e-12,
            );
        }
    }
}
