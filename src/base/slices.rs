//! Cutting slices without a path to a panic, which a device must not link.
//!
//! Every size comes from a model that has been checked, so none of these falls short.

/// The `len` values from `start` on.
#[cfg_attr(feature = "alloc", inline(always))]
#[cfg_attr(not(feature = "alloc"), inline(never))]
pub(crate) fn part(values: &[f32], start: usize, len: usize) -> &[f32] {
    debug_assert!(start + len <= values.len());
    values.get(start..start + len).unwrap_or_default()
}

#[inline(always)]
pub(crate) fn part_mut(values: &mut [f32], start: usize, len: usize) -> &mut [f32] {
    debug_assert!(start + len <= values.len());
    values.get_mut(start..start + len).unwrap_or_default()
}

/// Cuts the first `len` values off `values`.
#[cfg_attr(feature = "alloc", inline(always))]
#[cfg_attr(not(feature = "alloc"), inline(never))]
pub(crate) fn take<'a>(values: &mut &'a mut [f32], len: usize) -> &'a mut [f32] {
    debug_assert!(len <= values.len());
    let (taken, rest) = core::mem::take(values).split_at_mut_checked(len).unwrap_or_default();
    *values = rest;
    taken
}

/// Consecutive pieces of `len` values. Unlike `chunks_exact`, it divides by nothing.
#[inline(always)]
pub(crate) fn pieces(mut values: &[f32], len: usize) -> impl Iterator<Item = &[f32]> {
    core::iter::from_fn(move || values.split_off(..len.max(1)))
}

#[inline(always)]
pub(crate) fn pieces_mut(mut values: &mut [f32], len: usize) -> impl Iterator<Item = &mut [f32]> {
    core::iter::from_fn(move || values.split_off_mut(..len.max(1)))
}

#[inline(always)]
pub(crate) fn copy(from: &[f32], to: &mut [f32]) {
    to.iter_mut().zip(from).for_each(|(to, from)| *to = *from);
}

/// Brings bytes into cache. Touching scattered rows before any is used lets their waits overlap.
#[cfg(feature = "alloc")]
pub(crate) fn touch(bytes: &[u8]) {
    const CACHE_LINE: usize = 64;
    core::hint::black_box(bytes.iter().step_by(CACHE_LINE).fold(0, |all, byte| all ^ byte));
}
