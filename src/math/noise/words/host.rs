//! Sixteen blocks at a time, one in each lane of the widest vector.

use crate::math::kernel::transpose_on;
use crate::math::noise::chacha::{ChaChaBlock, input, scramble};
use crate::math::simd::{Isa, MAX_LANES, Simd, View, ViewMut, dispatch, vector_starts};

const BUFFERED: usize = MAX_LANES * MAX_LANES;

#[derive(Clone, Debug)]
#[repr(C, align(64))]
pub struct Words {
    buffer: [ChaChaBlock; MAX_LANES],
    pub isa: Isa,
    key: [u8; 32],
    /// How many blocks have been made.
    made: u64,
    /// How many words of the buffer are gone.
    used: usize,
}

impl Words {
    pub fn new(isa: Isa, key: [u8; 32]) -> Self {
        Self { isa, key, made: 0, buffer: [[0; _]; _], used: BUFFERED }
    }

    #[inline]
    pub fn word(&mut self) -> u32 {
        if self.used >= BUFFERED {
            self.refill();
        }
        let word = self.buffer.as_flattened()[self.used % BUFFERED];
        self.used += 1;
        word
    }

    /// The next whole block, skipping what is left of one that [`Words::word`] began.
    #[inline(always)]
    pub fn block(&mut self) -> ChaChaBlock {
        if self.used > BUFFERED - MAX_LANES {
            self.refill();
        }
        let index = self.used.div_ceil(MAX_LANES);
        self.used = (index + 1) * MAX_LANES;
        self.buffer[index % MAX_LANES]
    }

    #[inline(never)]
    fn refill(&mut self) {
        blocks(self.isa, &self.key, self.made, &mut self.buffer);
        (self.made, self.used) = (self.made + MAX_LANES as u64, 0);
    }
}

/// Fills `out` with the blocks of stream 0 from number `first` on, a multiple of their count.
fn blocks(isa: Isa, key: &[u8; 32], first: u64, out: &mut [ChaChaBlock; MAX_LANES]) {
    let done = dispatch!(isa, |s| blocks_on(s, key, first, out));
    assert!(done.is_some(), "the squares lie within their buffers");
}

#[inline(always)]
fn blocks_on<S: Simd>(
    s: S,
    key: &[u8; 32],
    first: u64,
    out: &mut [ChaChaBlock; MAX_LANES],
) -> Option<()> {
    /// Where the lower half of a block's number stands in its input.
    const COUNTER: usize = 12;
    const LANE_NUMBERS: ChaChaBlock = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15];
    /// Its alignment becomes the stack's, to which some of the state spills.
    #[repr(align(64))]
    struct ByWord([f32; 16 * MAX_LANES]);

    let mut by_word = ByWord([0.0; _]);
    for first_lane in vector_starts::<S>(MAX_LANES) {
        let mut start = [s.splat_int(0); 16];
        for (vector, word) in start.iter_mut().zip(input(key, 0, first)) {
            *vector = s.splat_int(word);
        }
        start[COUNTER] = s.add_int(start[COUNTER], s.load_int(&LANE_NUMBERS[first_lane..]));
        for (word, &vector) in scramble(s, &start).iter().enumerate() {
            s.store(s.with_bits(vector), &mut by_word.0[word * S::LANES..]);
        }
        let from = View::new(&by_word.0, [16, S::LANES], [S::LANES, 1])?;
        let to = wide::bytemuck::cast_slice_mut(out[first_lane..].as_flattened_mut());
        transpose_on(s, from, ViewMut::new(to, [S::LANES, 16], [16, 1])?)?;
    }
    Some(())
}

#[cfg(test)]
mod tests {
    use crate::math::noise::chacha::block;
    use crate::math::simd::Isa;

    #[test]
    fn blocks_made_together_are_those_made_one_by_one() {
        let key = core::array::from_fn(|index| (37 * index) as u8);
        for isa in Isa::under_test() {
            for first in [0, 16, (1 << 32) - 16, 1 << 32, 1 << 63] {
                let mut out = [[0; 16]; 16];
                super::blocks(isa, &key, first, &mut out);
                assert_eq!(out, core::array::from_fn(|index| block(&key, 0, first + index as u64)));
            }
        }
    }
}
