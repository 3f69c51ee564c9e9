//! A learnt factor and shift for each channel: `(1 + w)·x + b`, so that it starts as no change.

use super::operator::{
    Attributes, Call, OperandError, Operator, ParameterShape, Pullback, WithRespectTo,
};
use crate::base::slices::{pieces, pieces_mut};
use crate::runtime::graph::{Shape, Weights};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Rescale;

impl Operator for Rescale {
    fn shape(&self, input: Shape, _: Shape) -> Result<Shape, OperandError> {
        Ok(input)
    }

    fn parameters(&self, input: Shape) -> Option<ParameterShape> {
        let (units, patch) = (input.channels, Shape::flat(1));
        Some(ParameterShape { family: Weights::Fixed, units, patch, biased: true })
    }

    fn forward(&self, call: &Call, output: &mut [f32]) {
        for ((channel, line), output) in lines(call).zip(pieces_mut(output, call.rows)) {
            output.fill(call.parameters.bias.mean.at(channel));
            call.add_scaled(factor(call, channel), line, output);
        }
    }

    fn backward(&self, call: &Call, Pullback { gradient, towards, sums, .. }: Pullback) {
        let lines = lines(call).zip(pieces(gradient, call.rows));
        if towards == WithRespectTo::Parameters {
            let (weights, biases) = sums.split_at_mut(call.input_shape.channels);
            for ((channel, line), gradient) in lines {
                weights[channel] += line.iter().zip(gradient).map(|(x, d)| x * d).sum::<f32>();
                biases[channel] += gradient.iter().sum::<f32>();
            }
        } else {
            for (((channel, _), gradient), sums) in lines.zip(pieces_mut(sums, call.rows)) {
                call.add_scaled(factor(call, channel), gradient, sums);
            }
        }
    }

    fn decode(_: &Attributes) -> Option<Self> {
        Some(Self)
    }
}

/// Each feature's values in all rows, with its channel.
fn lines<'a>(call: &Call<'a>) -> impl Iterator<Item = (usize, &'a [f32])> {
    (0..call.input_shape.channels).cycle().zip(pieces(call.input, call.rows))
}

fn factor(call: &Call, channel: usize) -> f32 {
    1.0 + call.parameters.weight.mean.at(channel)
}
