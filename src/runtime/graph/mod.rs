//! A network as data: a list of coarse operations, none of which mixes rows.

mod geometry;
mod weights;

pub(crate) use geometry::{Patches, Shape, Window};
pub use weights::Weights;

use crate::base::named::named;

named! {
    /// What a layer applies to each of its outputs.
    pub enum Activation {
        /// `z`
        Identity = (0, "identity"),
        /// `max(0, z)`
        Relu = (1, "relu"),
        /// `1 / (1 + exp(−z))`
        Sigmoid = (2, "sigmoid"),
        /// `tanh z`
        Tanh = (3, "tanh"),
        /// +1 if `z > 0`, and otherwise −1. So `sign(0) = −1`, here and everywhere.
        Sign = (4, "sign"),
        /// `Φ(z)`, the normal distribution function. For the last layer only.
        Probit = (5, "probit"),
    }
}

named! {
    /// How a window of an image becomes one value per channel.
    pub enum Pooling {
        /// The largest value.
        Max = (0, "max"),
        /// The mean.
        Mean = (1, "mean"),
    }
}

/// The most values that one pass over one row may hold.
pub(crate) const MAX_VALUES: usize = 1 << 22;
/// The most weights that a network may have.
pub(crate) const MAX_WEIGHTS: usize = 1 << 26;
/// The most operations that a network may have.
pub(crate) const MAX_NODES: usize = 1 << 12;

/// The network's input, or the result of an operation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Value {
    /// 0 for the input, `i + 1` for the result of node `i`.
    pub id: usize,
    pub shape: Shape,
    /// How many numbers a row has in all earlier values.
    pub offset: usize,
    /// Whether it changes from draw to draw. If not, it is computed once for all draws.
    pub drawn: bool,
}

impl Value {
    pub(crate) fn input(shape: Shape) -> Self {
        Self { id: 0, shape, offset: 0, drawn: false }
    }

    pub(crate) fn len(&self) -> usize {
        self.shape.len()
    }

    pub(crate) fn end(&self) -> usize {
        self.offset + self.len()
    }
}

/// A layer with random weights: `W·a + b` on each patch `a` of its input.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Linear {
    pub units: usize,
    /// `None` for a dense layer, whose one patch is the whole input.
    pub window: Option<Window>,
    pub weights: Weights,
    pub biased: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Op {
    Linear(Linear),
    Pool(Pooling, Window),
    /// Passes its input on, for the activation's sake.
    Activate,
    Add,
    Multiply,
    /// One input after the other, as a flat vector.
    Concatenate,
}

impl Op {
    #[cfg(feature = "alloc")]
    pub(crate) fn operands(self) -> usize {
        if matches!(self, Self::Add | Self::Multiply | Self::Concatenate) { 2 } else { 1 }
    }
}

/// `output = activation(op(input, other))`. With one operand, `other` repeats `input`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Node {
    pub op: Op,
    pub activation: Activation,
    pub input: Value,
    pub other: Value,
    pub output: Value,
}

/// Why an operation cannot take its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Misfit {
    Empty,
    Window,
    Operands,
    DropRate,
    /// The sign of anything but a layer's output has no gradient estimator.
    Sign,
    TooLarge,
}

impl Node {
    /// The node that follows the one whose result is `previous`.
    pub(crate) fn new(
        op: Op,
        activation: Activation,
        [input, other]: [Value; 2],
        previous: Value,
    ) -> Result<Self, Misfit> {
        let is_linear = matches!(op, Op::Linear(_));
        let shape = match op {
            Op::Linear(linear) if !linear.weights.is_valid() => return Err(Misfit::DropRate),
            Op::Linear(Linear { units, window: None, .. }) => Shape::flat(units),
            Op::Linear(Linear { units, window: Some(window), .. }) => {
                window.slide(input.shape, units).ok_or(Misfit::Window)?
            }
            Op::Pool(_, window) if window.padding > 0 => return Err(Misfit::Window),
            Op::Pool(_, window) => {
                window.slide(input.shape, input.shape.channels).ok_or(Misfit::Window)?
            }
            Op::Add | Op::Multiply if input.shape != other.shape => return Err(Misfit::Operands),
            Op::Activate | Op::Add | Op::Multiply => input.shape,
            Op::Concatenate => Shape::flat(input.len().saturating_add(other.len())),
        };
        let drawn = is_linear || input.drawn || other.drawn;
        let output = Value { id: previous.id + 1, shape, offset: previous.end(), drawn };
        let node = Self { op, activation, input, other, output };
        let patch = node.patches().len();
        let [len, input_len] = [shape, input.shape].map(|shape| shape.saturating_len());
        if len == 0 || input_len == 0 {
            Err(Misfit::Empty)
        } else if activation == Activation::Sign && !is_linear {
            Err(Misfit::Sign)
        } else if len.saturating_add(output.offset).max(input_len) > MAX_VALUES
            || output.id > MAX_NODES
            || patch > MAX_VALUES
            || (is_linear && patch.saturating_mul(shape.channels) > MAX_WEIGHTS)
        {
            Err(Misfit::TooLarge)
        } else {
            Ok(node)
        }
    }

    pub(crate) fn linear(&self) -> Option<Linear> {
        match self.op {
            Op::Linear(linear) => Some(linear),
            _ => None,
        }
    }

    /// The parts of the input that the outputs at each position read.
    pub(crate) fn patches(&self) -> Patches {
        let window = match self.op {
            Op::Linear(linear) => linear.window,
            Op::Pool(_, window) => Some(window),
            _ => None,
        };
        Patches::new(self.input.shape, window, self.output.shape)
    }

    /// How many multiplications by a weight one row takes.
    #[cfg(feature = "alloc")]
    pub(crate) fn multiplications(&self) -> usize {
        self.linear().map_or(0, |_| self.output.len().saturating_mul(self.patches().len()))
    }

    /// Whether the node can end a network: the aggregated layer is dense.
    pub(crate) fn is_dense(&self) -> bool {
        self.linear().is_some_and(|linear| linear.window.is_none())
    }
}
