mod gradients;
mod products;
mod stem;

use crate::math::noise::{NoiseStream, Purpose, Seed};
use crate::math::simd::Isa;
use alloc::vec;
use alloc::vec::Vec;

fn normals(len: usize, seed: u64) -> Vec<f32> {
    let mut values = vec![0.0; len];
    NoiseStream::new(Isa::scalar(), Seed::from(seed), Purpose::Sample, 0, 0).normal(&mut values);
    values
}
