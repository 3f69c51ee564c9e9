//! The builder of a network's graph.

use super::{Init, Layer, LayerDefaults};
use crate::base::error::{Error, ErrorKind, Result, bail};
use crate::runtime::graph::ops::{self, Convolution, Dense, OperandError};
use crate::runtime::graph::{
    Activation, Axis, MAX_NODES, MAX_VALUES, MAX_WEIGHTS, Node, Op, Pooling, Shape, Value, Weights,
    Window,
};
use alloc::vec::Vec;
use alloc::{format, vec};

/// A value in a [`Body`]: its input, or the result of one of its operations.
///
/// It is a position, which means something only to the body that gave it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Handle(usize);

impl Handle {
    /// The index of the node that gives the value, unless it is the input.
    pub(crate) fn node(self) -> Option<usize> {
        self.0.checked_sub(1)
    }
}

/// Everything under a network's last layer, which reads the result of the operation added last.
///
/// Any graph without cycles will do. No operation mixes rows and every weight has a distribution,
/// so whatever can be built can be saved and certified. Shapes are checked once the input's is
/// known. The usual bodies can be [parsed from text](#impl-FromStr-for-Body).
///
/// ```
/// use certinet::{Activation, Body, Layer};
///
/// // A gated unit, with a path from the input straight to the last layer.
/// let mut body = Body::new();
/// let value = body.layer(Body::INPUT, Layer::dense(16));
/// let gate = body.layer(Body::INPUT, Layer::dense(16).activation(Activation::Sigmoid));
/// let gated = body.multiply(value, gate);
/// body.concatenate(gated, Body::INPUT);
///
/// let built_in: Body = "conv8x5,pool2,100,res".parse()?;
/// # Ok::<(), certinet::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Body {
    parts: Vec<(BodyOperation, [Handle; 2])>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum BodyOperation {
    Layer(Layer),
    Other(Op, Activation),
}

impl Body {
    /// The features of a row.
    pub const INPUT: Handle = Handle(0);

    /// No hidden layers: on its own it gives a linear model.
    pub fn new() -> Self {
        Self::default()
    }

    /// Dense layers of these widths, one after the other.
    pub fn dense(widths: &[usize]) -> Self {
        let mut body = Self::new();
        widths.iter().fold(Self::INPUT, |input, &units| body.layer(input, Layer::dense(units)));
        body
    }

    /// Adds a dense or convolutional layer.
    pub fn layer(&mut self, input: Handle, layer: Layer) -> Handle {
        self.push(BodyOperation::Layer(layer), [input; 2])
    }

    /// Pools each channel of an image over tiles of `size × size` pixels.
    pub fn pool(&mut self, input: Handle, pooling: Pooling, size: usize) -> Handle {
        self.pool_tiles(input, pooling, [size; 2])
    }

    /// The same over tiles of any `[height, width]`.
    pub fn pool_tiles(&mut self, input: Handle, pooling: Pooling, size: [usize; 2]) -> Handle {
        let [height, width] = size.map(|size| Axis { stride: size, ..Axis::of(size) });
        match pooling {
            Pooling::Max => self.plain(ops::MaxPool(Window { height, width }), [input; 2]),
            Pooling::Mean => self.plain(ops::MeanPool(Window { height, width }), [input; 2]),
        }
    }

    /// Turns an image into a vector of each channel's mean.
    #[doc(alias = "global_average_pool")]
    pub fn global_mean_pool(&mut self, input: Handle) -> Handle {
        self.plain(ops::GlobalMeanPool, [input; 2])
    }

    /// Multiplies and shifts each channel, or each value of a vector, by [fixed](crate::Weights::Fixed)
    /// weights that start as no change.
    pub fn rescale(&mut self, input: Handle) -> Handle {
        self.plain(ops::Rescale, [input; 2])
    }

    /// Applies an activation on its own.
    pub fn activate(&mut self, input: Handle, activation: Activation) -> Handle {
        self.push(BodyOperation::Other(ops::Activate.into(), activation), [input; 2])
    }

    /// Adds two values of one shape.
    pub fn add(&mut self, left: Handle, right: Handle) -> Handle {
        self.plain(ops::Add, [left, right])
    }

    /// Multiplies two values of one shape, element by element.
    pub fn multiply(&mut self, left: Handle, right: Handle) -> Handle {
        self.plain(ops::Multiply, [left, right])
    }

    /// Joins two values into one vector.
    pub fn concatenate(&mut self, left: Handle, right: Handle) -> Handle {
        self.plain(ops::Concatenate, [left, right])
    }

    /// Adds `input + second(first(input))`, with two layers that keep its shape: dense ones on a
    /// vector, 3×3 filters on an image. Only the first has an activation.
    pub fn residual(&mut self, input: Handle) -> Handle {
        let first = self.layer(input, Layer::shape_keeping());
        let second = self.layer(first, Layer::shape_keeping().activation(Activation::Identity));
        self.add(input, second)
    }

    /// The result of the operation added last.
    pub fn output(&self) -> Handle {
        Handle(self.parts.len())
    }

    fn layers(&self) -> impl Iterator<Item = &Layer> {
        self.parts.iter().filter_map(|(part, _)| {
            if let BodyOperation::Layer(layer) = part { Some(layer) } else { None }
        })
    }

    pub(crate) fn has_activation(&self, activation: Activation, style: &LayerDefaults) -> bool {
        self.layers().any(|layer| layer.activation.unwrap_or(style.activation) == activation)
    }

    /// Whether a layer asks for noise of its own, or says how its weights start.
    pub(crate) fn sets_weights(&self) -> bool {
        self.layers().any(|layer| {
            layer.weights.is_some_and(|own| own != Weights::Fixed)
                || layer.spread.or(layer.initial_deviation).is_some()
        })
    }

    /// The widths of its layers, if they are all that it has and all are dense.
    pub(crate) fn dense_widths(&self) -> Option<Vec<usize>> {
        let widths: Vec<_> = self.layers().filter_map(|layer| layer.units).collect();
        (*self == Self::dense(&widths)).then_some(widths)
    }

    pub(crate) fn has_convolutions(&self) -> bool {
        self.layers().any(|layer| layer.window.is_some())
    }

    /// Whether the input goes to a convolution with ReLU units, and to nothing else.
    pub(crate) fn starts_with_filters(&self, style: &LayerDefaults) -> bool {
        let [(BodyOperation::Layer(first), _), rest @ ..] = &self.parts[..] else { return false };
        first.window.is_some()
            && first.activation.unwrap_or(style.activation) == Activation::Relu
            && rest.iter().all(|(_, operands)| !operands.contains(&Self::INPUT))
    }

    pub(crate) fn plain(&mut self, op: impl Into<Op>, operands: [Handle; 2]) -> Handle {
        self.push(BodyOperation::Other(op.into(), Activation::Identity), operands)
    }

    fn push(&mut self, part: BodyOperation, operands: [Handle; 2]) -> Handle {
        self.parts.push((part, operands));
        self.output()
    }

    /// The nodes of this body under `head`, and how each one's weights start.
    pub(crate) fn resolve(
        &self,
        input: Shape,
        head: Layer,
        style: &LayerDefaults,
    ) -> Result<(Vec<Node>, Vec<Init>)> {
        let head = (BodyOperation::Layer(head), [self.output(); 2]);
        let (mut values, mut is_read) =
            (vec![Value::input(input)], vec![false; self.parts.len() + 1]);
        let (mut nodes, mut inits, mut weights) = (Vec::new(), Vec::new(), 0);
        for (index, &(part, handles)) in self.parts.iter().chain([&head]).enumerate() {
            let (number, is_head) = (index + 1, index == self.parts.len());
            if handles.iter().any(|handle| handle.0 > index) {
                bail!(Settings, "operation {number} reads a value of another body");
            }
            handles.iter().for_each(|handle| is_read[handle.0] = true);
            if matches!(part, BodyOperation::Layer(Layer { window: Some(window), .. }) if window.pixels() == 0)
            {
                bail!(
                    Settings,
                    "operation {number}: a stride or padding needs filters of a pixel or more"
                );
            }
            let operands = handles.map(|handle| values[handle.0]);
            let (op, activation) = match part {
                BodyOperation::Layer(layer) => {
                    (linear(layer, operands[0].shape, style), layer.activation)
                }
                BodyOperation::Other(op, activation) => (op, Some(activation)),
            };
            let activation =
                activation.unwrap_or(if is_head { Activation::Sign } else { style.activation });
            let node = Node::new(op, activation, operands, values[index]).map_err(|misfit| {
                explain(misfit, operands).at(format_args!("operation {number}"))
            })?;
            if is_head && !node.is_dense() {
                bail!(Settings, "the last layer must be dense");
            } else if !is_head && activation == Activation::Probit {
                bail!(
                    Settings,
                    "only the last layer can be a probit; use sigmoid in hidden layers"
                );
            }
            weights += node.parameters().map_or(0, |own| own.weights() + own.units);
            if weights > MAX_WEIGHTS {
                return Err(explain(OperandError::TooLarge, operands));
            }
            inits.push(match part {
                BodyOperation::Layer(layer) => style.scale.init(&node, is_head, layer)?,
                BodyOperation::Other(..) if node.parameters().is_some() => style.scale.init(
                    &node,
                    is_head,
                    Layer::shape_keeping().initial_deviation(0.0),
                )?,
                BodyOperation::Other(..) => Init::default(),
            });
            values.push(node.output);
            nodes.push(node);
        }
        match is_read.iter().position(|&is_read| !is_read) {
            Some(number) => bail!(Settings, "nothing reads the result of operation {number}"),
            None => Ok((nodes, inits)),
        }
    }
}

fn linear(layer: Layer, input: Shape, style: &LayerDefaults) -> Op {
    let same = Window::square(Axis { padding: [1; 2], ..Axis::of(3) });
    let keeps_image = layer.units.is_none() && input.positions() > 1;
    let dense = Dense {
        units: layer.units.unwrap_or(input.channels),
        weights: layer.weights.unwrap_or(style.weights),
        biased: layer.biased,
    };
    match if keeps_image { Some(same) } else { layer.window } {
        Some(window) => Convolution { filters: dense, window }.into(),
        None => dense.into(),
    }
}

fn explain(misfit: OperandError, operands: [Value; 2]) -> Error {
    let [input, other] = operands.map(|value| value.shape);
    let message = match misfit {
        OperandError::Empty => "a layer needs at least one input and one unit".into(),
        OperandError::Window => format!(
            "the window does not fit its input of {input}; it needs an image at least as large, a \
             stride of 1 or more, and less padding than its size"
        ),
        OperandError::Operands => format!("its operands differ in shape: {input} and {other}"),
        OperandError::DropRate => "a drop rate must be at least 0 and less than 1".into(),
        OperandError::Sign => "a sign must be the activation of a layer".into(),
        OperandError::TooLarge => format!(
            "the network is too large: the limits are {MAX_WEIGHTS} weights, {MAX_VALUES} values a \
             row and {MAX_NODES} operations"
        ),
    };
    Error::new(ErrorKind::Settings, message)
}
