//! Runs a graph on one row, or on a block of rows, in scratch that the caller gives.
//!
//! Values are laid out `[feature][row]`, so element-wise passes do not care how many rows there
//! are; only the products do. Prediction, certification and training all run these operations.

pub(crate) mod activation;
pub(crate) mod affine;
#[cfg(feature = "alloc")]
pub(crate) mod by_input;
mod class_sums;
mod engine;
mod ensemble;
pub(crate) mod layer;
pub(crate) mod operation;
mod pass;
mod prediction;
#[cfg(feature = "alloc")]
mod repack;
#[cfg(all(test, feature = "alloc"))]
mod tests;
mod value_sums;

pub use engine::Engine;
#[cfg(feature = "alloc")]
pub(crate) use ensemble::Ensemble;
#[cfg(feature = "alloc")]
pub(crate) use pass::{Head, Pass};
pub use prediction::{ClassPrediction, Prediction, ValuePrediction};

use crate::math::kernel::BLOCK;
use crate::math::simd::Isa;

/// How many rows go through the graph together, and on which instructions.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lanes {
    pub isa: Isa,
    is_block: bool,
}

impl Lanes {
    pub(crate) fn one(isa: Isa) -> Self {
        Self { isa, is_block: false }
    }

    #[cfg(feature = "alloc")]
    pub(crate) fn block(isa: Isa) -> Self {
        Self { isa, is_block: true }
    }

    /// Always 1 without an allocator, so that a device links no code for blocks.
    #[inline(always)]
    pub(crate) fn rows(self) -> usize {
        if cfg!(feature = "alloc") && self.is_block { BLOCK } else { 1 }
    }
}
