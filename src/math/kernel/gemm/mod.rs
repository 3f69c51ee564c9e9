//! The matrix product.

#[cfg(feature = "std")]
mod packed;
mod product;
mod sparse;
mod tile;

pub use product::Addend;
#[cfg(feature = "alloc")]
pub use sparse::{density, is_wide};

use super::BLOCK;
use crate::math::platform::wrong_shape;
use crate::math::simd::{Isa, View, ViewMut};
use product::{Product, blocks};

/// A matrix with element (i, j) at `data[i * row_stride + j * column_stride]`.
#[derive(Clone, Copy, Debug)]
pub struct Strided<'a> {
    /// The elements.
    pub data: &'a [f32],
    /// The distance from one row to the next.
    pub row_stride: usize,
    /// The distance from one column to the next.
    pub column_stride: usize,
}

/// C = `start` + A B, where A is m × k, and B (k × n) and C (m × n) are row-major.
///
/// A zero in A may be skipped, so it need not carry a NaN or an infinity from B to C.
#[allow(clippy::too_many_arguments, reason = "three matrices, as in BLAS")]
pub fn gemm(
    isa: Isa,
    shape: [usize; 3],
    a: Strided,
    b: &[f32],
    b_stride: usize,
    c: &mut [f32],
    c_stride: usize,
    start: Addend,
) {
    let [m, n, k] = shape;
    let a = View::new(a.data, [m, k], [a.row_stride, a.column_stride]);
    let b = View::new(b, [k, n], [b_stride, 1]);
    let operands = a.zip(b).zip(ViewMut::new(c, [m, n], [c_stride, 1]));
    let done =
        operands.and_then(|((a, b), c)| by_best_kernel(isa, &mut Product { a, b, c, start }));
    if done.is_none() {
        wrong_shape(c);
    }
}

#[inline(always)]
fn by_best_kernel(isa: Isa, product: &mut Product) -> Option<()> {
    if sparse::pays(isa, product) {
        return sparse::multiply(isa, product);
    }
    // Its copies take more stack than a build without `std` can count on.
    #[cfg(feature = "std")]
    if packed::pays(product.shape()) {
        return packed::multiply(isa, product);
    }
    multiply(isa, product)
}

/// Cuts B into pieces that stay in the first-level cache while all of A passes by.
fn multiply(isa: Isa, product: &mut Product) -> Option<()> {
    const PIECE: usize = 4096;
    let [m, n, k] = product.shape();
    if n * k <= PIECE {
        return tile::multiply(isa, product);
    }
    let depth = k.div_ceil(k.div_ceil(PIECE / BLOCK));
    let width = (PIECE / depth).next_multiple_of(BLOCK);
    for (front, depth) in blocks(k, depth) {
        for (left, width) in blocks(n, width) {
            tile::multiply(isa, &mut product.part([0, left, front], [m, width, depth])?)?;
        }
    }
    Some(())
}
