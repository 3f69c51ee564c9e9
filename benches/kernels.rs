//! Each public kernel, on each instruction set that the machine has, and each estimator.

use std::hint::black_box;
use std::time::Duration;

use certinet::estimator::{
    ConditionalSign, Estimator, Exact, MonteCarlo, PartialAggregate, Reinforce, Tree,
};
use certinet::learn::{Adam, Examples, Optimizer, StandardLoss, Tape};
use certinet::math::{Addend, Generator, Kernels, MatrixView, MatrixViewMut, Tensor};
use certinet::{Activation, Body, Compute, InstructionSet, Layer, Network};
use criterion::{Criterion, Throughput};

#[path = "support/operands.rs"]
mod operands;
use operands::{BLOCK, normals};

/// The values of one layer of the paper's network, for one block.
const SLICE: usize = 100 * BLOCK;

fn on_each(criterion: &mut Criterion, name: &str, elements: usize, mut run: impl FnMut(Kernels)) {
    let mut group = criterion.benchmark_group(name);
    group.throughput(Throughput::Elements(elements as u64));
    for kernels in InstructionSet::available().filter_map(Kernels::new) {
        let name = kernels.instruction_set().name();
        group.bench_function(name, |bencher| bencher.iter(|| run(kernels)));
    }
}

/// An element is a floating-point operation.
fn products(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("peak");
    group.throughput(Throughput::Elements(Kernels::best().run_at_peak(1000)));
    group.bench_function(InstructionSet::best().name(), |bencher| {
        bencher.iter(|| Kernels::best().run_at_peak(1000))
    });
    group.finish();

    let bias = normals([200]);
    for (name, [m, n, k], transposed, addend) in [
        ("forward", [100, BLOCK, 100], false, Addend::Bias(&bias[..100])),
        ("forward", [100, BLOCK, 784], false, Addend::Bias(&bias[..100])),
        ("forward", [200, BLOCK, 392], false, Addend::Bias(&bias)),
        ("forward", [10, BLOCK, 100], false, Addend::Bias(&bias[..10])),
        ("forward", [1, BLOCK, 100], false, Addend::Bias(&bias[..1])),
        ("input gradient", [100, BLOCK, 100], true, Addend::Zero),
        ("input gradient", [100, BLOCK, 1], true, Addend::Zero),
        ("weight gradient", [100, 100, BLOCK], false, Addend::Output),
        ("weight gradient", [100, 104, BLOCK], false, Addend::Output),
        ("weight gradient", [100, 784, BLOCK], false, Addend::Output),
        ("square", [512; 3], false, Addend::Zero),
    ] {
        let stride = n.next_multiple_of(16);
        let [a, b, mut c] = [[m, k], [k, stride], [m, stride]].map(normals);
        let a = MatrixView::strided(&a, [m, k], if transposed { [1, m] } else { [k, 1] }).unwrap();
        let b = MatrixView::strided(&b, [k, n], [stride, 1]).unwrap();
        on_each(criterion, &format!("gemm {name} {m}x{n}x{k}"), 2 * m * n * k, |kernels| {
            let c = MatrixViewMut::strided(black_box(&mut c), [m, n], stride).unwrap();
            kernels.gemm(a, b, c, addend).unwrap();
        });
    }
}

fn passes(criterion: &mut Criterion) {
    let [mut x, mut y] = [[100, BLOCK]; 2].map(normals);
    x.iter_mut().for_each(|x| *x = x.abs());
    macro_rules! functions {
        ($($name:ident)*) => {$(
            on_each(criterion, stringify!($name), SLICE, |kernels| {
                y.copy_from_slice(&x);
                kernels.$name(black_box(&mut y));
            });
        )*};
    }
    functions!(erf erfc normal_cdf normal_density exp ln sigmoid tanh softmax);

    on_each(criterion, "dot", SLICE, |kernels| _ = black_box(kernels.dot(black_box(&x), &y)));

    let mut adam = Adam::new();
    on_each(criterion, "adam", SLICE, |kernels| {
        adam = std::mem::take(&mut adam).kernels(kernels);
        adam.step(black_box(&mut y), &x, 1e-3).unwrap();
    });

    let mut rows = normals([BLOCK, 112]);
    on_each(criterion, "transpose", SLICE, |kernels| {
        let to = MatrixViewMut::strided(black_box(&mut rows), [BLOCK, 100], 112).unwrap();
        kernels.transpose(&x, to).unwrap();
    });
}

/// Each iteration opens a stream, as each block of rows does.
fn sampling(criterion: &mut Criterion) {
    let open = |kernels| Generator::at(black_box(1), 2, 3).kernels(kernels);
    on_each(criterion, "open a stream", 1, |kernels| _ = black_box(open(kernels)));

    let mut out = normals([SLICE]);
    let by_blocks = |noise: &mut Generator, out: &mut [f32]| {
        out.chunks_mut(BLOCK).for_each(|out| noise.normal(out))
    };
    let keep_mask = |noise: &mut Generator, out: &mut [f32]| noise.keep_mask(0.1, out);
    let methods = [
        Generator::normal,
        by_blocks,
        Generator::laplace,
        Generator::uniform,
        keep_mask,
        Generator::signs,
        Generator::shuffle,
    ];
    let names = ["normal", "normal by 32", "laplace", "uniform", "keep mask", "signs", "shuffle"];
    for (name, method) in names.into_iter().zip(methods) {
        on_each(criterion, name, SLICE, |kernels| method(&mut open(kernels), black_box(&mut out)));
    }
}

/// A batch's loss and gradient on one thread, with ten draws and two hidden layers on 100 inputs.
/// An element is a row.
fn estimator(
    criterion: &mut Criterion,
    name: &str,
    estimator: impl Estimator,
    (width, hidden): (usize, Activation),
    output: Activation,
) {
    let rows = Vec::from_iter(0..256);
    let classes = Vec::from_iter(rows.iter().map(|row| (row % 2) as f32));
    let classes = Tensor::new([rows.len()], &classes).unwrap();
    let examples = Examples::new(&normals([rows.len(), 100]), &classes).unwrap();
    let mut body = Body::new();
    for _ in 0..2 {
        body.layer(body.output(), Layer::dense(width).activation(hidden));
    }
    let network = Network::new(&body, 100, Layer::dense(1).activation(output), 0).unwrap();
    let one_thread = Compute::new(InstructionSet::best(), 1).unwrap();
    let tape = Tape::new(&network, estimator, 10, StandardLoss::ZeroOne, 1).unwrap();
    let (mut tape, mut gradient) =
        (tape.compute(&one_thread), normals([network.parameters().len()]));

    let mut group = criterion.benchmark_group(name);
    group.throughput(Throughput::Elements(rows.len() as u64)).sample_size(10);
    group.bench_function("value", |bencher| {
        bencher.iter(|| tape.value(&network, &examples, &rows).unwrap())
    });
    group.bench_function("gradient", |bencher| {
        bencher.iter(|| tape.gradient(&network, &examples, &rows, &mut gradient).unwrap())
    });
}

fn estimators(criterion: &mut Criterion) {
    use Activation::{Relu, Sign, Tanh};
    estimator(criterion, "monte-carlo", MonteCarlo::new(), (100, Relu), Tanh);
    estimator(criterion, "partial-aggregate", PartialAggregate::new(), (100, Relu), Sign);
    estimator(criterion, "reinforce", Reinforce::new(), (100, Relu), Sign);
    estimator(criterion, "reinforce-shared", Reinforce::shared(), (100, Relu), Sign);
    estimator(criterion, "conditional-sign", ConditionalSign::new(), (100, Sign), Sign);
    estimator(criterion, "conditional-sign-paper", ConditionalSign::paper(), (100, Sign), Sign);
    estimator(criterion, "tree", Tree::new(), (100, Sign), Sign);
    estimator(criterion, "exact", Exact::new(), (6, Sign), Sign);
}

fn main() {
    let mut criterion = Criterion::default()
        .warm_up_time(Duration::from_millis(200))
        .measurement_time(Duration::from_millis(600))
        .nresamples(2000)
        .configure_from_args();
    products(&mut criterion);
    passes(&mut criterion);
    sampling(&mut criterion);
    estimators(&mut criterion);
    criterion.final_summary();
}
