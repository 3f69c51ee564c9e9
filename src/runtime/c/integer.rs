//! An integer model in C. It computes what an [`IntegerNetwork`] does, bit for bit.

use super::answers::{self, Entry};
use super::arena::{Arena, each, rearranged};
use super::source::{CSource, FunctionBody, place};
use super::text::float;
use crate::runtime::format::ModelView;
use crate::runtime::graph::{Node, Op, Values};
use crate::runtime::integer::{Channel, ChannelKind, IntegerNetwork, IntegerNode};
use crate::runtime::preprocess::{Features, Reading};
use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

pub(super) const SHORT: (&str, usize) = ("int16_t", 2);
const LONG: (&str, usize) = ("int32_t", 4);
/// How many units share each load of an input.
const GROUP: usize = 4;

/// Defines `outputs` and the model's [`Entry`] for readings, and the same entry for floats.
pub(super) fn define(source: &mut CSource, model: &ModelView, network: &IntegerNetwork) {
    let channels: Vec<_> = network.channels().collect();
    define_features(source, model, &channels, network.headroom);
    define_readings(source, model, &channels);

    let nodes: Vec<_> = model.nodes().collect();
    let (arena, mut lines) = (Arena::of(&nodes), FunctionBody::default());
    let patches = nodes.iter().filter_map(|node| node.op.window().map(|_| node.patches().len()));
    lines.declare(SHORT, "features", model.preprocess.width()).declare(SHORT, "values", arena.len);
    lines
        .declare(SHORT, "patch", patches.max().unwrap_or(0))
        .push("$_preprocess(inputs, features);");
    for ((node, parameters), own) in model.layers().zip(network.nodes()) {
        let weights = if let Values::Int8(bytes, _) = parameters.weight.mean { bytes } else { &[] };
        lines.push(operation(source, &arena, &node, weights, &own, network.limit()));
    }
    let head = "/* Writes the last layer's outputs for a row of readings. Times $$_OUTPUT_STEP they are logits. */\n\
        $$_API void $_outputs(const int16_t *inputs, int16_t *outputs)";
    source.public(lines.under(head), lines.stack_bytes);

    let (entry, mut lines) = (Entry::of_means(model), FunctionBody::default());
    lines.declare(SHORT, "logits", model.classes());
    // A single output stands against 0.
    lines.push(if model.classes() == 2 {
        "logits[0] = 0;\n$_outputs(inputs, logits + 1);"
    } else {
        "$_outputs(inputs, logits);"
    });
    let lead = |class: &str| format!("$_lead(logits, $$_CLASSES, {class})");
    let cut_off = |exact: f64| least_lead(exact, network.output_step).to_string();
    answers::decide(source, &mut lines, model, "logits", &lead, (LONG, &cut_off));
    source.public(lines.under(&entry.head(model, "_readings", "int16_t")), lines.stack_bytes);

    let mut lines = FunctionBody::default();
    lines.declare(SHORT, "readings", model.inputs());
    lines.push("if ($_to_readings(inputs, readings) < 0) return $$_BAD_INPUT;");
    lines.push(format!("return $_{}_readings(readings{});", entry.name, entry.arguments));
    source.public(lines.under(&entry.head(model, "", "float")), lines.stack_bytes);
}

/// The least difference of two outputs whose score reaches `cut_off`. Each product is exact.
fn least_lead(cut_off: f64, step: f32) -> i32 {
    let (mut fails, mut passes) = (-(1 << 17), 1 << 17);
    while passes - fails > 1 {
        let middle = fails + (passes - fails) / 2;
        *if f64::from(middle) * f64::from(step) >= cut_off { &mut passes } else { &mut fails } =
            middle;
    }
    passes
}

/// The columns, with neighbours that are alike in one run; or all of an image or a signal.
///
/// Each run has the position of its first input, their count, its first channel's position as C
/// spells it for input `i`, and its last channel.
fn runs<'c>(
    model: &ModelView,
    channels: &[Channel<'c>],
) -> Vec<(usize, usize, String, Channel<'c>)> {
    if model.image_shape().is_some() {
        let position =
            if channels.len() == 1 { "0".into() } else { format!("i % {}", channels.len()) };
        return alloc::vec![(0, model.inputs(), position, channels[0])];
    }
    let is_plain = |channel: &Channel| channel.kind == ChannelKind::Number && channel.width() == 1;
    let runs = channels.chunk_by(|a, b| is_plain(a) && is_plain(b));
    let placed =
        runs.scan(0, |first, run| Some((core::mem::replace(first, *first + run.len()), run)));
    placed.map(|(first, run)| (first, run.len(), offset(first), run[0])).collect()
}

fn offset(first: usize) -> String {
    if first == 0 { "i".into() } else { format!("{first} + i") }
}

fn halfwords(bytes: &[[u8; 2]]) -> impl Iterator<Item = i16> {
    bytes.iter().map(|&bytes| i16::from_le_bytes(bytes))
}

fn define_features(source: &mut CSource, model: &ModelView, channels: &[Channel], headroom: u8) {
    let fields = |c: &Channel| {
        format!("{{{}, {}, {}, {}, {}}}", c.centre, c.reach, c.factor, c.addend, c.shift)
    };
    source.array(("$_channel", 20), "channels", channels.iter().map(fields));
    let (mut lines, mut feature, width) = (FunctionBody::default(), 0, model.preprocess.width());
    let gradients =
        model.preprocess.image().filter(|&(_, features)| features == Features::Gradients);
    let scores = if gradients.is_some() { "pixels" } else { "features" };
    if gradients.is_some() {
        lines.declare(SHORT, scores, model.inputs()).declare(("uint32_t", 4), "sums", width);
    }
    for (first, count, position, channel) in runs(model, channels) {
        match channel.kind {
            ChannelKind::Skipped => &mut lines,
            ChannelKind::Number => lines.push(format!(
                "{} {{\n{scores}[{}] = (int16_t)$_score(inputs[{}], &$_channels[{position}]);\n}}",
                each("i", count),
                offset(feature),
                offset(first)
            )),
            ChannelKind::Category => lines.push(format!(
                "$_integer_category(inputs[{first}], {}, {}, {});",
                channel.categories,
                u8::from(channel.marks_missing),
                place("features", feature)
            )),
        };
        if channel.kind == ChannelKind::Number && channel.knots.len() > 1 {
            let knots = source.array(SHORT, &format!("knots_{first}"), halfwords(channel.knots));
            lines.push(format!(
                "$_integer_ramps(features[{feature}], {knots}, {}, features + {});",
                channel.knots.len() - 1,
                feature + 1
            ));
        }
        feature += count * channel.width();
        if channel.marks_missing {
            lines.push(format!(
                "features[{}] = inputs[{first}] == $$_MISSING ? 2048 : 0;",
                feature - 1
            ));
        }
    }
    if gradients.is_some() {
        let size = super::inputs::define_size(source, &model.preprocess);
        lines.push(format!(
            "$_integer_gradients({size}, pixels, sums);\n$_normalise(sums, {width}, features);"
        ));
    }
    if headroom > 0 {
        lines.push(format!(
            "{} features[i] = (int16_t)(features[i] >> {headroom});",
            each("i", width)
        ));
    }
    source.function(
        lines.under("static void $_preprocess(const int16_t *inputs, int16_t *features)"),
        lines.stack_bytes,
    );
}

fn define_readings(source: &mut CSource, model: &ModelView, channels: &[Channel]) {
    source.array(
        ("$_unit", 8),
        "units",
        channels.iter().map(|c| format!("{{{}, {}}}", float(c.offset), float(c.gain))),
    );
    let mut lines = FunctionBody::default();
    let is_linear = model.columns().any(|column| column.reading() == Reading::Linear);
    for (first, count, position, channel) in runs(model, channels) {
        let missing = match channel.kind {
            _ if is_linear || model.image_shape().is_some() => "",
            ChannelKind::Number => "if ($_is_missing(x)) *reading = $$_MISSING;\nelse ",
            _ => "if ($_is_nan(x)) *reading = $$_MISSING;\nelse ",
        };
        let reading = match channel.kind {
            ChannelKind::Skipped => {
                lines.push(format!("readings[{first}] = 0;"));
                continue;
            }
            ChannelKind::Number => format!("$_reading(x, &$_units[{position}])"),
            ChannelKind::Category => format!("(int16_t)$_position(x, {})", channel.categories),
        };
        let (head, at) = (each("i", count), offset(first));
        lines.push(format!(
            "{head} {{\nfloat x = inputs[{at}];\nint16_t *reading = &readings[{at}];\n\
             {missing}if ($_is_finite(x)) *reading = {reading};\nelse return $$_BAD_INPUT;\n}}"
        ));
    }
    let head = "/* Turns a row of numbers into readings, as certinet does. Returns 0, or a negative code. */\n\
        $$_API int32_t $_to_readings(const float *inputs, int16_t *readings)";
    source.public(lines.push("return 0;").under(head), 0);
}

fn operation(
    source: &mut CSource,
    arena: &Arena,
    node: &Node,
    weights: &[u8],
    own: &IntegerNode,
    limit: i32,
) -> String {
    let (Node { op, input, other, output, .. }, id) = (*node, node.output.id);
    let table = source.array(SHORT, &format!("table_{id}"), halfwords(own.table));
    let fields =
        format!("{}, {}, {limit}, {table}", own.shift, if own.rectifies { 0 } else { -limit });
    let activation = source.structure("activation", &format!("activation_{id}"), &fields);
    let constants = own.constants.iter().map(|&word| i32::from_le_bytes(word));
    let constants = source.array(LONG, &format!("constants_{id}"), constants);
    let [a, b] = [input, other].map(|value| format!("(int32_t){}", arena.item(value, "i")));
    let (from, fan_in, channels) =
        (arena.address(input), node.patches().len(), output.shape.channels);
    let elementwise = |count: usize, index: &str, sum: &str| {
        format!(
            "{} {{\n{} = $_activate({activation}, {sum});\n}}",
            each("i", count),
            arena.item(output, index)
        )
    };
    match op {
        Op::Dense(_) | Op::Convolution(_) => {
            let weights =
                source.array(("int8_t", 1), &format!("weights_{id}"), interleaved(weights, fan_in));
            arena.on_patches(source, node, [&from, "-32768"], |patch, out| {
                format!("$_integer_dense({weights}, {constants}, {patch}, {fan_in}, {channels}, {activation}, {out});")
            })
        }
        Op::MaxPool(_) | Op::MeanPool(_) | Op::GlobalMeanPool(_) => {
            let (pixels, is_largest) = (fan_in / channels, u8::from(matches!(op, Op::MaxPool(_))));
            arena.on_patches(source, node, [&from, "-32768"], |patch, out| {
                format!("$_integer_pool({patch}, {pixels}, {channels}, {is_largest}, {activation}, {out});")
            })
        }
        Op::Rearrange(order) => {
            elementwise(output.len(), "i", &arena.item(input, &rearranged(order)))
        }
        Op::Activate(_) | Op::Pointwise(_) => elementwise(input.len(), "i", &a),
        Op::Add(_) => {
            elementwise(input.len(), "i", &format!("{a} * {constants}[0] + {b} * {constants}[1]"))
        }
        Op::Multiply(_) => elementwise(input.len(), "i", &format!("{a} * {b}")),
        Op::Concatenate(_) => {
            let head = elementwise(input.len(), "i", &format!("{a} * {constants}[0]"));
            head + "\n"
                + &elementwise(other.len(), &offset(input.len()), &format!("{b} * {constants}[1]"))
        }
        Op::Rescale(_) => {
            let own = format!("{constants}[i % {channels} * 2");
            elementwise(input.len(), "i", &format!("{a} * {own}] + {own} + 1]"))
        }
    }
}

/// The weights in the order in which `integer_dense` reads them.
fn interleaved(weights: &[u8], fan_in: usize) -> impl Iterator<Item = i8> {
    let groups = weights.chunks_exact(GROUP * fan_in);
    let rest = groups.remainder().iter();
    let alternate = groups.flat_map(move |group| {
        (0..group.len()).map(move |at| &group[at % GROUP * fan_in + at / GROUP])
    });
    alternate.chain(rest).map(|&byte| byte as i8)
}
