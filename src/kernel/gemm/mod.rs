//! The matrix product.

#[cfg(feature = "std")]
mod packed;
mod sparse;
mod tile;

pub use sparse::{density, is_wide};

use super::BLOCK;
use crate::simd::{Isa, View, ViewMut};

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

/// What a product is added to.
#[derive(Clone, Copy, Debug)]
pub enum Start<'a> {
    /// Nothing: C is not read.
    Zero,
    /// C as it stands.
    Keep,
    /// One value for each row of C, which is not read.
    Bias(&'a [f32]),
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
    start: Start,
) {
    let [m, n, k] = shape;
    let a = View::new(a.data, [m, k], [a.row_stride, a.column_stride]);
    let b = View::new(b, [k, n], [b_stride, 1]);
    let c = ViewMut::new(c, [m, n], [c_stride, 1]);
    let done = a.zip(b).zip(c).and_then(|((a, b), c)| {
        let product = &mut Product { a, b, c, start };
        if sparse::pays(isa, product) {
            return sparse::multiply(isa, product);
        }
        #[cfg(feature = "std")]
        if packed::pays(shape) {
            return packed::multiply(isa, product);
        }
        multiply(isa, product)
    });
    debug_assert!(done.is_some(), "a matrix reaches past its slice");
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

/// The start and length of each block of `total`. Nothing makes one empty block.
fn blocks(total: usize, size: usize) -> impl Iterator<Item = (usize, usize)> {
    let starts = core::iter::successors(Some(0), move |start| {
        Some(start + size).filter(|&next| next < total)
    });
    starts.map(move |start| (start, size.min(total - start)))
}

/// The work C = `start` + A B.
struct Product<'a> {
    a: View<'a>,
    b: View<'a>,
    c: ViewMut<'a>,
    start: Start<'a>,
}

impl Product<'_> {
    /// m, n and k.
    #[inline(always)]
    fn shape(&self) -> [usize; 3] {
        let ([m, k], [_, n]) = (self.a.shape(), self.b.shape());
        [m, n, k]
    }

    /// A box of the work. One that is not at the front adds to what those before it left in C.
    #[inline(always)]
    fn part(
        &mut self,
        [top, left, front]: [usize; 3],
        [m, n, k]: [usize; 3],
    ) -> Option<Product<'_>> {
        Some(Product {
            a: self.a.part([top, front], [m, k])?,
            b: self.b.part([front, left], [k, n])?,
            c: self.c.part_mut([top, left], [m, n])?,
            start: match self.start {
                _ if front > 0 => Start::Keep,
                Start::Bias(bias) => Start::Bias(bias.get(top..)?),
                start => start,
            },
        })
    }
}
