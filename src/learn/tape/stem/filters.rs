//! A layer's weights, in the forms that the stem's kernels read.

use super::kernels::{self, PANEL, Panels};
use super::layout::FilterLayout;
use crate::math::kernel::narrow::{self, MOST_TERMS, Narrow};
use crate::math::kernel::{BLOCK, Float};
use crate::math::simd::Isa;
use crate::math::tensor::Buffer;
use alloc::vec::Vec;

pub(super) struct PackedFilters {
    isa: Isa,
    /// `[unit][filter]`, with the layout's padding.
    pub by_unit: Buffer,
    /// The same as pairs of 16-bit integers, which count in `step`s. It is empty in full precision.
    pairs: Buffer,
    step: f32,
    /// For each element that the forward kernel multiplies, its place in a filter and in a patch.
    places: Vec<u32>,
    taps: Vec<u32>,
    panels: Buffer,
}

impl PackedFilters {
    /// With `may_pair`, the forward product is of 16-bit integers if that is faster.
    pub(super) fn new(isa: Isa, layout: &FilterLayout, may_pair: bool) -> Self {
        let is_paired = may_pair && narrow::is_fast(isa) && layout.fan_in() < MOST_TERMS;
        let (each, len) =
            (1 + usize::from(is_paired), layout.output.channels * layout.filter_len());
        let elements = |[place, tap]: [usize; 2]| {
            let channels = (0..layout.input.channels).step_by(each);
            channels.map(move |at| (((place + at) / each) as u32, ((tap + at) / each) as u32))
        };
        let (places, taps): (Vec<_>, Vec<_>) = layout.window_pixels().flat_map(elements).unzip();
        Self {
            isa,
            by_unit: Buffer::zeros(len),
            pairs: Buffer::zeros(if is_paired { len / 2 } else { 0 }),
            step: 0.0,
            panels: Buffer::zeros(layout.stride * taps.len()),
            places,
            taps,
        }
    }

    /// Takes `weights` as a network has them.
    pub(super) fn set(&mut self, layout: &FilterLayout, weights: &[f32]) {
        let (len, channels) = (layout.filter_len(), layout.input.channels);
        let filters = self.by_unit.chunks_exact_mut(len).zip(weights.chunks_exact(layout.fan_in()));
        for (filter, weights) in filters {
            for ([place, _], pixel) in layout.window_pixels().zip(weights.chunks_exact(channels)) {
                filter[place..place + channels].copy_from_slice(pixel);
            }
        }
        let mut filters = self.by_unit.chunks_exact(len);
        if !self.pairs.is_empty() {
            self.step = narrow::step(narrow::peak(self.isa, weights), layout.fan_in());
            narrow::pair_across(self.isa, &self.by_unit, len, self.step, &mut self.pairs);
            filters = self.pairs.chunks_exact(len / 2);
        }
        for panel in self.panels.chunks_mut(PANEL * layout.lanes * self.taps.len()) {
            let width = panel.len() / self.taps.len();
            for (unit, filter) in (0..width).zip(&mut filters) {
                for (line, &place) in panel.chunks_exact_mut(width).zip(&self.places) {
                    line[unit] = filter[place as usize];
                }
            }
        }
    }

    /// [`kernels::forward`]. `scratch` has half the image's length or more.
    pub(super) fn apply(
        &self,
        layout: &FilterLayout,
        image: &[f32],
        results: [&mut [f32]; 2],
        scratch: &mut [f32],
    ) {
        let Self { isa, ref taps, panels: ref weights, .. } = *self;
        if self.pairs.is_empty() {
            let panels = Panels { element: Float, shift: 0, taps, weights };
            return kernels::forward(isa, layout, panels, image, results);
        }
        let step = narrow::step(narrow::peak(isa, image), layout.fan_in());
        narrow::pair_across(isa, image, image.len(), step, scratch);
        let element = Narrow { steps: &[step * self.step; BLOCK] };
        kernels::forward(
            isa,
            layout,
            Panels { element, shift: 1, taps, weights },
            scratch,
            results,
        );
    }
}

/// The reverse of [`PackedFilters::set`], for a gradient that is laid out by unit.
pub(super) fn unpack(layout: &FilterLayout, by_unit: &[f32], weights: &mut [f32]) {
    let (filters, channels) = (by_unit.chunks_exact(layout.filter_len()), layout.input.channels);
    for (filter, weights) in filters.zip(weights.chunks_exact_mut(layout.fan_in())) {
        for ([place, _], pixel) in layout.window_pixels().zip(weights.chunks_exact_mut(channels)) {
            pixel.copy_from_slice(&filter[place..place + channels]);
        }
    }
}
