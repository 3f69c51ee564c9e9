use super::{Likelihood, Noise, weight_decay};
use crate::learn::estimator::MonteCarlo;
use crate::learn::net::{Body, Layer, LayerDefaults, Network, decay_prior, divergence};
use crate::learn::tape::loss::{AnyLoss, Cost};
use crate::learn::tape::{BlockTape, StandardLoss, Streams};
use crate::math::noise::Purpose;
use crate::math::simd::Isa;
use crate::runtime::graph::Activation;
use alloc::vec;
use alloc::vec::Vec;

const ROWS: usize = 20;

/// The gradient of the mean loss, always under the same masks.
fn loss_gradient(network: &Network, loss: StandardLoss) -> Vec<f32> {
    let (isa, Network { nodes, variables, .. }) = (Isa::best(), network);
    let features: Vec<f32> = (0..ROWS * 9).map(|i| (i * 7 % 11) as f32 / 5.0 - 1.0).collect();
    let targets: Vec<f32> = (0..ROWS).map(|row| (row % 3) as f32).collect();
    let cost = Cost::new(AnyLoss::new(loss), nodes);
    let mut tape = BlockTape::new(isa, nodes, variables, MonteCarlo::new().0, cost, 1);
    tape.load(features.chunks(9).zip(targets.chunks(1)).map(|(x, y)| (x, y, 1.0 / ROWS as f32)));
    let mut gradient = vec![0.0; variables.gradient_len()];
    tape.run(
        variables,
        &mut Streams::new(isa, 1.into(), Purpose::Train, 0, 0),
        Some(&mut gradient),
    );
    gradient
}

#[test]
fn the_l2_gradient_is_the_elbos_over_tau() {
    let (body, length_scale) = ("conv2x2,4".parse::<Body>().unwrap(), 3.0);
    let squared = |precision| StandardLoss::Squared { precision };
    let cases = [
        (Likelihood::Softmax, 3, [StandardLoss::CrossEntropy; 2], 1.0),
        (Likelihood::Gaussian { tau: 2.5 }, 1, [squared(1.0), squared(2.5)], 2.5),
    ];
    for noise in [Noise::Dropout, Noise::DropConnect, Noise::GaussianNoise] {
        for (likelihood, outputs, [l2_loss, elbo_loss], tau) in cases {
            let style = LayerDefaults { weights: noise.at(0.3), ..LayerDefaults::PAPER };
            let last = Layer::dense(outputs).activation(Activation::Identity);
            let network = Network::styled(&body, [3, 3, 1].into(), last, &style, 2.into()).unwrap();

            let mut elbo = loss_gradient(&network, elbo_loss);
            let prior = decay_prior(&network, |_| length_scale);
            divergence(
                Isa::best(),
                &network,
                &prior,
                MonteCarlo::new().0,
                1.0 / ROWS as f32,
                &mut elbo,
            );

            let decay = weight_decay(style.weights, likelihood, ROWS, length_scale.into()).unwrap();
            let gradients = loss_gradient(&network, l2_loss);
            for ((slope, weight), elbo) in gradients.iter().zip(network.means()).zip(elbo) {
                let l2 = slope + 2.0 * decay as f32 * weight;
                assert!((l2 - elbo / tau).abs() < 1e-5, "{noise}: {l2} and {elbo} / {tau}");
            }
        }
    }
}
