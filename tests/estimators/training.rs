//! Every kind of body, weights, sampling and estimator trains, saves, loads, certifies and predicts.

use crate::samples::Measured;
use certinet::data::Dataset;
use certinet::estimator::{
    ConditionalSign, Estimator, Exact, MonteCarlo, PartialAggregate, Reinforce, Tree,
};
use certinet::{
    Activation, BatchEngine, Body, Layer, Method, Model, Objective, Predictor, Recipe, Sampling,
    Trained, Trainer, Weights,
};

const ROWS: usize = 1200;

/// Noisy 4×4 images, in which the class says which quarter is bright.
fn images(classes: usize, mut state: u64) -> Dataset {
    let labels: Vec<_> = (0..ROWS).map(|row| row % classes).collect();
    let pixel = |index: usize| {
        state =
            state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        let quarter = index / 8 % 2 * 2 + index / 2 % 2;
        (state >> 58) as u8 + if quarter == labels[index / 16] { 190 } else { 0 }
    };
    Dataset::images(&(0..16 * ROWS).map(pixel).collect::<Vec<_>>(), [4, 4, 1], &labels).unwrap()
}

fn trainer(layers: &str) -> Trainer {
    let trainer = Trainer::new().recipe(Recipe::Paper).body(layers.parse().unwrap());
    trainer.epochs(12).batch(64).learning_rate(0.1).samples(2).draws(20)
}

fn signs(layers: &str, estimator: impl Estimator) -> Trainer {
    trainer(layers).activation(Activation::Sign).estimator(estimator).samples(8)
}

#[track_caller]
fn check(name: &str, trainer: Trainer, classes: usize) -> Trained {
    let data = images(classes, 1);
    let trained = trainer.train(&data).unwrap_or_else(|error| panic!("{name}: {error}"));
    let folder = tempfile::tempdir().unwrap();
    trained.model.save(folder.path().join("model")).unwrap();
    let (model, certificate) =
        (Model::load(folder.path().join("model")).unwrap(), trained.certificate);
    assert_eq!(model.view().certificate(), Some(certificate), "{name}");

    let error_on = |data: &Dataset, predictor, seed: u64| {
        let predictions = BatchEngine::new(&model, seed).predict(data, predictor).unwrap();
        predictions.score(data).unwrap().classification.unwrap().error
    };
    let (error, bound) =
        (error_on(&images(classes, 2), certificate.predictor(), 0), certificate.bound());
    assert!(error < 0.2 && error <= bound && bound < 0.45, "{name}: error {error}, bound {bound}");
    if certificate.method() == Method::PacBayes {
        // What ships errs as often as the certificate measured. Both figures are means of many draws.
        let errors = (0..10).map(|seed| error_on(&data, Predictor::Gibbs, seed) * ROWS as f64);
        let (wrong, draws) = (errors.sum::<f64>().round() as usize, 10 * ROWS);
        let shipped = Measured::mean_of((0..draws).map(|draw| f64::from(draw < wrong)));
        let measured = Measured { mean: certificate.empirical_error(), ..shipped };
        shipped.minus(measured).assert_is(0.0, name);
    }
    trained
}

#[test]
fn bodies() {
    for layers in
        ["none", "8,8", "conv3x3s1p1,pool2", "conv3x2s2,6", "conv2x1,res,meanpool2", "8,res"]
    {
        check(layers, trainer(layers), 2);
    }
    check("three classes", trainer("conv4x2s2"), 3);
    let mut body = Body::new();
    let value = body.layer(Body::INPUT, Layer::dense(6));
    let gate = body.layer(Body::INPUT, Layer::dense(6).activation(Activation::Sigmoid));
    let gated = body.multiply(value, gate);
    body.concatenate(gated, Body::INPUT);
    check("a graph", trainer("none").body(body), 2);
}

#[test]
fn samplings() {
    for sampling in [Sampling::Local, Sampling::Direct, Sampling::Shared, Sampling::Flipout] {
        for weights in [Weights::Gaussian, Weights::Laplace] {
            let trainer = trainer("conv3x2s2,6").weights(weights).learn_spreads(true);
            let estimator = PartialAggregate::new().sampling(sampling);
            check(&format!("{sampling}, {weights:?}"), trainer.estimator(estimator), 2);
        }
    }
}

#[test]
fn weights() {
    check("Laplace", trainer("8").weights(Weights::Laplace), 2);
    check("Laplace, three classes", trainer("8").weights(Weights::Laplace), 3);
    let drop_rate = 0.1;
    for weights in [
        Weights::Dropout { drop_rate },
        Weights::DropConnect { drop_rate },
        Weights::GaussianNoise { drop_rate },
    ] {
        let trainer = trainer("conv3x2s2,8").weights(weights).objective(Objective::Elbo);
        check(weights.name(), trainer.learning_rate(0.03), 3);
    }
    let mlp = trainer("8,8").weights(Weights::Fixed).output_activation(Activation::Tanh);
    check("mlp", mlp.predictor(Predictor::MeanWeights).learning_rate(0.03), 2);
}

#[test]
fn estimators() {
    let smooth = trainer("8").output_activation(Activation::Probit);
    check("monte-carlo", smooth.clone().estimator(MonteCarlo::new()), 2);
    check("probit", smooth.estimator(PartialAggregate::new()), 2);
    check("reinforce", signs("4", Reinforce::new()), 2);
    check("reinforce, shared", signs("4", Reinforce::shared()).samples(20), 2);
    check("conditional-sign, as printed", signs("4,4", ConditionalSign::paper()), 2);
    for classes in [2, 3] {
        check("conditional-sign", signs("5,5", ConditionalSign::new()).epochs(20), classes);
        check("exact", signs("4,4", Exact::new()).epochs(20), classes);
    }
}

#[test]
fn a_tree_is_certified_as_the_ordinary_network() {
    let warns = |trained: &Trained| trained.warnings.iter().any(|text| text.contains("tree"));
    let vote = Predictor::Vote { draws: 51 };
    let shallow = check("one hidden layer", signs("6", Tree::new()).predictor(vote), 2);
    let same = signs("6", ConditionalSign::summed_only()).train(&images(2, 1)).unwrap().certificate;
    assert!(!warns(&shallow));
    assert_eq!(shallow.certificate.kl(), same.kl());
    assert!((shallow.certificate.bound() - 2.0 * same.bound()).abs() < 1e-12);

    for tree in [Tree::new(), Tree::exact()] {
        let deep = check("two hidden layers", signs("3,3", tree).epochs(20), 2);
        let trained_kl = deep.model.view().epochs().last().unwrap().kl;
        assert!(warns(&deep) && f64::from(trained_kl) > 1.2 * deep.certificate.kl().unwrap());
    }
}

/// The first weights only guess, so they are not kept for their bound of just over a half.
#[test]
fn a_run_with_a_vacuous_bound_keeps_what_it_learnt() {
    let unregularised = trainer("100").lambda(1e9).learning_rate(1.0);
    let certificate = unregularised.train(&images(2, 1)).unwrap().certificate;
    assert!(certificate.bound() > 0.9 && certificate.empirical_error() < 0.2, "{certificate:?}");
}
