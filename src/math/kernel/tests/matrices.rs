use std::vec;
use std::vec::Vec;

use super::values;
use crate::math::kernel::{Addend, BLOCK, Strided, gather_block, gemm, transpose};
use crate::math::simd::Isa;

/// How many values a matrix spans, up to its last element and no further.
fn span([rows, columns]: [usize; 2], [row_stride, column_stride]: [usize; 2]) -> usize {
    if rows * columns == 0 {
        0
    } else {
        (rows - 1) * row_stride + (columns - 1) * column_stride + 1
    }
}

/// One product with each start, on each token. Rows lie `gap` apart, and the gaps hold NaN.
fn check_product(shape: [usize; 3], a_transposed: bool, gap: usize) {
    check_sparse_product(shape, a_transposed, gap, 1.0);
}

/// The same, with about `density` of A's elements not zero.
fn check_sparse_product([m, n, k]: [usize; 3], a_transposed: bool, gap: usize, density: f32) {
    let [row_stride, column_stride] = if a_transposed { [1, m + gap] } else { [k + gap, 1] };
    let stride = n + gap;
    let matrix = |rows, salt| {
        let mut matrix = values(span([rows, n], [stride, 1]), salt);
        matrix
            .iter_mut()
            .enumerate()
            .filter(|(i, _)| i % stride >= n)
            .for_each(|(_, x)| *x = f32::NAN);
        matrix
    };
    let mut a = values(span([m, k], [row_stride, column_stride]), 1);
    a.iter_mut().filter(|a| a.abs() > density).for_each(|a| *a *= 0.0);
    let (b, old, bias) = (matrix(k, 2), matrix(m, 3), values(m, 4));
    let (mut exact, mut size) = (vec![0.0; m * n], vec![1.0; m * n]);
    for (i, j) in (0..m).flat_map(|i| (0..n).map(move |j| (i, j))) {
        for p in 0..k {
            let term =
                f64::from(a[i * row_stride + p * column_stride]) * f64::from(b[p * stride + j]);
            exact[i * n + j] += term;
            size[i * n + j] += term.abs();
        }
    }

    let a = Strided { data: &a, row_stride, column_stride };
    for isa in Isa::under_test() {
        for start in [Addend::Zero, Addend::Output, Addend::Bias(&bias)] {
            let mut c = old.clone();
            for row in c.chunks_mut(stride.max(1)) {
                let (row, gap) = row.split_at_mut(n);
                gap.fill(7.0);
                if !matches!(start, Addend::Output) {
                    row.fill(f32::NAN);
                }
            }
            gemm(isa, [m, n, k], a, &b, stride, &mut c, stride, start);
            for (index, &got) in c.iter().enumerate() {
                let (i, j) = (index / stride, index % stride);
                if j >= n {
                    assert_eq!(got, 7.0, "{isa:?} wrote between the rows of {m}x{n}x{k}");
                    continue;
                }
                let first = match start {
                    Addend::Zero => 0.0,
                    Addend::Output => old[index],
                    Addend::Bias(bias) => bias[i],
                };
                let error = (f64::from(got) - f64::from(first) - exact[i * n + j]).abs();
                assert!(
                    error < 5e-7 * size[i * n + j],
                    "{isa:?}, {m}x{n}x{k} at {i}, {j}: {error}"
                );
            }
        }
    }
}

#[test]
fn products_are_right_around_every_tile_edge() {
    for m in 0..=15 {
        for n in (0..=18).chain([23, 24, 25, 31, 32, 33, 47, 48, 49, 63, 64, 65, 81]) {
            for k in [0, 1, 2, 7] {
                check_product([m, n, k], false, 0);
                check_product([m, n, k], true, 3);
            }
        }
    }
}

#[test]
fn products_are_right_on_a_networks_shapes() {
    for shape in [[100, 32, 100], [100, 32, 784], [100, 100, 32], [100, 784, 32], [1, 32, 100]] {
        check_product(shape, false, 12);
        check_product(shape, true, 0);
    }
}

#[test]
fn products_are_right_around_every_cache_block_edge() {
    for k in [127, 128, 129, 256, 257, 513] {
        for n in [32, 129, 256, 273] {
            check_product([97, n, k], k % 2 == 1, n % 2);
        }
    }
}

#[test]
fn products_that_skip_zeros_are_right_at_every_width() {
    for n in (32..=225).step_by(3).chain([96, 97, 112, 208, 209, 433]) {
        check_sparse_product([3, n, 32], n % 2 == 1, n % 4, 0.4);
    }
    for (m, k) in
        [(1, 1), (2, 64), (2, 65), (2, 129), (31, 33), (32, 32), (32, 100), (33, 7), (100, 32)]
    {
        for density in [0.0, 0.05, 0.5] {
            check_sparse_product([m, 100, k], false, 0, density);
            check_sparse_product([m, 100, k], true, 5, density);
        }
    }
}

/// Only the kernel that skips zeros leaves an infinity of B out, so this also shows that it runs.
#[test]
fn a_product_skips_zeros_and_nothing_else() {
    const N: usize = 100;
    for (isa, k) in Isa::under_test().flat_map(|isa| [(isa, 20), (isa, 32)]) {
        let (mut a, mut b, mut c) = (vec![0.0; 2 * k], vec![1.0; k * N], [0.0; 2 * N]);
        (a[1], a[k + 2], a[k + 3]) = (f32::NAN, f32::from_bits(1), -0.0);
        b[3 * N..4 * N].fill(f32::INFINITY);
        let a = Strided { data: &a, row_stride: k, column_stride: 1 };
        gemm(isa, [2, N, k], a, &b, N, &mut c, N, Addend::Output);
        assert!(c[..N].iter().all(|c| c.is_nan()), "{isa:?}");
        assert_eq!(c[N..], [f32::from_bits(1); N], "{isa:?}");
    }
}

#[test]
fn gathered_rows_become_lanes_and_missing_ones_zeros() {
    for (width, count) in [(1, 1), (31, 32), (32, 5), (33, 31), (100, 32)] {
        let rows: Vec<_> = (0..count).map(|row| values(width, row)).collect();
        let slices = core::array::from_fn(|row| rows.get(row).map_or(&[][..], |row| row));
        for isa in Isa::under_test() {
            let mut block = vec![f32::NAN; width * BLOCK];
            gather_block(isa, &slices, &mut block);
            for (index, &got) in block.iter().enumerate() {
                assert_eq!(got, rows.get(index % BLOCK).map_or(0.0, |row| row[index / BLOCK]));
            }
        }
    }
}

#[test]
#[should_panic(expected = "wrong shape")]
fn a_product_with_a_short_operand_is_refused() {
    let (a, mut c) = (Strided { data: &[1.0; 4], row_stride: 2, column_stride: 1 }, [0.0; 4]);
    gemm(Isa::best(), [2, 2, 2], a, &[1.0; 3], 2, &mut c, 2, Addend::Zero);
}

#[test]
fn transposes_are_right_around_every_edge() {
    let sizes = || (0..=18).chain([31, 32, 33, 100]);
    for (rows, columns) in sizes().flat_map(|rows| sizes().map(move |columns| (rows, columns))) {
        let (from_stride, to_stride) = (columns + 2, rows + 5);
        let from = values(span([rows, columns], [from_stride, 1]), 5);
        for isa in Isa::under_test() {
            let mut to = vec![f32::NAN; span([columns, rows], [to_stride, 1])];
            transpose(isa, [rows, columns], &from, from_stride, &mut to, to_stride);
            for (index, &got) in to.iter().enumerate() {
                let (j, i) = (index / to_stride, index % to_stride);
                let right = if i < rows { got == from[i * from_stride + j] } else { got.is_nan() };
                assert!(right, "{isa:?}, {rows}x{columns} at {i}, {j}");
            }
        }
    }
}
