//! Every pathwise gradient against finite differences, with the noise held still.
//!
//! Gradients that multiply a score hold only on average, and are tested in `tests/estimators`.

use super::normals;
use crate::learn::net::{Body, Layer, LayerDefaults, Network, divergence};
use crate::learn::tape::loss::{AnyLoss, Cost};
use crate::learn::tape::{BlockTape, GradientRule, Sampling, Scheme, StandardLoss, Streams};
use crate::math::kernel::BLOCK;
use crate::math::noise::{Purpose, Seed};
use crate::math::simd::Isa;
use crate::runtime::graph::Activation::{Identity, Probit, Relu, Sigmoid, Sign, Tanh};
use crate::runtime::graph::{Activation, Pooling, Weights};
use alloc::vec::Vec;
use alloc::{format, vec};

const FAMILIES: [Weights; 6] = [
    Weights::Gaussian,
    Weights::Laplace,
    Weights::Dropout { drop_rate: 0.25 },
    Weights::DropConnect { drop_rate: 0.25 },
    Weights::GaussianNoise { drop_rate: 0.25 },
    Weights::Fixed,
];
const SAMPLINGS: [Sampling; 4] =
    [Sampling::Local, Sampling::Direct, Sampling::Shared, Sampling::Flipout];

/// A network in which no two means are alike, nor two spreads if they are learnt.
pub(super) fn network(
    body: &Body,
    input: [usize; 3],
    last: Layer,
    style: LayerDefaults,
    seed: u64,
) -> Network {
    let mut network = Network::styled(body, input.into(), last, &style, seed.into()).unwrap();
    let variables = &mut network.variables;
    let draws = normals(2 * variables.len(), seed + 1);
    for (layer, place) in variables.places.clone().into_iter().enumerate() {
        for (range, shared) in [(place.weights, 0.2), (place.biases, 0.35)] {
            for index in range {
                variables.values[index] = 0.4 * draws[2 * index];
                let own = if variables.learns_spreads { draws[2 * index + 1] } else { 0.0 };
                variables.set_spread(index, shared + 0.01 * layer as f32 + 0.1 * own.abs());
            }
        }
    }
    network
}

/// Asserts that on every back end `objective` adds its own gradient to the buffer that it is given.
pub(super) fn check(
    name: &str,
    network: &Network,
    objective: impl Fn(Isa, &Network, &mut [f32]) -> f64,
) {
    let len = network.variables.gradient_len();
    let gradient_on = |isa| {
        let mut gradient = vec![0.0; len];
        (objective(isa, network, &mut gradient), gradient)
    };
    let (value, gradient) = gradient_on(Isa::best());
    let largest = gradient.iter().fold(0.0, |largest, derivative| derivative.abs().max(largest));
    assert!(largest > 1e-3, "{name}: the gradient vanishes, so the case tests nothing");
    let is_close = |a: f32, b: f32| (a - b).abs() <= 2e-3 * a.abs() + 3e-4 * largest;

    let (mut moved, mut unused) = (network.clone(), vec![0.0; len]);
    for (index, &derivative) in gradient.iter().enumerate() {
        let mut value_at = |step: f32| {
            moved.variables.values[index] = network.variables.values[index] + step;
            moved.variables.refresh();
            objective(Isa::best(), &moved, &mut unused)
        };
        // A long step may cross a kink, and a short one drowns in rounding.
        let mut differences = Vec::new();
        let agrees = [1e-2, 3e-3, 1e-3, 3e-4].into_iter().any(|step| {
            let difference = (value_at(step) - value_at(-step)) as f32 / (2.0 * step);
            differences.push(difference);
            is_close(derivative, difference)
        });
        assert!(agrees, "{name}: derivative {index} of {len} is {derivative}, not {differences:?}");
        moved.variables.values[index] = network.variables.values[index];
    }
    for isa in Isa::under_test() {
        let (own_value, own) = gradient_on(isa);
        assert!((own_value - value).abs() <= 1e-4 * (1.0 + value.abs()), "{name} on {isa:?}");
        assert!(gradient.iter().zip(own).all(|(&a, b)| is_close(a, b)), "{name} on {isa:?}");
    }
}

#[derive(Clone, Copy, Debug)]
struct GradientCase {
    input: [usize; 3],
    activation: Activation,
    weights: Weights,
    outputs: usize,
    output: Activation,
    aggregates: bool,
    rule: GradientRule,
    loss: StandardLoss,
    rows: usize,
    draws: usize,
}

impl GradientCase {
    /// A whole block and part of another.
    const SMOOTH: Self = Self {
        input: [1, 1, 3],
        activation: Tanh,
        weights: Weights::Gaussian,
        outputs: 2,
        output: Tanh,
        aggregates: false,
        rule: GradientRule::Pathwise,
        loss: StandardLoss::Linear,
        rows: BLOCK + 5,
        draws: 3,
    };
    /// So few values that a short step crosses no kink.
    const KINKED: Self = Self { activation: Relu, rows: 2, draws: 2, ..Self::SMOOTH };

    fn check_every_family(self, body: &Body) {
        FAMILIES.into_iter().for_each(|weights| Self { weights, ..self }.check(body));
        for weights in [Weights::Gaussian, Weights::Laplace] {
            Self { aggregates: true, output: Sign, weights, ..self }.check(body);
        }
    }

    /// With every way to sample, and with shared and learnt spreads.
    fn check(self, body: &Body) {
        let variants = match (self.weights.has_spread(), self.rule) {
            (false, _) => 1,
            (true, GradientRule::Pathwise) => usize::MAX,
            (true, _) => 2,
        };
        let all = SAMPLINGS.into_iter().flat_map(|sampling| [(sampling, false), (sampling, true)]);
        for (sampling, learns_spreads) in all.take(variants) {
            let Self { activation, weights, aggregates, .. } = self;
            let style =
                LayerDefaults { activation, weights, learns_spreads, ..LayerDefaults::PAPER };
            let last = Layer::dense(self.outputs).activation(self.output);
            let network = network(body, self.input, last, style, 1);
            let scheme = Scheme { aggregates, rule: self.rule, sampling };
            scheme.check_value(&network.nodes, &AnyLoss::new(self.loss), self.draws).unwrap();
            scheme.check_gradient(&network.nodes, &AnyLoss::new(self.loss)).unwrap();
            let (features, targets) = (normals(self.rows * network.inputs(), 7), self.targets());
            let name = format!("{self:?}, {sampling}, learnt spreads: {learns_spreads}");
            check(&name, &network, |isa, network, gradient| {
                let Network { nodes, variables, .. } = network;
                let cost = Cost::new(AnyLoss::new(self.loss), nodes);
                let mut tape = BlockTape::new(isa, nodes, variables, scheme, cost, self.draws);
                let rows = features.chunks(network.inputs()).zip(targets.chunks(self.outputs));
                let rows: Vec<_> = (rows.zip([0.5, 1.0, 1.5].into_iter().cycle()))
                    .map(|((features, targets), weight)| (features, targets, weight))
                    .collect();
                let mut total = 0.0;
                for (block, rows) in rows.chunks(BLOCK).enumerate() {
                    tape.load(rows.iter().copied());
                    let mut streams = Streams::new(isa, Seed::from(3), Purpose::Train, 0, block);
                    let costs = tape.run(variables, &mut streams, Some(gradient));
                    let weighted = rows.iter().zip(costs).map(|(row, cost)| row.2 * cost);
                    total += weighted.map(f64::from).sum::<f64>();
                }
                tape.finish(variables, gradient);
                total
            });
        }
    }

    fn targets(self) -> Vec<f32> {
        let len = self.rows * self.outputs;
        match self.loss {
            StandardLoss::Linear | StandardLoss::Squared { .. } => normals(len, 8),
            StandardLoss::ZeroOne | StandardLoss::CrossEntropy => {
                (0..len).map(|index| (index / self.outputs % self.outputs.max(2)) as f32).collect()
            }
        }
    }
}

#[test]
fn a_linear_model() {
    GradientCase::SMOOTH.check_every_family(&Body::new());
}

#[test]
fn dense_layers() {
    for activation in [Identity, Sigmoid, Tanh] {
        GradientCase { activation, ..GradientCase::SMOOTH }
            .check_every_family(&Body::dense(&[4, 3]));
    }
    GradientCase::KINKED.check_every_family(&Body::dense(&[4, 3]));
    GradientCase { draws: 1, ..GradientCase::SMOOTH }.check_every_family(&Body::dense(&[4, 3]));
}

#[test]
fn layers_of_one_unit_or_without_biases() {
    let mut body = Body::new();
    for layer in [Layer::dense(1), Layer::dense(1).without_bias(), Layer::dense(2).without_bias()] {
        body.layer(body.output(), layer);
    }
    GradientCase { input: [1, 1, 1], ..GradientCase::SMOOTH }.check_every_family(&body);
}

#[test]
fn layers_wider_than_a_tile() {
    let case =
        GradientCase { input: [1, 1, 35], rows: 3, draws: 2, outputs: 1, ..GradientCase::SMOOTH };
    case.check(&Body::dense(&[7]));
    GradientCase { input: [1, 1, 2], ..case }.check(&Body::dense(&[35, 2]));
}

/// Sixteen lanes find this layer too narrow to go by input, and so check the others' way.
#[test]
fn layers_that_go_by_input() {
    let few_rows =
        GradientCase { input: [1, 1, 32], rows: 3, draws: 1, outputs: 1, ..GradientCase::SMOOTH };
    // So many inputs would saturate a tanh.
    let few_rows = GradientCase { output: Identity, ..few_rows };
    let (body, dropout) = (Body::dense(&[49]), Weights::Dropout { drop_rate: 0.25 });
    few_rows.check(&body);
    GradientCase { weights: dropout, ..few_rows }.check(&body);
    GradientCase { weights: dropout, rows: BLOCK + 3, ..few_rows }.check(&body);
}

#[test]
fn values_that_two_nodes_read() {
    let mut body = Body::new();
    let first = body.layer(Body::INPUT, Layer::dense(3));
    let gate = body.layer(Body::INPUT, Layer::dense(3).activation(Sigmoid));
    let [left, right] = [0; 2].map(|_| body.layer(first, Layer::dense(3)));
    let gated = body.multiply(left, gate);
    let square = body.multiply(right, right);
    let sum = body.add(gated, square);
    let twice = body.add(sum, sum);
    let squashed = body.activate(twice, Tanh);
    let scaled = body.multiply(Body::INPUT, squashed);
    let joined = body.concatenate(scaled, first);
    body.concatenate(Body::INPUT, joined);
    GradientCase::SMOOTH.check_every_family(&body);
}

#[test]
fn layers_of_different_families() {
    let mut body = Body::new();
    for weights in FAMILIES {
        body.layer(body.output(), Layer::dense(2).weights(weights));
    }
    GradientCase { activation: Identity, ..GradientCase::SMOOTH }.check(&body);
}

#[test]
fn residual_blocks() {
    GradientCase::SMOOTH.check_every_family(&"res,2,res".parse().unwrap());
    GradientCase { input: [2, 3, 1], rows: 3, ..GradientCase::SMOOTH }
        .check_every_family(&"res".parse().unwrap());
}

#[test]
fn convolutions_with_padding_and_stride() {
    let case =
        GradientCase { input: [4, 5, 2], outputs: 1, rows: 3, draws: 2, ..GradientCase::SMOOTH };
    for text in ["conv2x2,conv2x3s2p1", "conv1x3s1p2,conv2x2s3", "conv2x1,conv3x4"] {
        case.check_every_family(&text.parse().unwrap());
    }
    GradientCase { rows: BLOCK + 1, ..case }.check(&"conv2x3s2p1".parse().unwrap());
    GradientCase { input: [1, 1, 3], ..case }.check(&"conv2x1,conv2x3s1p1".parse().unwrap());
}

#[test]
fn rescaling_and_fixed_layers_under_random_ones() {
    let case = GradientCase { input: [2, 3, 2], rows: 3, ..GradientCase::SMOOTH };
    case.check_every_family(&"rescale,conv2x2,rescale,2".parse().unwrap());
    let mut body = Body::new();
    let features = body.layer(Body::INPUT, Layer::dense(3).weights(Weights::Fixed));
    body.layer(features, Layer::dense(2));
    case.check_every_family(&body);
}

#[test]
fn pooling() {
    let case =
        GradientCase { input: [5, 6, 1], activation: Tanh, outputs: 1, ..GradientCase::KINKED };
    for text in [
        "conv2x2,meanpool2",
        "conv2x2,pool2",
        "pool2,2",
        "meanpool2,conv2x2",
        "conv2x1x3s1x2p0x1,pool2x1,globalpool",
    ] {
        case.check_every_family(&text.parse().unwrap());
    }
    let mut body = Body::new();
    let image = body.layer(Body::INPUT, Layer::convolution(2, 2).activation(Relu));
    let [top, mean] = [Pooling::Max, Pooling::Mean].map(|pooling| body.pool(image, pooling, 2));
    body.add(top, mean);
    case.check(&body);
}

#[test]
fn operations_that_only_imported_networks_have() {
    use crate::runtime::graph::ops::{MaxPool, MeanPool, Pointwise, Rearrange};
    use crate::runtime::graph::{Axis, Op, Window};
    let padded = Window::square(Axis { size: 2, stride: 2, padding: [1, 1] });
    let operations: [Op; 9] = [
        Pointwise::LeakyRelu { slope: 0.3 }.into(),
        Pointwise::Elu { alpha: 0.7 }.into(),
        Pointwise::Clip { low: -0.2, high: 0.5 }.into(),
        Pointwise::Erf.into(),
        Pointwise::Softplus.into(),
        Rearrange { shape: [2, 3, 2].into(), start: 0, strides: [1, 2, 6] }.into(),
        Rearrange { shape: [2, 2, 2].into(), start: 3, strides: [0, 4, 1] }.into(),
        MaxPool(padded).into(),
        MeanPool(padded).into(),
    ];
    for op in operations {
        let mut body = Body::new();
        let image = body.layer(Body::INPUT, Layer::convolution(2, 2));
        body.plain(op, [image; 2]);
        GradientCase {
            input: [3, 4, 1],
            activation: Tanh,
            weights: Weights::Fixed,
            ..GradientCase::KINKED
        }
        .check(&body);
    }
}

#[test]
fn aggregates() {
    for body in [Body::new(), Body::dense(&[3])] {
        for output in [Sign, Identity, Relu, Probit] {
            for (outputs, weights) in
                [(1, Weights::Gaussian), (3, Weights::Gaussian), (2, Weights::Laplace)]
            {
                GradientCase { aggregates: true, output, outputs, weights, ..GradientCase::SMOOTH }
                    .check(&body);
            }
        }
    }
}

#[test]
fn drawn_outputs() {
    for output in [Identity, Sigmoid, Tanh, Probit] {
        GradientCase { output, ..GradientCase::SMOOTH }.check(&Body::dense(&[3]));
    }
    GradientCase { output: Relu, ..GradientCase::KINKED }.check(&Body::dense(&[3]));
}

#[test]
fn errors() {
    let case = GradientCase { loss: StandardLoss::ZeroOne, outputs: 1, ..GradientCase::SMOOTH };
    for body in [Body::new(), Body::dense(&[3])] {
        for outputs in [1, 2, 4] {
            for weights in [Weights::Gaussian, Weights::Laplace] {
                GradientCase { aggregates: true, output: Sign, outputs, weights, ..case }
                    .check(&body);
            }
        }
        GradientCase { aggregates: true, output: Probit, ..case }.check(&body);
        for output in [Tanh, Sigmoid, Probit] {
            GradientCase { output, ..case }.check(&body);
            GradientCase { output, weights: Weights::Fixed, ..case }.check(&body);
        }
    }
}

#[test]
fn sums_over_patterns() {
    let case =
        GradientCase { activation: Sign, aggregates: true, output: Sign, ..GradientCase::SMOOTH };
    for rule in [GradientRule::Exact, GradientRule::Tree { is_exact: true }] {
        for widths in [&[][..], &[3], &[2, 3], &[3, 1, 2]] {
            for (loss, outputs) in
                [(StandardLoss::Linear, 2), (StandardLoss::ZeroOne, 1), (StandardLoss::ZeroOne, 3)]
            {
                GradientCase { rule, loss, outputs, ..case }.check(&Body::dense(widths));
            }
        }
    }
}

#[test]
fn likelihoods() {
    let losses = [
        (StandardLoss::CrossEntropy, 1),
        (StandardLoss::CrossEntropy, 4),
        (StandardLoss::Squared { precision: 2.5 }, 1),
    ];
    for (loss, outputs) in losses {
        let output = if loss == StandardLoss::CrossEntropy { Sign } else { Identity };
        for weights in FAMILIES {
            GradientCase { loss, outputs, output, weights, ..GradientCase::SMOOTH }
                .check(&Body::dense(&[3]));
        }
    }
}

#[test]
fn divergences() {
    for weights in FAMILIES {
        for (learns_spreads, rule) in
            [(false, GradientRule::Pathwise), (true, GradientRule::Tree { is_exact: true })]
        {
            let scheme = Scheme { aggregates: true, rule, sampling: Sampling::Local };
            let style = LayerDefaults { weights, learns_spreads, ..LayerDefaults::PAPER };
            let [posterior, prior] = [1, 5].map(|seed| {
                network(&Body::dense(&[3, 2]), [1, 1, 7], Layer::dense(2), style, seed)
            });
            check(&format!("{style:?}"), &posterior, |isa, network, gradient| {
                0.5 * divergence(isa, network, &prior.variables, scheme, 0.5, gradient)
            });
        }
    }
}
