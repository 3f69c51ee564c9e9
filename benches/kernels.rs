//! Each kernel, on each instruction set that the machine has.

use std::hint::black_box;
use std::time::Duration;

use certinet::Seed;
use certinet::internals::{self, AdamStep, BLOCK, Isa, NoiseStream, Purpose, Start, Strided};
use criterion::{Criterion, Throughput};

#[path = "support/buffer.rs"]
mod buffer;
use buffer::Buffer;

/// The values of one layer of the paper's network, for one block.
const SLICE: usize = 100 * BLOCK;

fn on_each(criterion: &mut Criterion, name: &str, elements: usize, mut run: impl FnMut(Isa)) {
    let mut group = criterion.benchmark_group(name);
    group.throughput(Throughput::Elements(elements as u64));
    for isa in Isa::all() {
        group.bench_function(isa.name().to_string(), |bencher| bencher.iter(|| run(isa)));
    }
}

/// An element is a floating-point operation.
fn products(criterion: &mut Criterion) {
    let peak = internals::multiply_adds(Isa::best(), 1000);
    let mut group = criterion.benchmark_group("peak");
    group.throughput(Throughput::Elements(peak as u64));
    group.bench_function(Isa::best().name().to_string(), |bencher| {
        bencher.iter(|| internals::multiply_adds(Isa::best(), 1000))
    });
    group.finish();

    let bias = Buffer::new(200);
    for (name, [m, n, k], transposed, start) in [
        ("forward", [100, BLOCK, 100], false, Start::Bias(&bias)),
        ("forward", [100, BLOCK, 784], false, Start::Bias(&bias)),
        ("forward", [200, BLOCK, 392], false, Start::Bias(&bias)),
        ("forward", [10, BLOCK, 100], false, Start::Bias(&bias)),
        ("forward", [1, BLOCK, 100], false, Start::Bias(&bias)),
        ("input gradient", [100, BLOCK, 100], true, Start::Zero),
        ("input gradient", [100, BLOCK, 1], true, Start::Zero),
        ("weight gradient", [100, 100, BLOCK], false, Start::Keep),
        ("weight gradient", [100, 104, BLOCK], false, Start::Keep),
        ("weight gradient", [100, 784, BLOCK], false, Start::Keep),
        ("square", [512; 3], false, Start::Zero),
    ] {
        let stride = n.next_multiple_of(16);
        let [a, b, mut c] = [m * k, k * stride, m * stride].map(Buffer::new);
        let (row_stride, column_stride) = if transposed { (1, m) } else { (k, 1) };
        let a = Strided { data: &a, row_stride, column_stride };
        on_each(criterion, &format!("gemm {name} {m}x{n}x{k}"), 2 * m * n * k, |isa| {
            internals::gemm(isa, [m, n, k], a, &b, stride, black_box(&mut c), stride, start);
        });
    }
}

fn passes(criterion: &mut Criterion) {
    let [mut x, mut y, mut first, mut second] = [SLICE; 4].map(Buffer::new);
    x.iter_mut().for_each(|x| *x = x.abs());
    let functions = [internals::erf, internals::erfc, internals::exp, internals::ln];
    for (name, function) in ["erf", "erfc", "exp", "ln"].into_iter().zip(functions) {
        on_each(criterion, name, SLICE, |isa| {
            y.copy_from_slice(&x);
            function(isa, black_box(&mut y));
        });
    }

    second.fill(1.0);
    let step = AdamStep::new(1e-3, 100);
    on_each(criterion, "adam", SLICE, |isa| {
        internals::adam(isa, step, black_box(&mut y), &x, &mut first, &mut second);
    });

    let mut rows = Buffer::new(BLOCK * 112);
    on_each(criterion, "transpose", SLICE, |isa| {
        internals::transpose(isa, [100, BLOCK], &x, BLOCK, black_box(&mut rows), 112);
    });
}

/// Each iteration opens a stream, as each block of rows does.
fn sampling(criterion: &mut Criterion) {
    let open = |isa| NoiseStream::new(isa, black_box(Seed::from(1)), Purpose::Train, 2, 3);
    on_each(criterion, "open a stream", 1, |isa| _ = black_box(open(isa)));

    let mut out = Buffer::new(SLICE);
    let by_blocks = |noise: &mut NoiseStream, out: &mut [f32]| {
        out.chunks_mut(BLOCK).for_each(|out| noise.normal(out))
    };
    let keep_mask = |noise: &mut NoiseStream, out: &mut [f32]| noise.keep_mask(0.1, out);
    let methods = [
        NoiseStream::normal,
        by_blocks,
        NoiseStream::laplace,
        NoiseStream::uniform,
        keep_mask,
        NoiseStream::signs,
    ];
    let names = ["normal", "normal by 32", "laplace", "uniform", "keep mask", "signs"];
    for (name, method) in names.into_iter().zip(methods) {
        on_each(criterion, name, SLICE, |isa| method(&mut open(isa), black_box(&mut out)));
    }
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
    criterion.final_summary();
}
