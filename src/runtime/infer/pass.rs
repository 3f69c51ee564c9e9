//! Passes of a stored model over one row or one block.

use super::Lanes;
use super::affine::WeightCache;
use super::layer::{Draw, Layer};
use super::operation::{self, Operands};
use crate::base::error::InputError;
use crate::base::slices::{part, pieces_mut, take};
use crate::math::kernel::transpose;
use crate::math::noise::NoiseStream;
use crate::runtime::format::ModelView;
use crate::runtime::graph::Parameters;
use crate::runtime::graph::{Activation, Node};
use crate::runtime::preprocess::Row;
#[cfg(feature = "alloc")]
use alloc::vec::Vec;

/// A model at work in borrowed scratch.
pub(crate) struct Pass<'a> {
    pub model: &'a ModelView<'a>,
    pub lanes: Lanes,
    values: &'a mut [f32],
    kept: &'a mut [f32],
    scratch: &'a mut [f32],
    is_first_draw: bool,
    /// A block reads the graph once. A single row may not allocate, and reads it in every draw.
    #[cfg(feature = "alloc")]
    steps: Vec<Step<'a>>,
}

/// A node, and its weights if it has any.
#[derive(Clone, Copy)]
struct Step<'a> {
    node: Node,
    parameters: Parameters<'a>,
    cache: WeightCache<'a>,
}

impl<'a> Step<'a> {
    fn read(model: &ModelView<'a>, index: usize) -> Option<Self> {
        Some(Self {
            node: model.node(index)?,
            parameters: model.posterior(index)?,
            cache: WeightCache::default(),
        })
    }

    fn all(model: &ModelView<'a>) -> impl Iterator<Item = Self> {
        (0..model.node_count()).filter_map(|index| Self::read(model, index))
    }

    #[inline(always)]
    fn layer(&self, lanes: Lanes, noisy: bool) -> Option<Layer<'_>> {
        let (node, linear) = (&self.node, self.node.linear()?);
        let draw = if noisy { Draw::exact(linear) } else { Draw::None };
        Some(Layer {
            lanes,
            node,
            linear,
            draw,
            is_taped: false,
            parameters: self.parameters,
            cache: self.cache,
        })
    }
}

/// What the last layer gave, `[output][row]`, before its activation.
#[derive(Clone, Copy)]
pub(crate) struct Head<'a> {
    /// Given the hidden layers, the outputs are independent normals with these means…
    pub mean: &'a [f32],
    /// …and these deviations, or one line of them. If empty, `mean` is itself a draw.
    pub deviation: &'a [f32],
    /// A draw of the outputs, if one was asked for.
    pub sampled: &'a [f32],
}

/// How many values each part of a pass's scratch has.
#[derive(Clone, Copy)]
pub(super) struct Lengths {
    values: usize,
    kept: usize,
    scratch: usize,
    by_input: usize,
}

impl Lengths {
    pub(super) fn of(model: &ModelView, lanes: Lanes) -> Self {
        let staged = if lanes.rows() == 1 { 0 } else { model.preprocess.width() * lanes.rows() };
        let scratch = staged + model.preprocess.scratch_len();
        let mut lengths = Self { values: 0, kept: 0, scratch, by_input: 0 };
        for step in Step::all(model) {
            lengths.values = step.node.output.end() * lanes.rows();
            for noisy in [false, true] {
                if let Some(layer) = step.layer(lanes, noisy) {
                    lengths.kept = layer.kept_len().saturating_add(lengths.kept);
                    lengths.scratch = layer.scratch_len().max(lengths.scratch);
                    #[cfg(feature = "alloc")]
                    if noisy {
                        lengths.by_input += layer.by_input_len();
                    }
                }
            }
        }
        lengths
    }
}

impl<'a> Pass<'a> {
    pub(crate) fn scratch_len(model: &ModelView, lanes: Lanes) -> usize {
        let Lengths { values, kept, scratch, by_input } = Lengths::of(model, lanes);
        [values, kept, scratch, by_input].into_iter().fold(0, usize::saturating_add)
    }

    /// Takes [`scratch_len`](Self::scratch_len) values off `room`.
    #[cfg(feature = "alloc")]
    pub(crate) fn new(model: &'a ModelView<'a>, lanes: Lanes, room: &mut &'a mut [f32]) -> Self {
        Self::within(model, lanes, Lengths::of(model, lanes), room)
    }

    /// The same, where the lengths are known.
    pub(super) fn within(
        model: &'a ModelView<'a>,
        lanes: Lanes,
        lengths: Lengths,
        room: &mut &'a mut [f32],
    ) -> Self {
        #[cfg(feature = "alloc")]
        let by_input = take(room, lengths.by_input);
        let [values, kept, scratch] =
            [lengths.values, lengths.kept, lengths.scratch].map(|len| take(room, len));
        Self {
            #[cfg(feature = "alloc")]
            steps: Self::read_steps(model, lanes, by_input, scratch),
            model,
            lanes,
            values,
            kept,
            scratch,
            is_first_draw: true,
        }
    }

    #[cfg(feature = "alloc")]
    fn read_steps(
        model: &ModelView<'a>,
        lanes: Lanes,
        mut by_input: &'a mut [f32],
        scratch: &mut [f32],
    ) -> Vec<Step<'a>> {
        let complete = |mut step: Step<'a>| {
            step.cache.by_input = step.layer(lanes, true).and_then(|layer| {
                layer.write_by_input(take(&mut by_input, layer.by_input_len()), scratch)
            });
            step
        };
        if lanes.rows() == 1 { Vec::new() } else { Step::all(model).map(complete).collect() }
    }

    /// Preprocesses the row at `lane`. Load them in order, then [`start`](Self::start).
    pub(crate) fn load(&mut self, lane: usize, row: Row) -> Result<(), InputError> {
        let (preprocess, mut scratch) = (&self.model.preprocess, &mut *self.scratch);
        if self.lanes.rows() == 1 {
            return preprocess.apply(row, self.values, scratch);
        }
        let staged = take(&mut scratch, preprocess.width() * self.lanes.rows());
        let features = pieces_mut(staged, preprocess.width()).nth(lane).unwrap_or_default();
        preprocess.apply(row, features, scratch)
    }

    /// Begins the draws for the `loaded` rows, and returns how many lanes they span.
    ///
    /// Zeros pad them to a power of two, and copies of that span fill the block.
    pub(crate) fn start(&mut self, loaded: usize) -> usize {
        self.is_first_draw = true;
        let (rows, width) = (self.lanes.rows(), self.model.preprocess.width());
        if rows == 1 {
            return 1;
        }
        let span = loaded.next_power_of_two();
        self.scratch[loaded * width..span * width].fill(0.0);
        for copy in 1..rows / span {
            self.scratch.copy_within(..span * width, copy * span * width);
        }
        transpose(self.lanes.isa, [rows, width], self.scratch, width, self.values, rows);
        span
    }

    /// One pass with fresh noise. Certification aggregates the last layer, and need not sample it.
    #[cfg(feature = "alloc")]
    pub(crate) fn draw(&mut self, noise: &mut NoiseStream, sample_head: bool) -> Head<'_> {
        self.run(noise, true, sample_head)
    }

    /// One pass, with fresh noise or with the weights at their means.
    pub(super) fn run(
        &mut self,
        noise: &mut NoiseStream,
        noisy: bool,
        sample_head: bool,
    ) -> Head<'_> {
        let (count, mut unused) = (self.model.node_count(), &mut *self.kept);
        let is_first_draw = core::mem::replace(&mut self.is_first_draw, false);
        let (mut moments, mut outputs) = (None, [0, 0]);
        for index in 0..count {
            #[cfg(feature = "alloc")]
            let known = self.steps.get(index);
            #[cfg(not(feature = "alloc"))]
            let known = None;
            let read = if known.is_some() { None } else { Step::read(self.model, index) };
            let Some(step) = known.or(read.as_ref()) else { break };
            let (node, is_head) = (&step.node, index + 1 == count);
            let Operands { input, other, output } = Operands::new(self.lanes, node, self.values);
            let activation = if is_head { Activation::Identity } else { node.activation };
            if !is_first_draw && !node.output.drawn {
                // It has no noise, so the first draw's result stands.
            } else if let Some(layer) = step.layer(self.lanes, noisy) {
                let kept = take(&mut unused, layer.kept_len());
                layer.forward(input, output, kept, self.scratch, noise, is_first_draw);
                if sample_head || !is_head {
                    layer.sample(activation, output, kept, noise);
                }
                moments = (layer.draw == Draw::Outputs).then(|| layer.moments(kept));
            } else {
                node.op.forward(
                    &operation::call(self.lanes, node, [input, other], &step.parameters),
                    output,
                );
                activation.apply(self.lanes.isa, output);
            }
            outputs = [node.output.offset * self.lanes.rows(), output.len()];
        }
        let sampled = part(self.values, outputs[0], outputs[1]);
        match moments {
            Some(moments) => Head { mean: moments.mean, deviation: moments.deviation, sampled },
            None => Head { mean: sampled, deviation: &[], sampled },
        }
    }

    /// Every value of the last pass, from the features on.
    #[cfg(feature = "alloc")]
    pub(crate) fn values(&self) -> &[f32] {
        self.values
    }
}
