//! One convolution of a stem, with its pooling and activation, on a block of images.

use super::channels::Channels;
use super::filters::{self, PackedFilters};
use super::kernels::{self, PatchUnits, Routed};
use super::layout::FilterLayout;
use crate::learn::tape::variables::{LayerGradients, Variables};
use crate::math::kernel::{BLOCK, elementwise};
use crate::math::noise::NoiseStream;
use crate::math::simd::{Isa, Simd};
use crate::math::tensor::Buffer;
use crate::runtime::graph::{Activation, Node, Weights};
use crate::runtime::infer::layer::draw_standard;
use alloc::vec::Vec;

pub(super) struct StemLayer {
    isa: Isa,
    /// The index of the convolution's node.
    pub index: usize,
    pub family: Weights,
    pub layout: FilterLayout,
    filters: PackedFilters,
    pub channels: Channels,
    /// The noise in the block's weights and biases, if they are drawn.
    noise: Buffer,
    /// Those weights and biases, and later their gradient.
    parameters: Buffer,
    /// For each row, what the kernels call sums and sources, and the gradient at the sums.
    sums: Buffer,
    sources: Buffer,
    gradient: Buffer,
    /// One row's input with its border, which is made again in the backward pass.
    image: Buffer,
    /// The same as integers going forward, and its gradient going back.
    scratch: Buffer,
    filter_gradient: Buffer,
    patches: Vec<PatchUnits>,
}

/// What a layer reads.
pub(super) enum Below<'a> {
    Images(&'a [f32]),
    Layer(&'a mut StemLayer),
}

impl StemLayer {
    pub(super) fn new(isa: Isa, node: &Node, layout: FilterLayout, is_mixed: bool) -> Self {
        let (family, index) = (node.family().unwrap_or(Weights::Fixed), node.output.id - 1);
        let len = node.parameters().map_or(0, |own| own.weights() + own.biases());
        let block = || Buffer::zeros(BLOCK * layout.result_len());
        // The channels of the images themselves are not padded, and so may not pair up.
        let filters = PackedFilters::new(isa, &layout, is_mixed && index > 0);
        Self {
            isa,
            index,
            family,
            channels: Channels::new(isa, &layout, node.activation == Activation::Relu),
            noise: Buffer::zeros(if family.has_spread() { len } else { 0 }),
            parameters: Buffer::zeros(len),
            sums: block(),
            sources: block(),
            gradient: block(),
            image: Buffer::zeros(layout.image_len()),
            scratch: Buffer::zeros(layout.image_len()),
            filter_gradient: Buffer::zeros(filters.by_unit.len()),
            patches: Vec::new(),
            filters,
            layout,
        }
    }

    /// Must follow every change to the variables.
    pub(super) fn prepare(&mut self, variables: &Variables) {
        if self.noise.is_empty() {
            let weights = variables.places[self.index].weights.clone();
            self.filters.set(&self.layout, &variables.values[weights]);
        }
    }

    /// Computes the sums of the block's first `rows` rows.
    pub(super) fn forward(
        &mut self,
        variables: &Variables,
        (below, rows): (Below, usize),
        normalises: bool,
        noise: &mut NoiseStream,
    ) {
        let (place, len) = (&variables.places[self.index], self.layout.result_len());
        if !self.noise.is_empty() {
            draw_standard(self.family, &mut self.noise, noise);
            let [means, spreads] =
                [&variables.values, &variables.spreads].map(|all| &all[place.all()]);
            elementwise!(self.isa, |s| (mean = means, spread = spreads, noise = self.noise)
                -> (_ = self.parameters) [s.mul_add(spread, noise, mean)]);
            self.filters.set(&self.layout, &self.parameters[..place.weights.len()]);
        }
        for row in 0..rows {
            self.load(&below, row);
            let results =
                [&mut self.sums, &mut self.sources].map(|all| &mut all[row * len..][..len]);
            self.filters.apply(&self.layout, &self.image, results, &mut self.scratch);
        }
        let biases = match self.noise.is_empty() {
            true => &variables.values[place.biases.clone()],
            false => &self.parameters[place.weights.len()..],
        };
        self.channels.set(biases, normalises.then(|| &self.sums[..rows * len]));
    }

    fn load(&mut self, below: &Below, row: usize) {
        for (line, place) in self.layout.image_lines().enumerate() {
            let (values, line) = (&mut self.image[place], row * self.layout.input.height + line);
            match below {
                Below::Images(all) => {
                    values.copy_from_slice(&all[line * values.len()..][..values.len()])
                }
                Below::Layer(layer) => layer.activate(line, values),
            }
        }
    }

    /// Writes the values of one line. Lines count on from row to row.
    pub(super) fn activate(&self, line: usize, values: &mut [f32]) {
        self.channels.activate(&self.sums[line * values.len()..][..values.len()], values);
    }

    /// Takes the gradient at those values.
    pub(super) fn receive(&mut self, line: usize, at_values: &[f32]) {
        let place = line * at_values.len()..(line + 1) * at_values.len();
        self.channels.receive(&self.sums[place.clone()], at_values, &mut self.gradient[place]);
    }

    /// Once every line is received, adds to the network's `gradient` and hands on to the layer below.
    pub(super) fn backward(
        &mut self,
        variables: &Variables,
        (mut below, rows): (Below, usize),
        gradient: &mut [f32],
    ) {
        let (isa, place, len) = (self.isa, &variables.places[self.index], self.layout.result_len());
        self.channels.conclude(&mut self.parameters[place.weights.len()..]);
        self.filter_gradient.fill(0.0);
        for row in 0..rows {
            self.load(&below, row);
            let (layout, own) = (&self.layout, row * len..(row + 1) * len);
            self.channels.pull_back(&self.sums[own.clone()], &mut self.gradient[own.clone()]);
            let routed =
                Routed { gradient: &self.gradient[own.clone()], sources: &self.sources[own] };
            kernels::add_filter_gradient(
                isa,
                layout,
                routed,
                &self.image,
                &mut self.filter_gradient,
            );
            let Below::Layer(below) = &mut below else { continue };
            self.scratch.fill(0.0);
            let factors = (routed, &self.filters.by_unit[..]);
            kernels::add_image_gradient(isa, layout, factors, &mut self.patches, &mut self.scratch);
            for (line, place) in layout.image_lines().enumerate() {
                below.receive(row * layout.input.height + line, &self.scratch[place]);
            }
        }
        self.channels.clear();
        filters::unpack(&self.layout, &self.filter_gradient, &mut self.parameters);
        let LayerGradients { means, log_spreads } = variables.gradients(self.index, gradient);
        elementwise!(isa, |s| (d = self.parameters) -> (sum = means) [sum + d]);
        if let Some(sums) = log_spreads {
            elementwise!(isa, |s| (d = self.parameters, noise = self.noise, spread = variables.spreads[place.all()])
                -> (sum = sums) [s.mul_add(d, noise * spread, sum)]);
        }
    }
}
