//! Kernels that only training needs, on blocks of rows.

use super::BLOCK;
use super::transpose::transpose;
use crate::math::platform::wrong_shape;
use crate::math::simd::{Isa, Simd, dispatch, lanes};

/// Lays scattered rows out as a block, `[feature][row]`. An empty row is taken as zeros.
///
/// It reads a little of every row at a time, so that their waits for main memory overlap.
pub fn gather_block(isa: Isa, rows: &[&[f32]; BLOCK], block: &mut [f32]) {
    const BAND: usize = 32;
    let mut staged = [[0.0; BAND]; BLOCK];
    for (band, lines) in block.chunks_mut(BAND * BLOCK).enumerate() {
        dispatch!(isa, |s| for (row, staged) in rows.iter().zip(&mut staged) {
            let row = crate::math::simd::skip(row, band * BAND);
            match row.first_chunk() {
                Some(whole) => *staged = *whole,
                None => staged.iter_mut().zip(row).for_each(|(to, from)| *to = *from),
            }
        });
        transpose(isa, [BLOCK, lines.len() / BLOCK], staged.as_flattened(), BAND, lines, BLOCK);
    }
}

/// Adds to each feature's sum its `Σ a·b` over the rows of a block. One line of `b` serves for all.
///
/// With no sums, as in a layer without biases, it does nothing.
pub fn add_feature_dots(isa: Isa, a: &[f32], b: &[f32], sums: &mut [f32]) {
    if !(sums.is_empty() || a.len() == sums.len() * BLOCK && [BLOCK, a.len()].contains(&b.len())) {
        return wrong_shape(sums);
    }
    let (a, b) = (a.as_chunks::<BLOCK>().0, b.as_chunks::<BLOCK>().0);
    dispatch!(isa, |s| for ((sum, a), b) in sums.iter_mut().zip(a).zip(b.iter().cycle()) {
        let mut products = s.splat(0.0);
        for (a, b) in a.chunks_exact(lanes(s)).zip(b.chunks_exact(lanes(s))) {
            products = s.mul_add(s.load(a), s.load(b), products);
        }
        *sum += s.sum(products);
    });
}
