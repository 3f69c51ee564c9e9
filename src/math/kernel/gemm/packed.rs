//! Large products, through copies of their blocks that a tile reads in order.
//!
//! Rows that lie far apart compete for the same few cache sets and pages; a copy's rows do not. A
//! block of B stays in the second-level cache, and a strip of A in the first.

use super::element::Float;
use super::product::{Product, Segment, blocks};
use super::tile::{Summands, tile};
use super::tuning::PACKED;
use crate::math::simd::{Isa, MAX_LANES, Simd, View, dispatch, skip};
use alloc::vec;

/// Whether the copies would be read often enough to repay making them.
pub fn pays(product: &Product) -> bool {
    let ([m, n, k], [height, width, depth]) = (product.shape(), PACKED);
    let has_lines = product.a.is_row_major() || product.a.transposed().is_row_major();
    has_lines && m >= 2 * height && n >= width && k >= depth / 2
}

#[inline(never)]
pub fn multiply(isa: Isa, product: &mut Product) -> Option<()> {
    let ([m, n, k], [height, width, depth]) = (product.shape(), PACKED);
    let mut room = vec![0.0; (height + width) * depth + MAX_LANES];
    let aligned = room.as_ptr().align_offset(size_of::<[f32; MAX_LANES]>()).min(MAX_LANES);
    let (a_copy, b_copy) = room[aligned..].split_at_mut(height * depth);
    // The edges that whole tiles leave are too thin to repay a copy.
    let [rows, columns] = dispatch!(isa, |s| tile_shape(s));
    let (tiled_m, tiled_n) = (m - m % rows, n - n % columns);
    for (front, depth) in blocks(k, depth) {
        for (left, width) in blocks(tiled_n, width) {
            let mut block = product.part([0, left, front], [tiled_m, width, depth])?;
            dispatch!(isa, |s| copy_panels(block.b, tile_shape(s)[1], b_copy))?;
            for (top, height) in blocks(tiled_m, height) {
                let part = block.window([top, 0], [height, width])?;
                if part.a.is_row_major() {
                    copy_rows(part.a, a_copy, PACKED[2]);
                    dispatch!(isa, |s| by_panels::<_, true>(s, part, a_copy, b_copy))?;
                } else {
                    let a = part.a.transposed();
                    dispatch!(isa, |s| copy_panels(a, tile_shape(s)[0], a_copy))?;
                    dispatch!(isa, |s| by_panels::<_, false>(s, part, a_copy, b_copy))?;
                }
            }
        }
    }
    super::pieces::multiply(isa, &mut product.window([tiled_m, 0], [m - tiled_m, n])?)?;
    super::pieces::multiply(isa, &mut product.window([0, tiled_n], [tiled_m, n - tiled_n])?)
}

#[inline(always)]
fn tile_shape<S: Simd>(_: S) -> [usize; 2] {
    [S::TILE[0], S::TILE[1] * S::LANES]
}

/// Copies a matrix as panels of this width, one after another.
#[inline(always)]
fn copy_panels(from: View, width: usize, to: &mut [f32]) -> Option<()> {
    let [depth, _] = from.shape();
    for p in 0..depth {
        for (panel, from) in from.row(p).chunks_exact(width).enumerate() {
            to.get_mut((panel * depth + p) * width..)?.get_mut(..width)?.copy_from_slice(from);
        }
    }
    Some(())
}

fn copy_rows(from: View, to: &mut [f32], stride: usize) {
    let [rows, columns] = from.shape();
    for (i, to) in to.chunks_mut(stride).take(rows).enumerate() {
        to[..columns].copy_from_slice(from.row(i));
    }
}

/// The strides of A's copy are constants, so that a tile needs one pointer for all its rows.
#[inline(always)]
fn by_panels<S: Simd, const IS_BY_ROWS: bool>(
    s: S,
    mut product: Product,
    a: &[f32],
    panels: &[f32],
) -> Option<()> {
    let ([m, n, k], [rows, width]) = (product.shape(), tile_shape(s));
    if !product.c.is_row_major() {
        return None;
    }
    let terms = Summands { element: Float, segments: &[Segment::whole(k)] };
    for top in (0..m / rows).map(|i| i * rows) {
        for left in (0..n / width).map(|j| j * width) {
            let mut part = product.window([top, left], [rows, width])?;
            part.a = match IS_BY_ROWS {
                true => View::new(skip(a, top * PACKED[2]), [rows, k], [PACKED[2], 1])?,
                false => View::new(skip(a, top * k), [rows, k], [1, rows])?,
            };
            part.b = View::new(skip(panels, left * k), [k, width], [width, 1])?;
            if const { S::TILE[0] == 6 } {
                tile::<S, _, 6, 2>(s, part, terms, left)?;
            } else {
                tile::<S, _, 4, 4>(s, part, terms, left)?;
            }
        }
    }
    Some(())
}
