//! Masks with few zeros, from the gaps between them: a word for each zero, not half for each value.
//!
//! A logarithm guesses each gap and a table of integers settles it, so every token gives the same.

use super::draws::{exponential, rank};
use super::words::Words;
use crate::math::simd::{MAX_LANES, Simd, skip, skip_mut, vector_starts};

/// Above this drop rate, drawing every value is faster.
pub const HIGHEST_RATE: f32 = 0.125;
/// The most values that a word can keep. Gaps have no memory, so a longer one takes more words.
pub const LONGEST_GAP: usize = 64;
/// The bits of a word that count.
const BITS: u32 = 31;
/// Enough gaps at a time for their logarithms to overlap.
const BATCH: usize = 4 * MAX_LANES;

/// A stream of gaps at one drop rate.
#[derive(Clone, Debug)]
pub struct Gaps {
    /// The chance that a value is kept, in units of 2⁻¹⁶.
    keep: u32,
    /// A gap is the whole part of an exponential draw with this mean.
    mean: f32,
    /// For each length, how many numbers give a longer gap.
    longer: [u32; LONGEST_GAP],
    /// Gaps are independent, so those that one mask leaves over serve the next.
    ready: [u8; BATCH],
    used: usize,
}

impl Gaps {
    /// Gaps at a drop rate of 1, until a rate is set.
    pub fn new() -> Self {
        Self { keep: 0, mean: 0.0, longer: [0; _], ready: [0; _], used: BATCH }
    }

    /// Takes `drop_rate` to the nearest 2⁻¹⁶.
    pub fn set_rate(&mut self, drop_rate: f32) {
        let keep = (1 << 16) - (drop_rate * 65_536.0 + 0.5) as u32;
        if core::mem::replace(&mut self.keep, keep) != keep {
            // −1/ln(1 − p) is 1/p − ½ − p/12 − …, so no guess is off by more than a tenth.
            self.mean = 65_536.0 / ((1 << 16) - keep) as f32 - 0.5;
            self.used = BATCH;
            let mut chance = 1_u64 << (BITS + 16);
            for longer in &mut self.longer {
                chance = (chance * u64::from(keep)) >> 16;
                *longer = (chance >> 16) as u32;
            }
        }
    }

    /// Multiplies values by zero at the drop rate.
    #[inline(always)]
    pub fn drop_out<S: Simd>(&mut self, s: S, words: &mut Words, values: &mut [f32]) {
        static FACTORS: [f32; 2] = [0.0, 1.0];
        if self.keep == 1 << 16 {
            return;
        }
        let mut position = 0;
        loop {
            for (index, &gap) in self.ready.iter().enumerate().skip(self.used) {
                position += usize::from(gap);
                let Some(value) = values.get_mut(position) else {
                    self.used = index + 1;
                    return;
                };
                // The longest gap ends in no zero. A branch would often be guessed wrong.
                let goes_on = usize::from(gap) / LONGEST_GAP;
                *value *= FACTORS[goes_on % 2];
                position += 1 - goes_on;
            }
            let mut lines = [[0; MAX_LANES]; BATCH / MAX_LANES];
            lines.fill_with(|| words.block());
            (self.ready, self.used) = (self.of_words(s, lines.as_flattened()), 0);
        }
    }

    /// The gap of each of a batch of words: how many entries of the table exceed its number.
    #[inline(always)]
    pub fn of_words<S: Simd>(&self, s: S, words: &[u32]) -> [u8; BATCH] {
        let (mut guesses, mut gaps) = ([0.0; BATCH], [0; BATCH]);
        for lane in vector_starts::<S>(BATCH) {
            let length =
                exponential(s, rank(s, s.load_int(skip(words, lane)), BITS), BITS, self.mean);
            // Adding 2²³ rounds to an integer, and leaves it in the low bits. That is the gap, or
            // one more.
            let guess = s.max(s.splat(1.0), s.min(s.splat(LONGEST_GAP as f32), length));
            s.store(guess + s.splat(8_388_608.0), skip_mut(&mut guesses, lane));
        }
        for ((gap, word), guess) in gaps.iter_mut().zip(words).zip(&guesses) {
            let least = (guess.to_bits() as usize).wrapping_sub(1) % LONGEST_GAP;
            *gap = least as u8 + u8::from(word % (1 << BITS) < self.longer[least]);
        }
        gaps
    }
}
