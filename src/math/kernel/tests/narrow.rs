use std::vec;
use std::vec::Vec;

use super::values;
use crate::math::kernel::narrow::{self, MOST_TERMS, Narrow};
use crate::math::kernel::{Addend, BLOCK, Segment, Strided, gemm_of_segments};
use crate::math::simd::Isa;

fn tokens() -> impl Iterator<Item = Isa> {
    Isa::under_test().filter(|&isa| narrow::is_fast(isa))
}

/// `start + A·B` for A of k columns and a block B, with A's pairs made either way.
fn product(isa: Isa, a: &[f32], b: &[f32], is_down: bool, start: Addend, c: &mut [f32]) {
    let (k, m) = (b.len() / BLOCK, c.len() / BLOCK);
    let (pairs, a_step) = (k.div_ceil(2), narrow::step(narrow::peak(isa, a), k + 1));
    let (mut a_pairs, mut b_pairs) = (vec![0.0; m * pairs], vec![0.0; pairs * BLOCK]);
    let [row_stride, column_stride] = if is_down {
        let transposed: Vec<_> = (0..m * k).map(|at| a[at % m * k + at / m]).collect();
        narrow::pair_down(isa, &transposed, m, a_step, &mut a_pairs);
        [1, m]
    } else {
        narrow::pair_across(isa, a, k, a_step, &mut a_pairs);
        [pairs, 1]
    };
    let mut b_steps = narrow::peaks(isa, b);
    narrow::to_steps(&mut b_steps, k + 1);
    narrow::pair_features(isa, b, &b_steps, &mut b_pairs);
    let (first, a) = (pairs / 3, Strided { data: &a_pairs, row_stride, column_stride });
    let rest = Segment { a_column: first, b_row: first, depth: pairs - first };
    let element = Narrow { steps: &b_steps.map(|step| step * a_step) };
    let terms = (element, &[rest, Segment::whole(first)][..]);
    gemm_of_segments(isa, terms, a, (&b_pairs, BLOCK), (c, BLOCK), start);
}

/// Each factor is off by at most half a step.
fn assert_near_f64(a: &[f32], b: &[f32]) {
    let k = b.len() / BLOCK;
    let (m, levels) = (a.len() / k, (2f64.powi(31) / (k + 1).max(4) as f64).sqrt() - 2.0);
    let largest = |values: &[f64]| values.iter().fold(0.0, |top, x| x.abs().max(top));
    let a_wide: Vec<f64> = a.iter().map(|&x| x.into()).collect();
    let (a_peak, bias) = (largest(&a_wide), values(m, 9));
    let starts = [(Addend::Zero, true), (Addend::Output, false), (Addend::Bias(&bias), false)];
    for (isa, (start, is_down)) in tokens().flat_map(|isa| starts.map(|start| (isa, start))) {
        let mut c = vec![0.5; m * BLOCK];
        product(isa, a, b, is_down, start, &mut c);
        for (at, &found) in c.iter().enumerate() {
            let (i, j) = (at / BLOCK, at % BLOCK);
            let column: Vec<f64> = (0..k).map(|p| b[p * BLOCK + j].into()).collect();
            let first = match start {
                Addend::Zero => 0.0,
                Addend::Output => 0.5,
                Addend::Bias(bias) => f64::from(bias[i]),
            };
            let exact = first + (0..k).map(|p| a_wide[i * k + p] * column[p]).sum::<f64>();
            let allowed =
                k as f64 * a_peak * largest(&column) / levels + 2e-7 * exact.abs() + 1e-28;
            let error = (f64::from(found) - exact).abs();
            assert!(error <= allowed, "{isa:?}, {m}×{k} at {i}, {j}: {found}, not {exact}");
        }
    }
}

#[test]
fn products_are_right_around_every_tile_edge() {
    for (m, k) in (1..=13).flat_map(|m| [1, 2, 3, 16, 33].map(|k| (m, k))).chain([(103, 401)]) {
        assert_near_f64(&values(m * k, 1), &values(k * BLOCK, 2));
    }
}

#[test]
fn the_largest_sums_do_not_overflow() {
    for (k, sign) in [(1, 1.0), (2, -1.0), (100, 1.0), (MOST_TERMS, 1.0), (MOST_TERMS, -1.0)] {
        assert_near_f64(&vec![3.0 * sign; k], &vec![0.7; k * BLOCK]);
    }
}

#[test]
fn a_huge_or_tiny_row_leaves_the_others_their_digits() {
    let scales = [1.0, 1e35, 1e-20, 0.0, 1e-42, -1e10];
    let scaled = |(at, value): (usize, f32)| value * scales[at % BLOCK % scales.len()];
    let block: Vec<_> = values(20 * BLOCK, 2).into_iter().enumerate().map(scaled).collect();
    assert_near_f64(&values(5 * 20, 1), &block);
}

#[test]
fn what_is_not_finite_spoils_all_that_it_enters_and_nothing_else() {
    for (isa, bad) in tokens().flat_map(|isa| [f32::NAN, f32::NEG_INFINITY].map(|bad| (isa, bad))) {
        let (mut a, mut b, mut c) = (values(2 * 21, 1), values(21 * BLOCK, 2), [0.0; 2 * BLOCK]);
        b[4 * BLOCK + 9] = bad;
        product(isa, &a, &b, false, Addend::Zero, &mut c);
        assert!(c.iter().enumerate().all(|(at, c)| c.is_nan() == (at % BLOCK == 9)), "{isa:?}");
        for at in [3, 41] {
            let old = core::mem::replace(&mut a[at], bad);
            product(isa, &a, &b, false, Addend::Zero, &mut c);
            assert!(c.iter().all(|c| c.is_nan()), "{isa:?}");
            a[at] = old;
        }
    }
}
