//! The divergence of stored weights from their prior.

use super::*;
use crate::guarantee::certify::divergence;
use crate::learn::tape::{GradientRule, Sampling, Scheme};
use crate::runtime::graph::Weights;

/// A mean and a spread, the prior's, and the Gaussian and Laplace divergences, worked out to 60 digits.
const CASES: [([f32; 2], [f32; 2], [f64; 2]); 5] = [
    ([1.5, 0.25], [-0.5, 4.0], [2.399541847239781, 2.272609688654025]),
    ([0.5, 0.125], [0.5, 2.0], [2.274541847239781, 1.8350887222397811]),
    ([-3.0, 0.5], [4.0, 0.5], [98.0, 13.00000083152872]),
    ([9.313226e-10, 1.0], [0.0, 1.0], [4.336808689942018e-19, 4.336808688595695e-19]),
    ([0.25, 3.0], [0.0, 0.75], [6.169261194435665, 1.6272166307307356]),
];

fn with_prior(posterior: &Network, prior: Option<&Network>) -> Model {
    let data = noise(8, posterior.inputs());
    let prior = prior.map(Network::layers).unwrap_or_default();
    let own_prior = model(posterior, &Split::whole(&data));
    Model::from_contents(&Contents { prior, ..own_prior.view().contents() }).unwrap()
}

#[test]
fn each_weight_pays_its_divergence_and_32_epsilons_of_the_terms_that_cancel() {
    for (family, weights) in [Weights::Gaussian, Weights::Laplace].into_iter().enumerate() {
        let last = Layer::dense(1).weights(weights).without_bias();
        let of = |[mean, spread]: [f32; 2]| network(&Body::new(), 1, last, &[mean], &[spread]);
        let kl = |own, prior| divergence::of(&with_prior(&of(own), Some(&of(prior))).view());
        for (own, prior, truths) in CASES {
            let (truth, log_ratio) = (truths[family], f64::from(own[1] / prior[1]).ln());
            let sizes = (truth + 1.0 + log_ratio) + 1.0 + log_ratio.abs();
            let epsilons = (kl(own, prior).unwrap() - truth) / sizes / f64::EPSILON;
            assert!((30.0..35.0).contains(&epsilons), "{weights:?} {own:?}: {epsilons}");
            assert_eq!(kl(own, own).unwrap(), 0.0);
        }
    }
}

#[test]
fn training_descends_the_same_divergence() {
    const WIDTH: usize = 700;
    let scheme =
        Scheme { aggregates: true, rule: GradientRule::Pathwise, sampling: Sampling::Local };
    for (family, weights) in [Weights::Gaussian, Weights::Laplace].into_iter().enumerate() {
        let last = Layer::dense(1).weights(weights);
        let of = |[mean, spread]: [f32; 2]| {
            network(&Body::new(), WIDTH - 1, last, &[mean; WIDTH], &[spread; WIDTH])
        };
        for (own, prior, truths) in CASES {
            let (own, prior, unused) = (of(own), of(prior).variables, &mut [0.0; 2 * WIDTH]);
            let kl = crate::learn::net::divergence(Isa::best(), &own, &prior, scheme, 1.0, unused);
            let (each, truth) = (kl / WIDTH as f64, truths[family]);
            assert!((each - truth).abs() < 1e-5 * (1.0 + truth), "{weights:?}: {each}, {truth}");
        }
    }
}

#[test]
fn the_divergence_is_a_sum_over_all_weights_and_biases_that_is_rounded_up() {
    const WIDTH: usize = 1000;
    let (body, len) = (Body::dense(&[WIDTH]), 3 * WIDTH + 1);
    let of = |mean| network(&body, 1, Layer::dense(1), &vec![mean; len], &vec![1.0; len]);
    let model = with_prior(&of(4.0), Some(&of(0.0)));
    let view = model.view();
    let parts = [divergence::of_node(&view, 0), divergence::of_node(&view, 1)];
    let sums = parts.into_iter().chain([divergence::of(&view)]);
    for (kl, terms) in sums.zip([2 * WIDTH, WIDTH + 1, len].map(|terms| terms as f64)) {
        let epsilons = (kl.unwrap() / (8.0 * terms) - 1.0) / f64::EPSILON;
        assert!((0.5 * terms..1.5 * terms).contains(&epsilons), "{epsilons} for {terms}");
    }
    let error = divergence::of(&with_prior(&of(4.0), None).view()).unwrap_err();
    assert!(error.to_string().contains("no prior"));
}

#[test]
fn a_fixed_weight_that_is_not_the_priors_has_no_finite_divergence() {
    let mut body = Body::new();
    body.layer(Body::INPUT, Layer::dense(1).weights(Weights::Fixed));
    let of = |bias: f32| network(&body, 1, Layer::dense(1), &[1.0, bias, 1.0, 1.0], &[1.0; 4]);
    let kl = |bias| divergence::of(&with_prior(&of(bias), Some(&of(1.0))).view());
    assert_eq!(kl(1.0).unwrap(), 0.0);
    assert!(kl(1.0 + f32::EPSILON).unwrap_err().to_string().contains("operation 1"));
}
