//! What an operation must say about itself.

use super::linear::Linear;
use crate::math::kernel::elementwise;
use crate::math::simd::{Isa, Simd};
use crate::runtime::graph::{Parameters, Patches, Shape, Weights, Window};

/// One kind of operation. Values are laid out `[feature][row]`, the features channel fastest.
pub(super) trait Operator: Sized {
    const OPERANDS: usize = 1;
    const GROUP: OpGroup = OpGroup::Elementwise;

    /// The shape of the result. With one operand, `other` repeats `input`.
    fn shape(&self, input: Shape, other: Shape) -> Result<Shape, OperandError>;

    fn window(&self) -> Option<Window> {
        None
    }

    /// A layer, `W·a + b` on each patch, describes itself here and has no `forward` or `backward`:
    /// inference and the tape run all layers alike, in each way of drawing their weights.
    fn linear(&self) -> Option<Linear> {
        None
    }

    /// The sizes of its weights and biases. Only a layer's can be random.
    fn parameters(&self, _input: Shape) -> Option<ParameterShape> {
        None
    }

    /// Writes the result, up to its activation.
    fn forward(&self, _call: &Call, _output: &mut [f32]) {}

    /// Adds to the gradient that `pullback` asks for.
    fn backward(&self, _call: &Call, _pullback: Pullback) {}

    /// What a model file keeps. An attribute that is added later goes last, with 0 for "as before".
    fn encode(&self) -> Attributes {
        Attributes::default()
    }

    fn decode(attributes: &Attributes) -> Option<Self>;
}

/// Firmware links the operations that are no layers in these groups.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum OpGroup {
    Elementwise,
    Pools,
    /// Those that only imported networks have.
    Imported,
}

/// Why an operation cannot take its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum OperandError {
    Empty,
    Window,
    Operands,
    DropRate,
    /// The sign of anything but a layer's output has no gradient estimator.
    Sign,
    TooLarge,
}

/// An operation's attributes as words, with zeros after the last.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Attributes(pub [u32; 12]);

impl Attributes {
    pub(super) fn of(words: impl IntoIterator<Item = u32>) -> Self {
        let mut all = Self::default();
        all.0.iter_mut().zip(words).for_each(|(place, word)| *place = word);
        all
    }

    pub(super) fn words<const N: usize>(&self, start: usize) -> Option<[u32; N]> {
        self.0.get(start..)?.first_chunk().copied()
    }
}

/// The sizes of an operation's weights, `[units, ..patch]`, and of its biases.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct ParameterShape {
    pub family: Weights,
    pub units: usize,
    /// The inputs that one unit weighs.
    pub patch: Shape,
    pub biased: bool,
}

impl ParameterShape {
    pub(super) fn of_layer(layer: Linear, patch: Shape) -> Self {
        Self { family: layer.weights, units: layer.units, patch, biased: layer.biased }
    }

    pub(crate) fn fan_in(&self) -> usize {
        self.patch.saturating_len()
    }

    pub(crate) fn weights(&self) -> usize {
        self.units.saturating_mul(self.fan_in())
    }

    pub(crate) fn biases(&self) -> usize {
        if self.biased { self.units } else { 0 }
    }
}

/// What an operation works on.
pub(crate) struct Call<'a> {
    pub isa: Isa,
    pub rows: usize,
    pub input: &'a [f32],
    pub other: &'a [f32],
    pub input_shape: Shape,
    pub patches: Patches,
    pub parameters: &'a Parameters<'a>,
}

impl Call<'_> {
    /// How many values one pixel of the input has, over all rows.
    pub(super) fn pixel_len(&self) -> usize {
        self.input_shape.channels * self.rows
    }

    /// Where each pixel of the patch at `position` starts in the input.
    #[inline(always)]
    pub(super) fn pixels(&self, position: usize) -> impl Iterator<Item = usize> {
        let (rows, channels) = (self.rows, self.input_shape.channels.max(1));
        self.patches.runs(position).flat_map(move |run| {
            (0..run.len / channels).map(move |pixel| (run.in_input + pixel * channels) * rows)
        })
    }

    /// `sums += factor · terms`
    pub(super) fn add_scaled(&self, factor: f32, terms: &[f32], sums: &mut [f32]) {
        elementwise!(self.isa, |s| (term = terms) -> (sum = sums) [
            s.mul_add(term, s.splat(factor), sum)
        ]);
    }
}

/// One step back through an operation.
pub(crate) struct Pullback<'a> {
    /// The forward pass's result, and the gradient there, which a node's last call may overwrite.
    pub output: &'a [f32],
    pub gradient: &'a mut [f32],
    pub towards: WithRespectTo,
    /// The gradient to add to.
    pub sums: &'a mut [f32],
}

/// Whose gradient a [`Pullback`] is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum WithRespectTo {
    /// The weights, and after them the biases.
    Parameters,
    Input,
    Other,
}
