//! What the benchmarks need. None of it is part of the API.

pub use crate::kernel::{
    AdamStep, BLOCK, Start, Strided, adam, erf, erfc, exp, gemm, ln, transpose,
};
pub use crate::noise::{Noise, Purpose};
pub use crate::simd::Isa;
