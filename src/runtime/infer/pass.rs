//! Passes of a stored model over one row or one block.

use super::Lanes;
use super::affine::WeightCache;
use super::layer::{Draw, LayerPass};
use super::operation::{self, Operands};
use super::platform::Decoded;
use crate::base::error::InputError;
use crate::base::slices::{part, pieces_mut, take};
use crate::math::kernel::transpose;
use crate::math::noise::NoiseStream;
use crate::runtime::format::ModelView;
use crate::runtime::graph::Parameters;
use crate::runtime::graph::{Activation, Node};
use crate::runtime::integer::logits;
use crate::runtime::preprocess::Row;

/// The result of code that was not linked, for a model that lists its capabilities wrongly.
const UNLINKED: f32 = f32::NAN;

/// A model at work in borrowed scratch.
pub(crate) struct Pass<'a> {
    pub model: &'a ModelView<'a>,
    pub lanes: Lanes,
    pub(super) values: &'a mut [f32],
    kept: &'a mut [f32],
    pub(super) scratch: &'a mut [f32],
    is_first_draw: bool,
    /// A block decodes the graph once. A single row may not allocate, so it has only its first
    /// nodes decoded, and reads the others in every draw.
    pub(super) nodes: Decoded<LoadedNode<'a>>,
    pub(super) first_nodes: &'a [Option<LoadedNode<'a>>],
}

/// A node, and its weights if it has any.
#[derive(Clone, Copy)]
pub(super) struct LoadedNode<'a> {
    node: Node,
    parameters: Parameters<'a>,
    pub cache: WeightCache<'a>,
}

impl<'a> LoadedNode<'a> {
    pub(super) fn read(model: &ModelView<'a>, index: usize) -> Option<Self> {
        Some(Self {
            node: model.node(index)?,
            parameters: model.posterior(index)?,
            cache: WeightCache::default(),
        })
    }

    pub(super) fn all(model: &ModelView<'a>) -> impl Iterator<Item = Self> {
        (0..model.node_count()).filter_map(|index| Self::read(model, index))
    }

    #[inline(always)]
    pub(super) fn layer(&self, lanes: Lanes, noisy: bool) -> Option<LayerPass<'_>> {
        let (node, linear) = (&self.node, self.node.linear()?);
        let draw = if noisy { Draw::exact(linear) } else { Draw::None };
        Some(LayerPass {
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
}

impl Lengths {
    pub(super) fn of(model: &ModelView, lanes: Lanes) -> Self {
        if let Some(network) = &model.integer {
            let values = ModelView::outputs_for(model.classes()) * lanes.rows();
            let scratch = (network.routines.scratch_len)(&model.preprocess, &mut model.layers());
            return Self { values, kept: 0, scratch };
        }
        let staged = if lanes.rows() == 1 { 0 } else { model.preprocess.width() * lanes.rows() };
        let scratch = staged + model.preprocess.scratch_len();
        let mut lengths = Self { values: 0, kept: 0, scratch };
        for step in LoadedNode::all(model) {
            lengths.values = step.node.output.end() * lanes.rows();
            for noisy in [false, true] {
                if let Some(layer) = step.layer(lanes, noisy) {
                    lengths.kept = layer.kept_len().saturating_add(lengths.kept);
                    lengths.scratch = layer.scratch_len().max(lengths.scratch);
                }
            }
        }
        lengths
    }

    pub(super) fn total(self) -> usize {
        self.values.saturating_add(self.kept).saturating_add(self.scratch)
    }
}

impl<'a> Pass<'a> {
    /// Takes the `lengths` off `room`.
    pub(super) fn within(
        model: &'a ModelView<'a>,
        lanes: Lanes,
        lengths: Lengths,
        room: &mut &'a mut [f32],
    ) -> Self {
        let [values, kept, scratch] =
            [lengths.values, lengths.kept, lengths.scratch].map(|len| take(room, len));
        Self {
            model,
            lanes,
            values,
            kept,
            scratch,
            is_first_draw: true,
            nodes: Decoded::default(),
            first_nodes: &[],
        }
    }

    /// Preprocesses the row at `lane`. Load them in order, then [`start`](Self::start).
    pub(crate) fn load(&mut self, lane: usize, row: Row) -> Result<(), InputError> {
        let (preprocess, mut scratch) = (&self.model.preprocess, &mut *self.scratch);
        if let Some(network) = &self.model.integer {
            return logits::load(
                self.model,
                network,
                row,
                [lane, self.lanes.rows()],
                self.values,
                scratch,
            );
        } else if self.lanes.rows() == 1 {
            return preprocess.apply_with(
                &self.model.capabilities.inputs,
                row,
                self.values,
                scratch,
            );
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
        if self.model.is_integer() {
            logits::repeat(self.values, span, rows);
            return span;
        }
        self.scratch[loaded * width..span * width].fill(0.0);
        for copy in 1..rows / span {
            self.scratch.copy_within(..span * width, copy * span * width);
        }
        transpose(self.lanes.isa, [rows, width], self.scratch, width, self.values, rows);
        span
    }

    /// One pass, with fresh noise, or without any and with the weights at their means.
    pub(super) fn run(
        &mut self,
        mut noise: Option<&mut NoiseStream>,
        sample_head: bool,
    ) -> Head<'_> {
        if self.model.is_integer() {
            return Head { mean: self.values, deviation: &[], sampled: self.values };
        }
        let (count, mut unused) = (self.model.node_count(), &mut *self.kept);
        let is_first_draw = core::mem::replace(&mut self.is_first_draw, false);
        let (mut moments, mut outputs) = (None, [0, 0]);
        let linked = self.model.capabilities;
        for index in 0..count {
            let known = self.nodes.get(index).or_else(|| self.first_nodes.get(index)?.as_ref());
            let read = if known.is_some() { None } else { LoadedNode::read(self.model, index) };
            let Some(step) = known.or(read.as_ref()) else { break };
            let (node, is_head) = (&step.node, index + 1 == count);
            let Operands { input, other, output } = Operands::new(self.lanes, node, self.values);
            let activation = if is_head { Activation::Identity } else { node.activation };
            if !is_first_draw && !node.output.drawn {
                // It has no noise, so the first draw's result stands.
            } else if let Some(layer) = step.layer(self.lanes, noise.is_some()) {
                let kept = take(&mut unused, layer.kept_len());
                match (noise.as_deref_mut().filter(|_| layer.draw != Draw::None), linked.draw_layer)
                {
                    (None, _) => {
                        layer.apply_means(input, output, self.scratch);
                        layer.shrink_to_mean(output);
                        activation.apply(self.lanes.isa, output);
                    }
                    (Some(noise), Some(draw)) => {
                        let activation = (sample_head || !is_head).then_some(activation);
                        let buffers = [&mut *output, &mut *kept, &mut *self.scratch];
                        draw(&layer, activation, input, buffers, noise, is_first_draw);
                    }
                    (Some(_), None) => output.fill(UNLINKED),
                }
                moments = (layer.draw == Draw::Outputs).then(|| layer.moments(kept));
            } else {
                let call = operation::call(self.lanes, node, [input, other], &step.parameters);
                match linked.forward(&node.op) {
                    Some(forward) => forward(&node.op, &call, output),
                    None => output.fill(UNLINKED),
                }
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
}
