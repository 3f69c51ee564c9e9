//! The noise of a step.

use crate::math::noise::{NoiseStream, Purpose, Seed};
use crate::math::simd::Isa;

/// The noise of a block's own rows, and that which every block of a batch draws alike.
pub(crate) struct Streams {
    pub(super) rows: NoiseStream,
    /// Few networks need it, so it is made on demand, from the address.
    batch: Option<NoiseStream>,
    address: (Seed, Purpose, u64),
}

impl Streams {
    pub(crate) fn new(isa: Isa, seed: Seed, purpose: Purpose, step: u64, block: usize) -> Self {
        let rows = NoiseStream::new(isa, seed, purpose, step, block as u64);
        Self { rows, batch: None, address: (seed, purpose, step) }
    }

    pub(super) fn batch(&mut self, isa: Isa) -> &mut NoiseStream {
        let (seed, purpose, step) = self.address;
        self.batch.get_or_insert_with(|| NoiseStream::new(isa, seed, purpose, step, u64::MAX))
    }
}
