//! Shapes of values, and the patches that a sliding window reads.

use core::ops::Range;

/// The extent of an image, channel varying fastest. A vector is one pixel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Shape {
    pub height: usize,
    pub width: usize,
    pub channels: usize,
}

impl Shape {
    pub(crate) fn flat(len: usize) -> Self {
        Self { height: 1, width: 1, channels: len }
    }

    pub(crate) fn positions(&self) -> usize {
        self.height.wrapping_mul(self.width)
    }

    /// For a shape that [`Node::new`](crate::runtime::graph::Node::new) has accepted.
    pub(crate) fn len(&self) -> usize {
        self.positions().wrapping_mul(self.channels)
    }

    /// For any shape.
    pub(crate) fn saturating_len(&self) -> usize {
        self.height.saturating_mul(self.width).saturating_mul(self.channels)
    }
}

impl From<[usize; 3]> for Shape {
    fn from([height, width, channels]: [usize; 3]) -> Self {
        Self { height, width, channels }
    }
}

impl core::fmt::Display for Shape {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        if self.positions() > 1 {
            write!(f, "{}×{}×", self.height, self.width)?;
        }
        write!(f, "{}", self.channels)
    }
}

/// How a window moves along one side of an image.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Axis {
    pub size: usize,
    pub stride: usize,
    /// The width of the border of zeros before the image, and after it.
    pub padding: [usize; 2],
}

impl Axis {
    const MAX_SIZE: usize = 1 << 10;

    /// One pixel at a time, without a border.
    pub(crate) const fn of(size: usize) -> Self {
        Self { size, stride: 1, padding: [0; 2] }
    }

    /// How many places the window stops at, if it fits and always touches the image.
    fn stops(self, extent: usize) -> Option<usize> {
        let [before, after] = self.padding;
        if before.max(after) >= self.size || self.size.max(self.stride) > Self::MAX_SIZE {
            return None;
        }
        let travel = extent.checked_add(before + after)?.checked_sub(self.size)?;
        Some(travel.checked_div(self.stride)? + 1)
    }

    /// Which of the window's places lie on the image at a stop, and the pixel under the first.
    #[inline(always)]
    fn overlap(self, stop: usize, extent: usize) -> (Range<usize>, usize) {
        let (start, before) = (stop * self.stride, self.padding[0]);
        let end = self.size.min((extent + before).saturating_sub(start));
        (before.saturating_sub(start)..end, start.saturating_sub(before))
    }

    /// The stops, cut into stretches within which the same places of the window lie on the image.
    #[cfg(feature = "alloc")]
    fn stretches(self, stops: usize, extent: usize) -> impl Iterator<Item = Range<usize>> {
        let from = move |first: usize| {
            let places = self.overlap(first, extent).0;
            let is_other = |&stop: &usize| self.overlap(stop, extent).0 != places;
            (first < stops).then(|| first..(first..stops).find(is_other).unwrap_or(stops))
        };
        core::iter::successors(from(0), move |last| from(last.end))
    }
}

/// A window that slides over an image. A signal is an image, and has windows, of height 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Window {
    pub height: Axis,
    pub width: Axis,
}

impl Window {
    pub(crate) const fn square(side: Axis) -> Self {
        Self { height: side, width: side }
    }

    pub(crate) fn pixels(&self) -> usize {
        self.height.size.saturating_mul(self.width.size)
    }

    #[cfg(feature = "onnx")]
    pub(crate) fn is_padded(&self) -> bool {
        self.height.padding != [0; 2] || self.width.padding != [0; 2]
    }

    /// The shape of the result, if the window fits and always touches the image.
    pub(crate) fn slide(&self, over: Shape, channels: usize) -> Option<Shape> {
        let (height, width) = (self.height.stops(over.height)?, self.width.stops(over.width)?);
        Some(Shape { height, width, channels })
    }

    /// The form that a model file keeps.
    pub(crate) fn to_words(self) -> [u32; 8] {
        let Self { height: h, width: w } = self;
        let [[top, bottom], [left, right]] = [h.padding, w.padding];
        [h.size, w.size, h.stride, w.stride, top, left, bottom, right].map(|count| count as u32)
    }

    pub(crate) fn from_words(words: [u32; 8]) -> Self {
        let [height, width, down, across, top, left, bottom, right] = words.map(|w| w as usize);
        Self {
            height: Axis { size: height, stride: down, padding: [top, bottom] },
            width: Axis { size: width, stride: across, padding: [left, right] },
        }
    }
}

/// Where each patch lies in the input. A dense layer has one patch: all of it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Patches {
    input: Shape,
    window: Window,
    output: Shape,
}

/// Consecutive values of a patch that are consecutive in the input too.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Run {
    pub in_patch: usize,
    pub in_input: usize,
    pub len: usize,
}

impl Run {
    /// Its part among the `depth` values of the patch from `front` on, counted from there.
    #[cfg(feature = "alloc")]
    pub(crate) fn within(self, front: usize, depth: usize) -> Option<Self> {
        let (start, end) =
            (self.in_patch.max(front), (self.in_patch + self.len).min(front + depth));
        let in_input = self.in_input + start - self.in_patch;
        (start < end).then(|| Self { in_patch: start - front, in_input, len: end - start })
    }
}

/// Positions in a line or a column, whose patches have the same runs but for a shift of the input.
#[cfg(feature = "alloc")]
#[derive(Clone, Copy, Debug)]
pub(crate) struct Strip {
    /// The first of `count`.
    pub position: usize,
    pub count: usize,
    /// From one to the next: among the positions, and among the input's values.
    pub position_step: usize,
    pub input_step: usize,
}

impl Patches {
    pub(crate) fn new(input: Shape, window: Option<Window>, output: Shape) -> Self {
        match window {
            Some(window) => Self { input, window, output },
            None => Self {
                input: Shape::flat(input.len()),
                window: Window::square(Axis::of(1)),
                output: Shape::flat(output.len()),
            },
        }
    }

    /// The number of values in a patch, which is a layer's fan-in.
    pub(crate) fn len(&self) -> usize {
        self.window.pixels().saturating_mul(self.input.channels)
    }

    pub(crate) fn count(&self) -> usize {
        self.output.positions()
    }

    /// Whether the one patch is the input itself, so that nothing need be gathered.
    pub(crate) fn is_whole_input(&self) -> bool {
        self.window.pixels() == 1 && self.input.positions() == 1
    }

    /// Whether the patch at `position` reaches into the border.
    pub(crate) fn is_padded(&self, position: usize) -> bool {
        self.runs(position).map(|run| run.len).sum::<usize>() < self.len()
    }

    /// The same patches on an image that includes the border, and its length. The runs say where
    /// each line of the input lies in it.
    #[cfg(feature = "alloc")]
    pub(crate) fn with_border(&self) -> (Self, usize, impl Iterator<Item = Run> + use<>) {
        let Self { input, mut window, output } = *self;
        let [[top, bottom], [left, right]] =
            [&mut window.height.padding, &mut window.width.padding].map(core::mem::take);
        let (height, width) = (top + input.height + bottom, left + input.width + right);
        let (bordered, len) = (Shape { height, width, ..input }, input.width * input.channels);
        let lines = (0..input.height).map(move |line| Run {
            in_patch: ((top + line) * width + left) * input.channels,
            in_input: line * len,
            len,
        });
        (Self { input: bordered, window, output }, bordered.len(), lines)
    }

    /// Strips that hold each position once. Those at the sides of the image run downwards.
    #[cfg(feature = "alloc")]
    pub(crate) fn strips(&self) -> impl Iterator<Item = Strip> + use<> {
        let Self { input, window, output } = *self;
        let across = [1, window.width.stride * input.channels];
        let down = [output.width, window.height.stride * input.width * input.channels];
        window.height.stretches(output.height, input.height).flat_map(move |lines| {
            window.width.stretches(output.width, input.width).flat_map(move |columns| {
                let corner = lines.start * output.width + columns.start;
                let (strips, apart, count, [position_step, input_step]) =
                    match lines.len() > columns.len() {
                        true => (columns.len(), 1, lines.len(), down),
                        false => (lines.len(), output.width, columns.len(), across),
                    };
                (0..strips).map(move |at| Strip {
                    position: corner + at * apart,
                    count,
                    position_step,
                    input_step,
                })
            })
        })
    }

    /// The runs of the patch at `position`, one per line. What they skip is padding.
    #[inline(always)]
    pub(crate) fn runs(&self, position: usize) -> impl Iterator<Item = Run> + use<> {
        let Self { input, window, output } = *self;
        let width = output.width.max(1);
        let (lines, top) = window.height.overlap(position / width, input.height);
        let (columns, left) = window.width.overlap(position % width, input.width);
        lines.zip(top..).map(move |(line, image_line)| Run {
            in_patch: (line * window.width.size + columns.start) * input.channels,
            in_input: (image_line * input.width + left) * input.channels,
            len: columns.len() * input.channels,
        })
    }
}
