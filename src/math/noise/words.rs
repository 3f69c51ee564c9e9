//! ChaCha8's output, a word or a line of 16 at a time.

use super::chacha::{self, Line};
use crate::math::simd::{Isa, MAX_LANES};

/// A host makes a line in each lane of the widest token. A device would rather have the stack.
const LINES: usize = if cfg!(feature = "alloc") { MAX_LANES } else { 1 };
const BUFFERED: usize = LINES * MAX_LANES;

#[derive(Clone, Debug)]
#[cfg_attr(feature = "alloc", repr(C, align(64)))]
pub struct Words {
    buffer: [Line; LINES],
    pub isa: Isa,
    key: [u8; 32],
    /// How many lines have been made.
    made: u64,
    used: usize,
}

impl Words {
    pub fn new(isa: Isa, key: [u8; 32]) -> Self {
        Self { isa, key, made: 0, buffer: [[0; _]; _], used: BUFFERED }
    }

    #[inline]
    #[cfg(feature = "alloc")]
    pub fn word(&mut self) -> u32 {
        if self.used >= BUFFERED {
            self.refill();
        }
        let word = self.buffer.as_flattened()[self.used % BUFFERED];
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
        self.buffer[index * MAX_LANES % BUFFERED / MAX_LANES]
    }

    #[cfg_attr(feature = "alloc", inline(never))]
    fn refill(&mut self) {
        #[cfg(feature = "alloc")]
        chacha::blocks(self.isa, &self.key, self.made, &mut self.buffer);
        #[cfg(not(feature = "alloc"))]
        (self.buffer = [chacha::block(&self.key, 0, self.made)]);
        (self.made, self.used) = (self.made + LINES as u64, 0);
    }
}
