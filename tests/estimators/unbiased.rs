//! Every estimator's value, and its slope in every mean and log spread, against the oracle's.

use crate::oracle::{self, Spec, density, erf_of, simpson, with_parameters};
use crate::samples::{Measured, assert_unbiased, gradients, outputs};
use certinet::Activation::{Identity, Probit, Relu, Sigmoid, Sign, Tanh};
use certinet::estimator::{
    ConditionalSign, Estimator, MonteCarlo, PartialAggregate, Reinforce, Tree,
};
use certinet::{Body, Layer, Network, Sampling};

/// With the calls that each needs: copies of a row add nothing when they share their noise.
const SAMPLINGS: [(Sampling, usize); 4] = [
    (Sampling::Local, 3000),
    (Sampling::Direct, 3000),
    (Sampling::Shared, 20_000),
    (Sampling::Flipout, 20_000),
];
const SIGN_FORMS: [ConditionalSign; 4] = [
    ConditionalSign::paper(),
    ConditionalSign::baseline_only(),
    ConditionalSign::summed_only(),
    ConditionalSign::new(),
];
const COPIES: usize = 32;

/// A network and a row, with the true value and slopes.
pub struct Truth {
    pub network: Network,
    pub row: Vec<f32>,
    pub value: f64,
    pub slopes: Vec<f64>,
}

impl Truth {
    fn of(spec: &Spec) -> Self {
        let (value, slopes) = (spec.mean(), spec.gradient(Spec::mean));
        Self { network: spec.network(), row: spec.row(), value, slopes }
    }

    fn gradients(&self, estimator: impl Estimator, samples: usize, calls: usize) -> Vec<Vec<f64>> {
        gradients(estimator.on(&self.network, samples, 5).unwrap(), &self.row.repeat(COPIES), calls)
    }

    #[track_caller]
    pub fn check(&self, estimator: impl Estimator, samples: usize, calls: usize) {
        let name = format!("{estimator:?} with T = {samples}");
        assert_unbiased(
            &name,
            &self.gradients(estimator, samples, calls),
            self.value,
            &self.slopes,
        );
    }
}

#[test]
fn monte_carlo() {
    let truth = Truth::of(&Spec::uneven(&[1, 1], Tanh, Tanh));
    for (sampling, calls) in SAMPLINGS {
        truth.check(MonteCarlo::new().sampling(sampling), 2, calls);
    }
}

#[test]
fn partial_aggregate() {
    let truth = Truth::of(&Spec::uneven(&[2], Relu, Sign));
    for (sampling, calls) in SAMPLINGS {
        truth.check(PartialAggregate::new().sampling(sampling), 2, calls);
    }
    for (hidden, output) in [(Sigmoid, Identity), (Tanh, Relu), (Relu, Probit)] {
        Truth::of(&Spec::uneven(&[1], hidden, output)).check(PartialAggregate::new(), 3, 3000);
    }
}

#[test]
fn reinforce() {
    for spec in [Spec::worked_example(), Spec::uneven(&[2], Relu, Sign)] {
        let truth = Truth::of(&spec);
        truth.check(Reinforce::new(), 2, 5000);
        truth.check(Reinforce::shared(), 2, 40_000);
    }
}

#[test]
fn conditional_sign() {
    for spec in [Spec::worked_example(), Spec::uneven(&[2, 2, 2], Sign, Probit)] {
        let truth = Truth::of(&spec);
        for (form, samples) in SIGN_FORMS.into_iter().flat_map(|form| [(form, 1), (form, 2)]) {
            truth.check(form, samples, 5000);
        }
    }
}

#[test]
fn conditional_sign_reductions_lower_the_variance() {
    // A baseline does not help every network. It helps this one, whose output is mostly its bias.
    let mut spec = Spec::uneven(&[2, 2], Sign, Sign);
    *spec.means.last_mut().unwrap() = 3.0;
    let truth = Truth::of(&spec);
    let [paper, baseline, summed, both] = SIGN_FORMS.map(|form| {
        let gradients = truth.gradients(form, 10, 3000);
        [0, 1].map(|layer| {
            let squared_error = |gradient: &Vec<f64>| {
                let places = spec.start(layer)..spec.start(layer + 1);
                places.map(|index| 320.0 * (gradient[index] - truth.slopes[index]).powi(2)).sum()
            };
            Measured::mean_of(gradients.iter().map(squared_error))
        })
    });
    for gain in [paper[0].minus(baseline[0]), paper[1].minus(summed[1]), summed[0].minus(both[0])] {
        assert!(gain.mean > gain.tolerance, "{gain:?}");
    }
}

#[test]
fn a_tree_with_one_hidden_layer() {
    Truth::of(&Spec::uneven(&[3], Sign, Sign)).check(Tree::new(), 2, 3000);
}

#[test]
fn a_deeper_tree_is_biased_until_it_has_many_samples() {
    let spec = Spec::worked_example();
    let (value, slopes) = (spec.tree_mean(), spec.gradient(Spec::tree_mean));
    let truth = Truth { value, slopes, ..Truth::of(&spec) };
    let one_draw = outputs(Tree::new().on(&truth.network, 1, 5).unwrap(), &truth.row, 400_000);
    let one_draw = Measured::mean_of(one_draw.into_iter());
    one_draw.assert_is(spec.mean(), "one path, which is a draw of the ordinary network,");
    assert!(!one_draw.agrees_with(value), "{one_draw:?}");
    truth.check(Tree::new(), 200, 400);
}

/// One filter of one weight on two pixels. Noise drawn for each pixel would give another mean.
#[test]
fn a_filter_is_drawn_once_for_all_its_positions() {
    let (x, means, spreads) = ([1.0, 0.8], [0.6, 2.0, -1.0], [0.9, 0.5, 0.7]);
    let mean = |means: &[f64], spreads: &[f64]| {
        let given = |normal: f64| {
            let [a, b] =
                x.map(|x: f64| (x * (means[0] + spreads[0] * normal)).exp()).map(|e| e / (1.0 + e));
            erf_of((means[1] * a + means[2] * b) / (spreads[1] * a).hypot(spreads[2] * b))
        };
        simpson(-6.0, 6.0, 200).map(|(w, normal)| w * density(normal) * given(normal)).sum()
    };
    let mut body = Body::new();
    body.layer(Body::INPUT, Layer::convolution(1, 1).activation(Sigmoid).without_bias());
    let network = Network::for_images(&body, [1, 2, 1], Layer::dense(1).without_bias(), 0).unwrap();
    let truth = Truth {
        network: with_parameters(network, &means, &spreads),
        row: x.map(|x| x as f32).to_vec(),
        value: mean(&means, &spreads),
        slopes: oracle::gradient(&means, &spreads, mean),
    };
    for (sampling, calls) in SAMPLINGS {
        truth.check(PartialAggregate::new().sampling(sampling), 1, calls);
    }
    truth.check(Reinforce::new(), 1, 10_000);
}

#[test]
fn each_of_several_outputs() {
    let spec = Spec::uneven(&[2], Tanh, Sign);
    // The second output has the first's weights negated, and the third has zero means.
    let last = spec.last();
    let spread_out = |values: &[f64], factors: [f64; 3]| {
        let (weights, bias) = values[last.clone()].split_at(2);
        let copies =
            |part: &[f64]| factors.map(|f| part.iter().map(|v| f * v).collect::<Vec<_>>()).concat();
        [values[..last.start].to_vec(), copies(weights), copies(bias)].concat()
    };
    let mut body = Body::new();
    body.layer(Body::INPUT, Layer::dense(2).activation(Tanh));
    let network = with_parameters(
        Network::new(&body, 2, Layer::dense(3), 0).unwrap(),
        &spread_out(&spec.means, [1.0, -1.0, 0.0]),
        &spread_out(&spec.spreads, [1.0; 3]),
    );
    assert!(spec.mean().abs() > 0.1);
    for estimates in
        [MonteCarlo::new().on(&network, 2, 5), PartialAggregate::new().on(&network, 2, 5)]
    {
        let all = outputs(estimates.unwrap(), &spec.row(), 100_000);
        for (output, truth) in [spec.mean(), -spec.mean(), 0.0].into_iter().enumerate() {
            Measured::mean_of(all.iter().copied().skip(output).step_by(3))
                .assert_is(truth, "an output");
        }
    }
}

#[test]
fn rows_have_independent_noise_unless_they_are_to_share_it() {
    let spec = Spec::worked_example();
    let (network, mean) = (spec.network(), spec.mean());
    let cases = [
        (MonteCarlo::new().on(&network, 1, 5), 0.0),
        (PartialAggregate::new().on(&network, 1, 5), 0.0),
        (Reinforce::new().on(&network, 1, 5), 0.0),
        (Tree::new().on(&network, 1, 5), 0.0),
        (Reinforce::shared().on(&network, 1, 5), 1.0 - mean * mean),
    ];
    for (estimates, covariance) in cases {
        let (mut estimates, rows) = (estimates.unwrap(), spec.row().repeat(2 * COPIES));
        let calls: Vec<_> = (0..3000).map(|_| estimates.outputs(&rows).unwrap()).collect();
        // A neighbour, and the same place in the next block of rows.
        for other in [1, COPIES] {
            let product =
                |all: &Vec<f32>| (f64::from(all[0]) - mean) * (f64::from(all[other]) - mean);
            Measured::mean_of(calls.iter().map(product)).assert_is(covariance, "the covariance");
        }
    }
}
