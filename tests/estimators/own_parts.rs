//! A caller's own loss, operation and estimator, and wrong use of the parts of a training step.

use crate::kernels::normals;
use crate::oracle::Spec;
use certinet::Activation::{Identity, Relu, Sigmoid, Sign, Tanh};
use certinet::estimator::{
    ConditionalSign, Estimator, MomentTest, MonteCarlo, PartialAggregate, Reinforce,
};
use certinet::learn::{
    Adam, Differentiable, Divergence, Examples, KlTerm, Loss, LossBlock, Optimizer, StandardLoss,
    Tape, check_gradient, check_operation,
};
use certinet::math::Tensor;
use certinet::{Body, Compute, Error, InstructionSet, Layer, Network, Pooling, Weights};

/// A block and part of another, with three features and two classes.
fn examples() -> (Examples, Vec<usize>) {
    let classes = Vec::from_iter((0..37).map(|row| (row % 2) as f32));
    let examples = Examples::new(&normals([37, 3], 1), &Tensor::new([37], &classes).unwrap());
    (examples.unwrap(), (0..37).collect())
}

fn network(hidden: certinet::Activation, last: Layer) -> Network {
    let mut body = Body::new();
    body.layer(Body::INPUT, Layer::dense(4).activation(hidden).spread(0.3));
    Network::new(&body, 3, last.spread(0.3), 0).unwrap()
}

fn step(tape: &mut Tape, network: &Network) -> (f64, Vec<f32>) {
    let ((examples, rows), mut gradient) = (examples(), vec![f32::NAN; network.parameters().len()]);
    (tape.gradient(network, &examples, &rows, &mut gradient).unwrap(), gradient)
}

#[track_caller]
fn assert_alike((value, gradient): (f64, Vec<f32>), (other_value, other): (f64, Vec<f32>)) {
    assert!((value - other_value).abs() < 1e-5, "{value} is not {other_value}");
    assert!(gradient.iter().any(|entry| entry.abs() > 1e-3));
    assert!(
        gradient.iter().zip(&other).all(|(a, b)| (a - b).abs() < 1e-5),
        "{gradient:?}\n{other:?}"
    );
}

#[track_caller]
pub fn assert_says<T>(result: Result<T, Error>, words: &str) {
    let message = result.map(drop).unwrap_err().to_string();
    assert!(message.contains(words), "{message}");
}

/// Φ(−y·M/s), with this factor on its gradient in the deviation.
#[derive(Clone)]
struct OwnError(f32);

impl Loss for OwnError {
    fn evaluate(&self, block: &mut LossBlock) {
        block.each_row(|row| {
            let against = (1.0 - 2.0 * row.targets[0]) / row.deviations[0];
            let z = against * row.means[0];
            let density = (-z * z / 2.0).exp() / std::f32::consts::TAU.sqrt();
            row.mean_gradients[0] = against * density;
            row.deviation_gradients[0] = -self.0 * z * density / row.deviations[0];
            libm::erfcf(-z / 2_f32.sqrt()) / 2.0
        });
    }

    fn has_aggregate(&self) -> bool {
        true
    }

    fn baseline(&self) -> f32 {
        0.5
    }
}

/// Half the squared error, a column at a time.
#[derive(Clone)]
struct OwnSquare;

impl Loss for OwnSquare {
    fn evaluate(&self, block: &mut LossBlock) {
        let (targets, output) = (block.target(0).unwrap(), block.output(0).unwrap());
        for (row, target) in targets.iter().enumerate() {
            output.mean_gradients[row] = output.means[row] - target;
            output.costs[row] = output.mean_gradients[row].powi(2) / 2.0;
        }
    }
}

#[test]
fn an_own_loss_gives_what_the_standard_one_does() {
    fn compare(
        network: &Network,
        estimator: impl Estimator,
        own: impl Loss + Clone + 'static,
        standard: StandardLoss,
    ) {
        let own = step(&mut Tape::new(network, estimator, 3, own, 7).unwrap(), network);
        assert_alike(
            own,
            step(&mut Tape::new(network, estimator, 3, standard, 7).unwrap(), network),
        );
    }
    let [smooth, signs] = [Tanh, Sign].map(|hidden| network(hidden, Layer::dense(1)));
    compare(&smooth, PartialAggregate::new(), OwnError(1.0), StandardLoss::ZeroOne);
    compare(&signs, ConditionalSign::new(), OwnError(1.0), StandardLoss::ZeroOne);
    compare(&signs, ConditionalSign::paper(), OwnError(1.0), StandardLoss::ZeroOne);
    compare(&smooth, MonteCarlo::new(), OwnSquare, StandardLoss::Squared { precision: 1.0 });
    compare(&signs, Reinforce::new(), OwnSquare, StandardLoss::Squared { precision: 1.0 });
}

#[test]
fn the_gradient_check_tells_a_right_loss_from_one_a_tenth_off() {
    let (network, (examples, rows)) = (network(Tanh, Layer::dense(1)), examples());
    let check = |factor| {
        let mut tape = Tape::new(&network, PartialAggregate::new(), 2, OwnError(factor), 7)?;
        tape.check_gradient(&network, &examples, &rows)
    };
    check(1.0).unwrap();
    assert_says(check(0.9), "but finite differences give");

    let mut posterior = network.clone();
    posterior.update(|parameters| parameters.iter_mut().for_each(|value| *value += 0.2));
    let kl = Divergence::new(&network).unwrap();
    let divergence = |parameters: &[f32], gradient: &mut [f32]| {
        let mut moved = network.clone();
        moved.set_parameters(parameters)?;
        kl.add_gradient(&moved, 1.0, gradient)
    };
    check_gradient(posterior.parameters(), divergence).unwrap();
}

/// The mean of each pair of neighbours, or with a factor other than 1, a wrong derivative of it.
#[derive(Clone)]
struct PairMeans(f32);

impl Differentiable for PairMeans {
    fn forward(&self, input: &[f32], output: &mut [f32]) {
        output
            .iter_mut()
            .zip(input.chunks(2))
            .for_each(|(mean, pair)| *mean = (pair[0] + pair[1]) / 2.0);
    }

    fn backward(&self, _: &[f32], _: &[f32], above: &[f32], own: &mut [f32]) {
        own.chunks_mut(2).zip(above).for_each(|(pair, above)| pair.fill(self.0 * above / 2.0));
    }
}

#[test]
fn an_own_operation_gives_what_the_built_in_one_does() {
    let build = |pooling, activation| {
        let mut body = Body::new();
        let filtered = body.layer(Body::INPUT, Layer::filters(1, [1, 2]).activation(Identity));
        let squashed = body.activate(filtered, activation);
        let pooled = body.pool_tiles(squashed, pooling, [1, 2]);
        body.concatenate(pooled, squashed);
        let network = Network::for_images(&body, [1, 3, 1], Layer::dense(1), 0).unwrap();
        let tape =
            Tape::new(&network, PartialAggregate::new(), 3, StandardLoss::ZeroOne, 7).unwrap();
        (network, tape, [filtered, squashed, pooled])
    };
    let (network, mut built_in, [layer, ..]) = build(Pooling::Mean, Tanh);
    let (other, tape, [_, squashed, pooled]) = build(Pooling::Max, Sigmoid);
    let mut tape = tape.replace(squashed, Tanh).unwrap().replace(pooled, PairMeans(1.0)).unwrap();
    assert_alike(step(&mut tape, &other), step(&mut built_in, &network));

    assert_says(built_in.replace(layer, Tanh), "one operand and no weights");
    check_operation(&PairMeans(1.0), &[0.1, 0.2, 0.3, 0.4], 2).unwrap();
    assert_says(check_operation(&PairMeans(1.1), &[0.1, 0.2, 0.3, 0.4], 2), "entry 0");
}

#[test]
fn a_step_has_the_same_bytes_on_any_number_of_threads() {
    let network = Network::new(&Body::dense(&[64, 64]), 50, Layer::dense(3), 0).unwrap();
    let classes =
        Tensor::new([700], &Vec::from_iter((0..700).map(|row| (row % 3) as f32))).unwrap();
    let (examples, rows) =
        (Examples::new(&normals([700, 50], 1), &classes).unwrap(), Vec::from_iter(0..700));
    let steps = |threads| {
        let compute = Compute::new(InstructionSet::best(), threads).unwrap();
        let tape =
            Tape::new(&network, PartialAggregate::new(), 2, StandardLoss::ZeroOne, 7).unwrap();
        let (mut tape, mut gradient) = (tape.compute(&compute), network.parameters().to_vec());
        [700, 20, 300].map(|batch| {
            let loss = tape.gradient(&network, &examples, &rows[..batch], &mut gradient).unwrap();
            (loss, gradient.clone(), tape.value(&network, &examples, &rows).unwrap())
        })
    };
    assert!(steps(1) == steps(3));
}

#[test]
fn adam_follows_its_formula() {
    let (mut adam, mut found) = (Adam::new(), [1.0]);
    let (mut expected, mut first, mut second) = (1.0, 0.0, 0.0);
    for step in 1..=50 {
        let gradient = f64::from(step).sin();
        adam.step(&mut found, &[gradient as f32], 0.1).unwrap();
        (first, second) =
            (0.9 * first + 0.1 * gradient, 0.999 * second + 0.001 * gradient * gradient);
        let root = (second / (1.0 - 0.999_f64.powi(step))).sqrt();
        expected -= 0.1 * first / (1.0 - 0.9_f64.powi(step)) / (root + 1e-8);
    }
    assert!((f64::from(found[0]) - expected).abs() < 1e-5);
    assert_says(adam.step(&mut [0.0; 2], &[0.0; 2], 0.1), "has 2 values, where 1");
}

#[test]
fn measured_variances_are_those_of_the_worked_example() {
    let (spec, repeats) = (Spec::worked_example(), 20_000);
    let (network, row) = (spec.network(), spec.row());
    let mut estimates = ConditionalSign::paper().on(&network, 1, 7).unwrap();
    let outputs = estimates.measure_outputs(&row, repeats).unwrap();
    let gradient = estimates.measure_gradient(&row, &[1.0], repeats).unwrap();
    // Each is a mean of terms within a range of 2, so by Hoeffding 0.05 has a chance below 1e-9.
    for (mean, variance) in
        [(outputs.mean[0], outputs.variance[0]), (gradient.mean.value, gradient.variance.value)]
    {
        assert!((mean - 0.242_057).abs() < 0.05 && (variance - 0.576_257).abs() < 0.05);
    }
    let draws =
        Vec::from_iter((0..repeats).map(|_| estimates.gradient(&row, &[1.0]).unwrap().means[0]));
    let [mean, variance] = [gradient.mean.means[0], gradient.variance.means[0]].map(f64::from);
    MomentTest::new().check(&draws, mean, variance).unwrap();
    assert_says(
        MomentTest::new().check(&draws, mean, 2.0 * variance),
        "the variance of the estimates is",
    );
    assert_says(MomentTest::new().check(&draws, 0.0, variance), "the mean of the estimates is");
    assert_says(estimates.measure_outputs(&row, 1), "at least two repeats");
}

#[test]
fn wrong_use_is_an_error_that_names_its_cause() {
    let (relus, (examples, rows)) = (network(Relu, Layer::dense(1)), examples());
    let tape = || Tape::new(&relus, PartialAggregate::new(), 1, StandardLoss::ZeroOne, 7).unwrap();
    let mut broken = relus.clone();
    broken.means_mut()[13] = f32::NAN;
    let nan = "the mean of bias 1 in layer 0 is NaN";
    assert_says(tape().value(&broken, &examples, &rows), nan);
    assert_says(PartialAggregate::new().on(&broken, 1, 7), nan);
    assert_says(Divergence::new(&broken), nan);
    assert_says(relus.clone().set_means(broken.means()), nan);
    assert_says(relus.clone().set_means(&[0.0]), "has 1 values, where 21");

    let no_signs = "no hidden layer has one; use the partial-aggregate";
    assert_says(ConditionalSign::new().on(&relus, 1, 7), no_signs);
    assert_says(Tape::new(&relus, ConditionalSign::paper(), 1, StandardLoss::ZeroOne, 7), no_signs);
    assert_says(
        Tape::new(&relus, PartialAggregate::new(), 1, OwnSquare, 7),
        "this loss has no aggregate",
    );
    let linear = network(Relu, Layer::dense(1).activation(Identity));
    assert_says(
        Tape::new(&linear, MonteCarlo::new(), 1, StandardLoss::ZeroOne, 7),
        "needs sign outputs",
    );

    let of = |features, targets| Examples::new(&normals(features, 1), &normals(targets, 2));
    assert_says(tape().value(&linear, &examples, &rows), "a network with other layers");
    assert_says(tape().value(&relus, &examples, &[37]), "no row 37 among 37");
    assert_says(tape().value(&relus, &examples, &[]), "at least one row");
    assert_says(tape().gradient(&relus, &examples, &rows, &mut [0.0]), "has 1 values, where 42");
    assert_says(
        tape().value(&relus, &of([2, 4], [2, 1]).unwrap(), &[0]),
        "4 features, and the network takes 3",
    );
    assert_says(
        tape().value(&relus, &of([2, 3], [2, 1]).unwrap(), &[0]),
        "whole numbers from 0 to 1",
    );
    assert_says(
        tape().value(&relus, &of([2, 3], [2, 2]).unwrap(), &[0]),
        "2 targets, and the loss takes 1",
    );
    assert_says(of([2, 3], [3, 1]), "targets is 3×1, where 2×1");
    assert_says(
        Divergence::new(&network(Relu, Layer::dense(1).weights(Weights::Fixed))),
        "no density",
    );

    let mut uneven = relus.clone();
    uneven.update(|parameters| parameters[21] = 0.0);
    assert_says(uneven.learn_spreads(false), "must be alike");
}
