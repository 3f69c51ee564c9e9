//! One loop for every element-wise pass.

use super::BLOCK;
use crate::math::platform::{HAS_BLOCKS, wrong_shape};
use crate::math::simd::{Simd, skip, skip_mut};

/// One value for each row of a block.
pub type Line = [f32; BLOCK];

/// Sets `outputs = f(inputs, outputs)`, element by element. `f` must be `#[inline(always)]`.
///
/// The slices have one length, except that a single [`Line`] repeats along the others. As an input
/// it is a value per row; as an output it sums over the features.
#[inline(always)]
#[allow(clippy::needless_range_loop, reason = "adapters, inlined into every pass, slow the build")]
pub fn zip<S: Simd, const I: usize, const O: usize>(
    s: S,
    inputs: [&[f32]; I],
    outputs: [&mut [f32]; O],
    f: impl Fn([S::F32; I], [S::F32; O]) -> [S::F32; O],
) {
    let (mut read, mut written) = ([s.splat(0.0); I], [s.splat(0.0); O]);
    let mut len = 0;
    for i in 0..I {
        len = len.max(inputs[i].len());
    }
    for o in 0..O {
        len = len.max(outputs[o].len());
    }
    let mut fits = true;
    for i in 0..I {
        fits &= inputs[i].len() == len || inputs[i].len() == BLOCK;
    }
    for o in 0..O {
        fits &= outputs[o].len() == len || outputs[o].len() == BLOCK;
    }
    if !fits {
        return wrong_shape(outputs[0]);
    }
    // A scalar gains nothing from whole lines, and a device is spared a second copy of `f`.
    let lines = if S::LANES == 1 { 0 } else { len / BLOCK };
    for line in 0..lines {
        let mut from = [&[0.0; BLOCK]; I];
        for i in 0..I {
            let whole = inputs[i].as_chunks().0;
            let Some(values) = whole.get(if line < whole.len() { line } else { 0 }) else { return };
            from[i] = values;
        }
        for vector in 0..BLOCK / S::LANES {
            let lane = vector * S::LANES;
            for i in 0..I {
                read[i] = s.load(skip(from[i], lane));
            }
            for o in 0..O {
                let Some(values) = cycle(outputs[o], line) else { return };
                written[o] = s.load(skip(values, lane));
            }
            written = f(read, written);
            for o in 0..O {
                let Some(values) = cycle(outputs[o], line) else { return };
                s.store(written[o], skip_mut(values, lane));
            }
        }
    }
    let mut start = lines * BLOCK;
    while start < len {
        for i in 0..I {
            read[i] = s.load_partial(skip(inputs[i], place(inputs[i], start)));
        }
        for o in 0..O {
            written[o] = s.load_partial(skip(outputs[o], place(outputs[o], start)));
        }
        written = f(read, written);
        for o in 0..O {
            let start = place(outputs[o], start);
            s.store_partial(written[o], skip_mut(outputs[o], start));
        }
        start += S::LANES;
    }
}

#[inline(always)]
fn cycle(values: &mut [f32], line: usize) -> Option<&mut Line> {
    let whole = values.as_chunks_mut().0;
    let line = if line < whole.len() { line } else { 0 };
    whole.get_mut(line)
}

#[inline(always)]
fn place(values: &[f32], start: usize) -> usize {
    // Without blocks nothing repeats.
    if !HAS_BLOCKS || start < values.len() { start } else { start % BLOCK }
}

/// `elementwise!(isa, |s| (x = xs, y = ys) -> (sum = sums) [sum + x * y])` is [`zip`] on the
/// instruction set `isa`, whose token is `s`. The brackets hold the outputs' new values.
macro_rules! elementwise {
    ($isa:expr, |$s:ident| ($($read:ident = $input:expr),*) -> ($($written:tt = $output:expr),+) $body:expr) => {
        $crate::math::simd::dispatch!($isa, |$s| $crate::math::kernel::zip(
            $s,
            [$(&$input[..]),*],
            [$(&mut $output[..]),+],
            #[inline(always)]
            |[$($read),*], [$($written),+]| $body
        ))
    };
}
pub(crate) use elementwise;
