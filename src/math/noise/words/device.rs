//! One block at a time, which takes little code and little stack.

use crate::math::noise::chacha::{self, ChaChaBlock};
use crate::math::simd::{Isa, MAX_LANES};

#[derive(Clone, Debug)]
pub struct Words {
    pub isa: Isa,
    key: [u8; 32],
    /// How many blocks have been made.
    made: u64,
    /// The block that [`Words::word`] hands out, and how many of its words are gone.
    current: ChaChaBlock,
    used: usize,
}

impl Words {
    pub fn new(isa: Isa, key: [u8; 32]) -> Self {
        Self { isa, key, made: 0, current: [0; _], used: MAX_LANES }
    }

    pub fn word(&mut self) -> u32 {
        if self.used >= MAX_LANES {
            self.current = self.block();
            self.used = 0;
        }
        self.used += 1;
        self.current[(self.used - 1) % MAX_LANES]
    }

    /// The next whole block, skipping what is left of one that [`Words::word`] began.
    #[inline(never)]
    pub fn block(&mut self) -> ChaChaBlock {
        (self.made, self.used) = (self.made + 1, MAX_LANES);
        chacha::block(&self.key, 0, self.made - 1)
    }
}
