//! The steps of a pass in their smallest form, for a build without a heap. It has no blocks.

use super::Lanes;
use super::matrix::Affine;
use crate::math::kernel::elementwise;
use crate::math::simd::{Isa, Simd};
use crate::runtime::graph::{Activation, Node, Patches};

/// There is no room for decoded nodes, so each draw reads them again.
pub(super) type Decoded<T> = [T; 0];

pub(super) fn product_scratch_len(_: Lanes, _: &Node) -> usize {
    0
}

pub(super) fn multiply(
    affine: &Affine,
    lanes: Lanes,
    patch: &[f32],
    output: &mut [f32],
    _: &mut [f32],
) {
    affine.multiply_row(lanes.isa, patch, output);
}

pub(super) fn try_convolve(_: &Affine, _: Lanes, _: &Patches, _: &[f32], _: &mut [f32]) -> bool {
    false
}

/// `activation(mean + deviation · normal)`
pub(super) fn activate_draws(
    activation: Activation,
    isa: Isa,
    draws: [&[f32]; 3],
    output: &mut [f32],
) {
    elementwise!(isa, |s| (mean = draws[0], deviation = draws[1], normal = draws[2])
        -> (_ = output) [s.mul_add(deviation, normal, mean)]);
    activation.apply(isa, output);
}
