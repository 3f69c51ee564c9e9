//! The stem against the tape's other convolution, which shares no kernel with it, and against finite
//! differences where only the stem can do the job.

use super::gradients::{check, network};
use super::normals;
use crate::learn::augmentation::Augmentation;
use crate::learn::estimator::MonteCarlo;
use crate::learn::net::{Layer, LayerDefaults, Network};
use crate::learn::tape::loss::{AnyLoss, Cost, SmoothedCrossEntropy};
use crate::learn::tape::{BlockTape, Sampling, StemTraining, Streams, Tape};
use crate::learn::{Examples, StandardLoss};
use crate::math::Tensor;
use crate::math::kernel::BLOCK;
use crate::math::noise::{Purpose, Seed};
use crate::math::simd::Isa;
use crate::runtime::graph::Weights;
use alloc::vec;
use alloc::vec::Vec;

fn network_of(layers: &str, input: [usize; 3], weights: Weights, outputs: usize) -> Network {
    let style = LayerDefaults { weights, learns_spreads: true, ..LayerDefaults::PAPER };
    network(&layers.parse().unwrap(), input, Layer::dense(outputs), style, 1)
}

/// The smoothed cross-entropy of so many rows, in two draws. It adds its gradient to `gradient`.
fn objective(
    (isa, is_mixed): (Isa, bool),
    (network @ Network { nodes, variables, .. }, rows): (&Network, usize),
    stem: Option<StemTraining>,
    gradient: &mut [f32],
) -> f64 {
    let cost = Cost::new(AnyLoss::new(SmoothedCrossEntropy(0.2)), nodes);
    let scheme = MonteCarlo::new().sampling(Sampling::Block).0;
    let mut tape = BlockTape::new(isa, nodes, variables, scheme, cost, 2);
    if is_mixed {
        tape = tape.in_mixed_precision(variables);
    }
    if let Some(training) = stem {
        tape = tape.with_stem(nodes, training);
        assert!(tape.stem_len() > 0);
    }
    tape.prepare(variables);
    let (features, mut total) = (normals(rows * network.inputs(), 7), 0.0);
    for (block, rows) in features.chunks(BLOCK * network.inputs()).enumerate() {
        let rows = rows.chunks(network.inputs()).zip([&[0.0], &[1.0]].into_iter().cycle());
        tape.load(rows.clone().map(|(features, class)| (features, &class[..], 1.0)));
        let mut streams = Streams::new(isa, Seed::from(3), Purpose::Train, 0, block);
        let costs = tape.run(variables, &mut streams, Some(gradient));
        total += rows.zip(costs).map(|(_, cost)| f64::from(cost)).sum::<f64>();
    }
    tape.finish(variables, gradient);
    total
}

/// The relative distances of the stem's loss and gradient from those of the other convolution.
fn distances(precision: (Isa, bool), network: &Network) -> [f64; 2] {
    let [(expected, truth), (found, own)] = [None, Some(StemTraining::default())].map(|stem| {
        let (mut gradient, precision) =
            (vec![0.0; network.parameters().len()], (precision.0, precision.1 && stem.is_some()));
        (objective(precision, (network, BLOCK + 3), stem, &mut gradient), gradient)
    });
    let norm = |values: &mut dyn Iterator<Item = f32>| {
        values.map(|value| f64::from(value).powi(2)).sum::<f64>().sqrt()
    };
    let gap = norm(&mut truth.iter().zip(&own).map(|(a, b)| a - b));
    [(found / expected - 1.0).abs(), gap / norm(&mut truth.iter().copied())]
}

/// Odd sides, borders, strides, and channels on both sides of a vector, a panel and 64 units.
const CASES: [(&str, [usize; 3]); 6] = [
    ("conv1x1", [1, 2, 1]),
    ("conv5x5p2,pool2,conv17x3p1,pool2,4", [7, 9, 1]),
    ("conv16x3,conv8x2,pool2,conv33x3p2", [8, 7, 3]),
    ("conv70x3s2p1,conv67x1,pool2", [5, 4, 2]),
    ("conv7x1x5s1x2p0x2,conv9x1x3,pool1x2", [1, 15, 6]),
    ("conv12x5,pool2,conv3x5p1,meanpool2,res", [14, 14, 1]),
];

#[test]
fn it_agrees_with_the_other_convolution() {
    for (layers, input) in CASES {
        for weights in [Weights::Fixed, Weights::Gaussian, Weights::Laplace] {
            let network = network_of(layers, input, weights, 3);
            for isa in Isa::under_test() {
                let found = distances((isa, false), &network);
                assert!(
                    found.iter().all(|&own| own < 1e-4),
                    "{layers}, {weights:?}, {isa:?}: {found:?}"
                );
            }
        }
    }
}

#[test]
fn mixed_precision_is_close() {
    for (layers, input) in CASES {
        for isa in Isa::under_test() {
            let [loss, gradient] =
                distances((isa, true), &network_of(layers, input, Weights::Fixed, 3));
            assert!(loss < 2e-3 && gradient < 0.05, "{layers}, {isa:?}: {loss}, {gradient}");
        }
    }
}

#[test]
fn a_pixel_that_overflows_is_not_hidden() {
    let mut network = network_of("conv4x3,pool2,conv4x2,pool2", [8, 8, 1], Weights::Fixed, 3);
    network.means_mut()[..9].fill(3e38);
    for is_mixed in [false, true] {
        let (gradient, stem) = (&mut network.parameters().to_vec(), Some(StemTraining::default()));
        assert!(objective((Isa::best(), is_mixed), (&network, 2), stem, gradient).is_nan());
    }
}

#[test]
fn the_gradient_goes_through_normalisation_dropout_and_smoothing() {
    let augmentation = Augmentation { shift: 1.0, mirrors: true, ..Augmentation::NONE };
    let stem = StemTraining { augmentation, normalises: true, drop_rate: 0.25 };
    for outputs in [1, 3] {
        let network = network_of("conv2x3p1,pool2,conv3x2", [6, 6, 1], Weights::Fixed, outputs);
        check("normalised", &network, |isa, network, gradient| {
            objective((isa, false), (network, 2), Some(stem), gradient)
        });
    }
}

#[test]
fn folding_keeps_what_normalisation_computed() {
    let mut network = network_of("conv5x3,pool2,conv9x2,4", [8, 8, 2], Weights::Fixed, 3);
    let pixels = Vec::from_iter(normals(BLOCK * 128, 2).iter().map(|normal| 30.0 + 5.0 * normal));
    let classes = Tensor::new([BLOCK], &[1.0; BLOCK]).unwrap();
    let examples = &Examples::new(&Tensor::new([BLOCK, 128], &pixels).unwrap(), &classes).unwrap();
    let rows = &Vec::from_iter(0..BLOCK);
    let mut tape =
        Tape::new(&network, MonteCarlo::new(), 1, StandardLoss::CrossEntropy, 0).unwrap();
    let plain = tape.value(&network, examples, rows).unwrap();
    tape.set_stem(StemTraining { normalises: true, ..StemTraining::default() });
    let normalised = tape.value(&network, examples, rows).unwrap();
    tape.fold_normalisation(&mut network, examples, rows);
    tape.set_stem(StemTraining::default());
    let folded = tape.value(&network, examples, rows).unwrap();
    assert!((folded / normalised - 1.0).abs() < 1e-4, "{folded}, not {normalised}");
    assert!((plain / normalised - 1.0).abs() > 0.1, "{plain} and {normalised}");
}
