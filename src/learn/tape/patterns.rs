//! Sums over the 2^d patterns of `d` independent signs, each +1 with its own chance.
//!
//! Bit `i` of a pattern's number is set if unit `i` is +1. Every value is a line: one for each row.

use crate::math::kernel::{BLOCK, Line, elementwise};
use crate::math::simd::{Isa, Simd};

/// Smaller chances count as 0, so that no product of two is subnormal, and slow.
const NEGLIGIBLE: f32 = 1e-15;

#[inline(always)]
pub(super) fn flushed<S: Simd>(s: S, chance: S::F32) -> S::F32 {
    s.select(s.lt(chance, s.splat(NEGLIGIBLE)), s.splat(0.0), chance)
}

/// Writes the signs of one pattern, the same in every row.
pub(super) fn write(pattern: usize, signs: &mut [f32]) {
    for (unit, line) in signs.chunks_exact_mut(BLOCK).enumerate() {
        line.fill(if pattern >> unit & 1 == 1 { 1.0 } else { -1.0 });
    }
}

/// Shares `total` among the patterns by their chances.
pub(super) fn expand(isa: Isa, total: &Line, chances: &[f32], shares: &mut [f32]) {
    shares[..BLOCK].copy_from_slice(total);
    for (unit, chance) in chances.chunks_exact(BLOCK).enumerate() {
        let (minus, plus) = shares[..2 * (BLOCK << unit)].split_at_mut(BLOCK << unit);
        elementwise!(isa, |s| (chance = chance) -> (share = minus, _ = plus) [
            flushed(s, share - share * chance),
            flushed(s, share * chance)
        ]);
    }
}

/// The mean of the patterns' `costs`. It writes that mean's derivative in each unit's chance.
pub(super) fn contract(
    isa: Isa,
    chances: &[f32],
    costs: &[f32],
    gradients: &mut [f32],
    scratch: &mut [f32],
) -> Line {
    let (shares, means) = scratch[..2 * costs.len()].split_at_mut(costs.len());
    expand(isa, &[1.0; BLOCK], chances, shares);
    means.copy_from_slice(costs);
    gradients.fill(0.0);
    let units = chances.chunks_exact(BLOCK).zip(gradients.chunks_exact_mut(BLOCK));
    // Averaging over the last unit halves the patterns.
    for (unit, (chance, derivative)) in units.enumerate().rev() {
        let half = BLOCK << unit;
        let (shares, plus_shares) = shares[..2 * half].split_at_mut(half);
        let (means, plus_means) = means[..2 * half].split_at_mut(half);
        elementwise!(isa, |s| (chance = chance, plus_share = plus_shares, plus_mean = plus_means)
            -> (share = shares, mean = means, derivative = derivative) {
            let (share, rise) = (share + plus_share, plus_mean - mean);
            [share, s.mul_add(chance, rise, mean), s.mul_add(share, rise, derivative)]
        });
    }
    means.as_chunks().0[0]
}
