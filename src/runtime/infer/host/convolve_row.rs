//! A convolution of one row, with the units along the vectors and several positions in registers.
//!
//! A dot product for each unit and position would spend most of its time summing across lanes.

use crate::math::kernel::transpose;
use crate::math::simd::{Isa, MAX_LANES, Simd, View, ViewMut, dispatch, skip, skip_mut};
use crate::runtime::graph::{Patches, Run, Strip, Values};

/// The positions, and the vectors of units, whose sums stay in registers.
pub(super) const POSITIONS: usize = 6;
const VECTORS: usize = 2;
/// How many weights are laid out at a time. They are on the stack, since the caller's scratch is
/// no longer than a device needs.
const PANEL: usize = 3072;
/// The lines of a window that a tile takes at a time.
const LINES: usize = 8;

/// A part of some units' filters, as `[input][unit]`. No vector of it straddles a cache line.
#[repr(align(64))]
struct WeightPanel([f32; PANEL]);

/// One value for each unit of a panel, with room for the widest vectors.
type PanelLine = [f32; VECTORS * MAX_LANES];

/// `bias + W·patch` at every position.
#[inline(never)]
pub(super) fn convolve_row(
    isa: Isa,
    patches: &Patches,
    (weights, biases): (Values, Values),
    input: &[f32],
    output: &mut [f32],
) -> Option<()> {
    let (fan_in, units) = (patches.len(), output.len() / patches.count());
    let width = VECTORS * isa.lanes();
    let WeightPanel(panel) = &mut WeightPanel([0.0; PANEL]);
    for first_unit in (0..units).step_by(width) {
        let (taken, mut own_biases) = (width.min(units - first_unit), PanelLine::default());
        biases.decode(first_unit, &mut own_biases[..taken]);
        for front in (0..fan_in).step_by(PANEL / width) {
            let depth = (PANEL / width).min(fan_in - front);
            let start = first_unit * fan_in + front;
            match weights {
                Values::Native(all) => {
                    transpose(isa, [taken, depth], skip(all, start), fan_in, panel, width);
                }
                stored => decode(isa, stored, (start, fan_in), [taken, depth], panel),
            }
            for Strip { position, count, position_step, input_step } in patches.strips() {
                let sums = skip_mut(output, position * units + first_unit);
                let mut sums = ViewMut::new(sums, [count, taken], [position_step * units, 1])?;
                let mut runs = patches.runs(position).filter_map(|run| run.within(front, depth));
                let (mut lines, mut start) =
                    ([Run::default(); LINES], (front == 0).then_some(&own_biases));
                loop {
                    let found = lines.iter_mut().zip(&mut runs).map(|(to, run)| *to = run).count();
                    let terms =
                        StripTerms { weights: panel, runs: &lines[..found], input, input_step };
                    cover(isa, terms, start.take(), &mut sums)?;
                    if found < LINES {
                        break;
                    }
                }
            }
        }
    }
    Some(())
}

/// Lays out `depth` weights of each of so many `units`, whose filters lie `stride` apart.
#[inline(never)]
fn decode(
    isa: Isa,
    weights: Values,
    (start, stride): (usize, usize),
    [units, depth]: [usize; 2],
    panel: &mut [f32],
) {
    let mut by_unit = [0.0; PANEL];
    for (unit, filter) in by_unit.chunks_mut(depth).take(units).enumerate() {
        weights.decode(start + unit * stride, filter);
    }
    transpose(isa, [units, depth], &by_unit, depth, panel, VECTORS * isa.lanes());
}

/// What a strip's sums are of: some runs of its first patch, and their weights as `[input][unit]`.
#[derive(Clone, Copy)]
struct StripTerms<'a> {
    weights: &'a [f32],
    runs: &'a [Run],
    input: &'a [f32],
    /// From one patch to the next.
    input_step: usize,
}

/// Sets `sums`, `[position][unit]`, to the terms plus the biases, or else adds the terms to them.
///
/// Each height of tile is dispatched apart: in one function their loops compete for registers.
fn cover(
    isa: Isa,
    terms: StripTerms,
    biases: Option<&PanelLine>,
    sums: &mut ViewMut,
) -> Option<()> {
    let ([count, units], mut done) = (sums.shape(), 0);
    macro_rules! by_tiles {
        ($($height:expr),*) => {$(
            if count - done >= $height {
                done = dispatch!(isa, |s| {
                    let mut top = done;
                    while let Some(sums) = sums.part_mut([top, 0], [$height, units]) {
                        let input = skip(terms.input, top * terms.input_step);
                        tile::<_, { $height }>(s, StripTerms { input, ..terms }, biases, sums)?;
                        top += $height;
                    }
                    Some(top)
                })?;
            }
        )*};
    }
    by_tiles!(POSITIONS, 2, 1);
    (done == count).then_some(())
}

#[inline(always)]
#[allow(clippy::needless_range_loop, reason = "constant ranges unroll, so the sums are registers")]
fn tile<S: Simd, const HEIGHT: usize>(
    s: S,
    StripTerms { weights, runs, input, input_step }: StripTerms,
    biases: Option<&PanelLine>,
    mut output: ViewMut,
) -> Option<()> {
    let (mut sums, width) = ([[s.splat(0.0); VECTORS]; HEIGHT], VECTORS * S::LANES);
    if let Some(biases) = biases {
        for j in 0..VECTORS {
            for i in 0..HEIGHT {
                sums[i][j] = s.load(skip(biases, j * S::LANES));
            }
        }
    }
    for &Run { in_patch, in_input, len } in runs {
        let weights = View::new(weights.get(in_patch * width..)?, [len, width], [width, 1])?;
        let values = View::new(input.get(in_input..)?, [HEIGHT, len], [input_step, 1])?;
        for p in 0..len {
            let mut vectors = [s.splat(0.0); VECTORS];
            for j in 0..VECTORS {
                vectors[j] = s.load(skip(weights.row(p), j * S::LANES));
            }
            for i in 0..HEIGHT {
                let factor = s.splat(values.get(i, p));
                for j in 0..VECTORS {
                    sums[i][j] = s.mul_add(factor, vectors[j], sums[i][j]);
                }
            }
        }
    }
    if biases.is_some() && output.is_row_major() && output.shape() == [HEIGHT, width] {
        for i in 0..HEIGHT {
            for j in 0..VECTORS {
                s.store(sums[i][j], skip_mut(output.row_mut(i), j * S::LANES));
            }
        }
        return Some(());
    }
    // A loop over partial vectors would not unroll, and so keep the sums in memory throughout.
    let mut staged = [PanelLine::default(); HEIGHT];
    for i in 0..HEIGHT {
        for j in 0..VECTORS {
            s.store(sums[i][j], skip_mut(&mut staged[i], j * S::LANES));
        }
    }
    for (i, sums) in staged.iter().enumerate() {
        for (total, &sum) in output.row_mut(i).iter_mut().zip(sums) {
            *total = if biases.is_some() { sum } else { *total + sum };
        }
    }
    Some(())
}

#[cfg(test)]
mod tests {
    use super::{Isa, Patches, Values, convolve_row};
    use crate::runtime::graph::{Axis, Shape, Window};
    use std::vec;
    use std::vec::Vec;

    /// Whole numbers, so that every order of summing gives the same bits.
    fn numbers(len: usize) -> Vec<f32> {
        (0..len).map(|at| (at * at % 251 % 7) as f32 - 3.0).collect()
    }

    /// Some have more units or longer filters than a panel holds, or more lines than a tile takes.
    #[test]
    fn every_position_gets_the_sum_over_its_window() {
        let axis = |size, stride, before, after| Axis { size, stride, padding: [before, after] };
        for (shape, [down, across], units) in [
            ([9, 14, 1], [axis(3, 1, 1, 1), axis(3, 1, 1, 1)], 16),
            ([1, 40, 3], [axis(1, 1, 0, 0), axis(5, 2, 1, 4)], 5),
            ([17, 2, 2], [axis(4, 2, 3, 0), axis(5, 1, 2, 3)], 3),
            ([8, 7, 47], [axis(3, 1, 2, 1), axis(3, 2, 0, 1)], 37),
            ([12, 3, 1], [axis(11, 1, 3, 2), axis(1, 1, 0, 0)], 16),
            ([3, 3, 401], [axis(1, 1, 0, 0), axis(1, 1, 0, 0)], 33),
        ] {
            let (shape, window) = (Shape::from(shape), Window { height: down, width: across });
            let result = window.slide(shape, units).unwrap();
            let patches = Patches::new(shape, Some(window), result);
            let [input, weights, biases] = [shape.len(), units * patches.len(), units].map(numbers);
            let sum = |at: usize| {
                let (position, unit) = (at / units, at % units);
                let term = |(place, weight): (usize, &f32)| {
                    let (pixel, channel) = (place / shape.channels, place % shape.channels);
                    let line = position / result.width * down.stride + pixel / across.size;
                    let column = position % result.width * across.stride + pixel % across.size;
                    let line = line.checked_sub(down.padding[0]).filter(|&it| it < shape.height)?;
                    let column =
                        column.checked_sub(across.padding[0]).filter(|&it| it < shape.width)?;
                    Some(weight * input[(line * shape.width + column) * shape.channels + channel])
                };
                let filter = &weights[unit * patches.len()..][..patches.len()];
                biases[unit] + filter.iter().enumerate().filter_map(term).sum::<f32>()
            };
            let expected: Vec<f32> = (0..result.len()).map(sum).collect();
            let levels: Vec<_> = weights.iter().map(|&weight| (2.0 * weight) as i8 as u8).collect();
            for weights in [Values::Native(&weights), Values::Int8(&levels, 0.5)] {
                for isa in Isa::under_test() {
                    let mut output = vec![f32::NAN; result.len()];
                    let parameters = (weights, Values::Native(&biases));
                    convolve_row(isa, &patches, parameters, &input, &mut output).unwrap();
                    assert_eq!(output, expected, "{shape}");
                }
            }
        }
    }
}
