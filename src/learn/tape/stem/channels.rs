//! What follows a layer's pooled sums, channel by channel: batch normalisation, the bias and the
//! activation.
//!
//! A unit's value is `max(floor, scale·sum + shift)`. Normalisation (Ioffe and Szegedy, 2015) takes
//! its statistics from one block of rows, so that no thread waits for another. It learns no scale,
//! and its shift is the layer's bias, so it has no weights of its own.

use super::layout::FilterLayout;
use crate::math::kernel::elementwise;
use crate::math::real;
use crate::math::simd::{Isa, Simd};
use crate::math::tensor::Buffer;
use alloc::vec;
use alloc::vec::Vec;

/// The mean and the variance of a channel's sums.
#[derive(Clone, Copy, Default)]
pub(super) struct ChannelMoments {
    pub mean: f64,
    pub variance: f64,
}

impl ChannelMoments {
    /// What gives the sums unit variance. Rounding is not blown up, whatever the images' units.
    pub(super) fn scale(self) -> f64 {
        let variance = self.variance + 1e-6 * self.mean * self.mean;
        if variance < 1e-24 { 1.0 } else { 1.0 / real::sqrt(variance) }
    }
}

/// Its buffers repeat each channel's number along a line of the result, so that every pass is
/// element-wise.
pub(super) struct Channels {
    isa: Isa,
    stride: usize,
    /// 0 for a ReLU, and −∞ for no activation.
    floor: f32,
    pub moments: Vec<ChannelMoments>,
    /// How many sums of each channel the moments are of; 0 without normalisation.
    count: f64,
    mean: Buffer,
    scale: Buffer,
    shift: Buffer,
    /// Sums of the gradient, and of the gradient times the centred sum.
    totals: [Buffer; 2],
}

impl Channels {
    pub(super) fn new(isa: Isa, layout: &FilterLayout, is_rectified: bool) -> Self {
        let line = || Buffer::zeros(layout.line_len());
        Self {
            isa,
            stride: layout.stride,
            floor: if is_rectified { 0.0 } else { f32::NEG_INFINITY },
            moments: vec![ChannelMoments::default(); layout.stride],
            count: 0.0,
            mean: line(),
            scale: line(),
            shift: line(),
            totals: [line(), line()],
        }
    }

    /// Sets the scales and shifts for a block, and normalises by its `sums` if they are given.
    pub(super) fn set(&mut self, biases: &[f32], sums: Option<&[f32]>) {
        self.count = sums.map_or(0.0, |sums| (sums.len() / self.stride) as f64);
        sums.into_iter().for_each(|sums| self.measure(sums));
        for (channel, moments) in self.moments.iter().enumerate() {
            let (scale, bias) = (moments.scale(), biases.get(channel).copied().unwrap_or(0.0));
            repeat(&mut self.scale[channel..], self.stride, scale);
            repeat(&mut self.shift[channel..], self.stride, f64::from(bias) - scale * moments.mean);
        }
        self.clear();
    }

    /// Forgets the gradient that was received.
    pub(super) fn clear(&mut self) {
        self.totals.iter_mut().for_each(|totals| totals.fill(0.0));
    }

    fn measure(&mut self, sums: &[f32]) {
        self.clear();
        let Self { isa, stride, count, totals: [first, second], mean, moments, .. } = self;
        // Sums about a rough mean keep the digits that a sum of squares would lose.
        let lines = sums.chunks_exact(mean.len());
        for (channel, &rough) in sums[..*stride].iter().enumerate() {
            repeat(&mut mean[channel..], *stride, rough.into());
        }
        for line in lines {
            elementwise!(*isa, |s| (sum = line, rough = mean) -> (first = first, second = second) [
                first + (sum - rough), s.mul_add(sum - rough, sum - rough, second)
            ]);
        }
        for (channel, moments) in moments.iter_mut().enumerate() {
            let [offset, square] =
                [&*first, &*second].map(|own| total(&own[channel..], *stride) / *count);
            let variance = (square - offset * offset).max(0.0);
            *moments = ChannelMoments { mean: f64::from(mean[channel]) + offset, variance };
            repeat(&mut mean[channel..], *stride, moments.mean);
        }
    }

    /// The values of one line. The product keeps an overflow from being rectified away.
    pub(super) fn activate(&self, sums: &[f32], values: &mut [f32]) {
        elementwise!(self.isa, |s| (sum = sums, scale = self.scale, shift = self.shift) -> (_ = values) [
            s.mul_add(sum, s.splat(0.0), s.max(s.splat(self.floor), s.mul_add(sum, scale, shift)))
        ]);
    }

    /// Takes the gradient at one line's values back through the activation, into `gradient`.
    pub(super) fn receive(&mut self, sums: &[f32], at_values: &[f32], gradient: &mut [f32]) {
        let Self { isa, floor, mean, scale, shift, totals: [first, second], .. } = self;
        elementwise!(*isa, |s| (sum = sums, d = at_values, mean = mean, scale = scale, shift = shift)
            -> (_ = gradient, first = first, second = second) {
            let d = s.select(s.lt(s.splat(*floor), s.mul_add(sum, scale, shift)), d, s.splat(0.0));
            [d, first + d, s.mul_add(d, sum - mean, second)]
        });
    }

    /// Once every line is received, writes the gradient in the biases, and prepares
    /// [`pull_back`](Self::pull_back).
    pub(super) fn conclude(&mut self, biases: &mut [f32]) {
        let Self { stride, count, totals: [first, second], .. } = self;
        for (channel, moments) in self.moments.iter().enumerate() {
            let [plain, centred] = [&*first, &*second].map(|own| total(&own[channel..], *stride));
            biases.get_mut(channel).into_iter().for_each(|bias| *bias = plain as f32);
            let scale = moments.scale();
            repeat(&mut first[channel..], *stride, plain / *count);
            repeat(&mut second[channel..], *stride, centred * scale * scale / *count);
        }
    }

    /// Turns a row's received gradient into that at its `sums`.
    pub(super) fn pull_back(&self, sums: &[f32], gradient: &mut [f32]) {
        if self.count == 0.0 {
            return;
        }
        let Self { isa, mean, scale, totals: [first, second], .. } = self;
        for (sums, gradient) in sums.chunks(mean.len()).zip(gradient.chunks_mut(mean.len())) {
            elementwise!(*isa, |s| (sum = sums, mean = mean, scale = scale, first = first, second = second)
                -> (d = gradient) [scale * s.mul_add(mean - sum, second, d - first)]);
        }
    }
}

fn repeat(line: &mut [f32], stride: usize, value: f64) {
    line.iter_mut().step_by(stride).for_each(|own| *own = value as f32);
}

fn total(line: &[f32], stride: usize) -> f64 {
    line.iter().step_by(stride).map(|&own| f64::from(own)).sum()
}
