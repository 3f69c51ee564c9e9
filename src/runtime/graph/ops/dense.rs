//! A layer whose units each weigh the whole input.

use super::linear::Linear;
use super::operator::{Attributes, OperandError, Operator, ParameterShape};
use crate::runtime::graph::{Shape, Weights};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Dense {
    pub units: usize,
    pub weights: Weights,
    pub biased: bool,
}

impl Operator for Dense {
    fn shape(&self, _: Shape, _: Shape) -> Result<Shape, OperandError> {
        if self.weights.is_valid() {
            Ok(Shape::flat(self.units))
        } else {
            Err(OperandError::DropRate)
        }
    }

    fn linear(&self) -> Option<Linear> {
        let Self { units, weights, biased } = *self;
        Some(Linear { units, window: None, weights, biased })
    }

    fn parameters(&self, input: Shape) -> Option<ParameterShape> {
        Some(ParameterShape::of_layer(self.linear()?, Shape::flat(input.saturating_len())))
    }

    fn encode(&self) -> Attributes {
        let [family, drop_rate] = self.weights.to_words();
        Attributes::of([self.units as u32, self.biased.into(), family, drop_rate])
    }

    fn decode(attributes: &Attributes) -> Option<Self> {
        let [units, biased, family, drop_rate] = attributes.words(0)?;
        let weights = Weights::from_words([family, drop_rate])?;
        Some(Self { units: units as usize, weights, biased: biased != 0 })
    }
}
