//! Transposition, by squares that fit in registers.

use crate::math::platform::wrong_shape;
use crate::math::simd::{Isa, Simd, View, ViewMut, dispatch};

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
    let from = View::new(from, [rows, columns], [from_stride, 1]);
    let matrices = from.zip(ViewMut::new(to, [columns, rows], [to_stride, 1]));
    let done = matrices.and_then(|(from, to)| dispatch!(isa, |s| transpose_on(s, from, to)));
    if done.is_none() {
        wrong_shape(to);
    }
}

/// [`transpose`] for a kernel that has a token. `None` if the matrices do not suit each other.
#[inline(always)]
pub fn transpose_on<S: Simd>(s: S, from: View, mut to: ViewMut) -> Option<()> {
    let [rows, columns] = from.shape();
    // Once this is known, no access in the loops needs a check.
    if !(from.is_row_major() && to.is_row_major() && to.shape() == [columns, rows]) {
        return None;
    }
    if rows < S::SQUARE || columns < S::SQUARE {
        for column in 0..columns {
            for (row, to) in to.row_mut(column).iter_mut().enumerate() {
                *to = from.get(row, column);
            }
        }
        return Some(());
    }
    // Within a band of columns, a line of `to` stays in cache until all of it is written.
    const BAND: usize = 32;
    let (squares_across, per_band) = (columns.div_ceil(S::SQUARE), BAND / S::SQUARE);
    for band in 0..columns.div_ceil(BAND) {
        for i in 0..rows.div_ceil(S::SQUARE) {
            // A square that would cross an edge moves back, and overlaps its neighbour.
            let top = (i * S::SQUARE).min(rows - S::SQUARE);
            for j in band * per_band..squares_across.min((band + 1) * per_band) {
                let left = (j * S::SQUARE).min(columns - S::SQUARE);
                let square = from.part([top, left], [S::SQUARE; 2])?;
                s.transpose_square(square, to.part_mut([left, top], [S::SQUARE; 2])?);
            }
        }
    }
    Some(())
}
