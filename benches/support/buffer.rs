//! Operands for the benchmarks.

use std::ops::{Deref, DerefMut};

use certinet::Seed;
use certinet::internals::{Isa, NoiseStream, Purpose};

/// Standard normal values that start on a cache line, as the tape's do.
pub struct Buffer {
    values: Vec<f32>,
    start: usize,
}

impl Buffer {
    pub fn new(length: usize) -> Self {
        let mut values = vec![0.0; length + 16];
        let start = values.as_ptr().align_offset(64);
        values.truncate(start + length);
        NoiseStream::new(Isa::best(), Seed::from(0), Purpose::Sample, 0, 0)
            .normal(&mut values[start..]);
        Self { values, start }
    }
}

impl Deref for Buffer {
    type Target = [f32];

    fn deref(&self) -> &[f32] {
        &self.values[self.start..]
    }
}

impl DerefMut for Buffer {
    fn deref_mut(&mut self) -> &mut [f32] {
        &mut self.values[self.start..]
    }
}
