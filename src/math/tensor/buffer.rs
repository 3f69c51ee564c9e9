//! Buffers that start on a cache line, so that no vector load straddles two.

use alloc::vec;
use alloc::vec::Vec;
use core::ops::{Deref, DerefMut};

const CACHE_LINE: usize = 64;

/// A fixed number of values, aligned to a cache line.
#[derive(Debug, Default)]
pub(crate) struct Buffer<T = f32> {
    padded: Vec<T>,
    start: usize,
}

impl<T: Copy + Default> Buffer<T> {
    pub(crate) fn zeros(len: usize) -> Self {
        let slack = CACHE_LINE / size_of::<T>();
        let mut padded = vec![T::default(); len + slack];
        let start = padded.as_ptr().align_offset(CACHE_LINE).min(slack);
        padded.truncate(start + len);
        Self { padded, start }
    }

    pub(crate) fn copy_of(values: &[T]) -> Self {
        let mut buffer = Self::zeros(values.len());
        buffer.copy_from_slice(values);
        buffer
    }
}

impl<T: Copy + Default> Clone for Buffer<T> {
    fn clone(&self) -> Self {
        Self::copy_of(self)
    }
}

impl<T> Deref for Buffer<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.padded[self.start..]
    }
}

impl<T> DerefMut for Buffer<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.padded[self.start..]
    }
}
