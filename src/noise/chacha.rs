//! One block of ChaCha8 (Bernstein, 2008).
//!
//! `rand_chacha` makes four at a time, which is faster for long streams but takes 2 KB of a
//! device's flash. This one derives keys everywhere, and makes a device's streams too.

use super::words::Line;

/// The block number `counter` of the stream `stream` under `key`.
#[inline(never)]
pub fn block(key: &[u8; 32], stream: u64, counter: u64) -> Line {
    let mut start = [0; 16];
    let bytes = [b"expand 32-byte k", &key[..], &counter.to_le_bytes(), &stream.to_le_bytes()];
    for (word, bytes) in start.iter_mut().zip(bytes.iter().flat_map(|part| part.as_chunks().0)) {
        *word = u32::from_le_bytes(*bytes);
    }
    let mut state = start;
    for round in 0..8 {
        // Odd rounds mix diagonals instead of columns.
        for column in 0..4 {
            let at = |row: usize| 4 * row + (column + row * (round % 2)) % 4;
            let (mut a, mut b, mut c, mut d) =
                (state[at(0)], state[at(1)], state[at(2)], state[at(3)]);
            for [first, second] in [[16, 12], [8, 7]] {
                a = a.wrapping_add(b);
                d = (d ^ a).rotate_left(first);
                c = c.wrapping_add(d);
                b = (b ^ c).rotate_left(second);
            }
            (state[at(0)], state[at(1)], state[at(2)], state[at(3)]) = (a, b, c, d);
        }
    }
    state.iter_mut().zip(&start).for_each(|(word, start)| *word = word.wrapping_add(*start));
    state
}

#[cfg(all(test, feature = "alloc"))]
mod tests {
    use rand_chacha::ChaCha8Rng;
    use rand_core::{Rng, SeedableRng};

    #[test]
    fn blocks_are_those_of_rand_chacha() {
        let key = core::array::from_fn(|index| (37 * index) as u8);
        for (stream, counter) in [(0, 0), (1, 7), (u64::MAX, 1 << 32), (1 << 40, u64::MAX - 8)] {
            let mut generator = ChaCha8Rng::from_seed(key);
            generator.set_stream(stream);
            generator.set_word_pos(16 * u128::from(counter));
            assert_eq!(
                super::block(&key, stream, counter),
                [(); 16].map(|()| generator.next_u32())
            );
        }
    }
}
