//! Large products, through copies of their blocks on the stack.
//!
//! Rows that lie far apart compete for the same few cache sets and pages; a copy's rows do not.
//! The copies take 160 KB.

use super::product::{Product, blocks};
use super::tile;
use crate::math::simd::{Isa, View};

const HEIGHT: usize = 48;
const WIDTH: usize = 256;
const DEPTH: usize = 128;

/// Rows of B's copy are an odd number of cache lines apart, which spreads them over all sets.
const STRIDE: usize = WIDTH + 16;

#[repr(align(64))]
struct Copies {
    a: [f32; HEIGHT * DEPTH],
    b: [f32; DEPTH * STRIDE],
}

/// Whether the copies would be read often enough to repay making them.
pub fn pays([m, n, k]: [usize; 3]) -> bool {
    m >= 2 * HEIGHT && n >= WIDTH && k >= DEPTH
}

#[inline(never)]
pub fn multiply(isa: Isa, product: &mut Product) -> Option<()> {
    let [m, n, k] = product.shape();
    let copies = &mut Copies { a: [0.0; _], b: [0.0; _] };
    for (front, depth) in blocks(k, DEPTH) {
        for (left, width) in blocks(n, WIDTH) {
            let mut block = product.part([0, left, front], [m, width, depth])?;
            block.b = copy(block.b, &mut copies.b, STRIDE)?;
            for (top, height) in blocks(m, HEIGHT) {
                let mut part = block.part([top, 0, 0], [height, width, depth])?;
                if part.a.transposed().is_row_major() {
                    part.a = copy(part.a.transposed(), &mut copies.a, HEIGHT)?.transposed();
                }
                tile::multiply(isa, &mut part)?;
            }
        }
    }
    Some(())
}

fn copy<'a>(from: View, to: &'a mut [f32], stride: usize) -> Option<View<'a>> {
    let [rows, columns] = from.shape();
    for (i, to) in to.chunks_mut(stride).take(rows).enumerate() {
        to[..columns].copy_from_slice(from.row(i));
    }
    View::new(to, [rows, columns], [stride, 1])
}
