//! The product of operands that are in cache.
//!
//! A tile of C stays in registers while single elements of A multiply vectors of B. So A may have
//! any strides, and an element of C gets the same bits whatever tile it falls in.

use super::product::{Addend, Product};
use crate::math::kernel::BLOCK;
use crate::math::simd::{Isa, Simd, dispatch, skip, skip_mut};

/// Covers C with strips as tall as the token likes, and then with shorter ones.
///
/// Each height is dispatched apart: in one function their loops compete for registers.
#[inline(never)]
pub fn multiply(isa: Isa, product: &mut Product) -> Option<()> {
    const CACHED: usize = 1 << 14;
    let ([m, n, k], mut top) = (product.shape(), 0);
    macro_rules! cover {
        ($($rows:literal: $strips:expr),*) => {$(
            if m - top >= $rows {
                top += dispatch!(isa, |s| $strips(s, product.part([top, 0, 0], [m - top, n, k])?))?;
            }
        )*};
    }
    // Four rows need less setting up than six, but have no slack to wait for memory.
    if k > BLOCK && (m + n) * k > CACHED {
        cover!(6: tall_strips);
    }
    if n == BLOCK {
        cover!(4: block_strips);
    }
    cover!(4: short_strips, 2: strips::<_, 2, 4>, 1: strips::<_, 1, 4>);
    (top == m).then_some(())
}

#[inline(always)]
fn tall_strips<S: Simd>(s: S, product: Product) -> Option<usize> {
    if const { S::TILE[0] == 6 } { strips::<S, 6, 2>(s, product) } else { Some(0) }
}

/// With the width known, a strip needs so little setting up that a few inputs repay it.
#[inline(always)]
fn block_strips<S: Simd>(s: S, mut product: Product) -> Option<usize> {
    let [m, _, k] = product.shape();
    short_strips(s, product.part([0; 3], [m, BLOCK, k])?)
}

#[inline(always)]
fn short_strips<S: Simd>(s: S, product: Product) -> Option<usize> {
    if const { S::TILE[1] == 4 } {
        strips::<S, 4, 4>(s, product)
    } else {
        strips::<S, 4, 2>(s, product)
    }
}

/// Does as many strips of `ROWS` rows as fit, and returns how many rows that was.
#[inline(always)]
fn strips<S: Simd, const ROWS: usize, const VECTORS: usize>(
    s: S,
    mut product: Product,
) -> Option<usize> {
    let [m, n, k] = product.shape();
    // Once this is known, no access in a tile needs a check.
    if !(product.b.is_row_major()
        && product.c.is_row_major()
        && product.b.shape()[0] == k
        && product.c.shape() == [m, n])
    {
        return None;
    }
    for top in (0..m / ROWS).map(|i| i * ROWS) {
        let mut strip = product.part([top, 0, 0], [ROWS, n, k])?;
        let mut left = 0;
        while let Some(part) = strip.part([0, left, 0], [ROWS, VECTORS * S::LANES, k]) {
            tile::<S, ROWS, VECTORS>(s, part)?;
            left += VECTORS * S::LANES;
        }
        while left < n {
            let width = S::LANES.min(n - left);
            tile::<S, ROWS, 1>(s, strip.part([0, left, 0], [ROWS, width, k])?)?;
            left += width;
        }
    }
    Some(m / ROWS * ROWS)
}

/// The micro-kernel. The last vector of a row may be partial.
#[inline(always)]
#[allow(clippy::needless_range_loop, reason = "constant ranges unroll, so the sums are registers")]
fn tile<S: Simd, const ROWS: usize, const VECTORS: usize>(s: S, product: Product) -> Option<()> {
    let ([_, _, k], Product { a, b, mut c, start }) = (product.shape(), product);
    let mut sums = [[s.splat(0.0); VECTORS]; ROWS];
    if let Addend::Bias(bias) = start {
        let bias = bias.first_chunk::<ROWS>()?;
        for i in 0..ROWS {
            sums[i] = [s.splat(bias[i]); VECTORS];
        }
    }
    for p in 0..k {
        let vectors = load::<S, VECTORS>(s, b.row(p));
        for i in 0..ROWS {
            let factor = s.splat(a.get(i, p));
            for j in 0..VECTORS {
                sums[i][j] = s.mul_add(factor, vectors[j], sums[i][j]);
            }
        }
    }
    // C is read last, so that the sums need not wait for it.
    if let Addend::Output = start {
        for i in 0..ROWS {
            let old = load::<S, VECTORS>(s, c.row_mut(i));
            for j in 0..VECTORS {
                sums[i][j] = sums[i][j] + old[j];
            }
        }
    }
    for i in 0..ROWS {
        for j in 0..VECTORS {
            s.store_partial(sums[i][j], skip_mut(c.row_mut(i), j * S::LANES));
        }
    }
    Some(())
}

#[inline(always)]
fn load<S: Simd, const VECTORS: usize>(s: S, row: &[f32]) -> [S::F32; VECTORS] {
    let mut vectors = [s.splat(0.0); VECTORS];
    for (j, vector) in vectors.iter_mut().enumerate() {
        *vector = s.load_partial(skip(row, j * S::LANES));
    }
    vectors
}
