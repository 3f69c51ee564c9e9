//! The Monte Carlo step. PAC-Bayes is loose enough to hide any fault in it, so it is tested alone.

use super::*;
use crate::guarantee::certify::{pac_bayes, reference};
use crate::learn::tape::loss::{HeadSums, expected_error};
use crate::math::kernel::BLOCK;
use crate::runtime::graph::{Activation, Weights};

/// The error of a row of `class` at one value of its `normal`, in every lane.
fn error(isa: Isa, mean: &[f32], deviation: &[f32], class: usize, normal: f32) -> f64 {
    let lines = |values: &[f32]| values.iter().flat_map(|&x| [x; BLOCK]).collect::<Vec<_>>();
    let outputs = HeadSums { mean: &lines(mean), deviation: &lines(deviation) };
    let errors = expected_error(isa, outputs, &[class as f32; BLOCK], &[normal; BLOCK], None);
    assert_eq!(errors, [errors[0]; BLOCK]);
    // The pass in `f64` that rounding is measured against must agree.
    let wide = |values: &[f32]| values.iter().map(|&x| f64::from(x)).collect::<Vec<_>>();
    let deviation: Vec<f32> = deviation.iter().chain(&[0.0; 3]).take(mean.len()).copied().collect();
    let exact = reference::error(&wide(mean), &wide(&deviation), class, normal.into());
    assert!((f64::from(errors[0]) - exact).abs() < 1e-6, "{mean:?} {class}");
    errors[0].into()
}

const THREE_MEANS: [f32; 3] = [1.0, 0.2, -0.5];
const THREE_DEVIATIONS: [f32; 3] = [0.8, 1.0, 1.5];
/// The chance that the first of those three is not the largest.
const THREE_CLASS_ERROR: f64 = 0.376_307_483_408_988_3;

#[test]
fn three_classes_have_their_known_error() {
    for (isa, class) in Isa::under_test().flat_map(|isa| [0, 1, 2].map(|class| (isa, class))) {
        let (mut mean, mut deviation) = (THREE_MEANS, THREE_DEVIATIONS);
        mean.rotate_right(class);
        deviation.rotate_right(class);
        let term = |step: i16| {
            let normal = f32::from(step) / 8.0;
            let density = libm::exp(-0.5 * f64::from(normal * normal)) * 0.398_942_280_401_432_7;
            error(isa, &mean, &deviation, class, normal) * density / 8.0
        };
        let integral: f64 = (-64..=64).map(term).sum();
        assert!((integral - THREE_CLASS_ERROR).abs() < 2e-7, "{isa:?} {class}: {integral}");
    }
}

#[test]
fn without_deviations_a_tie_goes_to_the_first_class() {
    let cases: [(&[f32], usize); 6] = [
        (&[0.0], 0),
        (&[-0.0], 0),
        (&[1e-30], 1),
        (&[2.0, 2.0, 2.0], 0),
        (&[-1.0, 0.0, -0.0], 1),
        (&[1.0, 1.0, 1.000_000_1], 2),
    ];
    for (isa, (mean, winner)) in Isa::under_test().flat_map(|isa| cases.map(|case| (isa, case))) {
        for deviation in [&[][..], &[0.0], &vec![0.0; mean.len()]] {
            for class in 0..mean.len().max(2) {
                let error = error(isa, mean, deviation, class, 1.5);
                assert!((error - f64::from(class != winner)).abs() < 1e-30, "{mean:?} {class}");
            }
        }
    }
}

#[test]
fn certain_and_noisy_outputs_mix() {
    for isa in Isa::under_test() {
        let (mean, deviation) = ([1.0, 1.0, 0.5], [0.0, 0.0, 2.0]);
        assert!((error(isa, &mean, &deviation, 0, 3.0) - phi(-0.25)).abs() < 2e-7);
        assert_eq!(error(isa, &mean, &deviation, 1, 3.0), 1.0);
    }
}

/// Certifies `network` again and again on copies of one row of class 0, whose error is `truth`.
///
/// Every term has the same law, and a variance of at least `variance`. If noise were shared among
/// a block's rows or a row's draws, the estimate would vary far more than its limit allows for.
fn check_limit(network: &Network, truth: f64, variance: f64) {
    const REPETITIONS: u64 = 2000;
    // The step gets 0.018 of this δ, and P(Binomial(2000, 0.018) > 77) < 1e-9.
    const MOST_VIOLATIONS: usize = 77;
    for (rows, draws) in [(4 * BLOCK, 1), (2, 64)] {
        let data = Dataset::classification(&vec![1.0; rows], 1, &vec![0; rows]).unwrap();
        let split = Split::new(&data, 0, 0);
        let model = model(network, &split);
        let terms = Terms { delta: 0.9, draws: Some(draws), ..TERMS };
        let certify = |seed| certificate(&model, &split, &terms, seed).unwrap();
        let certificates: Vec<_> = (0..REPETITIONS).map(certify).collect();
        let below = |figure: fn(&Certificate) -> f64| {
            certificates.iter().filter(|certificate| figure(certificate) < truth).count()
        };
        let violations = below(Certificate::empirical_error_upper);
        assert!(violations <= MOST_VIOLATIONS, "{violations} violations with {draws} draws");
        assert!(below(Certificate::empirical_error) > 5 * MOST_VIOLATIONS, "the test has no power");

        // Hoeffding's inequality, at 1e-9, for the bias. The squares get a factor of 1.5, which a
        // χ² of so many degrees exceeds with a chance far below that.
        let (terms, count) = (rows as f64 * f64::from(draws), REPETITIONS as f64);
        let gaps = || certificates.iter().map(|certificate| certificate.empirical_error - truth);
        let bias = gaps().sum::<f64>() / count;
        assert!(bias.abs() < (10.71 / (terms * count)).sqrt(), "a bias of {bias}");
        let of_one_term = gaps().map(|gap| gap * gap).sum::<f64>() / count * terms;
        let allowed = variance / 1.5..truth * (1.0 - truth) * 1.5;
        assert!(allowed.contains(&of_one_term), "a variance of {of_one_term}");
    }
}

#[test]
fn the_right_class_is_drawn_afresh_for_every_term() {
    let data = Dataset::classification(&[1.0; BLOCK], 1, &[0; BLOCK]).unwrap();
    let (split, last) = (Split::whole(&data), Layer::dense(3).without_bias());
    let model = model(&network(&Body::new(), 1, last, &THREE_MEANS, &THREE_DEVIATIONS), &split);
    let found = certificate(&model, &split, &Terms { draws: Some(4000), ..TERMS }, 0).unwrap();
    // Hoeffding's inequality, at 1e-9. With its mean in place of a draw, the error would be 0.337.
    let tolerance = (10.71 / (4000 * BLOCK) as f64).sqrt();
    assert!((found.empirical_error - THREE_CLASS_ERROR).abs() < tolerance);
}

#[test]
fn the_limit_holds_when_a_hidden_unit_is_drawn() {
    let mut body = Body::new();
    body.layer(Body::INPUT, Layer::dense(1).activation(Activation::Sign).without_bias());
    let network = network(&body, 1, Layer::dense(1).without_bias(), &[-0.3, 50.0], &[1.0, 1.0]);
    check_limit(&network, phi(-0.3), 0.23);
}

#[test]
fn the_limit_holds_when_the_right_class_is_drawn() {
    let last = Layer::dense(3).without_bias();
    let network = network(&Body::new(), 1, last, &THREE_MEANS, &THREE_DEVIATIONS);
    check_limit(&network, THREE_CLASS_ERROR, 0.05);
}

#[test]
fn the_limit_holds_when_weights_are_drawn() {
    let last = Layer::dense(1).weights(Weights::Laplace).without_bias();
    check_limit(&network(&Body::new(), 1, last, &[-0.5], &[2.0]), 0.5 * libm::exp(-0.25), 0.23);
}

#[test]
fn a_class_that_the_model_lacks_is_always_an_error() {
    let data = Dataset::classification(&[1.0; 4], 1, &["1", "1", "1", "other"]).unwrap();
    let split = Split::new(&data, 0, 0);
    let last = Layer::dense(1).without_bias();
    for (weight, expected) in [(50.0, 0.25), (-50.0, 1.0)] {
        let model = model(&network(&Body::new(), 1, last, &[weight], &[1.0]), &split);
        for method in [Method::PacBayes, Method::Holdout] {
            let certificate = certificate(&model, &split, &Terms { method, ..TERMS }, 0).unwrap();
            assert_eq!(certificate.empirical_error, expected);
        }
    }
}

#[test]
fn the_default_draws_give_three_million_terms_unless_that_is_too_much_work() {
    let data = noise(8, 10);
    let draws = |body: &Body, rows: [usize; 4]| {
        let model = untrained(body, Layer::dense(1), LayerDefaults::PAPER, &Split::whole(&data));
        rows.map(|rows| pac_bayes::default_draws(&model.view(), rows))
    };
    let rows = [100, 7000, 60_000, 1_000_000_000];
    // Over 1,000 are taken only where they cost next to nothing.
    assert_eq!(draws(&Body::new(), rows), [30_000, 429, 50, 1]);
    // A first Gaussian layer's products run once. Each pass takes 160,400 others and 801 normals.
    assert_eq!(draws(&Body::dense(&[400, 400]), rows), [1000, 296, 34, 1]);
    // A Laplace layer repeats its 4,000 products, and takes 4,400 draws.
    let mut body = Body::new();
    let first = body.layer(Body::INPUT, Layer::dense(400).weights(Weights::Laplace));
    body.layer(first, Layer::dense(400));
    assert_eq!(draws(&body, rows), [1000, 160, 18, 1]);
}

#[test]
fn groups_count_alike_overall_and_within_each_class() {
    // The sign of the input is the answer, so the first group has one error in each class.
    let (inputs, labels) = ([1.0, -1.0, 1.0, 1.0, -1.0, 1.0, 1.0], [0, 1, 1, 1, 0, 1, 0]);
    let data = Dataset::classification(&inputs, 1, &labels).unwrap();
    let data = data.with_groups(&["a", "a", "a", "a", "b", "c", "d"]).unwrap();
    let split = Split::whole(&data);
    let last = Layer::dense(1).without_bias();
    let model = model(&network(&Body::new(), 1, last, &[50.0], &[1.0]), &split);
    let by_class = [(3, 2.0 / 3.0), (2, 1.0 / 6.0)];
    for method in [Method::PacBayes, Method::Holdout] {
        for (per_class, expected) in [(false, &[(4, 0.375)][..]), (true, &by_class)] {
            let terms = Terms { method, per_class, draws: Some(3), ..TERMS };
            let found = certify(&model, &split.bound(), &terms, 0.into(), &one_thread()).unwrap();
            let evidence = found.model.view().certificates().map(|c| (c.rows, c.empirical_error));
            assert_eq!(evidence.collect::<Vec<_>>(), expected);
            assert_eq!(found.class_errors, by_class.map(|(_, error)| Some(error)));
        }
    }
}
