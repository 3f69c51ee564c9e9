//! The 0-1 error, averaged over the last layer's weights. Certificates rest on this being unbiased.

use super::aggregate::{normal_pdf, standardised};
use super::head::{HeadGradients, HeadSums};
use crate::math::kernel::math::normal_cdf;
use crate::math::kernel::{BLOCK, Line};
use crate::math::simd::{Isa, Simd, dispatch};

/// For each row, a number in `[0, 1]` whose mean over `normals` is the chance of a wrong class.
///
/// One output needs no normals: the error is `Φ(−y·M/s)`. With more, the right class's output is
/// drawn and the others are integrated out: `1 − ∏ Φ((M_y + s_y·ε − M_k)/s_k)`.
pub(crate) fn expected_error(
    isa: Isa,
    outputs: HeadSums,
    classes: &Line,
    normals: &Line,
    mut gradients: Option<&mut HeadGradients>,
) -> Line {
    let mut errors = [0.0; BLOCK];
    dispatch!(isa, |s| for row in (0..BLOCK).step_by(crate::math::simd::lanes(s)) {
        let (class, normal, gradients) =
            (s.load(&classes[row..]), s.load(&normals[row..]), gradients.as_deref_mut());
        let error = if outputs.mean.len() == BLOCK {
            of_sign(s, outputs, row, class, gradients)
        } else {
            of_largest(s, outputs, row, [class, normal], gradients)
        };
        s.store(error, &mut errors[row..]);
    });
    errors
}

#[inline(always)]
fn of_sign<S: Simd>(
    s: S,
    outputs: HeadSums,
    row: usize,
    class: S::F32,
    gradients: Option<&mut HeadGradients>,
) -> S::F32 {
    let deviation = s.load_partial(outputs.deviation.get(row..).unwrap_or_default());
    let (z, inverse) = standardised(s, s.load(&outputs.mean[row..]), deviation);
    let against = s.splat(1.0) - s.splat(2.0) * class;
    if let Some(gradients) = gradients {
        let derivative = against * normal_pdf(s, z) * inverse;
        s.store(derivative, &mut gradients.mean[row..]);
        s.store(-z * derivative, &mut gradients.deviation[row..]);
    }
    normal_cdf(s, against * z)
}

#[inline(always)]
fn of_largest<S: Simd>(
    s: S,
    outputs: HeadSums,
    row: usize,
    [class, normal]: [S::F32; 2],
    mut gradients: Option<&mut HeadGradients>,
) -> S::F32 {
    let (zero, one) = (s.splat(0.0), s.splat(1.0));
    let mut right = zero;
    for (k, (mean, deviation)) in outputs.lines().enumerate() {
        let drawn = s.mul_add(s.load(&deviation[row..]), normal, s.load(&mean[row..]));
        right = s.select(is_class(s, class, k), drawn, right);
    }
    let (mut error, mut total_hazard) = (zero, zero);
    for (k, (mean, deviation)) in outputs.lines().enumerate() {
        let (lead, deviation) = (s.load(&mean[row..]) - right, s.load(&deviation[row..]));
        // An exact tie goes to the earlier class.
        let is_earlier = s.lt(s.splat(k as f32), class);
        let (z, inverse) = standardised(s, s.select(is_earlier, -lead, lead), deviation);
        let z = s.select(is_earlier, -z, z);
        let wins = s.select(is_class(s, class, k), zero, normal_cdf(s, z));
        // Unlike a product of factors near 1, this keeps a small error's relative accuracy.
        error = s.mul_add(wins, one - error, error);
        if let Some(gradients) = &mut gradients {
            let hazard = normal_pdf(s, z) * inverse / normal_cdf(s, -z);
            let hazard = s.select(is_class(s, class, k), zero, hazard);
            total_hazard = total_hazard + hazard;
            s.store(hazard, &mut gradients.mean[k * BLOCK + row..]);
            s.store(-z * hazard, &mut gradients.deviation[k * BLOCK + row..]);
        }
    }
    if let Some(gradients) = gradients {
        for (lines, own) in [
            (&mut gradients.mean, -total_hazard),
            (&mut gradients.deviation, -total_hazard * normal),
        ] {
            for (k, line) in lines.chunks_exact_mut(BLOCK).enumerate() {
                let derivative = s.select(is_class(s, class, k), own, s.load(&line[row..]));
                s.store(derivative * (one - error), &mut line[row..]);
            }
        }
    }
    s.min(one, error)
}

#[inline(always)]
pub(super) fn is_class<S: Simd>(s: S, class: S::F32, k: usize) -> S::Mask {
    s.lt(s.abs(class - s.splat(k as f32)), s.splat(0.5))
}
