//! One row at a time, or a block of them.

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
