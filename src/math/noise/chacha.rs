//! ChaCha8 (Bernstein, 2008), with a block in each lane.

use crate::math::simd::{MAX_LANES, Scalar, Simd};
#[cfg(feature = "alloc")]
use crate::math::{
    kernel::transpose_on,
    simd::{Isa, View, ViewMut, bits_as_floats, dispatch, vector_starts},
};

/// The words of a block. No token has more lanes, so all of them take words in the same order.
pub type Line = [u32; MAX_LANES];

/// The block number `counter` of the stream `stream` under `key`.
#[inline(never)]
pub fn block(key: &[u8; 32], stream: u64, counter: u64) -> Line {
    scramble(Scalar, &input(key, stream, counter))
}

/// Fills `lines` with the blocks of stream 0 from number `first` on, a multiple of their count.
#[cfg(feature = "alloc")]
pub fn blocks(isa: Isa, key: &[u8; 32], first: u64, lines: &mut [Line; MAX_LANES]) {
    let done = dispatch!(isa, |s| blocks_on(s, key, first, lines));
    debug_assert!(done.is_some());
}

#[inline(always)]
#[cfg(feature = "alloc")]
fn blocks_on<S: Simd>(
    s: S,
    key: &[u8; 32],
    first: u64,
    lines: &mut [Line; MAX_LANES],
) -> Option<()> {
    /// Where the lower half of a block's number stands in its input.
    const COUNTER: usize = 12;
    const LANE_NUMBERS: Line = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15];
    /// It aligns the stack too, where some of the state has to wait.
    #[repr(align(64))]
    struct ByWord([f32; 16 * MAX_LANES]);

    let mut by_word = ByWord([0.0; _]);
    for line in vector_starts::<S>(MAX_LANES) {
        let mut start = [s.splat_int(0); 16];
        for (vector, word) in start.iter_mut().zip(input(key, 0, first)) {
            *vector = s.splat_int(word);
        }
        start[COUNTER] = s.add_int(start[COUNTER], s.load_int(&LANE_NUMBERS[line..]));
        for (word, &vector) in scramble(s, &start).iter().enumerate() {
            s.store(s.with_bits(vector), &mut by_word.0[word * S::LANES..]);
        }
        let from = View::new(&by_word.0, [16, S::LANES], [S::LANES, 1])?;
        let to = bits_as_floats(lines[line..].as_flattened_mut());
        transpose_on(s, from, ViewMut::new(to, [S::LANES, 16], [16, 1])?)?;
    }
    Some(())
}

#[inline(always)]
fn input(key: &[u8; 32], stream: u64, counter: u64) -> Line {
    let word = u32::from_le_bytes;
    let [constant, place] = [
        [word(*b"expa"), word(*b"nd 3"), word(*b"2-by"), word(*b"te k")],
        [counter as u32, (counter >> 32) as u32, stream as u32, (stream >> 32) as u32],
    ];
    let mut words = [0; 16];
    words[..4].copy_from_slice(&constant);
    for (to, &bytes) in words[4..].iter_mut().zip(key.as_chunks().0) {
        *to = word(bytes);
    }
    words[12..].copy_from_slice(&place);
    words
}

#[inline(always)]
fn scramble<S: Simd>(s: S, start: &[S::Int; 16]) -> [S::Int; 16] {
    let mut state = *start;
    for _ in 0..4 {
        // A round on the columns of the 4 × 4 state, and then one on its diagonals.
        for slant in 0..2 {
            for column in 0..4 {
                let at = |row: usize| 4 * row + (column + row * slant) % 4;
                let (mut a, mut b, mut c, mut d) =
                    (state[at(0)], state[at(1)], state[at(2)], state[at(3)]);
                for [first, second] in [[16, 12], [8, 7]] {
                    a = s.add_int(a, b);
                    d = rotate_left(s, s.xor(d, a), first);
                    c = s.add_int(c, d);
                    b = rotate_left(s, s.xor(b, c), second);
                }
                (state[at(0)], state[at(1)], state[at(2)], state[at(3)]) = (a, b, c, d);
            }
        }
    }
    for (word, &start) in state.iter_mut().zip(start) {
        *word = s.add_int(*word, start);
    }
    state
}

#[inline(always)]
fn rotate_left<S: Simd>(s: S, word: S::Int, count: u32) -> S::Int {
    s.xor(s.shl(word, count), s.shr(word, u32::BITS - count))
}

#[cfg(all(test, feature = "alloc"))]
mod tests {
    use crate::math::simd::Isa;
    use rand_chacha::ChaCha8Rng;
    use rand_core::{Rng, SeedableRng};

    #[test]
    fn blocks_are_those_of_rand_chacha() {
        let key = core::array::from_fn(|index| (37 * index) as u8);
        let expected = |stream: u64, counter: u64| {
            let mut generator = ChaCha8Rng::from_seed(key);
            generator.set_stream(stream);
            generator.set_word_pos(16 * u128::from(counter));
            [(); 16].map(|()| generator.next_u32())
        };
        for (stream, counter) in [(0, 0), (1, 7), (u64::MAX, 1 << 32), (1 << 40, u64::MAX - 8)] {
            assert_eq!(super::block(&key, stream, counter), expected(stream, counter));
        }
        for isa in Isa::under_test() {
            for first in [0, 16, (1 << 32) - 16, 1 << 32, 1 << 63] {
                let mut lines = [[0; 16]; 16];
                super::blocks(isa, &key, first, &mut lines);
                assert_eq!(lines, core::array::from_fn(|line| expected(0, first + line as u64)));
            }
        }
    }
}
