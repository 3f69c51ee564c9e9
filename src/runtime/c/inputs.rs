//! A model's preprocessing in C, from a row of floats.

use super::arena::each;
use super::signal;
use super::source::{CSource, FunctionBody, place};
use super::text::float;
use crate::base::error::{Result, bail};
use crate::runtime::preprocess::column::ColumnRule;
use crate::runtime::preprocess::image::{Image, Transform};
use crate::runtime::preprocess::standardiser::Standardiser;
use crate::runtime::preprocess::{Column, InputKind, Preprocess, Reading};
use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

/// The days from 1 March of year 0, where a model counts from, to 1 January 1970.
pub(super) const EPOCH: f64 = 719_468.0;

/// Each column with its place in a row. A date takes two: a float cannot hold its seconds.
pub(super) fn slots<'a>(
    preprocess: &Preprocess<'a>,
) -> impl Iterator<Item = (usize, Column<'a>)> + use<'a> {
    preprocess.columns().scan(0, |next, column| {
        Some((core::mem::replace(next, *next + 1 + usize::from(is_date(&column))), column))
    })
}

pub(super) fn len(preprocess: &Preprocess) -> usize {
    preprocess.inputs() + preprocess.columns().filter(is_date).count()
}

fn is_date(column: &Column) -> bool {
    column.reading() == Reading::Date
}

/// Defines `preprocess`, which returns 0 or a code.
pub(super) fn define(source: &mut CSource, preprocess: &Preprocess) -> Result<()> {
    let mut lines = FunctionBody::default();
    match preprocess.kind {
        InputKind::Table(_) => table(source, &mut lines, preprocess)?,
        InputKind::Image(stored) => image(source, &mut lines, preprocess, &stored),
    }
    let head = "static int32_t $_preprocess(const float *inputs, float *features)";
    source.function(lines.push("return 0;").under(head), lines.stack_bytes);
    Ok(())
}

/// Defines `is_missing`: a NaN, or a number that training was told stands for no value.
pub(super) fn define_missing(source: &mut CSource, preprocess: &Preprocess) {
    // A key is a number's bits or a word's hash, and a hash almost never reads as a short number.
    let is_number = |key: &f64| {
        let is_whole = (*key as i64) as f64 == *key && key.abs() < 1e15;
        key.is_finite() && (is_whole || (*key as f32).to_string().parse() == Ok(*key))
    };
    let declared = preprocess.preamble.missing.iter().map(|&key| f64::from_le_bytes(key));
    let tests: String =
        declared.filter(is_number).map(|key| format!(" || x == {}", float(key as f32))).collect();
    source.routine(format!(
        "static int $_is_missing(float x) {{\n    return $_is_nan(x){tests};\n}}"
    ));
}

fn table(source: &mut CSource, lines: &mut FunctionBody, preprocess: &Preprocess) -> Result<()> {
    let columns: Vec<_> = slots(preprocess).collect();
    let (mut scales, mut feature) = (Vec::new(), 0);
    // Numbers that each give one feature are read in one loop.
    let joins = |(_, before): &(usize, Column), (_, next): &(usize, Column)| {
        let is_number =
            |column: &Column| matches!(column.rule, ColumnRule::Number(..) | ColumnRule::Linear(_));
        is_number(before)
            && before.reading() == next.reading()
            && before.width() == 1
            && !before.marks_missing()
    };
    for run in columns.chunk_by(joins) {
        let ((first, _), (slot, column)) = (run[0], run[run.len() - 1]);
        let (scale, out) = (place("$_scales", scales.len()), place("features", feature));
        for (_, column) in run {
            scales.extend(scale_of(column)?);
        }
        feature += run.len() - 1;
        let reads = match column.rule {
            ColumnRule::Skip => continue,
            ColumnRule::Number(..) => {
                format!("$_numbers({}, {scale}, {}, {out})", place("inputs", first), run.len())
            }
            ColumnRule::Linear(_) => {
                format!("$_linear({}, {scale}, {}, {out})", place("inputs", first), run.len())
            }
            ColumnRule::Date(..) => {
                format!("$_date(inputs[{slot}], inputs[{}], {scale}, {out})", slot + 1)
            }
            ColumnRule::Time(..) => format!("$_time(inputs[{slot}], {scale}, {out})"),
            ColumnRule::Category(list) => {
                format!(
                    "$_category(inputs[{slot}], {}, {}, {out})",
                    list.len(),
                    u8::from(column.marks_missing())
                )
            }
        };
        lines.push(format!("if (!{reads}) return $$_BAD_INPUT;"));
        let mut missing = "$_is_nan";
        if let ColumnRule::Number(_, ramps) = column.rule {
            missing = "$_is_missing";
            if ramps.len() > 0 {
                let knots = source.floats(&format!("knots_{slot}"), ramps.knots());
                lines.push(format!(
                    "$_ramps(features[{feature}], {knots}, {}, features + {});",
                    ramps.len(),
                    feature + 1
                ));
            }
        }
        feature += column.width();
        if column.marks_missing() {
            lines.push(format!("features[{feature}] = {missing}(inputs[{slot}]) ? 1.0f : 0.0f;"));
            feature += 1;
        }
    }
    source.array(("$_scale", 12), "scales", scales);
    Ok(())
}

/// The fields of the C type `scale`, if the column has one.
fn scale_of(column: &Column) -> Result<Option<String>> {
    let scale = match column.rule {
        ColumnRule::Number(scale, _) | ColumnRule::Linear(scale) | ColumnRule::Time(scale, _) => {
            scale
        }
        ColumnRule::Date(scale, _) => Standardiser { centre: scale.centre - EPOCH, ..scale },
        ColumnRule::Skip | ColumnRule::Category(_) => return Ok(None),
    };
    let (centre, factor) = (scale.centre as f32, scale.factor as f32);
    if !centre.is_finite() || !factor.is_normal() {
        bail!(
            Model,
            "column {} has numbers that a C float cannot hold; change its unit, and train again",
            column.position() + 1
        );
    }
    let remainder = (scale.centre - f64::from(centre)) as f32;
    Ok(Some(format!("{{{}}}", [centre, remainder, factor].map(float).join(", "))))
}

/// Whether a float's last digit is more than a hundredth of the column's spread.
pub(super) fn is_too_fine(column: &Column) -> bool {
    matches!(column.rule, ColumnRule::Number(Standardiser { centre, factor }, _)
        | ColumnRule::Linear(Standardiser { centre, factor })
        if (centre * factor).abs() * f64::from(f32::EPSILON) > 0.01)
}

/// Returns the address of an image's sizes.
pub(super) fn define_size(source: &mut CSource, preprocess: &Preprocess) -> String {
    let InputKind::Image(Image { size: [height, width, channels], divisor, .. }) = preprocess.kind
    else {
        return "NULL".into();
    };
    let ([down, across, _], divisor) = (preprocess.shape(), float(divisor));
    source.structure(
        "image",
        "size",
        &format!("{height}, {width}, {channels}, {down}, {across}, {divisor}"),
    )
}

fn image(source: &mut CSource, lines: &mut FunctionBody, preprocess: &Preprocess, image: &Image) {
    let (size, divisor) = (define_size(source, preprocess), float(image.divisor));
    lines.push("if (!$_all_finite(inputs, $$_INPUTS)) return $$_BAD_INPUT;");
    let code = match image.transform {
        Transform::Signal(own) => return signal::features(source, lines, &own),
        Transform::Raw => {
            format!("{} features[i] = inputs[i] / {divisor};", each("i", preprocess.width()))
        }
        Transform::Dct(dct) => {
            let [down, across] = dct.cosines();
            let (down, across) =
                (source.floats("cosines_down", down), source.floats("cosines_across", across));
            format!("$_dct({size}, {down}, {across}, inputs, features);")
        }
        Transform::Gradients(gradients) => {
            format!(
                "if (!$_gradients({size}, {}, inputs, features)) return $$_OVERFLOW;",
                float(gradients.length)
            )
        }
    };
    lines.push(code);
}
