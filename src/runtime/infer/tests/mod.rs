//! Every operation, family, stored form and predictor against the oracle, draw for draw.

mod oracle;

use super::{Engine, Ensemble, Lanes, Pass};
use crate::learn::net::{Body, Grid, Layer, Network};
use crate::math::noise::{NoiseStream, Purpose, Seed};
use crate::math::simd::Isa;
use crate::math::tensor::Buffer;
use crate::runtime::certificate::Predictor;
use crate::runtime::format::{Contents, ModelView, OutputMeaning};
use crate::runtime::graph::{Activation, Pooling, Weights};
use crate::runtime::preprocess::{Features, Outcome, image::Image, key::Key};
use core::f64::consts::TAU;
use oracle::Draws;
use std::string::ToString;
use std::vec;
use std::vec::Vec;

const SHAPE: [usize; 3] = [7, 6, 2];
const FAMILIES: [Weights; 6] = [
    Weights::Gaussian,
    Weights::Laplace,
    Weights::Dropout { drop_rate: 0.3 },
    Weights::DropConnect { drop_rate: 0.3 },
    Weights::GaussianNoise { drop_rate: 0.3 },
    Weights::Fixed,
];

fn noise(isa: Isa, prediction: u64) -> NoiseStream {
    NoiseStream::new(isa, Seed::from(7), Purpose::Predict, 0, prediction)
}

fn row(number: usize) -> Vec<f32> {
    let mut row = vec![0.0; SHAPE.iter().product()];
    noise(Isa::scalar(), 1000 + number as u64).normal(&mut row);
    row
}

/// Every operation and hidden activation, at sizes that fill no vector.
fn network(family: Weights, outputs: usize, shares_spreads: bool) -> Network {
    let with = |layer: Layer, activation| layer.weights(family).spread(0.1).activation(activation);
    let mut body = Body::new();
    let filters = Layer::convolution(3, 3).padding(1);
    let image = body.layer(Body::INPUT, with(filters, Activation::Relu));
    let [top, mean] = [Pooling::Max, Pooling::Mean].map(|pooling| body.pool(image, pooling, 2));
    let sum = body.add(top, mean);
    let sum = body.pool_tiles(sum, Pooling::Max, [1, 2]);
    let strided = Layer::filters(2, [2, 3]).strides([2, 1]).paddings([1, 2]).without_bias();
    let coarse = body.layer(sum, with(strided, Activation::Tanh));
    let signs = body.layer(Body::INPUT, with(Layer::dense(13), Activation::Sign));
    let linear = body.layer(coarse, with(Layer::dense(13).without_bias(), Activation::Identity));
    let gate = body.activate(linear, Activation::Sigmoid);
    let gated = body.multiply(signs, gate);
    let joined = body.concatenate(gated, coarse);
    let rescaled = body.rescale(image);
    let means = body.global_mean_pool(rescaled);
    body.concatenate(joined, means);

    let last = with(Layer::dense(outputs), Activation::Identity);
    let mut network = Network::for_images(&body, SHAPE, last, 1).unwrap();
    // A rescaling starts as no change.
    for (index, mean) in
        network.means_mut().iter_mut().enumerate().filter(|(_, mean)| **mean == 0.0)
    {
        *mean = 0.1 * (index % 5) as f32 - 0.25;
    }
    if shares_spreads {
        network.variables.learns_spreads = false;
    } else {
        let spreads = (0..network.spreads().len()).map(|index| 0.02 * (1 + index % 7) as f32);
        network.set_spreads(&spreads.collect::<Vec<_>>()).unwrap();
    }
    network
}

/// A classifier if the network has several outputs, and otherwise `10 + 2 · output`.
fn file(mut network: Network, quantizes: bool) -> Vec<u8> {
    let grid = quantizes.then(|| Grid::impose(&mut network, true));
    let labels: Vec<_> =
        (0..network.outputs()).map(|at| (at.to_string(), Key::of_number(at as f64))).collect();
    let (outcome, likelihood) = match network.outputs() {
        1 => (Outcome::write_quantity("", 10.0, 2.0, Outcome::ANY_NUMBER), OutputMeaning::Gaussian),
        _ => (Outcome::write_classes("", &labels), OutputMeaning::Softmax),
    };
    Contents {
        preprocess: &Image::write(SHAPE, 1.0, Features::Raw),
        outcome: &outcome,
        likelihood,
        noise_deviation: 0.5,
        nodes: network.nodes.clone(),
        posterior: network.stored(grid.as_ref()).parameters(),
        prior: Vec::new(),
        certificates: Vec::new(),
        provenance: &[],
        history: &[],
        sections: Default::default(),
    }
    .to_bytes()
}

#[track_caller]
fn assert_close(found: impl Into<f64>, expected: f64) {
    let found = found.into();
    assert!((found - expected).abs() < 1e-4, "{found} is not {expected}");
}

/// Two draws, since the second reuses the first's moments, and then the mean weights.
fn check_passes(model: &ModelView, lanes: Lanes) {
    let (rows, loaded) = (lanes.rows(), lanes.rows().min(3));
    let mut scratch = vec![f32::NAN; Pass::scratch_len(model, lanes)];
    let mut pass = Pass::new(model, lanes, &mut &mut scratch[..]);
    (0..loaded).for_each(|lane| pass.load(lane, (&row(lane)).into()).unwrap());
    pass.start(loaded);
    let (lane, mut stream) = (loaded - 1, noise(lanes.isa, 0));
    let mut draws = Draws { noise: noise(Isa::scalar(), 0), lane, rows };
    for noisy in [true, true, false] {
        let expected = oracle::outputs(model, &row(lane), noisy.then_some(&mut draws));
        let found = pass.run(noisy.then_some(&mut stream), true).sampled;
        assert_eq!(found.len(), expected.len() * rows);
        for (line, expected) in found.chunks(rows).zip(expected) {
            assert_close(line[lane], expected);
        }
    }
}

#[test]
fn a_row_and_a_block_agree_with_the_oracle() {
    for family in FAMILIES {
        for (shares_spreads, quantizes, offset) in [
            (false, false, 0),
            (true, false, 1),
            (false, false, 3),
            (false, true, 0),
            (true, true, 2),
        ] {
            let file = file(network(family, 5, shares_spreads), quantizes);
            let shifted = Buffer::copy_of(&[&vec![0; offset], &file[..]].concat());
            let model = ModelView::new(&shifted[offset..]).unwrap();
            for isa in Isa::under_test() {
                check_passes(&model, Lanes::one(isa));
                check_passes(&model, Lanes::block(isa));
            }
        }
    }
}

/// The first layer's biases leave most of its units at rest.
#[test]
fn wide_layers_agree_with_the_oracle_when_they_skip_zeros() {
    for family in FAMILIES {
        let mut body = Body::new();
        for units in [101, 115] {
            let layer = Layer::dense(units).weights(family).spread(0.05);
            body.layer(body.output(), layer.activation(Activation::Relu));
        }
        let mut network = Network::for_images(&body, SHAPE, Layer::dense(4), 1).unwrap();
        let biases = network.variables.places[0].biases.clone();
        network.variables.values[biases].fill(-1.0);
        for quantizes in [false, true] {
            let file = file(network.clone(), quantizes);
            let model = ModelView::new(&file).unwrap();
            Isa::under_test().for_each(|isa| check_passes(&model, Lanes::block(isa)));
        }
    }
}

/// Three rows span four lanes, so a pass makes eight draws, and the second has three to spare.
#[test]
fn a_short_block_shares_its_draws_among_copies_of_its_rows() {
    let (predictor, targets) = (Predictor::Average { draws: 13 }, [Some(9.0), None, Some(12.5)]);
    for (outputs, isa) in Isa::under_test().flat_map(|isa| [(1, isa), (4, isa)]) {
        let file = file(network(Weights::Dropout { drop_rate: 0.1 }, outputs, true), false);
        let (model, lanes) = (ModelView::new(&file).unwrap(), Lanes::block(isa));
        let mut scratch = vec![f32::NAN; Ensemble::scratch_len(&model, lanes)];
        let mut ensemble = Ensemble::new(&model, lanes, &mut scratch);
        (0..3).for_each(|lane| ensemble.pass.load(lane, (&row(lane)).into()).unwrap());
        ensemble.run(3, predictor, &targets, &mut noise(isa, 0)).unwrap();
        for (number, target) in targets.into_iter().enumerate() {
            let draw = |draw: usize| {
                let lane = draw % 8 * 4 + number;
                let mut draws = Draws { noise: noise(Isa::scalar(), 0), lane, rows: lanes.rows() };
                let pass = |_| oracle::outputs(&model, &row(number), Some(&mut draws));
                (0..=draw / 8).map(pass).collect::<Vec<_>>().remove(draw / 8)
            };
            let draws: Vec<_> = (0..13).map(draw).collect();
            let prediction = ensemble.answer(number, predictor).unwrap();
            if let Some(found) = prediction.class() {
                let first =
                    |z: &Vec<f64>| 1.0 / z.iter().map(|other| (other - z[0]).exp()).sum::<f64>();
                assert_close(found.probabilities[0], mean(draws.iter().map(first)));
                continue;
            }
            let (found, values) =
                (prediction.value().unwrap(), draws.iter().map(|z| 10.0 + 2.0 * z[0]));
            assert_close(found.mean, mean(values.clone()));
            assert_eq!(found.log_likelihood.is_some(), target.is_some());
            if let Some((found, target)) = found.log_likelihood.zip(target) {
                let density = |value: f64| (-(target - value).powi(2) / 2.0).exp() / TAU.sqrt();
                assert_close(found, mean(values.map(density)).ln());
            }
        }
    }
}

/// Hands each of an engine's predictions to `check`, with the oracle's outputs for its draws.
fn check_engine(
    outputs: usize,
    predictors: &[Predictor],
    check: impl Fn(Predictor, super::Prediction, Vec<Vec<f64>>),
) {
    for family in FAMILIES {
        let file = file(network(family, outputs, false), false);
        let model = ModelView::new(&file).unwrap();
        let mut scratch = vec![f32::NAN; Engine::scratch_len(&model)];
        let mut engine = Engine::new(&model, Seed::from(7), &mut scratch).unwrap();
        for (number, &predictor) in predictors.iter().cycle().take(12).enumerate() {
            let (row, is_noisy) = (row(number), predictor != Predictor::MeanWeights);
            let mut draws = Draws { noise: noise(Isa::scalar(), number as u64), lane: 0, rows: 1 };
            let draw = |_| oracle::outputs(&model, &row, is_noisy.then_some(&mut draws));
            let expected = (0..predictor.draws()).map(draw).collect();
            check(predictor, engine.predict(&row, predictor).unwrap(), expected);
        }
    }
}

fn first_largest(scores: &[f64]) -> usize {
    scores.iter().position(|score| scores.iter().all(|other| other <= score)).unwrap()
}

fn mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len() as f64;
    values.sum::<f64>() / count
}

#[test]
fn every_predictor_gives_the_oracles_class_and_uncertainty() {
    use Predictor::{Average, Gibbs, MeanWeights, Vote};
    let entropy = |p: &Vec<f64>| p.iter().map(|p| -p * p.ln()).sum::<f64>();
    let softmax = |z: &Vec<f64>| -> Vec<f64> {
        z.iter().map(|one| 1.0 / z.iter().map(|other| (other - one).exp()).sum::<f64>()).collect()
    };
    let predictors = [Gibbs, Vote { draws: 4 }, Average { draws: 5 }, MeanWeights];
    check_engine(4, &predictors, |predictor, prediction, draws| {
        let (found, each) = (prediction.class().unwrap(), draws.iter().map(softmax));
        let average: Vec<_> = (0..4).map(|class| mean(each.clone().map(|p| p[class]))).collect();
        let votes = |class| draws.iter().filter(|z| first_largest(z) == class).count() as f64;
        let scores = match predictor {
            Average { .. } => average.clone(),
            _ => (0..4).map(votes).collect(),
        };
        assert_eq!(found.index, first_largest(&scores));
        assert_eq!(found.label, found.index.to_string());
        (0..4).for_each(|class| assert_close(found.probabilities[class], average[class]));
        assert_close(found.entropy, entropy(&average));
        assert_close(found.mutual_information, entropy(&average) - mean(each.map(|p| entropy(&p))));
    });
}

#[test]
fn regression_gives_the_oracles_mean_and_deviation() {
    let predictors = [Predictor::Gibbs, Predictor::Average { draws: 5 }, Predictor::MeanWeights];
    check_engine(1, &predictors, |_, prediction, draws| {
        let centre = mean(draws.iter().map(|z| z[0]));
        let variance = mean(draws.iter().map(|z| (z[0] - centre).powi(2)));
        assert_close(prediction.value().unwrap().mean, 10.0 + 2.0 * centre);
        assert_close(prediction.value().unwrap().deviation, 2.0 * (0.25 + variance).sqrt());
    });
}
