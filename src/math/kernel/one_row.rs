//! The product of a stored matrix and one row.

use crate::math::platform::wrong_shape;
use crate::math::simd::{Isa, MAX_LANES, Simd, dispatch, skip, vector_starts};

/// So many units share each load of the row, and hide the latency of each other's additions.
const UNITS: usize = 4;

/// How a weight is stored: a float, its little-endian bytes, or a signed byte.
pub trait StoredWeight: Copy + Default {
    fn load<S: Simd>(s: S, from: &[Self]) -> S::F32;
}

macro_rules! stored {
    ($($type:ty: $load:ident),*) => {$(
        impl StoredWeight for $type {
            #[inline(always)]
            fn load<S: Simd>(s: S, from: &[Self]) -> S::F32 {
                s.$load(from)
            }
        }
    )*};
}
stored!(f32: load, [u8; 4]: load_le, u8: load_i8);

/// Sets each output to `Σ w·a` over its line of the finite `weights`, or to `Σ w²·a` if `square`.
#[inline(never)]
pub fn multiply_row<T: StoredWeight>(
    isa: Isa,
    weights: &[T],
    square: bool,
    row: &[f32],
    outputs: &mut [f32],
) {
    if weights.len() != outputs.len() * row.len() {
        return wrong_shape(outputs);
    }
    dispatch!(isa, |s| for (group, outputs) in outputs.chunks_mut(UNITS).enumerate() {
        // A short last group repeats its last unit.
        let (first, last) = (group * UNITS, outputs.len() - 1);
        let line = |unit: usize| skip(weights, (first + unit.min(last)) * row.len());
        let lines = [line(0), line(1), line(2), line(3)];
        let sums = if square {
            dots::<_, _, true>(s, lines, row)
        } else {
            dots::<_, _, false>(s, lines, row)
        };
        for (output, sum) in outputs.iter_mut().zip(sums) {
            *output = s.sum(sum);
        }
    })
}

#[inline(always)]
fn dots<S: Simd, T: StoredWeight, const SQUARE: bool>(
    s: S,
    lines: [&[T]; UNITS],
    row: &[f32],
) -> [S::F32; UNITS] {
    let (mut sums, whole) = ([s.splat(0.0); UNITS], row.len() - row.len() % S::LANES);
    // Written out, so that the sums stay in registers when the build optimises for size.
    macro_rules! add {
        ($a:expr, $lines:expr, |$line:ident| $load:expr) => {
            add!($a, $lines, |$line| $load, 0 1 2 3)
        };
        ($a:expr, $lines:expr, |$line:ident| $load:expr, $($unit:literal)*) => {{
            let a = $a;
            $(let $line = $lines[$unit];
            let w = $load;
            sums[$unit] = s.mul_add(if SQUARE { w * w } else { w }, a, sums[$unit]);)*
        }};
    }
    // With one length for all, the loop checks no bounds.
    let [a, b, c, d] = lines;
    let (Some(a), Some(b), Some(c), Some(d), Some(head)) =
        (a.get(..whole), b.get(..whole), c.get(..whole), d.get(..whole), row.get(..whole))
    else {
        return sums;
    };
    for start in vector_starts::<S>(whole) {
        add!(s.load(skip(head, start)), [a, b, c, d], |line| T::load(s, skip(line, start)));
    }
    if whole < row.len() {
        // What a line reads of the next one meets the zeros that pad the row.
        add!(s.load_partial(skip(row, whole)), lines, |line| load_padded(s, skip(line, whole)));
    }
    sums
}

#[inline(always)]
fn load_padded<S: Simd, T: StoredWeight>(s: S, from: &[T]) -> S::F32 {
    if from.len() >= S::LANES {
        return T::load(s, from);
    }
    let mut padded = [T::default(); MAX_LANES];
    padded.iter_mut().zip(from).for_each(|(to, from)| *to = *from);
    T::load(s, &padded)
}
