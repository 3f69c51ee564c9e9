//! Certifying what a caller's own loop has learnt, and going between networks and models.

use crate::kernels::normals;
use crate::own_parts::assert_says;
use certinet::audit::{Certifier, Verifier};
use certinet::data::Dataset;
use certinet::estimator::{ConditionalSign, Estimator, Exact};
use certinet::learn::Examples;
use certinet::{
    Activation, BatchEngine, Body, Compute, Layer, Method, Model, Network, Predictor, Quantization,
    Recipe, Trainer, Weights,
};

#[path = "../../examples/own_loop/posterior.rs"]
mod example;

fn data(seed: u64) -> Dataset {
    let rows = normals([2000, 2], seed);
    let labels: Vec<bool> = rows.rows().map(|row| row[0] > row[1]).collect();
    Dataset::classification(&rows, 2, &labels).unwrap()
}

fn quick() -> Trainer {
    Trainer::new().body(Body::dense(&[8])).epochs(3).draws(20)
}

fn learn(start: &Network, examples: &Examples) -> Network {
    example::train(start, examples, 50, &Compute::default()).unwrap()
}

fn stands(model: &Model, data: &Dataset, retrain: bool) -> bool {
    Verifier::new(1).retrain(retrain).verify(model, data).unwrap().stands()
}

#[test]
fn the_stages_write_the_very_file_that_the_trainer_does() {
    let data = data(1);
    for trainer in [quick(), quick().recipe(Recipe::Paper), quick().quantize(Quantization::Int8)] {
        let staged = trainer.prior_stage(&data).unwrap().train().unwrap().train().unwrap();
        assert!(staged.model.as_bytes() == trainer.train(&data).unwrap().model.as_bytes());
    }
}

#[test]
fn an_own_posterior_is_certified_as_it_stands() {
    let data = data(1);
    let stage = quick().recipe(Recipe::Paper).prior_stage(&data).unwrap().train().unwrap();
    let (prior, examples) = (stage.prior().clone(), stage.examples().unwrap());
    let posterior = learn(&prior, &examples);
    let trained = stage.certify(&posterior).unwrap();

    let shifts = posterior.means().iter().zip(prior.means()).map(|(a, b)| f64::from(a - b));
    let kl: f64 = shifts.map(|shift| shift * shift / 2.0).sum();
    assert!((trained.certificate.kl().unwrap() / kl - 1.0).abs() < 1e-5);
    assert_eq!(trained.certificate.rows(), examples.units());
    assert!(trained.certificate.bound() < 0.3 && stands(&trained.model, &data, true));
    assert_eq!(Network::try_from(&trained.model).unwrap().parameters(), posterior.parameters());
}

#[test]
fn an_own_prior_has_other_rows_than_the_bound_and_is_taken_on_trust() {
    let data = data(1);
    let stage = quick().prior_fraction(0.3).prior_stage(&data).unwrap();
    let (first, start) =
        (stage.examples().unwrap(), Network::new(&Body::new(), 2, Layer::dense(1), 5).unwrap());
    let stage = stage.freeze(learn(&start, &first)).unwrap();
    let second = stage.examples().unwrap();
    let mut rows = Vec::new();
    for examples in [&first, &second] {
        let features = examples.features(&Vec::from_iter(0..examples.len())).unwrap();
        rows.extend(features.rows().map(|row| [row[0].to_bits(), row[1].to_bits()]));
    }
    rows.sort_unstable();
    rows.dedup();
    assert_eq!([first.len(), second.len(), rows.len()], [600, 1400, 2000]);

    let trained = stage.train().unwrap();
    assert_eq!(trained.certificate.rows(), 1400);
    let found = Verifier::new(1).verify(&trained.model, &data).unwrap();
    assert!(found.stands() && found.trusts_prior);
    let found = Verifier::new(1).retrain(true).verify(&trained.model, &data).unwrap();
    assert!(!found.stands() && format!("{found:?}").contains("own code"), "{found:?}");
}

#[test]
fn a_hold_out_shows_none_of_its_rows() {
    let data = data(1);
    let stage = || quick().method(Method::Holdout).prior_stage(&data).unwrap();
    let network = learn(stage().network(), &stage().examples().unwrap());
    assert_says(stage().train(), "nothing may train on a hold-out's rows");
    assert_says(stage().freeze(network.clone()), "nothing may train on a hold-out's rows");
    let trained = stage().certify(network).unwrap();
    assert_eq!((trained.certificate.method(), trained.certificate.rows()), (Method::Holdout, 800));
    assert!(trained.certificate.bound() < 0.2 && stands(&trained.model, &data, false));
}

#[test]
fn a_saved_model_goes_on_from_where_it_stopped() {
    let (other, data) = (data(2), data(1));
    for trainer in [quick().prior_fraction(0.0), quick().tries(3)] {
        let first = trainer.train(&data).unwrap();
        let resumed = || trainer.clone().epochs(20).resume(&first.model, &data).unwrap();
        let start = resumed().posterior().clone();
        assert_eq!(start.means(), Network::try_from(&first.model).unwrap().means());
        let same = resumed().certify(&start).unwrap().certificate;
        assert_eq!(
            (same.kl(), same.tries()),
            (first.certificate.kl(), first.certificate.tries() + 1)
        );

        let second = resumed().train().unwrap();
        assert!(second.certificate.bound() < first.certificate.bound() + 0.005);
        assert_eq!(second.model.view().epochs().len(), first.model.view().epochs().len() + 20);
        assert!(stands(&second.model, &data, true));
    }
    let model = quick().train(&data).unwrap().model;
    assert_says(quick().resume(&model, &other), "not the data that the model was trained on");
    assert_says(quick().seed(1).resume(&model, &data), "trained with `seed` 0");
    assert_says(quick().prior_fraction(0.2).resume(&model, &data), "set 1200 of 2000 aside");
    assert_says(quick().positive([false]).resume(&model, &data), "other features or classes");
    assert_says(quick().method(Method::Holdout).resume(&model, &data), "no hold-out");
    assert_says(quick().resume(&model.export(), &data), "this is an export");
    let held_out = quick().method(Method::Holdout).train(&data).unwrap().model;
    assert_says(quick().resume(&held_out, &data), "only a model with a PAC-Bayes certificate");
}

#[test]
fn a_network_from_a_model_predicts_as_the_model_does() {
    let (fresh, data) = (data(2), data(1));
    let dropout = quick().weights(Weights::Dropout { drop_rate: 0.1 });
    for trainer in
        [quick(), quick().recipe(Recipe::Paper), quick().quantize(Quantization::Int8), dropout]
    {
        let model = trainer.train(&data).unwrap().model;
        let again = model.with_network(&Network::try_from(&model.export()).unwrap()).unwrap();
        let [before, after] = [&model, &again].map(|model| {
            let predictions = BatchEngine::new(model, 3)
                .predict(&fresh, Predictor::Average { draws: 2 })
                .unwrap();
            Vec::from_iter(
                predictions.iter().map(|answer| answer.class().unwrap().probabilities[1]),
            )
        });
        assert!(before.iter().zip(after).all(|(a, b)| (a - b).abs() < 1e-3));

        assert_eq!(again.certificate(), None);
        assert!(stands(&Certifier::new().certify(&again, &fresh).unwrap().model, &fresh, false));
        assert!(Certifier::new().certify(&again, &data).is_err());
    }
}

#[test]
fn a_network_alone_becomes_a_model_of_its_own_features() {
    let rows = normals([2000, 2], 1);
    let mut classifier = Network::new(&Body::new(), 2, Layer::dense(3).without_bias(), 0).unwrap();
    classifier.set_means(&[1e4, 0.0, 0.0, 1e4, 0.0, 0.0]).unwrap();
    let largest =
        |row: &[f32]| if row[0].max(row[1]) < 0.0 { 2 } else { u8::from(row[1] > row[0]) };
    let data =
        Dataset::classification(&rows, 2, &Vec::from_iter(rows.rows().map(largest))).unwrap();
    let certified =
        Certifier::new().certify(&Model::try_from(&classifier).unwrap(), &data).unwrap();
    assert!(certified.certificate.bound() < 0.005 && stands(&certified.model, &data, false));
    assert_eq!(Network::try_from(&certified.model).unwrap().parameters(), classifier.parameters());

    let mut line =
        Network::new(&Body::new(), 2, Layer::dense(1).activation(Activation::Identity), 0).unwrap();
    line.set_means(&[2.0, -1.0, 0.5]).unwrap();
    let (model, row) = (Model::try_from(&line).unwrap(), Dataset::numbers(&[3.0, 1.0], 2).unwrap());
    let predictions = BatchEngine::new(&model, 0).predict(&row, Predictor::MeanWeights).unwrap();
    assert_eq!(predictions.get(0).unwrap().value().unwrap().mean, 5.5);
}

#[test]
fn a_stage_s_examples_are_what_the_certificate_measures() {
    let data = data(1);
    let stage = quick().body(Body::new()).prior_stage(&data).unwrap().train().unwrap();
    let (network, examples) = (stage.prior().clone(), stage.examples().unwrap());
    let features = examples.features(&Vec::from_iter(0..examples.len())).unwrap();
    let outputs = Exact::new().on(&network, 1, 0).unwrap().outputs(&features).unwrap();
    let errors = outputs.iter().zip(examples.targets()).map(|(f, class)| 0.5 + f * (0.5 - class));
    let error = errors.map(f64::from).sum::<f64>() / examples.len() as f64;
    assert!((stage.certify(&network).unwrap().certificate.empirical_error() - error).abs() < 1e-5);
}

#[test]
fn a_network_that_does_not_fit_is_refused() {
    let data = data(1);
    let stage = || quick().weights(Weights::Gaussian).prior_stage(&data).unwrap();
    let linear = |inputs, last| Network::new(&Body::new(), inputs, last, 0).unwrap();
    assert_says(
        stage().freeze(linear(3, Layer::dense(1))),
        "takes 3 features, and the preprocessing gives 2",
    );
    assert_says(
        stage().freeze(linear(2, Layer::dense(3))),
        "has 3 outputs, and the target needs 1",
    );
    assert_says(Model::try_from(&linear(2, Layer::dense(2))), "two classes take one");
    assert_says(
        stage().freeze(linear(2, Layer::dense(1).activation(Activation::Relu))),
        "activation is relu",
    );
    assert_says(
        stage().freeze(linear(2, Layer::dense(1).weights(Weights::Fixed))),
        "cannot certify fixed",
    );
    assert_says(stage().train().unwrap().certify(&linear(2, Layer::dense(1))), "different layers");

    let mut broken = stage().network().clone();
    broken.means_mut()[0] = f32::INFINITY;
    assert_says(
        stage().train().unwrap().certify(&broken),
        "the mean of weight 0 in layer 0 is inf",
    );
    assert_says(quick().estimator(ConditionalSign::new()).train(&data), "no hidden layer has one");

    let images =
        Dataset::images(&Vec::from_iter(0..=255_u8), [1, 2, 1], &[0, 1].repeat(64)).unwrap();
    let unseen = quick().recipe(Recipe::Paper).positive([1]).prior_stage(&images).unwrap();
    assert_says(unseen.freeze(linear(2, Layer::dense(1))), "must be the one that the seed gives");
}
