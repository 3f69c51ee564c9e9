//! Shapes of values, and the patches that a sliding window reads.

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

    /// For a shape that [`Node::new`](super::Node::new) has accepted.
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

/// A square window that slides over an image with a border of zeros.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Window {
    pub size: usize,
    pub stride: usize,
    pub padding: usize,
}

impl Window {
    const MAX_SIZE: usize = 1 << 10;

    /// The shape of the result, if the window fits and always touches the image.
    pub(crate) fn slide(&self, over: Shape, channels: usize) -> Option<Shape> {
        if self.padding >= self.size || self.size.max(self.stride) > Self::MAX_SIZE {
            return None;
        }
        let stops = |extent: usize| {
            let travel = extent.checked_add(2 * self.padding)?.checked_sub(self.size)?;
            Some(travel.checked_div(self.stride)? + 1)
        };
        Some(Shape { height: stops(over.height)?, width: stops(over.width)?, channels })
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
#[derive(Clone, Copy, Debug)]
pub(crate) struct Run {
    pub in_patch: usize,
    pub in_input: usize,
    pub len: usize,
}

impl Patches {
    pub(crate) fn new(input: Shape, window: Option<Window>, output: Shape) -> Self {
        match window {
            Some(window) => Self { input, window, output },
            None => Self {
                input: Shape::flat(input.len()),
                window: Window { size: 1, stride: 1, padding: 0 },
                output: Shape::flat(output.len()),
            },
        }
    }

    /// The number of values in a patch, which is a layer's fan-in.
    pub(crate) fn len(&self) -> usize {
        (self.window.size * self.window.size).saturating_mul(self.input.channels)
    }

    #[cfg(feature = "alloc")]
    pub(crate) fn count(&self) -> usize {
        self.output.positions()
    }

    /// Whether the one patch is the input itself, so that nothing need be gathered.
    pub(crate) fn is_whole_input(&self) -> bool {
        self.window.size == 1 && self.input.positions() == 1
    }

    /// Whether the patch at `position` reaches into the border.
    pub(crate) fn is_padded(&self, position: usize) -> bool {
        self.runs(position).map(|run| run.len).sum::<usize>() < self.len()
    }

    /// The runs of the patch at `position`, one per line. What they skip is padding.
    #[inline(always)]
    pub(crate) fn runs(&self, position: usize) -> impl Iterator<Item = Run> + use<> {
        let Self { input, window: Window { size, stride, padding }, output } = *self;
        let width = output.width.max(1);
        let (top, left) = (position / width * stride, position % width * stride);
        let inside = |start: usize, extent: usize| {
            padding.saturating_sub(start)..size.min((extent + padding).saturating_sub(start))
        };
        let columns = inside(left, input.width);
        inside(top, input.height).map(move |line| Run {
            in_patch: (line * size + columns.start) * input.channels,
            in_input: ((top + line - padding) * input.width + left + columns.start - padding)
                * input.channels,
            len: columns.len() * input.channels,
        })
    }
}
