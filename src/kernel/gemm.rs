//! The matrix product.
//!
//! A tile of C stays in registers while single elements of A multiply vectors of B. So A may have
//! any strides, and each element of C is summed in the order of k whatever tile it falls in.

use crate::simd::{Isa, Simd, View, dispatch, skip, skip_mut};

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
    let done = dispatch!(isa, |s| gemm_on(
        s,
        shape,
        a,
        b,
        b_stride,
        Output { c, stride: c_stride, start }
    ));
    debug_assert!(done.is_some(), "a matrix reaches past its slice");
}

/// C, or the part of it below and to the right of some element.
struct Output<'a> {
    c: &'a mut [f32],
    stride: usize,
    start: Start<'a>,
}

impl Output<'_> {
    #[inline(always)]
    fn at(&mut self, top: usize, left: usize) -> Output<'_> {
        let start = match self.start {
            Start::Bias(bias) => Start::Bias(skip(bias, top)),
            start => start,
        };
        Output { c: skip_mut(self.c, top * self.stride + left), stride: self.stride, start }
    }

    #[inline(always)]
    fn row(&mut self, row: usize, width: usize) -> Option<&mut [f32]> {
        self.c.get_mut(row * self.stride..)?.get_mut(..width)
    }
}

#[inline(always)]
fn gemm_on<S: Simd>(
    s: S,
    [m, n, k]: [usize; 3],
    a: Strided,
    b: &[f32],
    b_stride: usize,
    out: Output,
) -> Option<()> {
    let a = View::new(a.data, [m, k], [a.row_stride, a.column_stride])?;
    let b = View::new(b, [k, n], [b_stride, 1])?;
    if const { S::TILE[0] == 6 } {
        strips::<S, 6, 2>(s, a, b, out)
    } else {
        strips::<S, 4, 4>(s, a, b, out)
    }
}

/// Cuts C into strips of `ROWS`, four or one row.
#[inline(always)]
fn strips<S: Simd, const ROWS: usize, const VECTORS: usize>(
    s: S,
    a: View,
    b: View,
    mut out: Output,
) -> Option<()> {
    let [m, k] = a.shape();
    let mut top = 0;
    while top < m {
        let (left_over, out) = (m - top, out.at(top, 0));
        // Single rows are slow, so eight or nine are better cut in fours than after six.
        top += if const { ROWS > 4 } && left_over >= ROWS && left_over / 2 != 4 {
            strip::<S, ROWS, VECTORS>(s, a.part([top, 0], [ROWS, k])?, b, out)?
        } else if left_over >= 4 {
            strip::<S, 4, VECTORS>(s, a.part([top, 0], [4, k])?, b, out)?
        } else {
            strip::<S, 1, 4>(s, a.part([top, 0], [1, k])?, b, out)?
        };
    }
    Some(())
}

/// Cuts a strip into tiles of `VECTORS` vectors, then of up to one. Returns its height.
#[inline(always)]
fn strip<S: Simd, const ROWS: usize, const VECTORS: usize>(
    s: S,
    a: View,
    b: View,
    mut out: Output,
) -> Option<usize> {
    let ([_, k], [_, n]) = (a.shape(), b.shape());
    let mut left = 0;
    while let Some(b) = b.part([0, left], [k, VECTORS * S::LANES]) {
        tile::<S, ROWS, VECTORS>(s, a, b, out.at(0, left))?;
        left += VECTORS * S::LANES;
    }
    while left < n {
        let width = S::LANES.min(n - left);
        tile::<S, ROWS, 1>(s, a, b.part([0, left], [k, width])?, out.at(0, left))?;
        left += width;
    }
    Some(ROWS)
}

/// The micro-kernel.
#[inline(always)]
#[allow(clippy::needless_range_loop, reason = "constant ranges unroll, so the sums are registers")]
fn tile<S: Simd, const ROWS: usize, const VECTORS: usize>(
    s: S,
    a: View,
    b: View,
    mut out: Output,
) -> Option<()> {
    let [k, width] = b.shape();
    let mut sums = [[s.splat(0.0); VECTORS]; ROWS];
    match out.start {
        Start::Zero => {}
        Start::Keep => {
            for i in 0..ROWS {
                sums[i] = load(s, out.row(i, width)?);
            }
        }
        Start::Bias(bias) => {
            let bias = bias.first_chunk::<ROWS>()?;
            for i in 0..ROWS {
                sums[i] = [s.splat(bias[i]); VECTORS];
            }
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
    for i in 0..ROWS {
        let row = out.row(i, width)?;
        for j in 0..VECTORS {
            s.store_partial(sums[i][j], skip_mut(row, j * S::LANES));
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
