//! `Exact` and the exact `Tree`, against plain enumeration.

use crate::oracle::{Spec, erf_of};
use crate::samples::flat;
use certinet::Activation::{Probit, Relu, Sign};
use certinet::bound::{CATONI_ALPHA, catoni, catoni_lambda};
use certinet::estimator::{Estimator, Exact, PartialAggregate, Tree};

#[track_caller]
fn check(estimator: impl Estimator, spec: &Spec, truth: fn(&Spec) -> f64, tolerance: f64) {
    let network = spec.network();
    let mut estimates = estimator.on(&network, 3, 0).unwrap();
    let mut own = flat(&estimates.gradient(&spec.row().repeat(33), &[1.0]).unwrap());
    own.push(estimates.outputs(&spec.row()).unwrap()[0].into());
    let expected = [spec.gradient(truth), vec![truth(spec); 2]].concat();
    assert_eq!(own.len(), expected.len());
    for (index, (own, expected)) in own.into_iter().zip(expected).enumerate() {
        assert!(
            (own - expected).abs() < tolerance,
            "entry {index} is {own}, not {expected}: {spec:?}"
        );
    }
}

#[test]
fn the_oracle_has_the_worked_examples_known_values() {
    let spec = Spec::worked_example();
    assert!((spec.mean() - 0.242_056_568_5).abs() < 1e-9);
    assert!(
        (spec.expect(|a| a.mean * a.mean) - spec.mean().powi(2) - 0.576_256_849_1).abs() < 1e-9
    );
    assert!((spec.gradient(Spec::mean)[0] - 0.399_311_58).abs() < 1e-8);
}

#[test]
fn equation_2() {
    let spec = Spec::signs(&[3.0, -4.0], &[], &[1.0, -0.25]);
    check(Exact::new(), &spec, Spec::mean, 1e-6);
    assert!((spec.mean() - erf_of(4.0 / 5.0)).abs() < 1e-15);
}

#[test]
fn the_other_aggregates() {
    for output in [certinet::Activation::Identity, Relu, Probit] {
        check(Exact::new(), &Spec::uneven(&[], Sign, output), Spec::mean, 2e-4);
    }
}

#[test]
fn a_certain_sum_of_zero_has_the_sign_minus_one() {
    let network = Spec::signs(&[0.0], &[], &[1.0]).network();
    for estimates in [Exact::new().on(&network, 1, 0), PartialAggregate::new().on(&network, 1, 0)] {
        assert_eq!(flat(&estimates.unwrap().gradient(&[0.0], &[1.0]).unwrap()), [0.0, 0.0, -1.0]);
    }
}

#[test]
fn equation_9() {
    check(Exact::new(), &Spec::worked_example(), Spec::mean, 2e-6);
    for widths in [&[1][..], &[4], &[3, 1, 2], &[2, 3, 2, 2]] {
        check(Exact::new(), &Spec::uneven(widths, Sign, Sign), Spec::mean, 5e-6);
    }
    check(Exact::new(), &Spec::uneven(&[Exact::MAX_WIDTH], Sign, Sign), Spec::mean, 2e-5);
}

/// Enumeration would have 2¹⁰⁰ terms. A layer of one unit multiplies the mean by `erf(μ/√2)`.
#[test]
fn equation_9_is_linear_in_the_depth() {
    let spec = Spec::signs(&[1.0], &[1; 100], &[2.5; 101]);
    let output = Exact::new().on(&spec.network(), 1, 0).unwrap().outputs(&[1.0]).unwrap()[0];
    assert!((f64::from(output) - erf_of(2.5).powi(101)).abs() < 1e-5);
}

#[test]
fn the_tree() {
    let example = Spec::worked_example();
    assert!((example.tree_mean() - example.mean()).abs() > 0.01);
    for spec in [example, Spec::uneven(&[3], Sign, Sign), Spec::uneven(&[2, 3, 2], Sign, Sign)] {
        check(Tree::exact(), &spec, Spec::tree_mean, 5e-6);
    }
}

#[test]
fn the_tree_pays_for_every_copy_of_a_layer_and_doubles_its_bound() {
    let posterior = Spec::uneven(&[2, 3, 4], Sign, Sign);
    let (mut prior, mut kl) = (posterior.clone(), 0.0);
    for (layer, copies) in [12.0, 4.0, 1.0, 1.0].into_iter().enumerate() {
        let (index, shift) = (posterior.start(layer), 0.5 + layer as f64);
        prior.means[index] += shift;
        kl += copies * (shift / prior.spreads[index]).powi(2) / 2.0;
    }
    let networks = [&posterior, &prior].map(Spec::network);
    assert!((Tree::divergence(&networks[0], &networks[1]).unwrap() - kl).abs() < 1e-4);

    // Large means on one path make the output nearly certain, so that the bound is not vacuous.
    let posterior = Spec::signs(&[1.0], &[1, 2], &[2.0, 2.0, 2.0, 2.0, 2.0]);
    let prior = Spec { means: vec![0.0; 5], ..posterior.clone() };
    let (rows, labels) = ([1.0, -1.0].repeat(500), [true, false].repeat(500));
    let bound = Tree::bound(&posterior.network(), &prior.network(), &rows, &labels, 0.05).unwrap();
    let (loss, kl) = ((1.0 - posterior.tree_mean()) / 2.0, 12.0);
    let lambda = catoni_lambda(loss, kl, 1000, 0.05, CATONI_ALPHA).unwrap();
    let expected = 2.0 * catoni(loss, kl, 1000, 0.05, lambda, CATONI_ALPHA).unwrap();
    assert!(expected < 0.5 && (bound - expected).abs() < 1e-5, "{bound} is not {expected}");
}
