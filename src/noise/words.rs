//! ChaCha8's output, a word or a line of 16 at a time.

use rand_chacha::ChaCha8Core;
use rand_core::SeedableRng;
use rand_core::block::Generator;

use crate::simd::MAX_LANES;

/// As many words as the widest token has lanes, so that all tokens take them in the same order.
pub type Line = [u32; MAX_LANES];

const BUFFERED: usize = 64;

#[derive(Clone, Debug)]
pub struct Words {
    generator: ChaCha8Core,
    buffer: [u32; BUFFERED],
    used: usize,
}

impl Words {
    pub fn new(key: [u8; 32]) -> Self {
        Self { generator: ChaCha8Core::from_seed(key), buffer: [0; BUFFERED], used: BUFFERED }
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
    #[inline(always)]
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
