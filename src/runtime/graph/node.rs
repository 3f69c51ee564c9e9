//! An operation in its place in a network.

use super::ops::{Linear, Op, OperandError, ParameterShape};
use super::{Activation, Patches, Shape, Weights};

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
    /// Whether it depends on a weight, so that a gradient may have to pass through it.
    pub is_learnt: bool,
}

impl Value {
    pub(crate) fn input(shape: Shape) -> Self {
        Self { id: 0, shape, offset: 0, drawn: false, is_learnt: false }
    }

    pub(crate) fn len(&self) -> usize {
        self.shape.len()
    }

    pub(crate) fn end(&self) -> usize {
        self.offset + self.len()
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

impl Node {
    /// The node that follows the one whose result is `previous`.
    pub(crate) fn new(
        op: Op,
        activation: Activation,
        [input, other]: [Value; 2],
        previous: Value,
    ) -> Result<Self, OperandError> {
        let (shape, parameters) = (op.shape(input.shape, other.shape)?, op.parameters(input.shape));
        let is_random = parameters.is_some_and(|own| own.family != Weights::Fixed);
        let output = Value {
            id: previous.id + 1,
            shape,
            offset: previous.end(),
            drawn: is_random || input.drawn || other.drawn,
            is_learnt: parameters.is_some() || input.is_learnt || other.is_learnt,
        };
        let node = Self { op, activation, input, other, output };
        let [len, input_len] = [shape, input.shape].map(|shape| shape.saturating_len());
        if len == 0 || input_len == 0 {
            Err(OperandError::Empty)
        } else if activation == Activation::Sign && op.linear().is_none() {
            Err(OperandError::Sign)
        } else if len.saturating_add(output.offset).max(input_len) > MAX_VALUES
            || output.id > MAX_NODES
            || node.patches().len() > MAX_VALUES
            || parameters.is_some_and(|own| own.weights() > MAX_WEIGHTS)
        {
            Err(OperandError::TooLarge)
        } else {
            Ok(node)
        }
    }

    /// The layer, if this is one. Only the code that draws and multiplies layers need ask.
    pub(crate) fn linear(&self) -> Option<Linear> {
        self.op.linear()
    }

    /// The sizes of its weights and biases, if it has any.
    pub(crate) fn parameters(&self) -> Option<ParameterShape> {
        self.op.parameters(self.input.shape)
    }

    /// How its weights vary, if it has any.
    pub(crate) fn family(&self) -> Option<Weights> {
        Some(self.parameters()?.family)
    }

    /// The parts of the input that the outputs at each position read.
    pub(crate) fn patches(&self) -> Patches {
        Patches::new(self.input.shape, self.op.window(), self.output.shape)
    }

    /// How many multiplications by a weight one row takes.
    pub(crate) fn multiplications(&self) -> usize {
        self.parameters().map_or(0, |own| self.output.len().saturating_mul(own.fan_in()))
    }

    /// Whether the node can end a network: the aggregated layer is dense.
    pub(crate) fn is_dense(&self) -> bool {
        matches!(self.op, Op::Dense(_))
    }
}
