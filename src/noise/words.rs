//! ChaCha8's output, a word or a line of 16 at a time.

#[cfg(feature = "alloc")]
use {rand_chacha::ChaCha8Core as Core, rand_core::SeedableRng, rand_core::block::Generator};

use crate::simd::MAX_LANES;

/// As many words as the widest token has lanes, so that all tokens take them in the same order.
pub type Line = [u32; MAX_LANES];

const BUFFERED: usize = 64;

#[derive(Clone, Debug)]
pub struct Words {
    generator: Core,
    buffer: [u32; BUFFERED],
    used: usize,
}

impl Words {
    pub fn new(key: [u8; 32]) -> Self {
        Self { generator: Core::from_seed(key), buffer: [0; BUFFERED], used: BUFFERED }
    }

    #[inline]
    #[cfg(feature = "alloc")]
    pub fn word(&mut self) -> u32 {
        if self.used >= BUFFERED {
            self.refill();
        }
        let word = self.buffer[self.used % BUFFERED];
        self.used += 1;
        word
    }

    /// The next whole line, skipping what is left of one that [`Words::word`] began.
    #[cfg_attr(feature = "alloc", inline(always))]
    #[cfg_attr(not(feature = "alloc"), inline(never))]
    pub fn line(&mut self) -> Line {
        if self.used > BUFFERED - MAX_LANES {
            self.refill();
        }
        let index = self.used.div_ceil(MAX_LANES);
        self.used = (index + 1) * MAX_LANES;
        self.buffer.as_chunks().0[index % (BUFFERED / MAX_LANES)]
    }

    #[inline(never)]
    fn refill(&mut self) {
        self.generator.generate(&mut self.buffer);
        self.used = 0;
    }
}

/// The same words as `rand_chacha`'s, from less code.
#[cfg(not(feature = "alloc"))]
#[derive(Clone, Debug)]
struct Core {
    key: [u8; 32],
    blocks: u64,
}

#[cfg(not(feature = "alloc"))]
impl Core {
    fn from_seed(key: [u8; 32]) -> Self {
        Self { key, blocks: 0 }
    }

    fn generate(&mut self, buffer: &mut [u32; BUFFERED]) {
        for line in buffer.as_chunks_mut().0 {
            *line = super::chacha::block(&self.key, 0, self.blocks);
            self.blocks += 1;
        }
    }
}
