//! The most arithmetic that the processor can do.

use crate::math::simd::{Isa, Simd, dispatch};
use core::hint::black_box;

/// Runs multiply-adds on registers alone, and returns how many floating-point operations that was.
pub fn run_at_peak(isa: Isa, rounds: u32) -> u64 {
    dispatch!(isa, |s| multiply_adds(s, rounds))
}

#[inline(always)]
fn multiply_adds<S: Simd>(s: S, rounds: u32) -> u64 {
    // Enough independent chains to hide the instruction's latency.
    const CHAINS: usize = 12;
    let [factor, term] = black_box([s.splat(0.5); 2]);
    let mut chains = black_box([term; CHAINS]);
    for _ in 0..rounds {
        for chain in &mut chains {
            *chain = s.mul_add(*chain, factor, term);
        }
    }
    black_box(chains);
    (2 * S::LANES * CHAINS) as u64 * u64::from(rounds)
}
