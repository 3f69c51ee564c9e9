//! Random changes to an image that leave its class as it is.

use crate::math::noise::NoiseStream;
use crate::math::real;
use crate::runtime::graph::Shape;
use core::f64::consts::FRAC_PI_2;

/// How far an image may be changed. Each amount is drawn uniformly up to its limit, either way.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Augmentation {
    /// In pixels, along each side. An image that is not turned or zoomed moves by whole pixels,
    /// which keeps it sharp.
    pub shift: f32,
    /// In radians.
    pub rotation: f32,
    /// As a share of the size.
    pub zoom: f32,
    /// Whether half of the images swap left and right.
    pub mirrors: bool,
}

impl Augmentation {
    pub(crate) const NONE: Self = Self { shift: 0.0, rotation: 0.0, zoom: 0.0, mirrors: false };

    /// Writes one draw. Beyond the image's edge its last pixels repeat, so any background will do.
    pub(crate) fn apply(
        &self,
        shape: Shape,
        from: &[f32],
        to: &mut [f32],
        noise: &mut NoiseStream,
    ) {
        let mut draw = |limit: f32| limit * (noise.word() as i32 as f32 / i32::MAX as f32);
        let (angle, size) = (f64::from(draw(self.rotation)), 1.0 + draw(self.zoom));
        let is_mirrored = draw(1.0) < 0.0 && self.mirrors;
        if self.rotation == 0.0 && self.zoom == 0.0 {
            let most = self.shift as u32;
            let shift = [(); 2]
                .map(|()| (noise.below(2 * u64::from(most) + 1) as i64 - i64::from(most)) as isize);
            return moved(shape, shift, is_mirrored, from, to);
        }
        let [cos, sin] = [angle, angle - FRAC_PI_2].map(|angle| real::cos(angle) as f32 * size);
        let sense = if is_mirrored { -1.0 } else { 1.0 };
        let map = [[cos, sense * sin, draw(self.shift)], [-sin, sense * cos, draw(self.shift)]];
        resampled(shape, map, from, to);
    }
}

/// Pixel (y, x) is read from (y + down, x + across), or from that pixel's mirror image.
fn moved(
    shape: Shape,
    [down, across]: [isize; 2],
    is_mirrored: bool,
    from: &[f32],
    to: &mut [f32],
) {
    let Shape { height, width, channels } = shape;
    let inside = |at: usize, by: isize, side: usize| at.saturating_add_signed(by).min(side - 1);
    for (y, line) in to.chunks_exact_mut(width * channels).enumerate() {
        let from = &from[inside(y, down, height) * line.len()..][..line.len()];
        for channel in 0..channels {
            for (x, value) in line[channel..].iter_mut().step_by(channels).enumerate() {
                let x = inside(x, across, width);
                *value = from[if is_mirrored { width - 1 - x } else { x } * channels + channel];
            }
        }
    }
}

/// Bilinear interpolation. With coordinates from the centre, pixel (y, x) is read from `map·(y, x, 1)`.
fn resampled(shape: Shape, map: [[f32; 3]; 2], from: &[f32], to: &mut [f32]) {
    /// Places are counted in this many parts of a pixel, as integers, which are quick to split.
    const PARTS: i64 = 1 << 16;
    let Shape { height, width, channels } = shape;
    let centre = [height, width].map(|side| (side - 1) as f32 / 2.0);
    let ends = [height, width].map(|side| (side as i64 - 1) * PARTS);
    let in_parts = |pixels: f32| (pixels * PARTS as f32) as i32 as i64;
    let steps = map.map(|row| in_parts(row[1]));
    for (y, line) in to.chunks_exact_mut(width * channels).enumerate() {
        let mut place = [0, 1].map(|axis| {
            let [by_y, by_x, shift] = map[axis];
            in_parts(centre[axis] + by_y * (y as f32 - centre[0]) - by_x * centre[1] + shift)
        });
        for pixel in line.chunks_exact_mut(channels) {
            let [y, x] = [place[0].clamp(0, ends[0]), place[1].clamp(0, ends[1])];
            let corner = ((y / PARTS) as usize * width + (x / PARTS) as usize) * channels;
            let below = if y < ends[0] { width * channels } else { 0 };
            let beside = if x < ends[1] { channels } else { 0 };
            let [down, across] = [y, x].map(|at| (at & (PARTS - 1)) as f32 / PARTS as f32);
            for (at, value) in (corner..).zip(pixel) {
                let along = |at: usize| from[at] + across * (from[at + beside] - from[at]);
                let top = along(at);
                *value = top + down * (along(at + below) - top);
            }
            place = [place[0] + steps[0], place[1] + steps[1]];
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::noise::{Purpose, Seed};
    use crate::math::simd::Isa;
    use alloc::vec::Vec;

    /// For each of many draws, the [y, x] that pixel (4, 8) of an image of 9 × 11 is read from.
    fn sources(augmentation: Augmentation) -> Vec<[f32; 2]> {
        let places = Vec::from_iter((0..99).flat_map(|at| [(at / 11) as f32, (at % 11) as f32]));
        let noise = &mut NoiseStream::new(Isa::scalar(), Seed::from(1), Purpose::Train, 0, 0);
        let mut image = places.clone();
        let draw = |_| {
            augmentation.apply([9, 11, 2].into(), &places, &mut image, noise);
            image.as_chunks().0[4 * 11 + 8]
        };
        (0..2000).map(draw).collect()
    }

    fn range(values: impl Iterator<Item = f32>) -> [f32; 2] {
        let widen = |[low, high]: [f32; 2], value: f32| [low.min(value), high.max(value)];
        values.fold([f32::MAX, f32::MIN], widen).map(|end| (end * 100.0).round() / 100.0)
    }

    #[test]
    fn each_change_reaches_its_limit_and_no_further() {
        let none = Augmentation::NONE;
        let ranges = |own| [0, 1].map(|axis| range(sources(own).iter().map(|at| at[axis])));
        assert_eq!(ranges(none), [[4.0, 4.0], [8.0, 8.0]]);
        // The image ends at column 10.
        assert_eq!(ranges(Augmentation { shift: 3.0, ..none }), [[1.0, 7.0], [5.0, 10.0]]);
        assert_eq!(ranges(Augmentation { mirrors: true, ..none }), [[4.0, 4.0], [2.0, 8.0]]);
        // The pixel is 3 to the right of the centre; 3·sin 0.3 = 0.89 and 3·cos 0.3 = 2.87.
        assert_eq!(ranges(Augmentation { zoom: 0.1, ..none }), [[4.0, 4.0], [7.7, 8.3]]);
        let turned = Augmentation { rotation: 0.3, ..none };
        assert_eq!(ranges(turned), [[3.11, 4.89], [7.87, 8.0]]);
        assert_eq!(ranges(Augmentation { mirrors: true, ..turned }), [[3.11, 4.89], [2.0, 8.0]]);
    }
}
