//! A network's trainable numbers, in one flat buffer.

use crate::math::kernel::{elementwise, math};
use crate::math::simd::{Isa, Simd};
use crate::math::tensor::Buffer;
use crate::runtime::format::{Distribution, Parameters, Values};
use crate::runtime::graph::Node;
use alloc::vec::Vec;
use core::ops::Range;

/// Where a node's weights and biases lie among the means. The biases follow the weights.
#[derive(Clone, Debug, Default)]
pub(crate) struct Place {
    pub weights: Range<usize>,
    pub biases: Range<usize>,
    pub has_spread: bool,
}

impl Place {
    pub(crate) fn all(&self) -> Range<usize> {
        self.weights.start..self.biases.end
    }
}

/// The means of all weights and biases, and their spreads.
///
/// A gradient is laid out as `values` is: the means, then the log spreads if they are learnt.
#[derive(Clone, Debug)]
pub(crate) struct Variables {
    /// One for each node.
    pub places: Vec<Place>,
    /// The means, then as many log spreads.
    pub values: Buffer,
    pub spreads: Buffer,
    /// The squares of learnt spreads, so that no pass computes them again.
    variances: Buffer,
    /// If false, each tensor has one spread, which never changes.
    pub learns_spreads: bool,
    /// What [`refresh`](Self::refresh) computes with.
    pub isa: Isa,
}

impl Variables {
    /// Zero means and unit spreads.
    pub(crate) fn new(nodes: &[Node], learns_spreads: bool) -> Self {
        let mut len = 0;
        let mut place = |node: &Node| {
            let own = node.parameters()?;
            let weights = len..len + own.weights();
            let biases = weights.end..weights.end + own.biases();
            len = biases.end;
            Some(Place { weights, biases, has_spread: own.family.has_spread() })
        };
        let places: Vec<_> = nodes.iter().map(|node| place(node).unwrap_or_default()).collect();
        let learns_spreads = learns_spreads && places.iter().any(|place| place.has_spread);
        let mut ones = Buffer::zeros(len);
        ones.fill(1.0);
        let variances = if learns_spreads { ones.clone() } else { Buffer::default() };
        let (values, isa) = (Buffer::zeros(2 * len), Isa::best());
        Self { places, values, spreads: ones, variances, learns_spreads, isa }
    }

    /// The number of weights and biases.
    pub(crate) fn len(&self) -> usize {
        self.spreads.len()
    }

    pub(crate) fn gradient_len(&self) -> usize {
        if self.learns_spreads { 2 * self.len() } else { self.len() }
    }

    pub(crate) fn means(&self) -> &[f32] {
        &self.values[..self.len()]
    }

    pub(crate) fn log_spreads(&self) -> &[f32] {
        &self.values[self.len()..]
    }

    pub(crate) fn set_spread(&mut self, index: usize, spread: f32) {
        let len = self.len();
        self.values[len + index] = math::ln(crate::math::simd::Scalar, spread);
        self.spreads[index] = spread;
        if let Some(variance) = self.variances.get_mut(index) {
            *variance = spread * spread;
        }
    }

    /// Multiplies a run of spreads, and keeps their logarithms and squares in step.
    pub(crate) fn scale_spreads(&mut self, run: Range<usize>, factor: f32) {
        let (len, spreads) = (self.len(), &mut self.spreads[run.clone()]);
        elementwise!(self.isa, |s| () -> (spread = spreads, _ = self.values[len..][run.clone()]) {
            let spread = spread * s.splat(factor);
            [spread, math::ln(s, spread)]
        });
        if let Some(variances) = self.variances.get_mut(run) {
            elementwise!(self.isa, |s| (spread = spreads) -> (_ = variances) [spread * spread]);
        }
    }

    /// Brings the spreads up to date with their logarithms.
    pub(crate) fn refresh(&mut self) {
        if self.learns_spreads {
            let logs = &self.values[self.spreads.len()..];
            elementwise!(self.isa, |s| (log = logs) -> (_ = self.spreads, _ = self.variances) {
                let spread = math::exp(s, log);
                [spread, spread * spread]
            });
        }
    }

    /// The parameters of node `index`, as a pass and the model file take them.
    pub(crate) fn parameters(&self, index: usize) -> Parameters<'_> {
        let place = &self.places[index];
        let distribution = |range: &Range<usize>| {
            let spreads = match (place.has_spread, self.learns_spreads) {
                (false, _) => 0,
                (true, false) => range.len().min(1),
                (true, true) => range.len(),
            };
            Distribution {
                mean: Values::Native(&self.values[range.clone()]),
                spread: Values::Native(&self.spreads[range.start..][..spreads]),
            }
        };
        Parameters { weight: distribution(&place.weights), bias: distribution(&place.biases) }
    }

    /// The squares of the spreads of a node's weights, if those are learnt.
    pub(crate) fn weight_variances(&self, index: usize) -> Option<&[f32]> {
        self.variances.get(self.places[index].weights.clone())
    }

    /// The part of `gradient` that belongs to node `index`.
    pub(crate) fn gradients<'g>(
        &self,
        index: usize,
        gradient: &'g mut [f32],
    ) -> LayerGradients<'g> {
        let place = &self.places[index];
        let (means, log_spreads) = gradient.split_at_mut(self.len());
        let log_spreads = log_spreads.get_mut(place.all()).filter(|_| place.has_spread);
        LayerGradients { means: &mut means[place.all()], log_spreads }
    }
}

/// One layer's part of a gradient: weights, then biases.
pub(crate) struct LayerGradients<'a> {
    pub means: &'a mut [f32],
    pub log_spreads: Option<&'a mut [f32]>,
}
