//! What the benchmarks need. None of it is part of the API.

pub use crate::guarantee::audit::diagnosis::{ClassDiagnosis, Diagnosis, Estimate};
pub use crate::math::kernel::{
    AdamStep, BLOCK, Start, Strided, adam, erf, erfc, exp, gemm, ln, transpose,
};
pub use crate::math::noise::{NoiseStream, Purpose};
pub use crate::math::simd::Isa;

use core::hint::black_box;

use crate::math::simd::{Simd, dispatch};

/// Runs multiply-adds on registers alone, to find the processor's peak. Returns how many
/// floating-point operations that was.
pub fn multiply_adds(isa: Isa, rounds: usize) -> usize {
    dispatch!(isa, |s| multiply_adds_on(s, rounds))
}

#[inline(always)]
fn multiply_adds_on<S: Simd>(s: S, rounds: usize) -> usize {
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
    2 * S::LANES * CHAINS * rounds
}
