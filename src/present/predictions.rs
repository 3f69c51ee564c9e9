//! Predictions as CSV or JSON.

use super::Style;
use super::figures::label;
use super::text::{csv_cell, inert_json};
use crate::base::warning::Warning;
use crate::data::predict::Predictions;
use crate::runtime::certificate::{Predictor, RuleKind};
use crate::runtime::format::ModelView;
use crate::runtime::infer::{Prediction, ValuePrediction};
use crate::runtime::model::Model;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::{self, Write};
use serde_json::Value;
use serde_json::json;

/// Writes predictions as CSV or as one JSON object, a chunk of rows at a time.
///
/// The output is [`start`](Self::start), then [`rows`](Self::rows) for each chunk, then
/// [`end`](Self::end). No label in it can act on a terminal or a spreadsheet.
#[derive(Clone, Debug)]
pub struct PredictionWriter {
    start: String,
    format: RowFormat,
}

#[derive(Clone, Debug)]
enum RowFormat {
    /// With each class's cell.
    Csv { labels: Vec<String> },
    /// With what comes before the next row.
    Json { separator: &'static str },
}

impl PredictionWriter {
    /// CSV with a header.
    pub fn csv(model: &Model) -> Self {
        let model = model.view();
        let labels = || (0..model.classes()).map(|class| label(&model, class));
        let mut start: String = if model.classes() == 0 {
            "prediction,std,lower,upper".into()
        } else {
            let names: Vec<_> = labels().map(|label| csv_cell(&format!("p_{label}"))).collect();
            let decision = match model.decision_rule().map(|rule| rule.kind()) {
                Some(RuleKind::Sets) => ",set",
                Some(_) => ",score",
                None => "",
            };
            format!("prediction,entropy,mutual_information,{}{decision}", names.join(","))
        };
        start += if model.cuts_windows() { ",end\n" } else { "\n" };
        Self { start, format: RowFormat::Csv { labels: labels().map(csv_cell).collect() } }
    }

    /// JSON, which also tells how the predictions were made and which bound covers them.
    pub fn json(model: &Model, predictor: Predictor, seed: u64) -> Self {
        let (name, draws) = (predictor.name(), predictor.draws());
        let bound = json!(model.certificate().and_then(|it| it.bound_for(predictor)));
        let certificate = inert_json(&super::certificate::to_json(&model.view()));
        let start = format!(
            r#"{{"predictor":"{name}","draws":{draws},"seed":{seed},"bound":{bound},"certificate":{certificate},"predictions":["#
        );
        Self { start, format: RowFormat::Json { separator: "\n" } }
    }

    /// What comes before the rows.
    pub fn start(&self) -> &str {
        &self.start
    }

    /// Adds a line for each prediction to `text`.
    pub fn rows(&mut self, predictions: &Predictions, text: &mut String) {
        for (row, prediction) in predictions.iter().enumerate() {
            let end = predictions.window_ends.get(row);
            match &mut self.format {
                RowFormat::Csv { labels } => {
                    write_csv(text, &predictions.model, labels, prediction, end)
                        .expect("a string takes any write");
                }
                RowFormat::Json { separator } => {
                    *text += core::mem::replace(separator, ",\n");
                    let mut object = to_json(&predictions.model, prediction);
                    if let Some(&end) = end {
                        object["end"] = end.into();
                    }
                    *text += &inert_json(&object);
                }
            }
        }
    }

    /// What comes after the rows. Only JSON has a place for warnings.
    pub fn end(&self, warnings: &[Warning], style: Style) -> String {
        let member = |(name, value)| format!(",\"{name}\":{}", inert_json(&value));
        match self.format {
            RowFormat::Csv { .. } => String::new(),
            RowFormat::Json { .. } => {
                format!("\n]{}}}\n", style.warnings_json(warnings).map(member).concat())
            }
        }
    }
}

/// An assessed model has a deviation only if it was given a column of them.
fn deviation(model: &ModelView, value: ValuePrediction) -> Option<f64> {
    (!model.is_assessed() || model.inputs() > 1).then_some(value.deviation)
}

fn write_csv(
    text: &mut String,
    model: &ModelView,
    labels: &[String],
    prediction: Prediction,
    end: Option<&u64>,
) -> fmt::Result {
    if let Some(class) = prediction.class() {
        *text += class.answer().map_or("", |answer| &labels[answer]);
        for &figure in [class.entropy, class.mutual_information].iter().chain(class.probabilities) {
            // Adding zero turns -0 into 0.
            write!(text, ",{:.6}", figure + 0.0)?;
        }
        if let Some(score) = class.score {
            write!(text, ",{score:?}")?;
        }
        if let Some(set) = class.set() {
            let escaped = |class| label(model, class).replace('\\', "\\\\").replace('|', "\\|");
            write!(text, ",{}", csv_cell(&set.map(escaped).collect::<Vec<_>>().join("|")))?;
        }
    }
    if let Some(value) = prediction.value() {
        // `Debug` writes every digit that matters, with an exponent for extreme sizes.
        match deviation(model, value) {
            Some(deviation) => write!(text, "{:?},{deviation:?},", value.mean)?,
            None => write!(text, "{:?},,", value.mean)?,
        }
        match value.interval {
            Some([lower, upper]) => write!(text, "{lower:?},{upper:?}")?,
            None => text.push(','),
        }
    }
    match end {
        Some(end) => writeln!(text, ",{end}"),
        None => writeln!(text),
    }
}

fn to_json(model: &ModelView, prediction: Prediction) -> Value {
    match prediction {
        Prediction::Class(class) => {
            let named =
                class.probabilities.iter().enumerate().map(|(at, &p)| (label(model, at), p));
            let mut object = json!({
                "prediction": class.answer().map(|_| class.label),
                "entropy": class.entropy,
                "mutual_information": class.mutual_information,
                "probabilities": named.collect::<Value>(),
            });
            if let Some(score) = class.score {
                object["score"] = score.into();
            }
            if let Some(set) = class.set() {
                object["set"] = set.map(|member| label(model, member)).collect();
            }
            object
        }
        Prediction::Value(value) => json!({
            "prediction": value.mean,
            "std": deviation(model, value),
            "lower": value.interval.map(|[lower, _]| lower),
            "upper": value.interval.map(|[_, upper]| upper),
        }),
    }
}
