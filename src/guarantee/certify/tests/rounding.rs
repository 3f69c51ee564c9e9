//! The slack, and the check that the `f32` pass stays within it.

use super::*;
use crate::base::error::ErrorKind;
use crate::guarantee::certify::reference::Reference;
use crate::guarantee::certify::{rounding, slack};
use crate::runtime::format::Values;
use crate::runtime::graph::{Activation, Weights};

/// Its output is the difference of two numbers near `offset`, give or take 1.
fn cancelling(offset: f32, last: Layer) -> Result<Certificate> {
    let rows: Vec<f32> = normals(600, 3).iter().map(|normal| offset + normal).collect();
    let labels: Vec<_> = rows.chunks(2).map(|row| u8::from(row[0] > row[1])).collect();
    let data = Dataset::classification(&rows, 2, &labels).unwrap();
    let split = Split::new(&data, 0, 0);
    let network = network(&Body::new(), 2, last.without_bias(), &[0.7, -0.7], &[0.5 / offset; 2]);
    certificate(&model(&network, &split), &split, &TERMS, 0)
}

fn images(classes: usize) -> Dataset {
    let labels: Vec<_> = (0..5).map(|row| row % classes).collect();
    let rows = Dataset::classification(&normals(5 * 72, 5), 72, &labels).unwrap();
    rows.with_image_shape([6, 6, 2]).unwrap()
}

#[test]
fn the_slack_counts_every_draw_of_a_pass() {
    let (data, body) = (images(3), "conv4x3,pool2,5".parse().unwrap());
    let last = Layer::dense(3).weights(Weights::Laplace);
    let model = untrained(&body, last, LayerDefaults::PAPER, &Split::whole(&data));
    let (normals, laplaces) = (f64::from(4 * (3 * 3 * 2 + 1) + 5), f64::from(3 * (5 + 1)));
    let expected = 1e-5 + normals / 2f64.powi(24) + laplaces / 2f64.powi(31);
    assert!((slack::of(&model.view()) - expected).abs() < 1e-20);
}

#[test]
fn the_two_passes_agree_on_every_operation() {
    use Activation::{Identity, Relu, Sigmoid, Sign, Tanh};
    let mut gated = Body::new();
    let [value, gate] = [(); 2].map(|()| gated.layer(Body::INPUT, Layer::dense(4)));
    let product = gated.multiply(value, gate);
    gated.concatenate(product, Body::INPUT);
    let spelt = ["3,2,res", "conv3x3s2p1,conv2x2", "conv3x1,pool3", "conv3x1,meanpool3"];
    let bodies = spelt.map(|layers| layers.parse().unwrap()).into_iter().chain([gated]);
    let kinds = [Identity, Relu, Sigmoid, Tanh, Sign].map(|kind| (kind, Weights::Gaussian));
    for (body, classes) in bodies.zip([2, 3, 2, 3, 3]) {
        let (data, last) = (images(classes), Layer::dense(ModelView::outputs_for(classes)));
        let split = Split::whole(&data);
        for (activation, weights) in kinds.into_iter().chain([(Tanh, Weights::Laplace)]) {
            let style = LayerDefaults { activation, weights, ..LayerDefaults::PAPER };
            let model = untrained(&body, last, style, &split);
            let outcome = rounding::check(&model.view(), &split.bound(), 0.into(), Isa::best());
            assert!(outcome.is_ok(), "{body:?} {style:?}: {outcome:?}");
        }
    }
}

#[test]
fn an_ill_conditioned_pass_is_refused() {
    for last in [Layer::dense(1), Layer::dense(1).weights(Weights::Laplace)] {
        assert!(cancelling(10.0, last).is_ok());
        let error = cancelling(1e5, last).unwrap_err();
        assert!(error.kind() == ErrorKind::Numeric && error.to_string().contains("rounding"));
    }
}

#[test]
fn signs_that_rounding_decides_are_refused() {
    let mut body = Body::new();
    body.layer(Body::INPUT, Layer::dense(1).activation(Activation::Sign).without_bias());
    let rows: Vec<f32> =
        normals(300, 4).iter().flat_map(|normal| [1e7 + 9.0 * normal; 2]).collect();
    let data = Dataset::classification(&rows, 2, &[0; 300]).unwrap();
    let split = Split::new(&data, 0, 0);
    let last = Layer::dense(1).without_bias();
    let network = network(&body, 2, last, &[0.7, -0.7, 5.0], &[1e-8, 1e-8, 1.0]);
    let outcome = certificate(&model(&network, &split), &split, &TERMS, 0);
    assert!(outcome.unwrap_err().to_string().contains("rounding"));
}

#[test]
fn the_f32_pass_settles_a_sign_only_within_a_ten_thousandth_of_a_deviation() {
    let mut body = Body::new();
    body.layer(Body::INPUT, Layer::dense(1).activation(Activation::Sign).without_bias());
    let noise_again = || NoiseStream::new(Isa::best(), 0.into(), Purpose::Slack, 0, 0);
    let (data, mut normal) = (noise(8, 1), [0.0]);
    noise_again().normal(&mut normal);
    for (deviations, sign) in [(0.9e-4, -1.0), (1.1e-4, 1.0)] {
        let means = [100.0 * (deviations - normal[0]), 1.0];
        let network = network(&body, 1, Layer::dense(1).without_bias(), &means, &[100.0, 1.0]);
        let model = model(&network, &Split::whole(&data));
        let exact = Reference::run(&model.view(), 1, &[1.0, -1.0, 0.0], noise_again());
        assert_eq!(exact.head(0).0, [sign]);
    }
}

#[test]
fn an_overflow_is_an_error_that_names_its_row() {
    let data = Dataset::classification(&[1.0, 1e30, 1.0], 1, &[0, 1, 1]).unwrap();
    let split = Split::new(&data, 0, 0);
    let network = network(&Body::new(), 1, Layer::dense(1), &[1e20, 0.0], &[1.0; 2]);
    for method in [Method::PacBayes, Method::Holdout] {
        let outcome = certificate(&model(&network, &split), &split, &Terms { method, ..TERMS }, 0);
        assert!(outcome.unwrap_err().to_string().starts_with("row 2: the values are so large"));
    }
}

/// One row and a block would disagree about such a layer's variance.
#[test]
fn weights_cannot_share_a_spread_unless_their_biases_do() {
    let data = noise(8, 2);
    let network = network(&Body::new(), 2, Layer::dense(3), &[0.0; 9], &[1.0; 9]);
    let model = model(&network, &Split::new(&data, 0, 0));
    let mut contents = model.view().contents();
    contents.posterior[0].weight.spread = Values::Native(&[1.0]);
    assert!(Model::from_contents(&contents).is_err());
    contents.posterior[0].bias.spread = Values::Native(&[1.0]);
    assert!(Model::from_contents(&contents).is_ok());
}
