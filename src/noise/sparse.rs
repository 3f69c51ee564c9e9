//! Masks with few zeros, from the gaps between them: a word for each zero, not half for each value.
//!
//! The arithmetic is in integers, so every token gives the same mask.

use super::words::Words;
use crate::simd::MAX_LANES;

/// Above this drop rate, drawing every value is faster.
pub const HIGHEST_RATE: f32 = 0.125;
/// The most ones that a word can give. Gaps have no memory, so a longer one takes more words.
const LONGEST_GAP: usize = 32;

/// Zeros with probability `drop_rate`, to the nearest 2⁻¹⁶, and otherwise ones.
#[inline(always)]
pub fn keep_mask(words: &mut Words, drop_rate: f32, out: &mut [f32]) {
    let keep = (1 << 16) - (drop_rate * 65_536.0 + 0.5) as u64;
    // For each length, the largest 31-bit number that makes the gap longer than that.
    let (mut limits, mut chance) = ([0; LONGEST_GAP], 1_u64 << 47);
    for limit in &mut limits {
        chance = (chance * keep) >> 16;
        *limit = ((chance >> 16) as i32).wrapping_sub(1);
    }
    out.fill(1.0);
    let mut position = 0;
    loop {
        let numbers = words.line().map(|word| (word >> 1) as i32);
        let mut gaps = [LONGEST_GAP as u32; MAX_LANES];
        // The compiler vectorises this across the words.
        for limit in limits {
            for lane in 0..MAX_LANES {
                gaps[lane] -= (limit.wrapping_sub(numbers[lane]) as u32) >> 31;
            }
        }
        for gap in gaps {
            let gap = gap as usize;
            let Some(value) = out.get_mut(position + gap) else { return };
            let goes_on = gap / LONGEST_GAP;
            *value = f32::from_bits(goes_on as u32 * 1_f32.to_bits());
            position += gap + 1 - goes_on;
        }
    }
}
