//! The matrix product.

mod element;
#[cfg(feature = "alloc")]
pub mod narrow;
#[cfg(feature = "std")]
mod packed;
mod pieces;
mod product;
mod sparse;
mod tile;
pub mod tuning;

pub use product::Addend;
#[cfg(feature = "alloc")]
pub use {
    element::{Element, Float},
    product::Segment,
    sparse::{density, is_wide},
};

use crate::math::platform::wrong_shape;
use crate::math::simd::{Isa, View, ViewMut};
use product::Product;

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

/// C = `start` + the sum over `segments` of A B, for operands that are in cache. B has `n` columns
/// and its rows lie `b_stride` apart; C is dense.
#[cfg(feature = "alloc")]
pub fn gemm_of_segments<E: Element>(
    isa: Isa,
    (element, segments): (E, &[Segment]),
    a: Strided,
    (b, b_stride): (&[f32], usize),
    (c, n): (&mut [f32], usize),
    start: Addend,
) {
    let reach = |first: fn(&Segment) -> usize| {
        segments.iter().map(|segment| first(segment) + segment.depth).max().unwrap_or(0)
    };
    let m = c.len() / n;
    let a = View::new(a.data, [m, reach(|at| at.a_column)], [a.row_stride, a.column_stride]);
    let b = View::new(b, [reach(|at| at.b_row), n], [b_stride, 1]);
    let done = a.zip(b).zip(ViewMut::new(c, [m, n], [n, 1])).and_then(|((a, b), c)| {
        tile::multiply(isa, &mut Product { a, b, c, start }, tile::Summands { element, segments })
    });
    if done.is_none() {
        wrong_shape(c);
    }
}

#[inline(always)]
fn by_best_kernel(isa: Isa, product: &mut Product) -> Option<()> {
    if sparse::pays(isa, product) {
        return sparse::multiply(isa, product);
    }
    // Its copies need the heap, and only a host has products that large.
    #[cfg(feature = "std")]
    if packed::pays(product) {
        return packed::multiply(isa, product);
    }
    pieces::multiply(isa, product)
}
