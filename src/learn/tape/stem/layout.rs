//! Where a stem's layer finds its pixels and weights.

use crate::runtime::graph::{Node, Shape, Window};
use alloc::vec::Vec;
use core::ops::Range;

/// The pixels of a pooled tile, and so the positions that the forward kernel computes at once.
pub(super) const TILE: usize = 4;

/// An image lies `[line][column][channel]` inside its border of zeros. A filter lies as the part of
/// the image that it covers, with each of its lines padded to whole vectors.
pub(super) struct FilterLayout {
    pub lanes: usize,
    pub input: Shape,
    /// After any pooling.
    pub output: Shape,
    pub is_pooled: bool,
    window: Window,
    /// The values that a pixel of the image takes: its channels, and perhaps zeros.
    pixel: usize,
    /// The same for a pixel of the result, which is whole vectors.
    pub stride: usize,
    /// The values in a line of the image, with the border.
    pitch: usize,
    /// Where the patch of each position starts in the image, a tile at a time.
    pub origins: Vec<[u32; TILE]>,
    /// Where each vector of a filter lies from the start of a patch, in whole groups.
    pub pieces: Vec<usize>,
    /// How many vectors the backward kernels hold at once: [`LONG_GROUP`] or [`SHORT_GROUP`].
    pub group: usize,
}

/// Filters of 3×3 pixels have a multiple of 9 vectors, and those of 5×5 a multiple of 5.
pub(super) const LONG_GROUP: usize = 9;
pub(super) const SHORT_GROUP: usize = 5;

impl FilterLayout {
    /// For the convolution `node`, whose result is pooled to `output` or is `output`.
    pub(super) fn new(node: &Node, window: Window, output: Shape, lanes: usize) -> Self {
        let (input, is_pooled) = (node.input.shape, output != node.output.shape);
        let pixel = input.channels.next_multiple_of(if node.input.id == 0 { 1 } else { lanes });
        let pitch = (window.width.padding.iter().sum::<usize>() + input.width) * pixel;
        let origin = |line: usize, column: usize| {
            (line * window.height.stride * pitch + column * window.width.stride * pixel) as u32
        };
        let place = |position: usize| (position / output.width, position % output.width);
        let tiles = output.positions().div_ceil(if is_pooled { 1 } else { TILE });
        let tile = |tile: usize| {
            core::array::from_fn(|corner| {
                if is_pooled {
                    let (line, column) = place(tile);
                    return origin(2 * line + corner / 2, 2 * column + corner % 2);
                }
                // The last tile repeats the last position.
                let (line, column) = place((tile * TILE + corner).min(output.positions() - 1));
                origin(line, column)
            })
        };
        let vectors = |line| (0..window.width.size * pixel).step_by(lanes).map(move |at| line + at);
        let mut pieces: Vec<_> =
            (0..window.height.size).flat_map(|line| vectors(line * pitch)).collect();
        let padded = |group| pieces.len().next_multiple_of(group);
        let is_long = 4 * padded(LONG_GROUP) <= 5 * padded(SHORT_GROUP);
        let group = if is_long { LONG_GROUP } else { SHORT_GROUP };
        pieces.resize(padded(group), 0);
        let (stride, origins) = (output.channels.next_multiple_of(lanes), (0..tiles).map(tile));
        let origins = origins.collect();
        Self {
            lanes,
            input,
            output,
            is_pooled,
            window,
            pixel,
            stride,
            pitch,
            origins,
            pieces,
            group,
        }
    }

    /// With room for a vector that starts at the last value, and for whole pairs.
    pub(super) fn image_len(&self) -> usize {
        let lines = self.window.height.padding.iter().sum::<usize>() + self.input.height;
        (lines * self.pitch + self.lanes).next_multiple_of(2)
    }

    /// Where each line of the input lies in the image.
    pub(super) fn image_lines(&self) -> impl Iterator<Item = Range<usize>> + use<> {
        let (pitch, len) = (self.pitch, self.input.width * self.pixel);
        let first =
            self.window.height.padding[0] * pitch + self.window.width.padding[0] * self.pixel;
        (0..self.input.height).map(move |line| first + line * pitch..first + line * pitch + len)
    }

    /// How many values after its start the last patch starts, and one more.
    pub(super) fn reach(&self) -> usize {
        self.origins.last().map_or(0, |tile| tile[TILE - 1] as usize + 1)
    }

    pub(super) fn line_len(&self) -> usize {
        self.output.width * self.stride
    }

    pub(super) fn result_len(&self) -> usize {
        self.output.height * self.line_len()
    }

    pub(super) fn filter_len(&self) -> usize {
        self.pieces.len() * self.lanes
    }

    pub(super) fn fan_in(&self) -> usize {
        self.window.pixels() * self.input.channels
    }

    /// For each pixel of the window, where its channels start in a filter and in a patch.
    pub(super) fn window_pixels(&self) -> impl Iterator<Item = [usize; 2]> + use<> {
        let Self { pixel, pitch, .. } = *self;
        let columns = self.window.width.size;
        let line_len = (columns * pixel).next_multiple_of(self.lanes);
        (0..self.window.height.size).flat_map(move |line| {
            (0..columns).map(move |column| [line_len, pitch].map(|len| line * len + column * pixel))
        })
    }
}
