//! ChaCha8 (Bernstein, 2008), with a block in each lane.

use crate::math::simd::{MAX_LANES, Scalar, Simd};

/// The words of a block. No token has more lanes, so all of them take words in the same order.
pub type ChaChaBlock = [u32; MAX_LANES];

/// The block number `counter` of the stream `stream` under `key`.
#[inline(never)]
pub fn block(key: &[u8; 32], stream: u64, counter: u64) -> ChaChaBlock {
    scramble(Scalar, &input(key, stream, counter))
}

#[inline(always)]
pub fn input(key: &[u8; 32], stream: u64, counter: u64) -> ChaChaBlock {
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
pub fn scramble<S: Simd>(s: S, start: &[S::Int; 16]) -> [S::Int; 16] {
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

#[cfg(test)]
mod tests {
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
    }
}
