//! A layer of filters: one dense layer, applied to each patch of an image.

use super::dense::Dense;
use super::linear::Linear;
use super::operator::{Attributes, OperandError, Operator, ParameterShape};
use crate::runtime::graph::{Shape, Window};

/// How many of the attributes are the filters'.
const FILTER_WORDS: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Convolution {
    pub filters: Dense,
    pub window: Window,
}

impl Operator for Convolution {
    fn shape(&self, input: Shape, other: Shape) -> Result<Shape, OperandError> {
        self.window
            .slide(input, self.filters.shape(input, other)?.channels)
            .ok_or(OperandError::Window)
    }

    fn window(&self) -> Option<Window> {
        Some(self.window)
    }

    fn linear(&self) -> Option<Linear> {
        Some(Linear { window: Some(self.window), ..self.filters.linear()? })
    }

    fn parameters(&self, input: Shape) -> Option<ParameterShape> {
        let patch = [self.window.height.size, self.window.width.size, input.channels];
        Some(ParameterShape::of_layer(self.linear()?, patch.into()))
    }

    fn encode(&self) -> Attributes {
        let filters = self.filters.encode().0.into_iter().take(FILTER_WORDS);
        Attributes::of(filters.chain(self.window.to_words()))
    }

    fn decode(attributes: &Attributes) -> Option<Self> {
        let window = Window::from_words(attributes.words(FILTER_WORDS)?);
        Some(Self { filters: Dense::decode(attributes)?, window })
    }
}
