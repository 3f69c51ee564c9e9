//! The operations: one file for each, and one line in the list below.

mod activate;
mod add;
mod concatenate;
mod convolution;
mod dense;
mod global_mean_pool;
mod linear;
mod max_pool;
mod mean_pool;
mod multiply;
mod operator;
mod pointwise;
mod rearrange;
mod rescale;

pub(crate) use linear::Linear;
#[cfg(feature = "alloc")]
pub(crate) use operator::WithRespectTo;
pub(crate) use operator::{Attributes, Call, OpGroup, OperandError, ParameterShape, Pullback};

use super::{Shape, Window};
use crate::base::named::named;
use operator::Operator;

/// Writes an operation's result.
pub(crate) type Forward = fn(&Op, &Call, &mut [f32]);

impl Op {
    /// One for each [`OpGroup`].
    pub(crate) const FORWARDS: [Forward; 3] =
        [Self::forward_in::<0>, Self::forward_in::<1>, Self::forward_in::<2>];
}

/// Declares [`Operation`], and an [`Op`] that passes each call on to the operation's own file.
macro_rules! operations {
    ($($(#[$doc:meta])* $module:ident::$name:ident = ($code:literal, $text:literal),)+) => {
        $(pub(crate) use $module::$name;)+

        named! {
            /// A kind of operation in a network.
            pub enum Operation {
                $($(#[$doc])* $name = ($code, $text),)+
            }
        }

        /// An operation with its attributes. [`Operator`] explains the methods.
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub(crate) enum Op {
            $($name($name),)+
        }

        $(impl From<$name> for Op {
            fn from(op: $name) -> Self {
                Self::$name(op)
            }
        })+

        impl Op {
            pub(crate) fn kind(&self) -> Operation {
                match self { $(Self::$name(_) => Operation::$name,)+ }
            }

            pub(crate) fn operands(&self) -> usize {
                match self { $(Self::$name(_) => $name::OPERANDS,)+ }
            }

            pub(crate) fn shape(&self, input: Shape, other: Shape) -> Result<Shape, OperandError> {
                match self { $(Self::$name(op) => op.shape(input, other),)+ }
            }

            #[inline]
            pub(crate) fn window(&self) -> Option<Window> {
                match self { $(Self::$name(op) => op.window(),)+ }
            }

            #[inline]
            pub(crate) fn linear(&self) -> Option<Linear> {
                match self { $(Self::$name(op) => op.linear(),)+ }
            }

            pub(crate) fn parameters(&self, input: Shape) -> Option<ParameterShape> {
                match self { $(Self::$name(op) => op.parameters(input),)+ }
            }

            pub(crate) fn group(&self) -> OpGroup {
                match self { $(Self::$name(_) => $name::GROUP,)+ }
            }

            pub(crate) fn forward(&self, call: &Call, output: &mut [f32]) {
                Self::FORWARDS[self.group() as usize](self, call, output);
            }

            /// Runs the operations of one group, and links no others.
            fn forward_in<const GROUP: u8>(&self, call: &Call, output: &mut [f32]) {
                match self {
                    $(Self::$name(op) if $name::GROUP as u8 == GROUP => op.forward(call, output),)+
                    _ => {}
                }
            }

            pub(crate) fn backward(&self, call: &Call, pullback: Pullback) {
                match self { $(Self::$name(op) => op.backward(call, pullback),)+ }
            }

            pub(crate) fn encode(&self) -> Attributes {
                match self { $(Self::$name(op) => op.encode(),)+ }
            }

            pub(crate) fn decode(kind: Operation, attributes: &Attributes) -> Option<Self> {
                match kind { $(Operation::$name => $name::decode(attributes).map(Self::$name),)+ }
            }
        }
    };
}

// The codes are those of the model file.
operations! {
    /// A dense layer.
    dense::Dense = (0, "dense"),
    /// A layer of filters.
    convolution::Convolution = (1, "convolution"),
    /// The largest value of each tile.
    max_pool::MaxPool = (2, "max-pool"),
    /// The mean of each tile.
    mean_pool::MeanPool = (3, "mean-pool"),
    /// An activation on its own.
    activate::Activate = (4, "activate"),
    /// The sum of two values.
    add::Add = (5, "add"),
    /// Their product, element by element.
    multiply::Multiply = (6, "multiply"),
    /// One value after another.
    concatenate::Concatenate = (7, "concatenate"),
    /// The mean of each channel over the whole image.
    global_mean_pool::GlobalMeanPool = (8, "global-mean-pool"),
    /// A learnt factor and shift for each channel.
    rescale::Rescale = (9, "rescale"),
    /// The same values in another order or shape.
    rearrange::Rearrange = (10, "rearrange"),
    /// A function of each value, such as a leaky ReLU.
    pointwise::Pointwise = (11, "pointwise"),
}
