//! What convolutions and pools share: their input as an image, and the way their window moves.

use super::onnx_node::OnnxNode;
use crate::base::error::{Result, bail};
use crate::data::quoted;
use crate::import::draft::Draft;
use crate::import::tensor::{OnnxTensor, Term};
use crate::runtime::graph::{Axis, Shape, Window};
use alloc::vec;
use alloc::vec::Vec;
use core::ops::Range;

/// Far above any real size, stride or pad, and small enough that no sum or product overflows.
const LARGEST_ATTRIBUTE: i64 = 1 << 14;

/// A window's way along one axis of the file's tensor.
#[derive(Clone, Debug)]
pub(super) struct WindowPath {
    /// The window's span, with the gaps of its dilation.
    pub size: usize,
    pub dilation: usize,
    pub stride: usize,
    pub pads: [usize; 2],
    pub stops: usize,
    /// The tensor's length, and the part of it inside the zeros that a `Pad` has added.
    pub extent: usize,
    pub inner: Range<usize>,
}

/// A window over a tensor `[1, channels, height, width]`. A signal has a height of 1.
pub(super) struct Sliding {
    pub sweeps: [WindowPath; 2],
    /// The tensor without its border of zeros, channel varying fastest.
    pub pixels: Vec<Term>,
    pub shape: Shape,
    is_signal: bool,
}

impl Sliding {
    /// Reads the node's first input and its attributes. `kernel` has one size for each axis.
    pub(super) fn of(node: &OnnxNode, kernel: &[i64]) -> Result<Self> {
        let input = node.tensor(0)?;
        let (channels, extents) = match input.dims[..] {
            [1, channels, width] => (channels, [1, width]),
            [1, channels, height, width] => (channels, [height, width]),
            _ => bail!(Model, "it is supported on signals and images, not on {:?}", input.dims),
        };
        let axes = input.dims.len() - 2;
        let given = |name| node.attribute(name).map(|attribute| &attribute.ints[..]);
        let (pads, is_signal) = (given("pads").unwrap_or(&[0; 4][..2 * axes]), axes == 1);
        let by_axis = |name: &str, values: Option<&[i64]>, least: i64| {
            let values = values.unwrap_or(&[1; 2][..axes]);
            if values.len() != axes
                || values.iter().any(|v| !(least..=LARGEST_ATTRIBUTE).contains(v))
            {
                bail!(Model, "its {name} are out of range, or do not suit {axes} axes");
            }
            Ok([if is_signal { least } else { values[0] }, values[axes - 1]].map(|v| v as usize))
        };
        let (before, after) = pads.split_at(pads.len() / 2);
        let (before, after) = (by_axis("pads", Some(before), 0)?, by_axis("pads", Some(after), 0)?);
        let sizes = by_axis("sizes", Some(kernel), 1)?;
        let strides = by_axis("strides", given("strides"), 1)?;
        let dilations = by_axis("dilations", given("dilations"), 1)?;

        let (inner, pixels) = without_border(input.terms()?, extents)?;
        let sweep = |at: usize| {
            let (size, dilation) = ((sizes[at] - 1) * dilations[at] + 1, dilations[at]);
            let (stride, pads, inner) = (strides[at], [before[at], after[at]], inner[at].clone());
            WindowPath { size, dilation, stride, pads, stops: 0, extent: extents[at], inner }
                .counted(node)
        };
        let shape = Shape { height: inner[0].len(), width: inner[1].len(), channels };
        Ok(Self { sweeps: [sweep(0)?, sweep(1)?], pixels, shape, is_signal })
    }

    pub(super) fn window(&self) -> Window {
        Window { height: self.sweeps[0].axis(), width: self.sweeps[1].axis() }
    }

    /// The result of a node with this window, as the file lays it out.
    pub(super) fn result(&self, node: usize, draft: &Draft) -> Result<OnnxTensor> {
        let Shape { height, width, channels } = draft.nodes[node].shape;
        if [height, width] != self.sweeps.each_ref().map(|sweep| sweep.stops) {
            bail!(Model, "its window does not fit its input");
        }
        let pixels = height * width;
        let terms =
            (0..pixels * channels).map(|at| Term::of(node, at % pixels * channels + at / pixels));
        let dims = if self.is_signal {
            vec![1, channels, width]
        } else {
            vec![1, channels, height, width]
        };
        Ok(OnnxTensor::of_terms(dims, terms.collect()))
    }
}

impl WindowPath {
    /// Settles the pads and the number of stops, by the node's `auto_pad` and `ceil_mode`.
    fn counted(mut self, node: &OnnxNode) -> Result<Self> {
        let Self { size, stride, extent, .. } = self;
        let rounds_up = node.int("ceil_mode", 0) != 0;
        let total = ((extent.div_ceil(stride) - 1) * stride + size).saturating_sub(extent);
        self.pads = match node.text("auto_pad", "NOTSET") {
            "NOTSET" => self.pads,
            "VALID" if !rounds_up => [0, 0],
            "SAME_UPPER" => [total / 2, total.div_ceil(2)],
            "SAME_LOWER" => [total.div_ceil(2), total / 2],
            other => bail!(Model, "its auto_pad, {}, is not supported here", quoted(other)),
        };
        let Some(travel) = (extent + self.pads[0] + self.pads[1]).checked_sub(size) else {
            bail!(Model, "its window does not fit its input")
        };
        // Rounding up adds no window that starts beyond the input.
        let overhangs = rounds_up && travel.div_ceil(stride) * stride < extent + self.pads[0];
        self.stops = 1 + if overhangs { travel.div_ceil(stride) } else { travel / stride };
        Ok(self)
    }

    /// The same way over the inner part alone, with all else as padding.
    fn axis(&self) -> Axis {
        let before = self.pads[0] + self.inner.start;
        let reach = (self.stops - 1) * self.stride + self.size;
        let after = reach.saturating_sub(before + self.inner.len());
        Axis { size: self.size, stride: self.stride, padding: [before, after] }
    }

    /// How many of the window's places an average counts at a stop.
    pub(super) fn counted_places(&self, stop: usize, counts_pads: bool) -> usize {
        let ([before, after], start) = (self.pads, stop * self.stride);
        let end = before + self.extent;
        let counted = if counts_pads { 0..end + after } else { before..end };
        (start + self.size).min(counted.end).saturating_sub(start.max(counted.start))
    }
}

/// Of planes of `extents`: the lines and columns inside their border of zeros, and the pixels there.
fn without_border(terms: &[Term], extents: [usize; 2]) -> Result<([Range<usize>; 2], Vec<Term>)> {
    let [height, width] = extents;
    let plane = &terms[..height * width];
    let first = plane.iter().position(|term| !term.is_constant()).unwrap_or(0);
    let last = plane.iter().rposition(|term| !term.is_constant()).unwrap_or(0);
    let (lines, columns) = (first / width..last / width + 1, first % width..last % width + 1);
    let is_inner =
        |at: usize| lines.contains(&(at / width % height)) && columns.contains(&(at % width));
    let is_zero = |term: &Term| term.is_constant() && term.shift == 0.0;
    if !terms.iter().enumerate().all(|(at, term)| is_inner(at) || is_zero(term)) {
        bail!(Model, "padding is supported only as zeros just before a convolution or a pool");
    }
    let inner = (0..plane.len()).filter(|&at| is_inner(at));
    let pixels = inner.flat_map(|at| terms[at..].iter().step_by(plane.len())).copied().collect();
    Ok(([lines, columns], pixels))
}
