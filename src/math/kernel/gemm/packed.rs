//! Large products, through copies of their blocks that a tile reads in order.
//!
//! Rows that lie far apart compete for the same few cache sets and pages; a copy's rows do not. A
//! block of B stays in the second-level cache, and a strip of A in the first.

use super::element::Float;
use super::product::{Product, Segment, blocks};
use super::tile::{Summands, tile};
use super::tuning::PACKED;
use crate::math::simd::{Isa, MAX_LANES, Simd, View, dispatch, skip, skip_mut};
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
            dispatch!(isa, |s| copy_panels(s, block.b, b_copy))?;
            for (top, height) in blocks(tiled_m, height) {
                let part = block.window([top, 0], [height, width])?;
                if part.a.is_row_major() {
                    copy_rows(part.a, a_copy, PACKED[2]);
                    dispatch!(isa, |s| by_panels::<_, { PACKED[2] }, 1>(s, part, a_copy, b_copy))?;
                } else {
                    copy_rows(part.a.transposed(), a_copy, PACKED[0]);
                    dispatch!(isa, |s| by_panels::<_, 1, { PACKED[0] }>(s, part, a_copy, b_copy))?;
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

/// Copies B as panels, each as wide as a tile.
#[inline(always)]
fn copy_panels<S: Simd>(s: S, b: View, to: &mut [f32]) -> Option<()> {
    let ([depth, _], [_, width]) = (b.shape(), tile_shape(s));
    for p in 0..depth {
        for (panel, from) in b.row(p).chunks_exact(width).enumerate() {
            let to = to.get_mut((panel * depth + p) * width..)?.get_mut(..width)?;
            for lane in (0..S::TILE[1]).map(|j| j * S::LANES) {
                s.store(s.load(skip(from, lane)), skip_mut(to, lane));
            }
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
fn by_panels<S: Simd, const DOWN: usize, const ACROSS: usize>(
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
            part.a = View::new(skip(a, top * DOWN), [rows, k], [DOWN, ACROSS])?;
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
