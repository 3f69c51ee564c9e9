//! Transposition, by squares that fit in registers.

use crate::simd::{Isa, Simd, View, dispatch, skip_mut};

/// Writes the transpose of the `rows` × `columns` matrix `from` to `to`.
///
/// Both are row-major with the given strides. What lies between the rows of `to` is left alone.
pub fn transpose(
    isa: Isa,
    [rows, columns]: [usize; 2],
    from: &[f32],
    from_stride: usize,
    to: &mut [f32],
    to_stride: usize,
) {
    let target = View::new(to, [columns, rows], [to_stride, 1]);
    let fits = target.is_some() && View::new(from, [rows, columns], [from_stride, 1]).is_some();
    debug_assert!(fits, "a matrix reaches past its slice");
    if fits {
        dispatch!(isa, |s| transpose_on(s, [rows, columns], from, from_stride, to, to_stride));
    }
}

#[inline(always)]
fn transpose_on<S: Simd>(
    s: S,
    [rows, columns]: [usize; 2],
    from: &[f32],
    from_stride: usize,
    to: &mut [f32],
    to_stride: usize,
) -> Option<()> {
    let from = View::new(from, [rows, columns], [from_stride, 1])?;
    if rows < S::SQUARE || columns < S::SQUARE {
        for column in 0..columns {
            for (row, to) in skip_mut(to, column * to_stride).iter_mut().take(rows).enumerate() {
                *to = from.get(row, column);
            }
        }
        return Some(());
    }
    // A square that would cross an edge moves back, and overlaps its neighbour.
    for i in 0..rows.div_ceil(S::SQUARE) {
        let top = (i * S::SQUARE).min(rows - S::SQUARE);
        for j in 0..columns.div_ceil(S::SQUARE) {
            let left = (j * S::SQUARE).min(columns - S::SQUARE);
            let square = from.part([top, left], [S::SQUARE; 2])?;
            s.transpose_square(square, to.get_mut(left * to_stride + top..)?, to_stride);
        }
    }
    Some(())
}
