//! The description of one layer.

use crate::runtime::graph::{Activation, Weights, Window};

/// A dense or convolutional layer. What is not set here comes from the recipe, or from the paper.
///
/// ```
/// use certinet::{Activation, Layer, Weights};
///
/// let hidden = Layer::dense(100).activation(Activation::Tanh).weights(Weights::Laplace);
/// let filters = Layer::convolution(8, 5).stride(2).padding(2);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Layer {
    /// `None` keeps the input's shape: dense on a vector, and 3×3 filters on an image.
    pub(super) units: Option<usize>,
    pub(super) window: Option<Window>,
    pub(super) activation: Option<Activation>,
    pub(super) weights: Option<Weights>,
    pub(super) biased: bool,
    pub(super) spread: Option<f32>,
    pub(super) initial_deviation: Option<f32>,
}

impl Layer {
    /// `units` outputs, each connected to the whole input.
    pub fn dense(units: usize) -> Self {
        Self { units: Some(units), ..Self::shape_keeping() }
    }

    /// `filters` filters of `size × size` pixels, with stride 1 and no padding.
    pub fn convolution(filters: usize, size: usize) -> Self {
        Self { window: Some(Window { size, stride: 1, padding: 0 }), ..Self::dense(filters) }
    }

    pub(super) fn shape_keeping() -> Self {
        Self {
            units: None,
            window: None,
            activation: None,
            weights: None,
            biased: true,
            spread: None,
            initial_deviation: None,
        }
    }

    /// How many pixels a convolution moves at a time.
    pub fn stride(self, stride: usize) -> Self {
        Self { window: Some(Window { stride, ..self.window() }), ..self }
    }

    /// The width of the border of zeros around a convolution's input.
    pub fn padding(self, padding: usize) -> Self {
        Self { window: Some(Window { padding, ..self.window() }), ..self }
    }

    /// A dense layer's has size 0, which a body refuses.
    fn window(self) -> Window {
        self.window.unwrap_or(Window { size: 0, stride: 1, padding: 0 })
    }

    /// What follows the layer's sums.
    pub fn activation(self, activation: Activation) -> Self {
        Self { activation: Some(activation), ..self }
    }

    /// The distribution of the weights.
    pub fn weights(self, weights: Weights) -> Self {
        Self { weights: Some(weights), ..self }
    }

    /// Leaves the biases out.
    pub fn without_bias(self) -> Self {
        Self { biased: false, ..self }
    }

    /// The deviation of Gaussian weights and biases, or the scale of Laplace ones, at the start.
    pub fn spread(self, spread: f32) -> Self {
        Self { spread: Some(spread), ..self }
    }

    /// The deviation with which the means of the weights and biases are drawn at the start.
    pub fn initial_deviation(self, deviation: f32) -> Self {
        Self { initial_deviation: Some(deviation), ..self }
    }
}
