//! The top of a header: the certificate, what a row holds, and the constants that a caller needs.

use super::answers::{Entry, gives_sets};
use super::inputs;
use super::text::{commented, float, wrapped};
use crate::runtime::format::ModelView;
use crate::runtime::integer::Channel;
use crate::runtime::preprocess::{Column, Reading};
use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

/// What follows the name on the first line.
pub(super) const SIGNATURE: &str = ": a model from certinet ";

/// What each value of a row is: its place and name, and what to put there.
pub(super) fn row(model: &ModelView) -> Vec<(String, String)> {
    let names = model.preprocess.signal().map_or(Vec::new(), |signal| signal.names().collect());
    let channels: Vec<_> = model.integer.iter().flat_map(|network| network.channels()).collect();
    let describe = |(slot, column): (usize, Column)| {
        let name = match column.name() {
            "" => format!("column {}", column.position() + 1),
            name => name.into(),
        };
        let meaning = match column.reading() {
            Reading::Date => format!("whole days since 1970-01-01; [{}] is the seconds since midnight", slot + 1),
            Reading::Time => "seconds since midnight".into(),
            Reading::Category => {
                let codes = column.categories().enumerate().map(|(code, name)| format!("{code} for \"{name}\", "));
                codes.chain(["-1 for any other".into()]).collect()
            }
            reading if reading.is_skipped() => "not read".into(),
            _ if inputs::is_too_fine(&column) => {
                "a number. WARNING: a float is too coarse for it, so answers may differ from the certified \
                 model's; subtract an offset from the column, and train again".into()
            }
            _ => channels.get(slot).map_or("a number".into(), reading),
        };
        (format!("[{slot}] {name}"), meaning)
    };
    let image = model.image_shape().map(|[height, width, channels]| {
        let order = format!("{height} lines of {width} pixels from the top left, with {channels} to a pixel, on the scale of the training images");
        (format!("[0] to [{}]", model.inputs() - 1), order)
    });
    let image = model.window().map_or(image, |window| {
        let names = if names.is_empty() {
            "in the order of the training array".into()
        } else {
            names.join(", ")
        };
        let order = format!(
            "{window} samples, the oldest first, each of {} channels: {names}",
            model.inputs() / window
        );
        Some((format!("[0] to [{}]", model.inputs() - 1), order))
    });
    let is_image = |_: &(usize, &Channel)| image.is_some();
    let readings = channels
        .iter()
        .enumerate()
        .filter(is_image)
        .map(|(at, channel)| (format!("channel {at}"), reading(channel)));
    image
        .clone()
        .into_iter()
        .chain(readings)
        .chain(inputs::slots(&model.preprocess).map(describe))
        .collect()
}

/// How a number becomes an integer model's reading.
fn reading(&Channel { offset, gain, .. }: &Channel) -> String {
    let shifted = if offset == 0.0 { String::new() } else { format!(" less {offset}") };
    let scaled = if gain == 1.0 { String::new() } else { format!(", times {gain}") };
    format!("a number; its reading is the number{shifted}{scaled}, rounded")
}

pub(super) fn comment(model: &ModelView) -> String {
    let mut lines = Vec::new();
    let mut add = |margin: &str, text: &str| {
        lines.push(wrapped(margin, text.split(' ')).trim_end().to_string())
    };
    add("/* ", &format!("${SIGNATURE}{}", env!("CARGO_PKG_VERSION")));
    add(" *", "");
    let entry = Entry::certified(model);
    for certificate in model.certificates() {
        let scope =
            model.scope_of(&certificate).map(|scope| format!(" for {scope}")).unwrap_or_default();
        add(" * ", &commented(&format!("Certificate{scope}: {certificate}")));
        add(" *", "");
    }
    add(
        " * ",
        &match entry.is_certified(model) {
            true if model.is_integer() => format!(
                "That is about $_{0}_readings, which uses no floating point, and about $_{0}, which rounds numbers to readings for it. \
                 Readings lie from -32767 to 32767, and $$_MISSING is no value.",
                entry.name
            ),
            true => format!("That is about $_{}.", entry.name),
            false => "This model has no certificate.".into(),
        },
    );
    add(
        " * ",
        "The functions to call are at the end of this file. It is C99 and C++, and needs no heap, library or \
        global state. Do not edit it: `certinet verify --export` confirms that it is the model.",
    );
    add(" *", "");
    let missing =
        if model.image_shape().is_some() { "All must be finite" } else { "NaN means missing" };
    add(" * ", &format!("A row has $$_INPUTS values. {missing}."));
    for (place, meaning) in row(model) {
        add(" *   ", &commented(&format!("{place}: {meaning}")));
    }
    if model.classes() > 0 {
        add(" *", "");
        let labels = (0..model.classes())
            .map(|class| format!("{class} is \"{}\"", model.label(class).unwrap_or_default()));
        add(" * ", &commented(&format!("Classes: {}", labels.collect::<Vec<_>>().join(", "))));
    }
    lines.join("\n") + "\n */\n"
}

pub(super) fn macros(model: &ModelView) -> String {
    let (inputs, classes) = (inputs::len(&model.preprocess), model.classes());
    let outputs = ModelView::outputs_for(classes);
    let set = if gives_sets(model) { " /* A set has a byte for each. */" } else { "" };
    let integers = model.integer.map_or(String::new(), |network| {
        format!(
            "#define $$_OUTPUT_STEP {}\n#define $$_MISSING INT16_MIN\n",
            float(network.output_step)
        )
    });
    let signal = model.window().zip(model.hop()).map_or(String::new(), |(window, hop)| {
        format!(
            "#define $$_WINDOW {window}\n#define $$_HOP {hop}\n#define $$_CHANNELS {}\n#define $$_WAITING (-4) /* The window is not full yet. */\n",
            inputs / window
        )
    });
    format!(
        "#include <stddef.h>
#include <stdint.h>

#define $$_INPUTS {inputs}
#define $$_CLASSES {classes}{set}
#define $$_OUTPUTS {outputs}
{integers}{signal}
#define $$_BAD_INPUT (-1) /* A value is infinite, or is none that its column can have. */
#define $$_OVERFLOW (-2)  /* The values are so large that the network overflows. */
#define $$_ABSTAINS (-3)  /* The model's rule gives no answer for this row. */

#if defined(__GNUC__)
#define $$_API static inline __attribute__((unused))
#else
#define $$_API static inline
#endif
"
    )
}
