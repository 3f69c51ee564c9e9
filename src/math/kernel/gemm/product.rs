//! A product's operands, and cutting them into boxes.

use crate::math::simd::{View, ViewMut};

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

/// The start and length of each block of `total`. Nothing makes one empty block.
pub fn blocks(total: usize, size: usize) -> impl Iterator<Item = (usize, usize)> {
    let starts = core::iter::successors(Some(0), move |start| {
        Some(start + size).filter(|&next| next < total)
    });
    starts.map(move |start| (start, size.min(total - start)))
}

/// The work C = `start` + A B.
pub struct Product<'a> {
    pub a: View<'a>,
    pub b: View<'a>,
    pub c: ViewMut<'a>,
    pub start: Start<'a>,
}

impl Product<'_> {
    /// m, n and k.
    #[inline(always)]
    pub fn shape(&self) -> [usize; 3] {
        let ([m, k], [_, n]) = (self.a.shape(), self.b.shape());
        [m, n, k]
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
                _ if front > 0 => Start::Keep,
                Start::Bias(bias) => Start::Bias(bias.get(top..)?),
                start => start,
            },
        })
    }
}
