//! Sums of products, along a row or down the rows of a block.

use super::{BLOCK, Line};
use crate::math::platform::wrong_shape;
use crate::math::simd::{Isa, Simd, dispatch, lanes, skip, skip_mut};

/// `Σ a·b`.
pub fn dot(isa: Isa, a: &[f32], b: &[f32]) -> f32 {
    if a.len() != b.len() {
        wrong_shape(&mut []);
        return f32::NAN;
    }
    dispatch!(isa, |s| dot_on(s, a, b))
}

#[inline(always)]
fn dot_on<S: Simd>(s: S, mut a: &[f32], mut b: &[f32]) -> f32 {
    // Separate sums hide the latency of the addition. A device would rather have the flash.
    let mut sums = [s.splat(0.0); 4];
    while S::LANES > 1 && a.len().min(b.len()) >= 4 * S::LANES {
        for sum in &mut sums {
            *sum = s.mul_add(s.load(a), s.load(b), *sum);
            (a, b) = (skip(a, S::LANES), skip(b, S::LANES));
        }
    }
    let mut sum = (sums[0] + sums[1]) + (sums[2] + sums[3]);
    while !a.is_empty() {
        sum = s.mul_add(s.load_partial(a), s.load_partial(b), sum);
        (a, b) = (skip(a, S::LANES), skip(b, S::LANES));
    }
    s.sum(sum)
}

/// Adds to each row's sum its `Σ a·b` over the features. `sums` has one row, or a block of them.
#[inline]
pub fn add_row_dots(isa: Isa, a: &[f32], b: &[f32], sums: &mut [f32]) {
    if let [sum] = sums {
        *sum += dot(isa, a, b);
    } else if let Some(line) = sums.first_chunk_mut().filter(|_| a.len() == b.len()) {
        dispatch!(isa, |s| add_row_dots_on(s, a.as_chunks().0, b.as_chunks().0, line));
    } else {
        wrong_shape(sums);
    }
}

#[inline(always)]
fn add_row_dots_on<S: Simd>(s: S, a: &[Line], b: &[Line], sums: &mut Line) {
    let vectors = (BLOCK / S::LANES).min(4);
    for first in (0..BLOCK / S::LANES / vectors).map(|group| group * vectors * S::LANES) {
        let lanes = (0..vectors).map(|vector| first + vector * S::LANES);
        let mut held = [s.splat(0.0); 4];
        for (a, b) in a.iter().zip(b) {
            for (sum, lane) in held.iter_mut().zip(lanes.clone()) {
                *sum = s.mul_add(s.load(skip(a, lane)), s.load(skip(b, lane)), *sum);
            }
        }
        for (sum, lane) in held.into_iter().zip(lanes) {
            s.store(s.load(skip(sums, lane)) + sum, skip_mut(sums, lane));
        }
    }
}

/// Turns noise into weights, `centre + scale · noise`. The noise has one row, or a block of them.
#[inline]
pub fn shift_and_scale(isa: Isa, rows: usize, centre: &[f32], scale: &[f32], noise: &mut [f32]) {
    if [centre.len(), scale.len()].map(|len| len * rows) != [noise.len(); 2] {
        return wrong_shape(noise);
    } else if rows == 1 {
        return super::elementwise!(isa, |s| (centre = centre, scale = scale) -> (noise = noise) [
            s.mul_add(scale, noise, centre)
        ]);
    }
    let lines = noise.as_chunks_mut::<BLOCK>().0;
    dispatch!(isa, |s| for ((line, &centre), &scale) in lines.iter_mut().zip(centre).zip(scale) {
        for noise in line.chunks_exact_mut(lanes(s)) {
            s.store(s.mul_add(s.splat(scale), s.load(noise), s.splat(centre)), noise);
        }
    });
}
