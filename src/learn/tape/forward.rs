//! One draw's forward pass through the graph, to its cost.

use super::block_tape::{BlockTape, DrawRecord, span};
use super::loss::HeadSums;
use super::narrow::NarrowWeights;
use super::plan::Route;
use super::shared_weights;
use super::streams::Streams;
use super::variables::Variables;
use crate::math::kernel::{BLOCK, Line};
use crate::math::noise::NoiseStream;
use crate::runtime::graph::Activation;
use crate::runtime::infer::Lanes;
use crate::runtime::infer::layer::{Draw, LayerPass, Moments};
use crate::runtime::infer::operation::{self, Operands};

impl BlockTape {
    pub(super) fn forward(
        &mut self,
        variables: &Variables,
        streams: &mut Streams,
        is_first_draw: bool,
    ) {
        let first = self.stem_len();
        let (lanes, DrawRecord { values, kept, replays, .. }) =
            (Lanes::block(self.isa), &mut self.current);
        if let Some(stem) = self.stem.as_mut().filter(|stem| is_first_draw || stem.result.drawn) {
            stem.forward(variables, &mut streams.rows, &mut values[span(stem.result)]);
        }
        for (index, step) in self.steps.iter().enumerate().skip(first) {
            let is_head = index + 1 == self.steps.len();
            let Operands { input, other, output } = Operands::new(lanes, &step.node, values);
            let (kept, scratch) = (&mut kept[step.kept.clone()], &mut self.scratch[..]);
            let activation = if is_head { Activation::Identity } else { step.node.activation };
            match (step.prepared_layer(self.isa, variables, &self.by_input), step.route) {
                (None, _) => {
                    if let Some(replacement) = &mut self.replacements[index] {
                        replacement.forward(self.cost.rows, input, output);
                        continue;
                    }
                    let parameters = &variables.parameters(index);
                    let call = &operation::call(lanes, &step.node, [input, other], parameters);
                    step.node.op.forward(call, output);
                    activation.apply(self.isa, output);
                }
                (Some(layer), Route::Row(draw)) => {
                    if draw == Draw::Weights {
                        replays[index] = Some(streams.rows.clone());
                    }
                    let narrow = NarrowWeights::read(&layer, &self.narrow[step.narrow.clone()]);
                    let means =
                        |layer: &LayerPass, a: &[f32], out: &mut [f32], room: &mut [f32]| {
                            match narrow {
                                Some(weights) => weights.apply(layer, a, out, room),
                                None => layer.apply_means(a, out, room),
                            }
                        };
                    let buffers = [&mut *output, kept, scratch];
                    layer.forward_by(means, input, buffers, &mut streams.rows, is_first_draw);
                    if is_head && self.scheme.aggregates {
                        continue;
                    } else if draw == Draw::Outputs && self.is_mixed {
                        let Moments { mean, deviation, noise } = layer.moments(kept);
                        streams.rows.rough_normal(noise);
                        activation.apply_to_draws(self.isa, [mean, deviation, noise], output);
                    } else {
                        layer.sample(activation, output, kept, &mut streams.rows);
                    }
                }
                (Some(layer), Route::Batch(sampling)) => {
                    let spreads = &variables.spreads[variables.places[index].all()];
                    shared_weights::forward(
                        (&layer, spreads, sampling),
                        input,
                        output,
                        kept,
                        scratch,
                        streams,
                    );
                    activation.apply(self.isa, output);
                }
            }
        }
    }

    /// The cost of the current draw. Its gradients are left in `self.cost`.
    pub(super) fn evaluate(&mut self, variables: &Variables, noise: &mut NoiseStream) -> Line {
        if self.cost.takes_normals() && self.scheme.aggregates {
            noise.normal(&mut self.cost.normals);
        }
        let head = &self.steps[self.steps.len() - 1];
        if let Some(laplace) = &mut self.laplace {
            let [input, mean] =
                [head.node.input, head.node.output].map(|value| &self.current.values[span(value)]);
            laplace.load(input, &variables.spreads[variables.places[self.steps.len() - 1].all()]);
            return laplace.evaluate(self.isa, mean, &mut self.cost, noise);
        }
        let sums = match head.layer(self.isa, variables) {
            Some(layer) if self.scheme.aggregates => {
                let moments = layer.moments(&mut self.current.kept[head.kept.clone()]);
                HeadSums { mean: moments.mean, deviation: moments.deviation }
            }
            _ => HeadSums {
                mean: &self.current.values[head.node.output.offset * BLOCK..],
                deviation: &[],
            },
        };
        self.cost.evaluate(self.isa, sums)
    }
}
