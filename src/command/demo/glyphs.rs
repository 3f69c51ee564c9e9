//! An endless source of noisy images of letters.

use crate::Seed;
use crate::command::prelude::*;
use crate::data::Dataset;
use rand_chacha::ChaCha8Rng;
use rand_core::{Rng, SeedableRng};

pub const SIDE: usize = 16;
pub const LETTERS: [char; 6] = ['A', 'C', 'E', 'N', 'R', 'T'];

/// Seven rows of five dots for each letter.
const FONT: [[u8; 7]; LETTERS.len()] = [
    [0b01110, 0b10001, 0b10001, 0b11111, 0b10001, 0b10001, 0b10001],
    [0b01110, 0b10001, 0b10000, 0b10000, 0b10000, 0b10001, 0b01110],
    [0b11111, 0b10000, 0b10000, 0b11110, 0b10000, 0b10000, 0b11111],
    [0b10001, 0b11001, 0b11001, 0b10101, 0b10011, 0b10011, 0b10001],
    [0b11110, 0b10001, 0b10001, 0b11110, 0b10100, 0b10010, 0b10001],
    [0b11111, 0b00100, 0b00100, 0b00100, 0b00100, 0b00100, 0b00100],
];

/// The most that noise adds to a pixel or takes from it, where full ink is 1.
const NOISE: f32 = 0.6;

pub struct Glyphs(ChaCha8Rng);

pub struct Glyph {
    pub letter: char,
    pub pixels: [u8; SIDE * SIDE],
}

impl Glyphs {
    pub fn new(seed: u64) -> Self {
        // A branch of the seed that training does not use.
        Self(ChaCha8Rng::from_seed(Seed::from(seed).derive(u64::MAX).to_bytes()))
    }

    fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * (self.0.next_u32() >> 8) as f32 / (1 << 24) as f32
    }

    /// A letter of random size, place, slant and strength, under noise.
    pub fn draw(&mut self) -> Glyph {
        let class = self.0.next_u32() as usize % LETTERS.len();
        let (dot_width, dot_height) = (self.between(1.6, 2.2), self.between(1.5, 1.9));
        let middle = (SIDE - 1) as f32 / 2.0;
        let [centre_x, centre_y] = [(); 2].map(|()| middle + self.between(-1.5, 1.5));
        let (slant, strength) = (self.between(-0.25, 0.25), self.between(0.5, 1.0));
        let pixels = std::array::from_fn(|at| {
            let (x, y) = ((at % SIDE) as f32 - centre_x, (at / SIDE) as f32 - centre_y);
            let (column, row) = ((x + slant * y) / dot_width + 2.5, y / dot_height + 3.5);
            let is_ink = (0.0..5.0).contains(&column)
                && (0.0..7.0).contains(&row)
                && FONT[class][row as usize] & (0b10000 >> column as usize) != 0;
            (255.0 * (strength * f32::from(is_ink) + self.between(-NOISE, NOISE))) as u8
        });
        Glyph { letter: LETTERS[class], pixels }
    }

    pub fn dataset(&mut self, count: usize) -> Result<Dataset, crate::Error> {
        let (mut pixels, mut letters) = (Vec::new(), Vec::new());
        for glyph in (0..count).map(|_| self.draw()) {
            pixels.extend(glyph.pixels);
            letters.push(glyph.letter);
        }
        Dataset::images(&pixels, [SIDE, SIDE, 1], &letters)
    }
}

impl Glyph {
    /// Two rows of pixels as one of characters, which are about twice as tall as wide.
    pub fn line(&self, line: usize) -> String {
        const SHADES: [char; 5] = [' ', '░', '▒', '▓', '█'];
        let pixel = |row: usize, column: usize| usize::from(self.pixels[row * SIDE + column]);
        let shade = |x| SHADES[(pixel(2 * line, x) + pixel(2 * line + 1, x)) * SHADES.len() / 512];
        (0..SIDE).map(shade).collect()
    }
}
