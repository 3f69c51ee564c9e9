//! A graph with a distribution over its weights.

use super::{Body, Init, Layer, LayerDefaults};
use crate::base::error::{Result, bail};
use crate::learn::tape::Variables;
use crate::math::noise::Seed;
use crate::runtime::format::{Distribution, Parameters};
use crate::runtime::graph::{Activation, Node, Shape, Weights};
use alloc::vec::Vec;
use core::ops::Range;

/// A stochastic network whose weights you can read and set, for use with a
/// [`Tape`](crate::learn::Tape) or an [`Estimator`](crate::learn::estimator::Estimator). A
/// [`Model`](crate::Model) converts into one.
///
/// Its means form one flat list: for each layer the weights, `[unit][input]`, and then the
/// biases. It starts as in Biggs and Guedj: ReLU units under a sign output, and Gaussian weights of
/// unit variance whose means have variance 0.05.
///
/// ```
/// use certinet::{Body, Layer, Network};
///
/// let mut network = Network::new(&Body::dense(&[3]), 2, Layer::dense(1), 0)?;
/// assert_eq!(network.means().len(), 3 * (2 + 1) + (3 + 1));
/// let last = network.weights_of(1).unwrap();
/// network.means_mut()[last].copy_from_slice(&[1.5, 1.0, 2.0]);
/// # Ok::<(), certinet::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Network {
    pub(crate) nodes: Vec<Node>,
    /// One for each node.
    pub(crate) inits: Vec<Init>,
    pub(crate) variables: Variables,
    /// If it was taken out of a model, the fingerprint of that model's training data.
    pub(crate) learnt_from: Option<u64>,
}

impl Network {
    /// Puts the dense layer `last` on `body`, for rows of so many `inputs`.
    pub fn new(body: &Body, inputs: usize, last: Layer, seed: impl Into<Seed>) -> Result<Self> {
        Self::for_images(body, [1, 1, inputs], last, seed)
    }

    /// The same for images of one `[height, width, channels]`, the channel varying fastest.
    pub fn for_images(
        body: &Body,
        shape: [usize; 3],
        last: Layer,
        seed: impl Into<Seed>,
    ) -> Result<Self> {
        let style = LayerDefaults { learns_spreads: true, ..LayerDefaults::PAPER };
        Self::styled(body, shape.into(), last, &style, seed.into())
    }

    pub(crate) fn styled(
        body: &Body,
        input: Shape,
        last: Layer,
        style: &LayerDefaults,
        seed: Seed,
    ) -> Result<Self> {
        let (nodes, inits) = body.resolve(input, last, style)?;
        Ok(Self::initialised(nodes, inits, style.learns_spreads, seed))
    }

    pub(crate) fn initialised(
        nodes: Vec<Node>,
        inits: Vec<Init>,
        learns_spreads: bool,
        seed: Seed,
    ) -> Self {
        let mut variables = Variables::new(&nodes, learns_spreads);
        inits.iter().enumerate().for_each(|(index, init)| init.apply(&mut variables, index, seed));
        Self { nodes, inits, variables, learnt_from: None }
    }

    /// The number of features in a row.
    pub fn inputs(&self) -> usize {
        self.nodes[0].output.offset
    }

    /// The number of units in the last layer.
    pub fn outputs(&self) -> usize {
        self.nodes[self.nodes.len() - 1].output.len()
    }

    /// Where a layer's weights lie among the means. Layers count from 0, and operations
    /// without weights do not count.
    pub fn weights_of(&self, layer: usize) -> Option<Range<usize>> {
        Some(self.variables.places[self.layer_indices().nth(layer)?].weights.clone())
    }

    /// Where a layer's biases lie among the means.
    pub fn biases_of(&self, layer: usize) -> Option<Range<usize>> {
        Some(self.variables.places[self.layer_indices().nth(layer)?].biases.clone())
    }

    /// The mean of each parameter; in the dropout family, its value when it is kept.
    pub fn means(&self) -> &[f32] {
        self.variables.means()
    }

    /// The means, to be changed. One that is not finite is an error wherever the network is used.
    pub fn means_mut(&mut self) -> &mut [f32] {
        let len = self.variables.len();
        &mut self.variables.values[..len]
    }

    /// Each parameter's deviation if it is Gaussian, or scale if it is Laplace.
    pub fn spreads(&self) -> &[f32] {
        &self.variables.spreads
    }

    /// Sets the spread of every parameter. If a tensor's spreads come to differ, the network
    /// [learns its spreads](Self::learn_spreads) from then on.
    pub fn set_spreads(&mut self, spreads: &[f32]) -> Result<()> {
        let (len, range) = (self.variables.len(), Distribution::SPREADS);
        if spreads.len() != len {
            bail!(Settings, "the network has {len} parameters, not {}", spreads.len());
        } else if let Some(index) = spreads.iter().position(|spread| !range.contains(spread)) {
            bail!(Settings, "spread {index} is {}, outside {range:?}", spreads[index]);
        }
        if !self.has_one_for_each_tensor(spreads) {
            self.learn_spreads(true)?;
        }
        for (index, &spread) in spreads.iter().enumerate() {
            self.variables.set_spread(index, spread);
        }
        Ok(())
    }

    /// About how many multiplications one row and draw takes.
    pub(crate) fn multiplications(&self) -> usize {
        self.nodes.iter().map(Node::multiplications).sum()
    }

    /// Keeps training from moving the fixed layers, as a posterior must.
    pub(crate) fn freeze_fixed_layers(&mut self) {
        for (node, init) in self.nodes.iter().zip(&mut self.inits) {
            if node.family() == Some(Weights::Fixed) {
                (init.weight.step, init.bias.step) = (0.0, 0.0);
            }
        }
    }

    pub(crate) fn families(&self) -> impl Iterator<Item = Weights> {
        self.nodes.iter().filter_map(Node::family)
    }

    pub(crate) fn ends_in_sign(&self) -> bool {
        self.nodes.last().is_some_and(|node| node.activation == Activation::Sign)
    }

    fn layer_indices(&self) -> impl Iterator<Item = usize> {
        (0..self.nodes.len()).filter(|&index| self.nodes[index].parameters().is_some())
    }

    /// Every node's parameters, for the model file.
    pub(crate) fn layers(&self) -> Vec<Parameters<'_>> {
        (0..self.nodes.len()).map(|index| self.variables.parameters(index)).collect()
    }
}
