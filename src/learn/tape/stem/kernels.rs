//! The three products of a convolution, on one image, with channels along the vectors.
//!
//! Pooling keeps one position in four for each channel, and only that one has a gradient. So the
//! backward kernels go through the kept positions alone, which is a quarter of the work.

#![allow(clippy::needless_range_loop, reason = "constant ranges unroll, so the sums are registers")]

use super::layout::{FilterLayout, LONG_GROUP, SHORT_GROUP, TILE};
use crate::math::kernel::Element;
use crate::math::simd::{Isa, Simd, dispatch, vector_starts};
use alloc::vec::Vec;

/// The vectors of units that the forward kernel computes at once.
pub(super) const PANEL: usize = 2;

/// Filters for the forward kernel, whose elements hold `1 << shift` weights each.
#[derive(Clone, Copy)]
pub(super) struct Panels<'a, E> {
    pub element: E,
    pub shift: u32,
    /// Where each element of a filter lies from the start of a patch.
    pub taps: &'a [u32],
    /// `[panel][tap][unit]`. The last panel may have one vector.
    pub weights: &'a [f32],
}

/// Writes the largest sum of each tile, or every sum. `sources` gets the start of each one's patch,
/// as the bits of an integer.
pub(super) fn forward<E: Element>(
    isa: Isa,
    layout: &FilterLayout,
    panels: Panels<E>,
    image: &[f32],
    [sums, sources]: [&mut [f32]; 2],
) {
    let (width, taps) = (PANEL * layout.lanes, panels.taps.len());
    for (index, weights) in panels.weights[..layout.stride * taps].chunks(width * taps).enumerate()
    {
        let (panel, left) = (Panels { weights, ..panels }, index * width);
        let results = [&mut sums[left..], &mut sources[left..]];
        if weights.len() == width * taps {
            dispatch!(isa, |s| forward_panel::<_, E, PANEL>(s, layout, panel, image, results));
        } else {
            dispatch!(isa, |s| forward_panel::<_, E, 1>(s, layout, panel, image, results));
        }
    }
}

#[inline(always)]
fn forward_panel<S: Simd, E: Element, const VECTORS: usize>(
    s: S,
    layout: &FilterLayout,
    Panels { element, shift, taps, weights }: Panels<E>,
    image: &[f32],
    [sums, sources]: [&mut [f32]; 2],
) {
    if const { !(E::SUMS_FLOATS || S::HAS_PAIRS) } {
        return;
    }
    let (span, width) = (taps.last().map_or(0, |&last| last as usize + 1), VECTORS * S::LANES);
    for (tile, origins) in layout.origins.iter().enumerate() {
        let mut patches = [&image[..span]; TILE];
        for i in 0..TILE {
            patches[i] = &image[(origins[i] >> shift) as usize..][..span];
        }
        let mut held = [[s.splat(0.0); VECTORS]; TILE];
        // An adapter such as `zip` would stay a call in the tests' build.
        let mut rest = weights;
        for &tap in taps {
            let Some((weights, next)) = rest.split_at_checked(width) else { break };
            rest = next;
            for i in 0..TILE {
                let value = s.splat(patches[i][tap as usize]);
                for j in 0..VECTORS {
                    let weights = s.load(&weights[j * S::LANES..]);
                    held[i][j] = E::multiply_add(s, value, weights, held[i][j]);
                }
            }
        }
        let mut from = [[s.splat(0.0); VECTORS]; TILE];
        for i in 0..TILE {
            for j in 0..VECTORS {
                held[i][j] = element.finish(s, held[i][j], 0);
                from[i][j] = s.with_bits(s.splat_int(origins[i]));
            }
        }
        if layout.is_pooled {
            for j in 0..VECTORS {
                for i in 1..TILE {
                    from[0][j] = s.select(s.lt(held[0][j], held[i][j]), from[i][j], from[0][j]);
                    held[0][j] = s.max(held[i][j], held[0][j]);
                }
            }
            store(s, held[0], &mut sums[tile * layout.stride..]);
            store(s, from[0], &mut sources[tile * layout.stride..]);
            continue;
        }
        for i in 0..TILE {
            let at = (tile * TILE + i).min(layout.output.positions() - 1) * layout.stride;
            store(s, held[i], &mut sums[at..]);
            store(s, from[i], &mut sources[at..]);
        }
    }
}

#[inline(always)]
fn store<S: Simd, const VECTORS: usize>(s: S, vectors: [S::F32; VECTORS], to: &mut [f32]) {
    let to = &mut to[..VECTORS * S::LANES];
    for j in 0..VECTORS {
        s.store(vectors[j], &mut to[j * S::LANES..]);
    }
}

/// The gradient at the results of [`forward`], and their sources.
#[derive(Clone, Copy)]
pub(super) struct Routed<'a> {
    pub gradient: &'a [f32],
    pub sources: &'a [f32],
}

/// Adds the gradient in the filters to `sums`. What it leaves in their padding means nothing.
pub(super) fn add_filter_gradient(
    isa: Isa,
    layout: &FilterLayout,
    routed: Routed,
    image: &[f32],
    sums: &mut [f32],
) {
    match layout.group {
        LONG_GROUP => dispatch!(isa, |s| by_unit::<_, LONG_GROUP>(s, layout, routed, image, sums)),
        _ => dispatch!(isa, |s| by_unit::<_, SHORT_GROUP>(s, layout, routed, image, sums)),
    }
}

#[inline(always)]
fn by_unit<S: Simd, const GROUP: usize>(
    s: S,
    layout: &FilterLayout,
    Routed { gradient, sources }: Routed,
    image: &[f32],
    sums: &mut [f32],
) {
    let (len, sources) = (layout.reach() - 1 + S::LANES, &sources[..gradient.len()]);
    for (group, pieces) in layout.pieces.as_chunks::<GROUP>().0.iter().enumerate() {
        let mut shifted = [&image[..len]; GROUP];
        for j in 0..GROUP {
            shifted[j] = &image[pieces[j]..][..len];
        }
        for (unit, filter) in sums.chunks_exact_mut(layout.filter_len()).enumerate() {
            let sums = &mut filter[group * GROUP * S::LANES..][..GROUP * S::LANES];
            let mut held = [s.splat(0.0); GROUP];
            for j in 0..GROUP {
                held[j] = s.load(&sums[j * S::LANES..]);
            }
            let mut at = unit;
            while at < gradient.len() {
                let (factor, origin) = (s.splat(gradient[at]), sources[at].to_bits() as usize);
                for j in 0..GROUP {
                    let values = s.load(&shifted[j][origin..origin + S::LANES]);
                    held[j] = s.mul_add(factor, values, held[j]);
                }
                at = at.wrapping_add(layout.stride);
            }
            store(s, held, sums);
        }
    }
}

/// A patch, and which of up to 64 units have a gradient there.
#[derive(Clone, Copy)]
pub(super) struct PatchUnits {
    origin: u32,
    /// Where the results of its position start.
    position: u32,
    first_unit: u32,
    units: u64,
}

/// Adds the gradient in the image to `sums`. `patches` is scratch.
pub(super) fn add_image_gradient(
    isa: Isa,
    layout: &FilterLayout,
    (routed, filters): (Routed, &[f32]),
    patches: &mut Vec<PatchUnits>,
    sums: &mut [f32],
) {
    dispatch!(isa, |s| list_patches(s, layout, routed, patches));
    let factors = [routed.gradient, filters];
    match layout.group {
        LONG_GROUP => {
            dispatch!(isa, |s| by_patch::<_, LONG_GROUP>(s, layout, patches, factors, sums))
        }
        _ => dispatch!(isa, |s| by_patch::<_, SHORT_GROUP>(s, layout, patches, factors, sums)),
    }
}

#[inline(always)]
fn list_patches<S: Simd>(s: S, layout: &FilterLayout, routed: Routed, list: &mut Vec<PatchUnits>) {
    list.clear();
    let corners = if layout.is_pooled { TILE } else { 1 };
    let origins = layout.origins.as_flattened().chunks_exact(corners);
    for (position, origins) in (0..routed.gradient.len()).step_by(layout.stride).zip(origins) {
        for first_unit in (0..layout.stride).step_by(u64::BITS as usize) {
            let len = (layout.stride - first_unit).min(u64::BITS as usize);
            let [gradient, sources] =
                [routed.gradient, routed.sources].map(|all| &all[position + first_unit..][..len]);
            let (zero, mut idle) = (s.splat(0.0), 0);
            for at in vector_starts::<S>(len) {
                idle |= u64::from(s.mask_bits(s.le(s.abs(s.load(&gradient[at..])), zero))) << at;
            }
            for &origin in origins {
                let mut units = 0;
                for at in vector_starts::<S>(len) {
                    let difference = s.xor(s.bits(s.load(&sources[at..])), s.splat_int(origin));
                    units |= u64::from(s.mask_bits(s.le(s.to_float(difference), zero))) << at;
                }
                let [position, first_unit] = [position as u32, first_unit as u32];
                list.push(PatchUnits { origin, position, first_unit, units: units & !idle });
            }
        }
    }
}

#[inline(always)]
fn by_patch<S: Simd, const GROUP: usize>(
    s: S,
    layout: &FilterLayout,
    patches: &[PatchUnits],
    [gradient, filters]: [&[f32]; 2],
    sums: &mut [f32],
) {
    let filter_len = layout.filter_len();
    for (group, pieces) in layout.pieces.as_chunks::<GROUP>().0.iter().enumerate() {
        let filters = &filters[group * GROUP * S::LANES..];
        for &PatchUnits { origin, position, first_unit, mut units } in patches {
            let (gradient, mut held) = (&gradient[position as usize..], [s.splat(0.0); GROUP]);
            while units != 0 {
                let unit = (first_unit | units.trailing_zeros()) as usize;
                units &= units - 1;
                let factor = s.splat(gradient[unit]);
                let weights = &filters[unit.wrapping_mul(filter_len)..][..GROUP * S::LANES];
                for j in 0..GROUP {
                    held[j] = s.mul_add(factor, s.load(&weights[j * S::LANES..]), held[j]);
                }
            }
            let patch = &mut sums[origin as usize..];
            for j in 0..GROUP {
                let sums = &mut patch[pieces[j]..][..S::LANES];
                s.store(s.load(sums) + held[j], sums);
            }
        }
    }
}
