//! The description of one layer.

use crate::runtime::graph::{Activation, Axis, Weights, Window};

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
        Self::filters(filters, [size; 2])
    }

    /// The same with filters of any `[height, width]`. Those for a signal have height 1.
    pub fn filters(filters: usize, size: [usize; 2]) -> Self {
        let [height, width] = size.map(Axis::of);
        Self { window: Some(Window { height, width }), ..Self::dense(filters) }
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
        self.strides([stride; 2])
    }

    /// The same, `[down, across]`.
    pub fn strides(self, strides: [usize; 2]) -> Self {
        self.with_axes(strides, |axis, stride| Axis { stride, ..axis })
    }

    /// The width of the border of zeros around a convolution's input.
    pub fn padding(self, padding: usize) -> Self {
        self.paddings([padding; 2])
    }

    /// The same, `[above and below, left and right]`.
    pub fn paddings(self, paddings: [usize; 2]) -> Self {
        self.with_axes(paddings, |axis, padding| Axis { padding: [padding; 2], ..axis })
    }

    /// A dense layer gets a window without pixels, which a body refuses.
    fn with_axes(self, [down, across]: [usize; 2], set: fn(Axis, usize) -> Axis) -> Self {
        let Window { height, width } = self.window.unwrap_or(Window::square(Axis::of(0)));
        let window = Window { height: set(height, down), width: set(width, across) };
        Self { window: Some(window), ..self }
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
