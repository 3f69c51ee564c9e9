//! Operands for the benchmarks.

use certinet::math::{Generator, Tensor};

/// How many rows the tape takes through a network together.
pub const BLOCK: usize = 32;

/// Standard normal values.
pub fn normals<const AXES: usize>(shape: [usize; AXES]) -> Tensor {
    let mut tensor = Tensor::zeros(shape);
    Generator::new(0).normal(&mut tensor);
    tensor
}
