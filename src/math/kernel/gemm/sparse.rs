//! Products that skip the zeros of A, as after a ReLU or in a dark image.
//!
//! A row of C stays in registers, and each element of A that is not zero adds a row of B to it.
//! That takes a load for every multiplication, so without zeros it is slower than a tile.

use super::product::{Addend, Product, blocks};
use super::tuning::{SPARSE, SPARSE_VECTORS};
use crate::math::simd::{Isa, Simd, View, dispatch, skip, skip_mut, vector_starts};

/// A goes by in squares of this side, with a bit for each element.
const SIDE: usize = u32::BITS as usize;

/// Whether rows of C with `n` elements are long enough for a product to skip zeros.
pub fn is_wide(isa: Isa, n: usize) -> bool {
    n > SIDE && n > (SPARSE_VECTORS[0] - 1) * isa.lanes()
}

/// Whether the product suits this kernel, and enough of A is zero.
#[inline]
pub fn pays(isa: Isa, product: &Product) -> bool {
    matches!(product.start, Addend::Output)
        && is_wide(isa, product.shape()[1])
        && by_lines(product.a).is_some_and(|lines| density(isa, lines) < SPARSE)
}

/// The share of a row-major matrix that is not zero, from the start of some of its rows.
pub fn density(isa: Isa, lines: View) -> f32 {
    const SAMPLE: usize = 8;
    let [rows, columns] = lines.shape();
    let mut count = 0;
    dispatch!(isa, |s| for i in 0..SAMPLE {
        count += nonzeros(s, lines.row((2 * i + 1) * rows / (2 * SAMPLE))).count_ones();
    });
    count as f32 / (SAMPLE * columns.min(SIDE)) as f32
}

/// The matrix or its transpose, whichever is row-major.
#[inline(always)]
fn by_lines(a: View) -> Option<View> {
    Some(if a.is_row_major() { a } else { a.transposed() }).filter(View::is_row_major)
}

/// A bit for each of the first [`SIDE`] values that is not zero.
#[inline(always)]
fn nonzeros<S: Simd>(s: S, values: &[f32]) -> u32 {
    let Some(values) = values.first_chunk::<SIDE>() else {
        return values.iter().rfold(0, |bits, &value| bits << 1 | u32::from(value != 0.0));
    };
    let mut zeros = 0;
    for lane in vector_starts::<S>(SIDE) {
        zeros |= s.mask_bits(s.le(s.abs(s.load(skip(values, lane))), s.splat(0.0))) << lane;
    }
    !zeros
}

/// Cuts C into panels of about equal width, which is known to the compiler in each.
#[inline(never)]
pub fn multiply(isa: Isa, product: &mut Product) -> Option<()> {
    let ([m, n, k], lanes) = (product.shape(), isa.lanes());
    let (vectors, mut left) = (n.div_ceil(lanes), 0);
    for panels in (1..=vectors.div_ceil(SPARSE_VECTORS[1])).rev() {
        let vectors = (n - left).div_ceil(lanes).div_ceil(panels);
        let width = (vectors * lanes).min(n - left);
        let part = product.part([0, left, 0], [m, width, k])?;
        macro_rules! by_width {
            ($($vectors:literal)*) => {
                match vectors {
                    $($vectors => dispatch!(isa, |s| panel::<_, $vectors>(s, part))?,)*
                    _ => return None,
                }
            };
        }
        by_width!(7 8 9 10 11 12 13);
        left += width;
    }
    Some(())
}

#[inline(always)]
fn panel<S: Simd, const VECTORS: usize>(s: S, mut product: Product) -> Option<()> {
    let [m, n, k] = product.shape();
    // Once this is known, no access to a row needs a check.
    if !(product.b.is_row_major() && product.c.is_row_major() && n > (VECTORS - 1) * S::LANES) {
        return None;
    }
    // Each visit to a row of C ends in a mispredicted branch, so a visit takes two squares.
    for (front, depth) in blocks(k, k.div_ceil(k.div_ceil(2 * SIDE).max(1))) {
        for (top, height) in blocks(m, SIDE) {
            let Product { a, b, mut c, .. } = product.part([top, 0, front], [height, n, depth])?;
            let mut patterns = [0; SIDE];
            for (left, width) in blocks(depth, SIDE) {
                let square = pattern(s, a.part([0, left], [height, width])?)?;
                patterns
                    .iter_mut()
                    .zip(square)
                    .for_each(|(all, own)| *all |= u64::from(own) << left);
            }
            for (i, &terms) in patterns.iter().enumerate() {
                if terms != 0 {
                    let factors = a.part([i, 0], [1, depth])?;
                    add_rows::<S, VECTORS>(s, terms, factors, b, c.row_mut(i).get_mut(..n)?)?;
                }
            }
        }
    }
    Some(())
}

/// The micro-kernel: adds those multiples of B's rows that have a bit in `terms`.
#[inline(always)]
#[allow(clippy::needless_range_loop, reason = "constant ranges unroll, so the sums are registers")]
fn add_rows<S: Simd, const VECTORS: usize>(
    s: S,
    mut terms: u64,
    factors: View,
    b: View,
    c: &mut [f32],
) -> Option<()> {
    // The last vector ends where the row does. What it shares with its neighbour, both compute.
    let n = c.len();
    let start = |j: usize| if j + 1 < VECTORS { j * S::LANES } else { n - S::LANES };
    let mut sums = [s.splat(0.0); VECTORS];
    for j in 0..VECTORS {
        sums[j] = s.load(skip(c, start(j)));
    }
    // Once this is known, the test that ends the loop is its only check.
    let depth = b.shape()[0];
    if !(b.shape()[1] == n && factors.shape() == [1, depth] && depth <= 2 * SIDE) {
        return None;
    }
    loop {
        let p = terms.trailing_zeros() as usize;
        if p >= depth {
            break;
        }
        let (row, factor) = (b.row(p), s.splat(factors.get(0, p)));
        for j in 0..VECTORS {
            sums[j] = s.mul_add(factor, s.load(skip(row, start(j))), sums[j]);
        }
        terms &= terms.wrapping_sub(1);
    }
    for j in 0..VECTORS {
        s.store(sums[j], skip_mut(c, start(j)));
    }
    Some(())
}

/// For each row of a square, a bit for each element that is not zero.
#[inline(always)]
fn pattern<S: Simd>(s: S, square: View) -> Option<[u32; SIDE]> {
    let (lines, mut bits) = (by_lines(square)?, [0; SIDE]);
    for (i, bits) in bits.iter_mut().enumerate().take(lines.shape()[0]) {
        *bits = nonzeros(s, lines.row(i));
    }
    if !square.is_row_major() {
        transpose_bits(&mut bits);
    }
    Some(bits)
}

/// Swaps the two quarters off the diagonal, then does the same within each quarter, and so on.
#[inline(always)]
fn transpose_bits(rows: &mut [u32; SIDE]) {
    for half in [16, 8, 4, 2, 1] {
        let left_halves = u32::MAX / ((1 << half) + 1);
        for rows in rows.chunks_exact_mut(2 * half) {
            let (upper, lower) = rows.split_at_mut(half);
            for (upper, lower) in upper.iter_mut().zip(lower) {
                let differences = ((*upper >> half) ^ *lower) & left_halves;
                *upper ^= differences << half;
                *lower ^= differences;
            }
        }
    }
}
