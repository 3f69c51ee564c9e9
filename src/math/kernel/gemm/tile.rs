//! The product of operands that are in cache.
//!
//! A tile of C stays in registers while single elements of A multiply vectors of B. So A may have
//! any strides, and an element of C gets the same bits whatever tile it falls in.

use super::element::Element;
use super::product::{Addend, Product, Segment};
use super::tuning::SMALL_OPERANDS;
use crate::math::kernel::BLOCK;
use crate::math::simd::{Isa, Simd, View, dispatch, skip, skip_mut};

/// What a product sums over, and of what type.
#[derive(Clone, Copy)]
pub struct Summands<'a, E> {
    pub element: E,
    pub segments: &'a [Segment],
}

/// Covers C with strips as tall as the token likes, and then with shorter ones.
///
/// Each height is dispatched apart: in one function their loops compete for registers.
#[inline(never)]
pub fn multiply<E: Element>(isa: Isa, product: &mut Product, terms: Summands<E>) -> Option<()> {
    let ([m, n, _], mut top) = (product.shape(), 0);
    let k: usize = terms.segments.iter().map(|segment| segment.depth).sum();
    macro_rules! cover {
        ($($rows:literal: $strips:expr),*) => {$(
            if m - top >= $rows {
                top += dispatch!(isa, |s| $strips(s, product.window([top, 0], [m - top, n])?, terms))?;
            }
        )*};
    }
    // Short strips need less setting up than six rows, but have no slack to wait for memory, nor,
    // with floats, for each other's sums.
    if (E::SUMS_FLOATS && n != BLOCK) || (k > BLOCK && (m + n) * k > SMALL_OPERANDS) {
        cover!(6: tall_strips);
    }
    if n == BLOCK {
        cover!(5: narrow_block_strips, 4: block_strips);
    }
    cover!(4: short_strips, 2: strips::<_, _, 2, 4>, 1: strips::<_, _, 1, 4>);
    (top == m).then_some(())
}

#[inline(always)]
fn tall_strips<S: Simd, E: Element>(s: S, product: Product, terms: Summands<E>) -> Option<usize> {
    if const { S::TILE[0] == 6 } { strips::<S, E, 6, 2>(s, product, terms) } else { Some(0) }
}

/// With the width known, a strip needs so little setting up that a few inputs repay it.
#[inline(always)]
fn block_strips<S: Simd, E: Element>(
    s: S,
    mut product: Product,
    terms: Summands<E>,
) -> Option<usize> {
    let [m, ..] = product.shape();
    short_strips(s, product.window([0; 2], [m, BLOCK])?, terms)
}

/// Integers take two instructions a term, and leave the processor less time to fetch and count.
#[inline(always)]
fn narrow_block_strips<S: Simd, E: Element>(
    s: S,
    mut product: Product,
    terms: Summands<E>,
) -> Option<usize> {
    if const { E::SUMS_FLOATS || S::TILE[0] != 6 } {
        return Some(0);
    }
    let [m, ..] = product.shape();
    strips::<S, E, 5, 2>(s, product.window([0; 2], [m, BLOCK])?, terms)
}

#[inline(always)]
fn short_strips<S: Simd, E: Element>(s: S, product: Product, terms: Summands<E>) -> Option<usize> {
    if const { S::TILE[1] == 4 } {
        strips::<S, E, 4, 4>(s, product, terms)
    } else {
        strips::<S, E, 4, 2>(s, product, terms)
    }
}

/// Does as many strips of `ROWS` rows as fit, and returns how many rows that was.
#[inline(always)]
fn strips<S: Simd, E: Element, const ROWS: usize, const VECTORS: usize>(
    s: S,
    mut product: Product,
    terms: Summands<E>,
) -> Option<usize> {
    if const { !(E::SUMS_FLOATS || S::HAS_PAIRS) } {
        return None;
    }
    let [m, n, _] = product.shape();
    // Once this is known, no access in a tile needs a check.
    if !(product.b.is_row_major() && product.c.is_row_major() && product.c.shape() == [m, n]) {
        return None;
    }
    // A row that ends within a vector ends in a tile of two that overlap, so none is partial.
    let ragged = if n > S::LANES && n % S::LANES > 0 { S::LANES + n % S::LANES } else { 0 };
    for top in (0..m / ROWS).map(|i| i * ROWS) {
        let mut strip = product.window([top, 0], [ROWS, n])?;
        let mut left = 0;
        while left + VECTORS * S::LANES <= n - ragged {
            let part = strip.window([0, left], [ROWS, VECTORS * S::LANES])?;
            tile::<S, E, ROWS, VECTORS>(s, part, terms, left)?;
            left += VECTORS * S::LANES;
        }
        while left + S::LANES <= n - ragged {
            tile::<S, E, ROWS, 1>(s, strip.window([0, left], [ROWS, S::LANES])?, terms, left)?;
            left += S::LANES;
        }
        if ragged > S::LANES {
            tile::<S, E, ROWS, 2>(s, strip.window([0, left], [ROWS, ragged])?, terms, left)?;
        } else if 0 < n && n < S::LANES {
            tile::<S, E, ROWS, 1>(s, strip, terms, 0)?;
        }
    }
    Some(m / ROWS * ROWS)
}

/// The micro-kernel, for columns of C from `left` on. Only a single vector may be partial.
#[inline(always)]
#[allow(clippy::needless_range_loop, reason = "constant ranges unroll, so the sums are registers")]
pub fn tile<S: Simd, E: Element, const ROWS: usize, const VECTORS: usize>(
    s: S,
    Product { a, b, mut c, start }: Product,
    Summands { element, segments }: Summands<E>,
    left: usize,
) -> Option<()> {
    let (mut sums, width) = ([[s.splat(0.0); VECTORS]; ROWS], b.shape()[1]);
    if c.shape()[1] != width || (VECTORS > 1 && width <= (VECTORS - 1) * S::LANES) {
        return None;
    }
    if let (Addend::Bias(bias), true) = (start, E::SUMS_FLOATS) {
        let bias = bias.first_chunk::<ROWS>()?;
        for i in 0..ROWS {
            sums[i] = [s.splat(bias[i]); VECTORS];
        }
    }
    for &Segment { a_column, b_row, depth } in segments {
        let a = a.part([0, a_column], [ROWS, depth])?;
        let b = b.part([b_row, 0], [depth, b.shape()[1]])?;
        for p in 0..depth {
            add_term::<S, E, ROWS, VECTORS>(s, a, b, p, &mut sums);
        }
    }
    for i in 0..ROWS {
        for j in 0..VECTORS {
            sums[i][j] = element.finish(s, sums[i][j], left + start_of::<S, VECTORS>(j, width));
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
    } else if let (Addend::Bias(bias), false) = (start, E::SUMS_FLOATS) {
        let bias = bias.first_chunk::<ROWS>()?;
        for i in 0..ROWS {
            for j in 0..VECTORS {
                sums[i][j] = sums[i][j] + s.splat(bias[i]);
            }
        }
    }
    for i in 0..ROWS {
        for j in 0..VECTORS {
            s.store_partial(sums[i][j], skip_mut(c.row_mut(i), start_of::<S, VECTORS>(j, width)));
        }
    }
    Some(())
}

#[inline(always)]
#[allow(clippy::needless_range_loop, reason = "constant ranges unroll, so the sums are registers")]
fn add_term<S: Simd, E: Element, const ROWS: usize, const VECTORS: usize>(
    s: S,
    a: View,
    b: View,
    p: usize,
    sums: &mut [[S::F32; VECTORS]; ROWS],
) {
    let vectors = load::<S, VECTORS>(s, b.row(p));
    for i in 0..ROWS {
        let factor = s.splat(a.get(i, p));
        for j in 0..VECTORS {
            sums[i][j] = E::multiply_add(s, factor, vectors[j], sums[i][j]);
        }
    }
}

#[inline(always)]
fn load<S: Simd, const VECTORS: usize>(s: S, row: &[f32]) -> [S::F32; VECTORS] {
    let mut vectors = [s.splat(0.0); VECTORS];
    for (j, vector) in vectors.iter_mut().enumerate() {
        *vector = s.load_partial(skip(row, start_of::<S, VECTORS>(j, row.len())));
    }
    vectors
}

/// The last of several vectors ends where the row does. What it shares with its neighbour, both compute.
#[inline(always)]
fn start_of<S: Simd, const VECTORS: usize>(vector: usize, width: usize) -> usize {
    if vector > 0 && vector + 1 == VECTORS {
        width.wrapping_sub(S::LANES)
    } else {
        vector * S::LANES
    }
}
