//! A product's operands, and cutting them into boxes.

use crate::math::simd::{View, ViewMut};

/// What [`Kernels::gemm`](crate::math::Kernels::gemm) adds a product to.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Addend<'a> {
    /// Nothing: C = A·B.
    Zero,
    /// The output as it stands: C += A·B.
    Output,
    /// One value for each row of the output: Cᵢⱼ = biasᵢ + (A·B)ᵢⱼ.
    Bias(&'a [f32]),
}

/// The start and length of each block of `total`. A `total` of 0 gives one empty block.
pub fn blocks(total: usize, size: usize) -> impl Iterator<Item = (usize, usize)> {
    let starts = core::iter::successors(Some(0), move |start| {
        Some(start + size).filter(|&next| next < total)
    });
    starts.map(move |start| (start, size.min(total - start)))
}

/// Consecutive terms of a product's sums: columns of A, each with a row of B.
///
/// A list of them lets a convolution read its patches where they lie in the image.
#[derive(Clone, Copy, Debug, Default)]
pub struct Segment {
    pub a_column: usize,
    pub b_row: usize,
    pub depth: usize,
}

impl Segment {
    /// All the terms of a plain product.
    pub fn whole(depth: usize) -> Self {
        Self { a_column: 0, b_row: 0, depth }
    }
}

/// The work C = `start` + A B.
pub struct Product<'a> {
    pub a: View<'a>,
    pub b: View<'a>,
    pub c: ViewMut<'a>,
    pub start: Addend<'a>,
}

impl Product<'_> {
    /// m, n and k.
    #[inline(always)]
    pub fn shape(&self) -> [usize; 3] {
        let ([m, k], [_, n]) = (self.a.shape(), self.b.shape());
        [m, n, k]
    }

    /// The work for a rectangle of C.
    #[inline(always)]
    pub fn window(&mut self, [top, left]: [usize; 2], [m, n]: [usize; 2]) -> Option<Product<'_>> {
        Some(Product {
            a: self.a.part([top, 0], [m, self.a.shape()[1]])?,
            b: self.b.part([0, left], [self.b.shape()[0], n])?,
            c: self.c.part_mut([top, left], [m, n])?,
            start: match self.start {
                Addend::Bias(bias) => Addend::Bias(bias.get(top..)?),
                start => start,
            },
        })
    }

    /// A box of the work. One that is not at the front adds to what those before it left in C.
    #[inline(always)]
    pub fn part(
        &mut self,
        [top, left, front]: [usize; 3],
        [m, n, k]: [usize; 3],
    ) -> Option<Product<'_>> {
        Some(Product {
            a: self.a.part([top, front], [m, k])?,
            b: self.b.part([front, left], [k, n])?,
            c: self.c.part_mut([top, left], [m, n])?,
            start: match self.start {
                _ if front > 0 => Addend::Output,
                Addend::Bias(bias) => Addend::Bias(bias.get(top..)?),
                start => start,
            },
        })
    }
}
