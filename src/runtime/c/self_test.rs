//! A C function that repeats what this library answers for a few stored rows.

use super::answers::{Entry, gives_sets};
use super::inputs::EPOCH;
use super::integer::SHORT;
use super::source::{CSource, FLOAT, FunctionBody};
use super::text::float;
use crate::base::error::Result;
use crate::math::noise::{NoiseStream, Purpose, Seed};
use crate::math::simd::Isa;
use crate::runtime::certificate::Predictor;
use crate::runtime::format::ModelView;
use crate::runtime::infer::{Engine, Prediction};
use crate::runtime::preprocess::column::ColumnRule;
use crate::runtime::preprocess::{Column, Field, InputKind, Row};
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use alloc::{format, vec};

/// The rows are made up, so that a header holds nobody's data. There are this many,
const ROWS: usize = 4;
/// or fewer, so as to have about this many values.
const VALUES: usize = 1024;
/// How far rounding may move an output, as a share of the largest.
const TOLERANCE: f32 = 2e-3;
/// All its bytes are this.
const SEED_BYTE: u8 = 7;

/// One row, as C takes it and as an engine does.
#[derive(Default)]
struct Example {
    floats: Vec<f32>,
    /// Each field is its text, or else its number.
    texts: Vec<(f32, Option<String>)>,
}

impl Example {
    fn all(model: &ModelView) -> Vec<Self> {
        let mut noise = NoiseStream::new(Isa::scalar(), Seed::from(0), Purpose::Sample, 0, 0);
        let count = (VALUES / model.inputs()).clamp(1, ROWS);
        (0..count).map(|_| Self::draw(model, &mut noise)).collect()
    }

    fn draw(model: &ModelView, noise: &mut NoiseStream) -> Self {
        let (mut shares, mut example) = (vec![0.0; model.inputs()], Self::default());
        noise.uniform(&mut shares);
        match model.preprocess.kind {
            InputKind::Image(image) if model.window().is_some() => {
                for (at, share) in shares.iter().enumerate() {
                    let scale = image.scale(at % (image.size[1] * image.size[2]));
                    example.number(
                        (scale.centre + f64::from(3.0 * share - 1.5) / scale.factor) as f32,
                    );
                }
            }
            InputKind::Image(image) => {
                shares.iter().for_each(|share| example.number(share * image.divisor))
            }
            InputKind::Table(_) => {
                model.columns().zip(shares).for_each(|(column, share)| example.cell(&column, share))
            }
        }
        example
    }

    fn number(&mut self, number: f32) {
        self.floats.push(number);
        self.texts.push((number, None));
    }

    fn text(&mut self, floats: &[f32], text: String) {
        self.floats.extend(floats);
        self.texts.push((0.0, Some(text)));
    }

    /// Adds a value that lies so far through the column's usual range.
    fn cell(&mut self, column: &Column, share: f32) {
        let score = 3.0 * f64::from(share) - 1.5;
        match column.rule {
            ColumnRule::Skip => self.number(0.0),
            ColumnRule::Number(scale, _) | ColumnRule::Linear(scale) => {
                self.number((scale.centre + score / scale.factor).clamp(-3e38, 3e38) as f32)
            }
            ColumnRule::Category(list) => {
                let position = (share * list.len() as f32) as usize;
                match list.name(position) {
                    Some(name) => self.text(&[position as f32], name.to_string()),
                    None => self.number(-1.0),
                }
            }
            // The first of a month, whose day is simple to count.
            ColumnRule::Date(scale, format) => {
                let year = ((scale.centre / 365.2425) as u32).clamp(1, 9999);
                let text = format!("{year:04}-{:02}-01", 1 + (share * 12.0) as u32);
                let day = format.parse(&text).map_or(EPOCH, |moment| moment.day.into());
                self.text(&[(day - EPOCH) as f32, 0.0], text);
            }
            ColumnRule::Time(..) => {
                let hour = (share * 24.0) as u32;
                self.text(&[(hour * 3600) as f32], format!("2000-01-01 {hour:02}:00"));
            }
        }
    }

    fn fields(&self) -> Vec<Field<'_>> {
        let fields = self.texts.iter();
        fields
            .map(|(number, text)| {
                text.as_deref().map_or(Field::Number((*number).into()), Field::Text)
            })
            .collect()
    }
}

/// Defines `self_test`. Its expectations are computed without SIMD, the same on every machine.
pub(super) fn define(source: &mut CSource, model: &ModelView) -> Result<()> {
    let (examples, outputs) = (Example::all(model), ModelView::outputs_for(model.classes()));
    let (entry, mut scratch) = (Entry::certified(model), vec![0.0; Engine::scratch_len(model)]);
    let (mut expected, mut answers) = (Vec::new(), Vec::new());
    for (position, example) in (0..).zip(&examples) {
        let fields = example.fields();
        let values = model.mean_values(Row::Fields(&fields))?;
        expected.extend_from_slice(&values[values.len() - outputs..]);
        let engine = Engine::on(Isa::scalar(), model, Seed::from([SEED_BYTE; 32]), &mut scratch);
        answers.push(
            match engine.predict_once(position, Row::Fields(&fields), entry.predictor)? {
                Prediction::Class(class) => {
                    class.answer().map_or("$$_ABSTAINS".into(), |class| class.to_string())
                }
                Prediction::Value(value) => {
                    float(((value.mean - model.outcome.shift()) / model.outcome.scale()) as f32)
                }
            },
        );
    }
    let largest = expected.iter().fold(1.0, |most: f32, output| most.max(output.abs()));
    let tolerance = float(TOLERANCE * largest);
    source
        .floats("test_inputs", examples.iter().flat_map(|example| example.floats.iter().copied()));
    let mut lines = FunctionBody::default();
    let (run, differs) = if let Some(network) = model.integer {
        source.array(
            SHORT,
            "test_outputs",
            expected.iter().map(|logit| (logit / network.output_step) as i16),
        );
        lines.declare(SHORT, "readings", model.inputs()).declare(SHORT, "outputs", outputs);
        (
            "if ($_to_readings(inputs, readings) != 0) return row + 1;\n$_outputs(readings, outputs);",
            "outputs[i] != expected".into(),
        )
    } else {
        source.floats("test_outputs", expected);
        lines.declare(FLOAT, "outputs", outputs);
        (
            "if ($_outputs(inputs, outputs) != 0) return row + 1;",
            format!("!$_is_near(outputs[i], expected, {tolerance})"),
        )
    };
    source.array(
        if model.classes() == 0 { FLOAT } else { ("int32_t", 4) },
        "test_answers",
        answers,
    );
    lines.declare(("uint8_t", 1), "set", model.classes() * usize::from(gives_sets(model)));
    if entry.predictor != Predictor::MeanWeights {
        lines.push(format!(
            "uint8_t seed[32];\nfor (int i = 0; i < 32; i++) seed[i] = {SEED_BYTE};"
        ));
    }
    let arguments =
        entry.arguments.replace("count", "(uint64_t)row").replace("estimate", "&estimate");
    let call = format!("$_{}(inputs{arguments})", entry.name);
    let check = match model.classes() {
        0 => format!(
            "$_estimate estimate;\nif ({call} != 0) return row + 1;\n\
             float mean = (float)((estimate.mean - {:?}) / {:?});\n\
             if (!$_is_near(mean, $_test_answers[row], {tolerance})) return row + 1;",
            model.outcome.shift(),
            model.outcome.scale()
        ),
        _ => format!("if ({call} != $_test_answers[row]) return row + 1;"),
    };
    lines.push(format!(
        "for (int32_t row = 0; row < {}; row++) {{\n\
         const float *inputs = $_test_inputs + row * $$_INPUTS;\n\
         {run}\n\
         for (int32_t i = 0; i < $$_OUTPUTS; i++) {{\n\
         $_value expected = $_test_outputs[row * $$_OUTPUTS + i];\n\
         if ({differs}) return row + 1;\n\
         }}\n{check}\n}}\nreturn 0;",
        examples.len()
    ));
    source.public(lines.under(HEAD), lines.stack_bytes);
    Ok(())
}

const HEAD: &str = "\
/* Returns 0 if this build gives certinet's answers for some stored rows. Otherwise it returns the
 * number of the first row, from 1, for which it does not. */
$$_API int32_t $_self_test(void)";
