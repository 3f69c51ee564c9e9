//! Times certinet's kernels beside other crates on one thread, and prints a JSON line for each.
//!
//! Run `cargo bench --manifest-path benches/crates/Cargo.toml [-- FILTER]`, with OpenBLAS
//! installed. Rates are medians of
//! alternating runs, and `ratio` is certinet's rate over that of the fastest peer.

use std::hint::black_box;
use std::time::{Duration, Instant};

use certinet::InstructionSet;
use certinet::math::{Addend, Generator, Kernels, MatrixViewMut, Tensor};
use rand_chacha::ChaCha8Rng;
use rand_core::{Rng, SeedableRng};
use rand_distr::{Distribution, StandardNormal};

#[path = "../support/operands.rs"]
mod operands;
use operands::{BLOCK, normals};

const ROUNDS: usize = 21;
const RUN: Duration = Duration::from_millis(3);

/// One way to do the work, and how many units of it one call does.
struct Entrant {
    name: &'static str,
    units: usize,
    call: Box<dyn FnMut()>,
}

fn entrant(name: &'static str, units: usize, call: impl FnMut() + 'static) -> Entrant {
    Entrant { name, units, call: Box::new(call) }
}

impl Entrant {
    /// Billions of units a second, over one run.
    fn rate(&mut self) -> f64 {
        let (start, mut calls) = (Instant::now(), 0);
        while start.elapsed() < RUN {
            let burst = calls / 8 + 1;
            (0..burst).for_each(|_| (self.call)());
            calls += burst;
        }
        (calls * self.units) as f64 / start.elapsed().as_nanos() as f64
    }
}

/// Times the entrants in turn. Of several with one name, the fastest counts.
fn compare(measure: &str, unit: &str, peers: &[&str], mut entrants: Vec<Entrant>) {
    let filter = std::env::args().skip(1).find(|argument| !argument.starts_with('-'));
    if filter.is_some_and(|filter| !measure.contains(&filter)) {
        return;
    }
    let mut runs = vec![Vec::new(); entrants.len()];
    for _ in 0..ROUNDS {
        entrants.iter_mut().zip(&mut runs).for_each(|(entrant, runs)| runs.push(entrant.rate()));
    }
    runs.iter_mut().for_each(|runs| runs.sort_by(f64::total_cmp));
    let rate = |name: &str| {
        let named = entrants.iter().zip(&runs).filter(|(entrant, _)| entrant.name == name);
        named.map(|(_, runs)| runs[ROUNDS / 2]).reduce(f64::max)
    };

    let ours = rate("certinet").expect("certinet takes part");
    let peers: Vec<_> = peers.iter().filter_map(|name| Some((name, rate(name)?))).collect();
    let ratio = ours / peers.iter().map(|peer| peer.1).fold(0.0, f64::max);
    let peers: Vec<_> =
        peers.iter().map(|(name, rate)| format!(r#""{name}": {rate:.4}"#)).collect();
    print!(r#"{{"measure": "{measure}", "instruction_set": "{}", "#, InstructionSet::best());
    print!(r#""unit": "{unit}", "certinet": {ours:.4}, "peers": {{{}}}, "#, peers.join(", "));
    if let Some(peak) = rate("peak") {
        print!(r#""fma_peak": {peak:.4}, "share_of_peak": {:.3}, "#, ours / peak);
    }
    if let Some(limit) = rate("generator") {
        print!(r#""generator_alone": {limit:.4}, "#);
    }
    println!(r#""ratio": {ratio:.3}}}"#);
}

/// The three products of a dense layer.
#[derive(Clone, Copy, PartialEq)]
enum Pass {
    Forward,
    InputGradient,
    WeightGradient,
}

/// A pass over `rows` rows as the tape makes it: a block at a time, each in the same buffers.
/// No value is zero, so none is skipped.
fn our_pass(pass: Pass, [outputs, inputs, rows]: [usize; 3]) -> Entrant {
    let kernels = Kernels::best();
    let padded = outputs.next_multiple_of(16);
    let (weights, bias) = (normals([outputs, inputs]), normals([outputs]));
    let (mut x, mut y) = (normals([inputs, BLOCK]), normals([outputs, BLOCK]));
    let (mut y_rows, mut gradient) = (normals([BLOCK, padded]), normals([inputs, outputs]));
    entrant("certinet", 2 * outputs * inputs * rows, move || {
        for block in 0..rows / BLOCK {
            let done = match pass {
                Pass::Forward => kernels.gemm(&weights, &x, &mut y, Addend::Bias(&bias)),
                Pass::InputGradient => {
                    kernels.gemm(weights.matrix().transposed(), &y, &mut x, Addend::Zero)
                }
                Pass::WeightGradient => {
                    let y_rows = MatrixViewMut::strided(&mut y_rows, [BLOCK, outputs], padded);
                    let mut y_rows = y_rows.unwrap();
                    kernels.transpose(&y, &mut y_rows).unwrap();
                    let addend = if block == 0 { Addend::Zero } else { Addend::Output };
                    kernels.gemm(&x, y_rows.view(), &mut gradient, addend)
                }
            };
            done.unwrap();
        }
    })
}

/// Row and column strides of a dense matrix.
fn strides(rows: usize, columns: usize, transposed: bool) -> [isize; 2] {
    if transposed { [1, rows as isize] } else { [columns as isize, 1] }
}

const PEERS: [&str; 3] = ["OpenBLAS", "gemm", "faer"];

#[link(name = "openblas")]
unsafe extern "C" {
    safe fn openblas_set_num_threads(threads: i32);
    #[rustfmt::skip]
    fn cblas_sgemm(
        order: i32,
        a_form: i32,
        b_form: i32,
        m: i32,
        n: i32,
        k: i32,
        alpha: f32,
        a: *const f32,
        a_stride: i32,
        b: *const f32,
        b_stride: i32,
        beta: f32,
        c: *mut f32,
        c_stride: i32,
    );
}

/// Each peer on C = A B, where each matrix is column-major if `transposed` says so.
fn peer_products([m, n, k]: [usize; 3], transposed: [bool; 3]) -> [Entrant; 3] {
    let [a_row, a_column] = strides(m, k, transposed[0]);
    let [b_row, b_column] = strides(k, n, transposed[1]);
    let [c_row, c_column] = strides(m, n, transposed[2]);
    let order = if transposed[2] { 102 } else { 101 };
    let form = move |factor: usize| if transposed[factor] == transposed[2] { 111 } else { 112 };
    let [a_stride, b_stride, c_stride] =
        [a_row * a_column, b_row * b_column, c_row * c_column].map(|stride| stride as i32);
    PEERS.map(|name| {
        let (a, b, mut c) = (normals([m, k]), normals([k, n]), normals([m, n]));
        entrant(name, 2 * m * n * k, move || {
            let (a, b, c) = (a.as_ptr(), b.as_ptr(), c.as_mut_ptr());
            // SAFETY: each buffer holds a dense matrix of the given shape and strides.
            #[rustfmt::skip]
            unsafe {
                match name {
                    "OpenBLAS" => cblas_sgemm(
                        order, form(0), form(1), m as i32, n as i32, k as i32, 1.0, a, a_stride,
                        b, b_stride, 0.0, c, c_stride,
                    ),
                    "gemm" => gemm::gemm(
                        m, n, k, c, c_column, c_row, false, a, a_column, a_row, b, b_column, b_row,
                        0.0, 1.0, false, false, false, gemm::Parallelism::None,
                    ),
                    _ => faer::linalg::matmul::matmul(
                        faer::MatMut::from_raw_parts_mut(c, m, n, c_row, c_column),
                        faer::Accum::Replace,
                        faer::MatRef::from_raw_parts(a, m, k, a_row, a_column),
                        faer::MatRef::from_raw_parts(b, k, n, b_row, b_column),
                        1.0, faer::Par::Seq,
                    ),
                }
            };
        })
    })
}

fn compare_products(measure: &str, mut entrants: Vec<Entrant>) {
    let kernels = Kernels::best();
    let operations = kernels.run_at_peak(10_000) as usize;
    entrants.push(entrant("peak", operations, move || _ = kernels.run_at_peak(10_000)));
    compare(measure, "GFLOP/s", &PEERS, entrants);
}

/// Peers take the rows in whichever batch, and the weights and values in whichever layout, suits them.
fn layer(pass: Pass, name: &str, [outputs, inputs, rows]: [usize; 3]) {
    let mut entrants = vec![our_pass(pass, [outputs, inputs, rows])];
    for batch in [BLOCK, rows.min(256), rows] {
        for [w, v] in [[false, false], [false, true], [true, false], [true, true]] {
            entrants.extend(match pass {
                Pass::Forward => peer_products([outputs, batch, inputs], [w, v, v]),
                Pass::InputGradient => peer_products([inputs, batch, outputs], [!w, v, v]),
                Pass::WeightGradient => peer_products([outputs, inputs, batch], [v, !v, w]),
            });
        }
    }
    compare_products(&format!("gemm {name} {rows}x{inputs}x{outputs}"), entrants);
}

fn square(form: &str, a_transposed: bool, b_transposed: bool) {
    const N: usize = 1024;
    let kernels = Kernels::best();
    let [a, b, mut b_rows, mut c]: [Tensor; 4] = [[N, N]; 4].map(normals);
    let mut entrants = vec![entrant("certinet", 2 * N * N * N, move || {
        if b_transposed {
            kernels.transpose(&b, &mut b_rows).unwrap();
        }
        let a = if a_transposed { a.matrix().transposed() } else { a.matrix() };
        let b = if b_transposed { &b_rows } else { &b };
        kernels.gemm(a, b, &mut c, Addend::Zero).unwrap();
    })];
    entrants.extend(peer_products([N; 3], [a_transposed, b_transposed, false]));
    compare_products(&format!("gemm {form} {N}x{N}x{N}"), entrants);
}

/// The values of one layer for one block.
const SLICE: usize = 100 * BLOCK;

fn erf() {
    let kernels = Kernels::best();
    let [(x, mut y), (peer_x, mut peer_y)] = [SLICE; 2].map(|n| (normals([n]), normals([n])));
    let ours = entrant("certinet", SLICE, move || {
        y.copy_from_slice(&x);
        kernels.erf(black_box(&mut y));
    });
    let libm = entrant("libm", SLICE, move || {
        black_box(&mut peer_y).iter_mut().zip(peer_x.iter()).for_each(|(y, &x)| *y = libm::erff(x));
    });
    compare("erf of standard normal values", "G/s", &["libm"], vec![ours, libm]);
}

fn normal() {
    let mut noise = Generator::new(1);
    let [mut generator, mut bare_generator] = [1; 2].map(ChaCha8Rng::seed_from_u64);
    let [mut out, mut peer_out] = [[SLICE]; 2].map(normals);
    let mut bytes = vec![0; 3 * SLICE];
    let entrants = vec![
        entrant("certinet", SLICE, move || noise.normal(black_box(&mut out))),
        entrant("rand_distr", SLICE, move || {
            black_box(&mut peer_out).fill_with(|| StandardNormal.sample(&mut generator));
        }),
        entrant("generator", SLICE, move || bare_generator.fill_bytes(black_box(&mut bytes))),
    ];
    compare("normal sampling", "G/s", &["rand_distr"], entrants);
}

fn main() {
    openblas_set_num_threads(1);
    // The paper's network on a batch of 256 rows: a hidden layer runs for each of ten draws.
    for shape in [[100, 100, 2560], [100, 784, 256]] {
        layer(Pass::Forward, "forward", shape);
        layer(Pass::InputGradient, "input gradient", shape);
        layer(Pass::WeightGradient, "weight gradient", shape);
    }
    square("NN", false, false);
    square("TN", true, false);
    square("NT", false, true);
    erf();
    normal();
}
