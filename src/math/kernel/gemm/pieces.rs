//! Products of floats whose operands are read where they lie.

use super::element::Float;
use super::product::{Product, Segment, blocks};
use super::tile::{self, Summands};
use super::tuning::CACHED;
use crate::math::kernel::BLOCK;
use crate::math::simd::Isa;

/// Cuts B into pieces that stay in the first-level cache while all of A passes by.
pub fn multiply(isa: Isa, product: &mut Product) -> Option<()> {
    let [m, n, k] = product.shape();
    if n * k <= CACHED {
        return by_tiles(isa, product);
    }
    let depth = k.div_ceil(k.div_ceil(CACHED / BLOCK));
    let width = (CACHED / depth).next_multiple_of(BLOCK);
    for (front, depth) in blocks(k, depth) {
        for (left, width) in blocks(n, width) {
            by_tiles(isa, &mut product.part([0, left, front], [m, width, depth])?)?;
        }
    }
    Some(())
}

fn by_tiles(isa: Isa, product: &mut Product) -> Option<()> {
    let segments = &[Segment::whole(product.shape()[2])];
    tile::multiply(isa, product, Summands { element: Float, segments })
}
