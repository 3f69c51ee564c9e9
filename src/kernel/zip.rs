//! One loop for every element-wise pass.

use super::BLOCK;
use crate::simd::{Simd, skip, skip_mut};

/// One value for each row of a block.
pub type Line = [f32; BLOCK];

/// Sets `outputs = f(inputs, outputs)`, element by element. `f` must be `#[inline(always)]`.
///
/// The slices have one length, except that a single [`Line`] repeats along the others. As an input
/// it is a value per row; as an output it sums over the features.
#[inline(always)]
pub fn zip<S: Simd, const I: usize, const O: usize>(
    s: S,
    inputs: [&[f32]; I],
    mut outputs: [&mut [f32]; O],
    f: impl Fn([S::F32; I], [S::F32; O]) -> [S::F32; O],
) {
    let lengths = inputs.iter().map(|input| input.len()).chain(outputs.iter().map(|out| out.len()));
    let len = lengths.max().unwrap_or(0);
    let (mut read, mut written) = ([s.splat(0.0); I], [s.splat(0.0); O]);
    // A scalar gains nothing from whole lines, and a device is spared a second copy of `f`.
    let lines = if S::LANES == 1 { 0 } else { len / BLOCK };
    for line in 0..lines {
        let mut from = [&[0.0; BLOCK]; I];
        for (from, input) in from.iter_mut().zip(inputs) {
            let whole = input.as_chunks().0;
            *from = whole.get(line).or(whole.first()).unwrap_or(from);
        }
        for lane in (0..BLOCK / S::LANES).map(|vector| vector * S::LANES) {
            for (vector, from) in read.iter_mut().zip(from) {
                *vector = s.load(skip(from, lane));
            }
            for (vector, output) in written.iter_mut().zip(&mut outputs) {
                if let Some(to) = cycle(output, line) {
                    *vector = s.load(skip(to, lane));
                }
            }
            for (vector, output) in f(read, written).into_iter().zip(&mut outputs) {
                if let Some(to) = cycle(output, line) {
                    s.store(vector, skip_mut(to, lane));
                }
            }
        }
    }
    for start in (lines * BLOCK / S::LANES..len.div_ceil(S::LANES)).map(|vector| vector * S::LANES)
    {
        let place = |own_len: usize| if own_len == len { start } else { start % BLOCK };
        for (vector, input) in read.iter_mut().zip(inputs) {
            *vector = s.load_partial(skip(input, place(input.len())));
        }
        for (vector, output) in written.iter_mut().zip(&outputs) {
            *vector = s.load_partial(skip(output, place(output.len())));
        }
        for (vector, output) in f(read, written).into_iter().zip(&mut outputs) {
            let start = place(output.len());
            s.store_partial(vector, skip_mut(output, start));
        }
    }
}

#[inline(always)]
fn cycle(values: &mut [f32], line: usize) -> Option<&mut Line> {
    let whole = values.as_chunks_mut().0;
    let line = if line < whole.len() { line } else { 0 };
    whole.get_mut(line)
}

/// `elementwise!(isa, |s| (x = xs, y = ys) -> (sum = sums) [sum + x * y])` is [`zip`] on the
/// instruction set `isa`, whose token is `s`. The brackets hold the outputs' new values.
macro_rules! elementwise {
    ($isa:expr, |$s:ident| ($($read:ident = $input:expr),*) -> ($($written:tt = $output:expr),+) $body:expr) => {
        $crate::simd::dispatch!($isa, |$s| $crate::kernel::zip(
            $s,
            [$(&$input[..]),*],
            [$(&mut $output[..]),+],
            #[inline(always)]
            |[$($read),*], [$($written),+]| $body
        ))
    };
}
pub(crate) use elementwise;
