//! What an estimator cannot do is an error that says what to use instead.

use crate::oracle::Spec;
use certinet::Activation::{Relu, Sign, Tanh};
use certinet::data::Dataset;
use certinet::estimator::{
    ConditionalSign, Estimator, Exact, MonteCarlo, PartialAggregate, Reinforce, Tree,
};
use certinet::{Body, Layer, Network, Objective, Trainer, Weights};

#[track_caller]
fn refuses(estimator: impl Estimator, network: &Network, words: &str) {
    let row = vec![1.0; network.inputs()];
    let result =
        estimator.on(network, 2, 0).and_then(|mut estimates| estimates.gradient(&row, &[1.0]));
    let message = result.unwrap_err().to_string();
    assert!(message.contains(words), "{message}");
}

fn with_hidden(layer: Layer) -> Network {
    let mut body = Body::new();
    body.layer(Body::INPUT, layer);
    Network::for_images(&body, [2, 2, 1], Layer::dense(1), 0).unwrap()
}

#[test]
fn pairings_without_a_gradient() {
    let [signs, relus] = [Sign, Relu].map(|hidden| Spec::uneven(&[2], hidden, Sign).network());
    refuses(MonteCarlo::new(), &relus, "use the partial-aggregate or reinforce estimator");
    refuses(PartialAggregate::new(), &signs, "use the conditional-sign or reinforce estimator");
    refuses(PartialAggregate::new(), &Spec::uneven(&[], Sign, Tanh).network(), "unlike a probit");
    refuses(Exact::new(), &relus, "use the partial-aggregate");
    refuses(Tree::new(), &relus, "use the partial-aggregate");
    let dropped = with_hidden(Layer::dense(2).weights(Weights::Dropout { drop_rate: 0.5 }));
    refuses(Reinforce::new(), &dropped, "use the partial-aggregate estimator");
    for layer in [Layer::convolution(1, 1), Layer::dense(2).weights(Weights::Laplace)] {
        let network = with_hidden(layer.activation(Sign));
        refuses(ConditionalSign::new(), &network, "use the reinforce estimator");
        refuses(Exact::new(), &network, "dense Gaussian layers");
    }
}

#[test]
fn sums_over_too_many_patterns() {
    for width in [Exact::MAX_WIDTH + 1, 64, 1000] {
        let network = with_hidden(Layer::dense(width).activation(Sign));
        refuses(Exact::new(), &network, &format!("at most 10 units, not {width}"));
        refuses(Tree::exact(), &network, "use the conditional-sign or reinforce estimator");
    }
}

#[test]
fn arguments_that_do_not_fit() {
    let network = Spec::worked_example().network();
    let mut estimates = Exact::new().on(&network, 1, 0).unwrap();
    let other = Spec::uneven(&[2], Sign, Sign).network();
    let mut broken = network.clone();
    broken.means_mut()[0] = f32::NAN;
    let errors = [
        (Tree::divergence(&network, &broken).unwrap_err(), "not a number"),
        (Exact::new().on(&network, 0, 0).unwrap_err(), "samples must be from 1"),
        (estimates.outputs(&[1.0; 3]).unwrap_err(), "not whole rows of 2"),
        (estimates.outputs(&[1.0, f32::NAN]).unwrap_err(), "value 2 of row 1"),
        (estimates.gradient(&[1.0; 2], &[]).unwrap_err(), "0 factors for 1 outputs"),
        (Tree::divergence(&network, &other).unwrap_err(), "different layers"),
        (Tree::bound(&network, &network, &[1.0; 2], &[], 0.05).unwrap_err(), "0 labels for 1 rows"),
    ];
    for (error, words) in errors {
        assert!(error.to_string().contains(words), "{error}");
    }
}

#[test]
fn settings_that_would_be_ignored() {
    let data = Dataset::classification(&[0.0, 1.0].repeat(50), 1, &[0, 1].repeat(50)).unwrap();
    let with_body = |layer| {
        let mut body = Body::new();
        body.layer(Body::INPUT, layer);
        Trainer::new().body(body)
    };
    for (trainer, words) in [
        (with_body(Layer::dense(2).stride(2)), "a stride or padding needs filters"),
        (with_body(Layer::dense(2).padding(1)), "a stride or padding needs filters"),
        (Trainer::new().objective(Objective::Kl).lambda(10.0), "sets lambda itself"),
    ] {
        let error = trainer.train(&data).unwrap_err();
        assert!(error.to_string().contains(words), "{error}");
    }
}
