//! The convolutions that a network starts with, run image by image.
//!
//! The rest of the tape keeps a block's rows along the vectors, and a block of images does not fit
//! in cache. Here channels lie along the vectors instead. One image stays in the first-level cache,
//! pooling happens in registers, and the backward pass skips what pooling dropped.

mod channels;
mod filters;
mod kernels;
mod layer;
mod layout;

use super::plan::{GradientRule, Sampling, Scheme};
use super::variables::Variables;
use crate::learn::augmentation::Augmentation;
use crate::math::kernel::{BLOCK, elementwise, transpose};
use crate::math::noise::NoiseStream;
use crate::math::simd::{Isa, Simd};
use crate::math::tensor::Buffer;
use crate::runtime::graph::ops::MaxPool;
use crate::runtime::graph::{Activation, Node, Op, Shape, Value, Weights, Window};
use alloc::vec::Vec;
use channels::ChannelMoments;
use layer::{Below, StemLayer};
use layout::FilterLayout;

/// What a stem does in training that the network itself does not.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct StemTraining {
    pub augmentation: Augmentation,
    /// Batch normalisation of fixed layers with biases, which [`Stem::fold`] moves into their weights.
    pub normalises: bool,
    /// Dropout on the stem's result. What is kept is scaled up, so the network needs no change.
    pub drop_rate: f32,
}

pub(crate) struct Stem {
    isa: Isa,
    layers: Vec<StemLayer>,
    /// What the rest of the network reads.
    pub(super) result: Value,
    training: StemTraining,
    rows: usize,
    /// The block's images, row after row, and the same after augmentation.
    images: Buffer,
    augmented: Buffer,
    /// The last layer's values, or their gradient, row after row.
    staged: Buffer,
    /// Dropout's factors, laid out as the result is.
    factors: Buffer,
}

/// Each convolution of the stem of `nodes`, its window, and its result after any pooling.
fn stages(nodes: &[Node], scheme: Scheme) -> Vec<(&Node, Window, Value)> {
    let has_one_reader = |value: Value| {
        nodes.iter().filter(|node| [node.input, node.other].contains(&value)).count() == 1
    };
    let next = |value: Value| {
        nodes.get(value.id).filter(|node| node.input == value && has_one_reader(value))
    };
    let pools = |node: &&Node| {
        node.op == Op::MaxPool(MaxPool::HALVING) && node.activation == Activation::Identity
    };
    let (mut stages, mut value) = (Vec::new(), nodes[0].input);
    while let Some((node, linear)) = next(value).and_then(|node| Some((node, node.linear()?))) {
        let has_one_draw = linear.weights == Weights::Fixed
            || (linear.weights.has_spread() && scheme.sampling == Sampling::Block);
        let suits = scheme.rule == GradientRule::Pathwise
            && has_one_draw
            && matches!(node.activation, Activation::Relu | Activation::Identity);
        let Some(window) = linear.window.filter(|_| suits) else { break };
        value = next(node.output).filter(pools).unwrap_or(node).output;
        stages.push((node, window, value));
    }
    stages
}

impl Stem {
    /// `None` unless `nodes` start with convolutions whose weights a whole block shares.
    pub(crate) fn new(
        isa: Isa,
        (nodes, scheme): (&[Node], Scheme),
        training: StemTraining,
        is_mixed: bool,
    ) -> Option<Self> {
        let stages = stages(nodes, scheme);
        let layer = |&(node, window, result): &(&Node, Window, Value)| {
            let layout = FilterLayout::new(node, window, result.shape, isa.lanes());
            StemLayer::new(isa, node, layout, is_mixed)
        };
        let (result, layers) = (stages.last()?.2, Vec::from_iter(stages.iter().map(layer)));
        let block =
            |len: usize, is_used: bool| Buffer::zeros(if is_used { len * BLOCK } else { 0 });
        Some(Self {
            isa,
            result,
            training,
            rows: 0,
            images: block(nodes[0].input.len(), true),
            augmented: block(nodes[0].input.len(), training.augmentation != Augmentation::NONE),
            staged: block(layers.last()?.layout.result_len(), true),
            factors: block(result.len(), training.drop_rate > 0.0),
            layers,
        })
    }

    /// How many of the network's nodes it stands for.
    pub(super) fn len(&self) -> usize {
        self.result.id
    }

    /// Must follow every change to the variables.
    pub(crate) fn prepare(&mut self, variables: &Variables) {
        self.layers.iter_mut().for_each(|layer| layer.prepare(variables));
    }

    /// Takes up to a block of images.
    pub(crate) fn load<'r>(&mut self, rows: impl Iterator<Item = &'r [f32]>) {
        let len = self.layers[0].layout.input.len();
        let copies = self.images.chunks_exact_mut(len).zip(rows);
        self.rows = copies.map(|(to, from)| to.copy_from_slice(from)).count();
    }

    /// Writes one draw of the result, `[feature][row]`.
    pub(super) fn forward(
        &mut self,
        variables: &Variables,
        noise: &mut NoiseStream,
        out: &mut [f32],
    ) {
        self.run_layers(variables, noise);
        let Self { isa, ref layers, result, rows, .. } = *self;
        let (last, Shape { channels, height, .. }) = (&layers[layers.len() - 1], result.shape);
        for (line, values) in self.staged.chunks_exact_mut(last.layout.line_len()).enumerate() {
            if line < rows * height { last.activate(line, values) } else { values.fill(0.0) }
        }
        for (position, pixel) in out.chunks_exact_mut(channels * BLOCK).enumerate() {
            let from = &self.staged[position * last.layout.stride..];
            transpose(isa, [BLOCK, channels], from, last.layout.result_len(), pixel, BLOCK);
        }
        if !self.factors.is_empty() {
            noise.keep_mask(self.training.drop_rate, &mut self.factors);
            self.drop_out(out);
        }
    }

    fn run_layers(&mut self, variables: &Variables, noise: &mut NoiseStream) {
        let (shape, augmentation) = (self.layers[0].layout.input, self.training.augmentation);
        let images = self.images.chunks_exact(shape.len()).take(self.rows);
        for (from, to) in images.zip(self.augmented.chunks_exact_mut(shape.len())) {
            augmentation.apply(shape, from, to, noise);
        }
        for index in 0..self.layers.len() {
            let (rows, normalises) = (self.rows, self.normalises(index, variables));
            let (below, layer) = self.layer(index);
            layer.forward(variables, (below, rows), normalises, noise);
        }
    }

    fn normalises(&self, layer: usize, variables: &Variables) -> bool {
        let StemLayer { index, family, .. } = self.layers[layer];
        self.training.normalises
            && family == Weights::Fixed
            && !variables.places[index].biases.is_empty()
    }

    fn layer(&mut self, index: usize) -> (Below<'_>, &mut StemLayer) {
        let images = if self.augmented.is_empty() { &self.images } else { &self.augmented };
        let (below, own) = self.layers.split_at_mut(index);
        (below.last_mut().map_or(Below::Images(images), Below::Layer), &mut own[0])
    }

    fn drop_out(&self, values: &mut [f32]) {
        let gain = 1.0 / (1.0 - self.training.drop_rate);
        elementwise!(self.isa, |s| (kept = self.factors) -> (value = values) [
            value * kept * s.splat(gain)
        ]);
    }

    /// Given the gradient at the last draw's result, adds that in the stem's weights to `gradient`.
    pub(super) fn backward(
        &mut self,
        variables: &Variables,
        at_result: &mut [f32],
        gradient: &mut [f32],
    ) {
        if !self.factors.is_empty() {
            self.drop_out(at_result);
        }
        let (rows, Shape { channels, height, .. }) = (self.rows, self.result.shape);
        let Some(last) = self.layers.last_mut() else { return };
        for (position, pixel) in at_result.chunks_exact(channels * BLOCK).enumerate() {
            let to = &mut self.staged[position * last.layout.stride..];
            transpose(self.isa, [channels, BLOCK], pixel, BLOCK, to, last.layout.result_len());
        }
        let lines = self.staged.chunks_exact(last.layout.line_len()).take(rows * height);
        lines.enumerate().for_each(|(line, at_values)| last.receive(line, at_values));
        for index in (0..self.layers.len()).rev() {
            let (below, layer) = self.layer(index);
            layer.backward(variables, (below, rows), gradient);
        }
    }

    /// Changes the weights so that without normalisation they give what they gave with it, on average
    /// over some blocks. `load_next` loads one, and says whether there was one.
    pub(crate) fn fold(
        mut self,
        variables: &mut Variables,
        noise: &mut NoiseStream,
        mut load_next: impl FnMut(&mut Self) -> bool,
    ) {
        self.prepare(variables);
        let zeros = |layer: &StemLayer| alloc::vec![[0.0; 2]; layer.layout.output.channels];
        let (mut totals, mut rows) = (Vec::from_iter(self.layers.iter().map(zeros)), 0.0);
        while load_next(&mut self) {
            self.run_layers(variables, noise);
            let count = self.rows as f64;
            rows += count;
            for (totals, layer) in totals.iter_mut().zip(&self.layers) {
                for (total, own) in totals.iter_mut().zip(&layer.channels.moments) {
                    total[0] += count * own.mean;
                    total[1] += count * (own.variance + own.mean * own.mean);
                }
            }
        }
        for (position, (totals, layer)) in totals.iter().zip(&self.layers).enumerate() {
            if rows == 0.0 || !self.normalises(position, variables) {
                continue;
            }
            let (place, fan_in) = (variables.places[layer.index].clone(), layer.layout.fan_in());
            let (weights, biases) = variables.values[place.all()].split_at_mut(place.weights.len());
            for ((filter, bias), total) in weights.chunks_exact_mut(fan_in).zip(biases).zip(totals)
            {
                let [mean, square] = total.map(|total| total / rows);
                let scale =
                    ChannelMoments { mean, variance: (square - mean * mean).max(0.0) }.scale();
                filter.iter_mut().for_each(|weight| *weight *= scale as f32);
                *bias -= (scale * mean) as f32;
            }
        }
    }
}
