//! Monte Carlo predictions against a sum over every mask, in `f64`.

use crate::support::{NOISES, Random, assert_near, layer, mean, moments, signs, tolerance, values};
use certinet::data::Dataset;
use certinet::dropout::Noise;
use certinet::{Activation, BatchEngine, Body, Model, Predictor, Trainer};

const RATE: f64 = 0.3;
/// So many copies of a row each get so many draws.
const COPIES: usize = 256;
const DRAWS: u32 = 1000;

struct Layer {
    weights: Vec<f64>,
    biases: Vec<f64>,
    /// The inputs that each position reads.
    patches: Vec<Vec<usize>>,
}

impl Layer {
    fn of(model: &Model, index: usize, patches: &[&[usize]]) -> Self {
        let [weights, biases] = layer(model, index);
        Self { weights, biases, patches: patches.iter().map(|patch| patch.to_vec()).collect() }
    }

    fn factors(&self, noise: Noise) -> usize {
        let inputs = self.patches.concat().into_iter().max().unwrap() + 1;
        if noise == Noise::DropConnect { self.weights.len() } else { inputs }
    }

    fn apply(&self, noise: Noise, factors: &[f64], input: &[f64]) -> Vec<f64> {
        let output = |patch: &Vec<usize>, unit: usize| {
            let terms = (unit * patch.len()..).zip(patch).map(|(weight, &at)| {
                let factor = factors[if noise == Noise::DropConnect { weight } else { at }];
                self.weights[weight] * factor * input[at]
            });
            self.biases[unit] + terms.sum::<f64>()
        };
        let position = |patch| (0..self.biases.len()).map(move |unit| output(patch, unit));
        self.patches.iter().flat_map(position).collect()
    }
}

/// The outputs under each mask, with its probability.
struct Outcomes(Vec<(f64, Vec<f64>)>);

impl Outcomes {
    /// Gaussian noise gets two values of the same mean and variance, which is exact for the first
    /// two moments of a network without activations.
    fn new(
        [first, last]: &[Layer; 2],
        noise: Noise,
        activate: fn(f64) -> f64,
        row: &[f64],
    ) -> Self {
        let spread = (RATE / (1.0 - RATE)).sqrt();
        let sides = match noise {
            Noise::GaussianNoise => [(0.5, 1.0 - spread), (0.5, 1.0 + spread)],
            _ => [(RATE, 0.0), (1.0 - RATE, 1.0)],
        };
        let count = first.factors(noise) + last.factors(noise);
        let outcome = |mask: usize| {
            let (chances, factors): (Vec<f64>, Vec<f64>) =
                (0..count).map(|bit| sides[mask >> bit & 1]).unzip();
            let (early, late) = factors.split_at(first.factors(noise));
            let hidden: Vec<f64> =
                first.apply(noise, early, row).into_iter().map(activate).collect();
            (chances.iter().product(), last.apply(noise, late, &hidden))
        };
        Self((0..1 << count).map(outcome).collect())
    }

    fn expect(&self, figure: impl Fn(&[f64]) -> f64) -> f64 {
        self.0.iter().map(|(chance, outputs)| chance * figure(outputs)).sum()
    }

    #[track_caller]
    fn check(&self, name: &str, actual: f64, figure: impl Fn(&[f64]) -> f64) {
        let expected = self.expect(&figure);
        let variance = self.expect(|outputs| (figure(outputs) - expected).powi(2));
        let distances = self.0.iter().map(|(_, outputs)| (figure(outputs) - expected).abs());
        let allowed = tolerance(variance, distances.fold(0.0, f64::max), COPIES * DRAWS as usize);
        assert!(variance > 0.0 && allowed < 0.1 * expected.abs(), "{name} tests nothing");
        assert_near(name, actual, expected, allowed);
    }
}

#[test]
fn means_variances_and_likelihoods_of_a_dense_network() {
    let (features, mut random, tau) = (signs(32, 2), Random::new(3), 0.5);
    let targets: Vec<f32> =
        features.chunks(2).map(|x| 7.0 + 4.0 * x[0] + random.normal()).collect();
    let (centre, deviation) = moments(&targets);
    let data = Dataset::regression(&features, 2, &targets).unwrap();
    let copies = Dataset::regression(&[1.5, -0.5].repeat(COPIES), 2, &[11.0; COPIES]).unwrap();
    for noise in NOISES {
        let is_mask = noise != Noise::GaussianNoise;
        let (activation, activate): (_, fn(f64) -> f64) =
            if is_mask { (Activation::Tanh, f64::tanh) } else { (Activation::Identity, |z| z) };
        let trainer = Trainer::new().regress(true).body(Body::dense(&[3])).activation(activation);
        let trainer = trainer.weights(noise.at(RATE as f32)).tau(tau).learning_rate(0.05);
        let model = trainer.epochs(100).train_uncertified(&data).unwrap();
        let layers = [Layer::of(&model, 0, &[&[0, 1]]), Layer::of(&model, 1, &[&[0, 1, 2]])];
        let outcomes = Outcomes::new(&layers, noise, activate, &[1.5, -0.5]);
        let output = |outputs: &[f64]| centre + deviation * outputs[0];
        let exact = outcomes.expect(output);

        let drawn = values(&model, Predictor::Average { draws: DRAWS }, &copies);
        outcomes.check("mean", mean(drawn.iter().map(|value| value.mean)), output);
        let squares =
            drawn.iter().map(|value| value.deviation.powi(2) + (value.mean - exact).powi(2));
        outcomes.check("variance", mean(squares), |outputs| {
            1.0 / tau + (output(outputs) - exact).powi(2)
        });
        if is_mask {
            let densities = drawn.iter().map(|value| value.log_likelihood.unwrap().exp());
            outcomes.check("density", mean(densities), |outputs| {
                let peak = (tau / std::f64::consts::TAU).sqrt();
                peak * (-0.5 * tau * (11.0 - output(outputs)).powi(2)).exp()
            });
        }

        let factors = [if is_mask { 1.0 - RATE } else { 1.0 }; 6];
        let hidden: Vec<f64> =
            layers[0].apply(noise, &factors, &[1.5, -0.5]).into_iter().map(activate).collect();
        let at_means = values(&model, Predictor::MeanWeights, &copies)[0];
        let expected = output(&layers[1].apply(noise, &factors, &hidden));
        assert_near("mean weights", at_means.mean, expected, 1e-4);
        assert_near("their deviation", at_means.deviation, tau.powf(-0.5), 1e-5);
    }
}

fn softmax(logits: &[f64]) -> Vec<f64> {
    let total: f64 = logits.iter().map(|logit| logit.exp()).sum();
    logits.iter().map(|logit| logit.exp() / total).collect()
}

fn entropy(probabilities: &[f64]) -> f64 {
    probabilities.iter().map(|p| -p * p.ln()).sum()
}

#[test]
fn probabilities_and_information_of_a_convolutional_network() {
    let mut random = Random::new(4);
    let pixels: Vec<u8> = (0..6 * 90).map(|_| (256.0 * random.uniform()) as u8).collect();
    let labels: Vec<u8> = pixels.chunks(6).map(|image| image[1] / 86).collect();
    let data = Dataset::images(&pixels, [2, 3, 1], &labels).unwrap();
    let image = [200, 140, 90, 30, 250, 160];
    let copies = Dataset::images(&image.repeat(COPIES), [2, 3, 1], &[0; COPIES]).unwrap();
    for noise in [Noise::Dropout, Noise::DropConnect] {
        let trainer = Trainer::new().body("conv1x2".parse().unwrap()).activation(Activation::Tanh);
        let trainer = trainer.weights(noise.at(RATE as f32)).learning_rate(0.05).epochs(100);
        let model = trainer.train_uncertified(&data).unwrap();
        let layers = [
            Layer::of(&model, 0, &[&[0, 1, 3, 4], &[1, 2, 4, 5]]),
            Layer::of(&model, 1, &[&[0, 1]]),
        ];
        let outcomes =
            Outcomes::new(&layers, noise, f64::tanh, &image.map(|x| f64::from(x) / 255.0));

        let mut engine = BatchEngine::new(&model, 1);
        let predictions = engine.predict(&copies, Predictor::Average { draws: DRAWS }).unwrap();
        let drawn: Vec<_> = predictions.iter().map(|answer| answer.class().unwrap()).collect();
        for class in 0..3 {
            let actual = mean(drawn.iter().map(|answer| answer.probabilities[class].into()));
            outcomes.check("probability", actual, |logits| softmax(logits)[class]);
        }
        let within = drawn.iter().map(|answer| (answer.entropy - answer.mutual_information).into());
        outcomes.check("a draw's entropy", mean(within), |logits| entropy(&softmax(logits)));
        let probabilities: Vec<f64> = drawn[0].probabilities.iter().map(|&p| p.into()).collect();
        assert_near("entropy", drawn[0].entropy.into(), entropy(&probabilities), 1e-5);
    }
}

#[test]
fn calibration_figures_follow_their_definitions() {
    let (features, scores) = Random::new(5).rows(400, |x, noise| x[0] + noise);
    let labels: Vec<u8> = scores.iter().map(|&score| u8::from(score > 0.0)).collect();
    let data = Dataset::classification(&features, 2, &labels).unwrap();
    let trainer = Trainer::new().weights(Noise::Dropout.at(0.3)).epochs(30);
    let model = trainer.train_uncertified(&data).unwrap();
    let predictions = BatchEngine::new(&model, 0).predict(&data, Predictor::MeanWeights).unwrap();
    // The confidence of each answer, and whether it is right.
    let answers = predictions.iter().map(|answer| answer.class().unwrap()).zip(&labels);
    let rows: Vec<(f64, bool)> = answers
        .map(|(own, label)| (own.probabilities[own.index].into(), own.label == label.to_string()))
        .collect();
    let gaps = (0..15).map(|bin| {
        let range = f64::from(bin) / 15.0..f64::from(bin + 1) / 15.0;
        let inside = || rows.iter().filter(|(p, _)| range.contains(p));
        let gap = mean(inside().map(|row| row.0)) - mean(inside().map(|row| row.1.into()));
        if gap.is_nan() { 0.0 } else { gap.abs() * inside().count() as f64 / 400.0 }
    });
    let logs = rows.iter().map(|&(p, is_right)| if is_right { p.ln() } else { (1.0 - p).ln() });
    let score = predictions.score(&data).unwrap().classification.unwrap();
    assert_near("calibration error", score.calibration_error, gaps.sum(), 1e-9);
    assert_near("log-likelihood", score.log_likelihood, mean(logs), 1e-5);
}
