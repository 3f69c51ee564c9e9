//! A network's pass in C: with its mean weights, or with the same draws as an engine's.

use super::arena::{Arena, each, rearranged};
use super::source::{CSource, FLOAT, FunctionBody};
use super::text::float;
use crate::math::noise::HIGHEST_SPARSE_RATE;
use crate::math::simd::{Scalar, Simd};
use crate::runtime::format::ModelView;
use crate::runtime::graph::ops::Pointwise;
use crate::runtime::graph::{Activation, Linear, Node, Op, Parameters, Values, Weights};
use crate::runtime::infer::layer::Draw;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

/// Defines `mean_pass`, or if `is_noisy`, `random_pass`.
///
/// After a Gaussian last layer, the second leaves the outputs' means in `means` and returns the sum
/// of their variances.
pub(super) fn define(source: &mut CSource, model: &ModelView, is_noisy: bool) {
    let nodes: Vec<_> = model.nodes().collect();
    let (arena, mut lines) = (&Arena::of(&nodes), FunctionBody::default());
    let draw = |node: &Node| node.linear().filter(|_| is_noisy).map_or(Draw::None, Draw::exact);
    let most =
        |len: &dyn Fn(&Node) -> Option<usize>| nodes.iter().filter_map(len).max().unwrap_or(0);
    lines.declare(FLOAT, "values", arena.len);
    lines.declare(FLOAT, "patch", most(&|node| node.op.window().map(|_| node.patches().len())));
    lines.declare(
        FLOAT,
        "drawn",
        most(&|node| match draw(node) {
            Draw::Weights => Some(node.patches().len() + 1),
            Draw::Inputs => Some(node.input.len()),
            Draw::Outputs | Draw::None => None,
        }),
    );
    for (index, node) in nodes.iter().enumerate() {
        let (parameters, is_last) =
            (model.posterior(index).unwrap_or_default(), index + 1 == nodes.len());
        let mut writer = NodeWriter { source, lines: &mut lines, arena, node, parameters, is_last };
        writer.operation(draw(node));
        if let Some(formula) = formula(node.activation).filter(|_| !is_last) {
            // The product turns an overflow into NaN, which a bounded activation would hide.
            let value = arena.item(node.output, "i");
            let head = each("i", node.output.len());
            lines.push(format!(
                "{head} {{\nfloat z = {value};\n{value} = {formula} + z * 0.0f;\n}}"
            ));
        }
    }
    let head = match (is_noisy, has_gaussian_outputs(model)) {
        (false, _) => {
            "/* The network, with each weight at its mean. */\nstatic void $_mean_pass(const float *features, float *outputs)"
        }
        (true, false) => {
            "/* The network, with fresh weights. */\nstatic void $_random_pass($_noise *noise, const float *features, float *outputs)"
        }
        (true, true) => {
            "/* The network, with fresh weights. It also gives the outputs' means, and returns the sum of\n * their variances. */\nstatic float $_random_pass($_noise *noise, const float *features, float *outputs, float *means)"
        }
    };
    source.function(lines.under(head), lines.stack_bytes);
}

pub(super) fn has_gaussian_outputs(model: &ModelView) -> bool {
    model.nodes().last().and_then(|node| node.linear()).map(Draw::exact) == Some(Draw::Outputs)
}

/// The activation of `z`, unless that is `z` itself.
fn formula(activation: Activation) -> Option<&'static str> {
    Some(match activation {
        // Only a last layer is a probit, and that is read before its activation.
        Activation::Identity | Activation::Probit => return None,
        Activation::Relu => "(z > 0.0f ? z : 0.0f)",
        Activation::Sigmoid => "$_sigmoid(z)",
        Activation::Tanh => "$_tanh(z)",
        Activation::Sign => "(z > 0.0f ? 1.0f : -1.0f)",
    })
}

fn pointwise(function: Pointwise) -> String {
    match function {
        Pointwise::LeakyRelu { slope } => format!("(z > 0.0f ? z : {} * z)", float(slope)),
        Pointwise::Elu { alpha } => {
            format!("(z > 0.0f ? z : {} * ($_exp(z) - 1.0f))", float(alpha))
        }
        Pointwise::Clip { low, high } => {
            format!("$_clamp(z, {}, {})", float(low.min(high)), float(high))
        }
        Pointwise::Erf => "$_erf(z)".into(),
        Pointwise::Softplus => "(z > 0.0f ? z : 0.0f) + $_log(1.0f + $_exp(-$_abs(z)), 0)".into(),
    }
}

struct NodeWriter<'a> {
    source: &'a mut CSource,
    lines: &'a mut FunctionBody,
    arena: &'a Arena,
    node: &'a Node,
    parameters: Parameters<'a>,
    is_last: bool,
}

impl NodeWriter<'_> {
    fn operation(&mut self, draw: Draw) {
        let Self { arena, node: &Node { op, input, other, output, .. }, .. } = *self;
        let [a, b, result] = [input, other, output].map(|value| arena.item(value, "i"));
        let (all, channels) = (each("i", input.len()), input.shape.channels);
        let code = match (op, op.linear()) {
            (_, Some(linear)) => self.layer(linear, draw),
            (Op::Dense(_) | Op::Convolution(_), None) => unreachable!("these are layers"),
            (Op::MaxPool(_), _) => self.pool("$_channel_maxima"),
            (Op::MeanPool(_), _) => self.pool("$_channel_means"),
            (Op::GlobalMeanPool(_), _) => {
                let [from, to] = [input, output].map(|value| arena.address(value));
                format!("$_channel_means({from}, {}, {channels}, {to});", input.shape.positions())
            }
            (Op::Activate(_), _) => format!("{all} {result} = {a};"),
            (Op::Add(_), _) => format!("{all} {result} = {a} + {b};"),
            (Op::Multiply(_), _) => format!("{all} {result} = {a} * {b};"),
            (Op::Concatenate(_), _) => {
                let tail = arena.item(output, &format!("{} + i", input.len()));
                format!("{all} {result} = {a};\n{} {tail} = {b};", each("i", other.len()))
            }
            (Op::Rearrange(order), _) => {
                format!(
                    "{} {result} = {};",
                    each("i", output.len()),
                    arena.item(input, &rearranged(order))
                )
            }
            (Op::Pointwise(function), _) => {
                format!(
                    "{all} {{\nfloat z = {a};\n{result} = {} + z * 0.0f;\n}}",
                    pointwise(function)
                )
            }
            (Op::Rescale(_), _) => {
                let Parameters { weight, bias } = self.parameters;
                let factors =
                    self.source.floats(&self.name("factors"), weight.mean.iter().map(|w| 1.0 + w));
                let biases = self.source.floats(&self.name("biases"), bias.mean.iter());
                format!(
                    "{all} {{\n{result} = {factors}[i % {channels}] * {a} + {biases}[i % {channels}];\n}}"
                )
            }
        };
        self.lines.push(code);
    }

    fn name(&self, what: &str) -> String {
        format!("{what}_{}", self.node.output.id)
    }

    fn on_patches(&mut self, input: &str, step: impl Fn(&str, &str) -> String) -> String {
        self.arena.on_patches(self.source, self.node, [input, "-3.4e38f"], step)
    }

    fn pool(&mut self, reduce: &str) -> String {
        let channels = self.node.input.shape.channels;
        let pixels = self.node.patches().len() / channels;
        let input = self.arena.address(self.node.input);
        self.on_patches(&input, |patch, output| {
            format!("{reduce}({patch}, {pixels}, {channels}, {output});")
        })
    }

    fn layer(&mut self, linear: Linear, draw: Draw) -> String {
        let (node, units) = (self.node, linear.units);
        let [input, output] = [node.input, node.output].map(|value| self.arena.address(value));
        let fan_in = node.patches().len();
        match draw {
            Draw::None => self.product(&input, linear.weights.mean_factor()),
            Draw::Outputs => {
                let (means, layer) = (self.product(&input, 1.0), self.distribution(linear.weights));
                let noise =
                    format!("$_add_noise(noise, {layer}, {input}, {fan_in}, {units}, {output});");
                match self.is_last {
                    true => format!(
                        "{means}\n{} means[i] = outputs[i];\nreturn {noise}",
                        each("i", units)
                    ),
                    false => format!("{means}\n{noise}"),
                }
            }
            Draw::Inputs => {
                let (len, value) = (node.input.len(), self.arena.item(node.input, "i"));
                let (factors, product) = (noise(linear.weights, len), self.product("drawn", 1.0));
                format!("{factors}\n{} drawn[i] *= {value};\n{product}", each("i", len))
            }
            Draw::Weights => {
                let (layer, noise) =
                    (self.distribution(linear.weights), noise(linear.weights, fan_in + 1));
                let product = self.on_patches(&input, |patch, output| {
                    format!("$_dense(drawn, 1.0f, drawn + {fan_in}, {patch}, {fan_in}, 1, {output} + unit);")
                });
                let head = each("unit", units);
                format!(
                    "{head} {{\n{noise}\n$_to_weights({layer}, unit, {fan_in}, drawn);\n{product}\n}}"
                )
            }
        }
    }

    /// The biases, plus `factor` times the product of the stored weights and `input`.
    fn product(&mut self, input: &str, factor: f32) -> String {
        let Parameters { weight, bias } = self.parameters;
        let (weights, step) = self.array("weights", weight.mean);
        let biases = self.source.floats(&self.name("biases"), bias.mean.iter());
        let routine = if step.is_some() { "$_dense_bytes" } else { "$_dense" };
        let scale = float(factor * step.unwrap_or(1.0));
        let (fan_in, units) = (self.node.patches().len(), self.node.output.shape.channels);
        self.on_patches(input, |patch, output| {
            format!(
                "{routine}({weights}, {scale}, {biases}, {patch}, {fan_in}, {units}, {output});"
            )
        })
    }

    /// A tensor's array, and its step if that is of bytes.
    fn array(&mut self, what: &str, values: Values) -> (String, Option<f32>) {
        let name = self.name(what);
        match values {
            Values::Int8(bytes, step) if bytes.len() > 1 && !what.starts_with("bias") => (
                self.source.array(("int8_t", 1), &name, bytes.iter().map(|&byte| byte as i8)),
                Some(step),
            ),
            _ => (self.source.floats(&name, values.iter()), None),
        }
    }

    fn distribution(&mut self, family: Weights) -> String {
        let (Parameters { weight, bias }, none) = (self.parameters, ("none", Values::default()));
        // A mask multiplies the stored weight.
        let [centres, spreads] = match family.has_spread() {
            true => [("weights", weight.mean), ("spreads", weight.spread)],
            false => [none, ("weights", weight.mean)],
        };
        let tensors = [centres, spreads, ("biases", bias.mean), ("bias_spreads", bias.spread)];
        let fields = tensors.map(|(what, values)| match self.array(what, values) {
            (bytes, Some(step)) => format!("{{NULL, {bytes}, {}, 1}}", float(step)),
            (floats, None) => format!("{{{floats}, NULL, 1.0f, {}}}", u8::from(values.len() > 1)),
        });
        self.source.structure("distribution", &self.name("layer"), &fields.join(", "))
    }
}

/// Code that fills `drawn` with `len` of a family's standard draws, or of its factors.
fn noise(family: Weights, len: usize) -> String {
    match family {
        Weights::Gaussian | Weights::Fixed => {
            format!("$_normals(noise, 0.0f, 1.0f, {len}, drawn);")
        }
        Weights::Laplace => format!("$_laplaces(noise, {len}, drawn);"),
        Weights::GaussianNoise { drop_rate } => {
            let deviation = float(Scalar.sqrt(drop_rate / (1.0 - drop_rate)));
            format!("$_normals(noise, 1.0f, {deviation}, {len}, drawn);")
        }
        Weights::Dropout { drop_rate } | Weights::DropConnect { drop_rate } => {
            let scaled = drop_rate * 65_536.0;
            let (routine, drop) = match drop_rate <= HIGHEST_SPARSE_RATE {
                true => ("$_sparse_mask", (scaled + 0.5) as u32),
                false => {
                    ("$_mask", (0..1 << 16).filter(|&k| (k as f32) < scaled - 0.5).count() as u32)
                }
            };
            format!("{routine}(noise, {drop}u, {len}, drawn);")
        }
    }
}
