//! Elements that are pairs of 16-bit integers, and rounding floats to them. Only training uses them.
//!
//! One instruction multiplies twice as many of them as of floats. A value is a whole number of
//! steps, and the step follows the largest value that shares it, so no sum can overflow. A value
//! that is not finite makes its step NaN, and with it every result that the step scales.

use super::element::Element;
use crate::math::kernel::{BLOCK, Line};
use crate::math::simd::{Isa, Scalar, Simd, dispatch, skip, skip_mut, vector_starts};

/// Two terms of a sum. Column j of the product counts in units of `steps[j]`. If it has
/// other than [`BLOCK`] columns, all steps must be equal.
#[derive(Clone, Copy)]
pub struct Narrow<'a> {
    pub steps: &'a Line,
}

impl Element for Narrow<'_> {
    const SUMS_FLOATS: bool = false;

    #[inline(always)]
    fn multiply_add<S: Simd>(s: S, a: S::F32, b: S::F32, sum: S::F32) -> S::F32 {
        s.with_bits(s.add_int(s.bits(sum), s.dot_pairs(s.bits(a), s.bits(b))))
    }

    #[inline(always)]
    fn finish<S: Simd>(self, s: S, sums: S::F32, left: usize) -> S::F32 {
        let lane = (left % BLOCK).min(BLOCK - S::LANES);
        s.to_float(s.bits(sums)) * s.load(skip(self.steps, lane))
    }
}

/// A longer sum would leave its factors fewer than nine bits.
pub const MOST_TERMS: usize = 8000;

/// Adding it rounds to an integer, and leaves that in the low bits.
const ROUNDER: f32 = 12_582_912.0;

/// Whether narrow products are faster than those of floats.
pub fn is_fast(isa: Isa) -> bool {
    #[inline(always)]
    fn has_pairs<S: Simd>(_: S) -> bool {
        S::HAS_PAIRS
    }
    dispatch!(isa, |s| has_pairs(s))
}

/// The step for values up to `peak`, such that a sum of `terms` products stays within 32 bits.
pub fn step(peak: f32, terms: usize) -> f32 {
    let mut step = [peak];
    to_steps(&mut step, terms);
    step[0]
}

/// Turns each peak into its [`step`].
pub fn to_steps(peaks: &mut [f32], terms: usize) {
    /// The inverse of a smaller step could overflow.
    const LEAST: f32 = 1e-30;
    let levels = (i32::MAX as usize / terms.max(4)).isqrt() - 1;
    peaks.iter_mut().for_each(|peak| *peak = Scalar.max(LEAST, *peak / levels as f32));
}

/// The largest magnitude in each row of a block; NaN for a row that is not finite.
pub fn peaks(isa: Isa, block: &[f32]) -> Line {
    dispatch!(isa, |s| peaks_on(s, block.as_chunks().0))
}

#[inline(always)]
fn peaks_on<S: Simd>(s: S, lines: &[Line]) -> Line {
    let (mut peaks, vectors) = ([0.0; BLOCK], (BLOCK / S::LANES).min(4));
    for first in (0..BLOCK).step_by(vectors * S::LANES) {
        let (mut tops, mut probes) = ([s.splat(0.0); 4], [s.splat(0.0); 4]);
        for line in lines {
            for j in 0..vectors {
                let values = s.load(skip(line, first + j * S::LANES));
                tops[j] = s.max(s.abs(values), tops[j]);
                probes[j] = s.mul_add(values, s.splat(0.0), probes[j]);
            }
        }
        for j in 0..vectors {
            s.store(tops[j] + probes[j], skip_mut(&mut peaks, first + j * S::LANES));
        }
    }
    peaks
}

/// The largest magnitude of all; NaN if any value is not finite.
pub fn peak(isa: Isa, values: &[f32]) -> f32 {
    let rest = values.as_chunks::<BLOCK>().1;
    let larger = |top: f32, &value: &f32| Scalar.max(value.abs(), top) + 0.0 * value;
    peaks(isa, values).iter().chain(rest).fold(0.0, larger)
}

#[inline(always)]
fn pair<S: Simd>(s: S, [low, high]: [S::F32; 2], inverse_step: S::F32) -> S::F32 {
    let low = s.bits(s.mul_add(low, inverse_step, s.splat(ROUNDER)));
    let high = s.bits(s.mul_add(high, inverse_step, s.splat(ROUNDER)));
    s.with_bits(s.xor(s.and(low, s.splat_int(0xffff)), s.shl(high, 16)))
}

/// For sums over a block's features: pairs each two lines, and an odd last one with zeros.
pub fn pair_features(isa: Isa, block: &[f32], steps: &Line, out: &mut [f32]) {
    let (lines, inverses) = (block.as_chunks::<BLOCK>().0, steps.map(f32::recip));
    dispatch!(isa, |s| for (two, out) in lines.chunks(2).zip(out.as_chunks_mut::<BLOCK>().0) {
        pair_lines(s, [&two[0], two.get(1).unwrap_or(&[0.0; BLOCK])], &inverses, out);
    })
}

#[inline(always)]
fn pair_lines<S: Simd>(s: S, [low, high]: [&Line; 2], inverses: &Line, out: &mut Line) {
    for lane in vector_starts::<S>(BLOCK) {
        let values = [s.load(skip(low, lane)), s.load(skip(high, lane))];
        s.store(pair(s, values, s.load(skip(inverses, lane))), skip_mut(out, lane));
    }
}

/// For sums over a block's rows: pairs the first half of each line with the second.
pub fn pair_rows(isa: Isa, block: &[f32], step: f32, out: &mut [f32]) {
    let (lines, halves) = (block.as_chunks::<BLOCK>().0, out.as_chunks_mut::<{ BLOCK / 2 }>().0);
    let inverse = step.recip();
    dispatch!(isa, |s| for (line, out) in lines.iter().zip(halves) {
        pair_halves(s, line, inverse, out);
    })
}

#[inline(always)]
fn pair_halves<S: Simd>(s: S, line: &Line, inverse: f32, out: &mut [f32; BLOCK / 2]) {
    for lane in vector_starts::<S>(BLOCK / 2) {
        let values = [s.load(skip(line, lane)), s.load(skip(line, BLOCK / 2 + lane))];
        s.store(pair(s, values, s.splat(inverse)), skip_mut(out, lane));
    }
}

/// For sums along the rows of a matrix, each `columns` long: pairs neighbours within a row.
pub fn pair_across(isa: Isa, matrix: &[f32], columns: usize, step: f32, out: &mut [f32]) {
    let (rows, inverse) = (out.chunks_exact_mut(columns.div_ceil(2)), step.recip());
    // The compiler vectorises this itself, given the token's features.
    dispatch!(isa, |s| for (row, out) in matrix.chunks_exact(columns).zip(rows) {
        let (twos, last) = row.as_chunks();
        out.iter_mut().zip(twos).for_each(|(out, &two)| *out = pair(Scalar, two, inverse));
        if let [last] = *last {
            out[twos.len()] = pair(Scalar, [last, 0.0], inverse);
        }
    })
}

/// For sums down its columns: pairs each two rows, and an odd last one with zeros.
pub fn pair_down(isa: Isa, matrix: &[f32], columns: usize, step: f32, out: &mut [f32]) {
    let (rows, inverse) = (out.chunks_exact_mut(columns), step.recip());
    dispatch!(isa, |s| for (two, out) in matrix.chunks(2 * columns).zip(rows) {
        let (low, high) = two.split_at(columns);
        if high.is_empty() {
            out.iter_mut()
                .zip(low)
                .for_each(|(out, &low)| *out = pair(Scalar, [low, 0.0], inverse));
        }
        for ((out, &low), &high) in out.iter_mut().zip(low).zip(high) {
            *out = pair(Scalar, [low, high], inverse);
        }
    })
}
