//! A signal's features in C, and the calls that take one sample at a time.

use super::answers::Entry;
use super::arena::each;
use super::source::{CSource, FLOAT, FunctionBody};
use super::text::comment;
use crate::runtime::format::ModelView;
use crate::runtime::preprocess::signal::{STATISTICS, SignalInput};
use alloc::format;

pub(super) fn features(source: &mut CSource, lines: &mut FunctionBody, signal: &SignalInput) {
    let (scales, channels) =
        (source.floats("channel_scales", signal.scales.floats()), signal.scales.len());
    let Some(spectrum) = signal.spectrum else {
        lines.push(format!("$_scale_all(inputs, {scales}, {channels}, $$_INPUTS, features);"));
        return;
    };
    let (padded, bands, width) =
        (2 * spectrum.roots.len(), spectrum.band_ends.len(), signal.output_shape[2]);
    let roots = source.floats("roots", spectrum.roots.floats());
    let ends = source.array(
        ("int32_t", 4),
        "band_ends",
        spectrum.band_ends.iter().map(|&end| u32::from_le_bytes(end)),
    );
    let fields =
        format!("{}, {channels}, {padded}, {bands}, {scales}, {roots}, {ends}", signal.window);
    let (own, each_width) = (source.structure("signal", "spectrum", &fields), STATISTICS + bands);
    lines.declare(FLOAT, "re", padded).declare(FLOAT, "im", padded);
    lines.push(format!(
        "{} {{\n$_describe({own}, inputs, c, re, im, features + c * {each_width});\n}}",
        each("c", channels)
    ));
    if signal.correlated() > 1 {
        lines.push(format!(
            "$_correlate({own}, inputs, re, im, features + {});",
            channels * each_width
        ));
    }
    lines.push(format!("if (!$_all_finite(features, {width})) return $$_OVERFLOW;"));
    if spectrum.scales.len() > 0 {
        let scales = source.floats("feature_scales", spectrum.scales.floats());
        lines.push(format!("$_scale_all(features, {scales}, {width}, {width}, features);"));
    }
}

/// Defines a `push` function for each `predict` function.
pub(super) fn define_pushes(source: &mut CSource, model: &ModelView) {
    let (suffix, kind) = if model.is_integer() { ("_readings", "int16_t") } else { ("", "float") };
    for Entry { name, parameters, arguments, .. } in
        [Entry::of_means(model)].into_iter().chain(Entry::seeded(model))
    {
        let comment = comment(&format!(
            "Adds a sample of $$_CHANNELS values. If that completes a window, it returns what $_{name}{suffix} does for that, and otherwise $$_WAITING."
        ));
        let push = name.replacen("predict", "push", 1);
        let head = format!(
            "{comment}\n$$_API int32_t $_{push}($_stream *stream, const {kind} *sample{parameters})"
        );
        let body = format!(
            "if (!$_collect(stream, sample)) return $$_WAITING;\nreturn $_{name}{suffix}(stream->window{arguments});"
        );
        source.public(FunctionBody::default().push(body).under(&head), 0);
    }
}
