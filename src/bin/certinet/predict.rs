//! `certinet predict`

use crate::describe::label;
use crate::destination;
use crate::failure::{Failure, Result};
use crate::flags::{Dialect, Predicting, Running};
use crate::output::{Output, print, tell};
use crate::text::{csv_cell, inert_json};
use certinet::data::Dataset;
use certinet::{BatchEngine, Compute, Model, ModelView, PercentUp, Prediction, Predictor};
use clap::Args;
use serde_json::{Value, json};
use std::fmt::Write;
use std::path::PathBuf;

const EXAMPLES: &str = "\
Examples:
  certinet predict model.safetensors new.csv > predictions.csv
  certinet predict model.safetensors new.csv --predictor vote --draws 25
  tail -n 100 log.csv | certinet predict model.safetensors - --seed random

A certificate is about fresh noise. One run draws afresh for every row, but every run with the same
seed repeats those draws, so give --seed random when predicting again and again.";

/// Predict each row of a file, and print CSV
#[derive(Args)]
#[command(after_help = EXAMPLES, allow_negative_numbers = true)]
pub struct Predict {
    /// A model file from `certinet train`
    model: PathBuf,
    /// Rows with the model's columns, in any order; `-` for standard input
    data: PathBuf,
    #[command(flatten)]
    predicting: Predicting,
    #[command(flatten)]
    dialect: Dialect,
    #[command(flatten)]
    running: Running,
}

type Chunks = Box<dyn Iterator<Item = std::result::Result<Dataset, certinet::Error>>>;

impl Predict {
    pub fn run(self, output: &mut Output) -> Result {
        destination::check_standard_output(&[self.model.clone(), self.data.clone()])?;
        let model = Model::load(&self.model)?;
        let view = model.view();
        let certificate = view.certificate();
        let predictor = self.predicting.choose(certificate.map(|it| it.predictor()))?;
        if view.classes() == 0 && matches!(predictor, Predictor::Vote { .. }) {
            return Err(Failure::input("a vote needs classes, and this model predicts a number"));
        }
        let compute = self.running.compute()?;
        let mut engine = BatchEngine::new(&model, self.running.seed).compute(&compute);
        let chunks = self.chunks(&view, &compute)?;
        let bound = guarantee(&view, predictor, output);

        let csv = Csv::new(&view);
        // Nothing is printed until the first chunk has been predicted.
        let mut text = if output.is_json() {
            let (name, draws, seed) = (predictor.name(), predictor.draws(), self.running.seed);
            let bound = json!(bound);
            format!(
                r#"{{"predictor":"{name}","draws":{draws},"seed":{seed},"bound":{bound},"predictions":["#
            )
        } else {
            csv.header.clone()
        };
        let mut separator = "\n";
        for chunk in chunks {
            for prediction in engine.predict(&chunk?, predictor)?.iter() {
                if output.is_json() {
                    text += std::mem::replace(&mut separator, ",\n");
                    text += &inert_json(&to_json(&view, prediction));
                } else {
                    csv.write(&mut text, prediction).expect("a string takes any write");
                }
            }
            print(&text)?;
            text.clear();
        }
        output.warn(engine.typed_warnings());
        if output.is_json() {
            text += &format!("\n],\"warnings\":{}}}\n", inert_json(&output.warnings().into()));
        }
        print(&text)
    }

    /// The rows in pieces of bounded size. Those of a folder are its test images.
    fn chunks(&self, model: &ModelView, compute: &Compute) -> Result<Chunks> {
        /// Rows share noise in blocks of this many, so whole blocks give what one piece would.
        const BLOCK: usize = 32;
        const VALUES: usize = 1 << 21;
        let reader = self.dialect.reader().aligned_to(&model.layout()).compute(compute);
        if self.data.is_dir()
            && let Some(test) = reader.read_test(&self.data)?
        {
            return Ok(Box::new([Ok(test)].into_iter()));
        }
        let blocks = (VALUES / BLOCK / model.inputs().max(model.classes())).clamp(1, 128);
        Ok(Box::new(reader.chunks(&self.data, blocks * BLOCK)?))
    }
}

/// The bound that covers `predictor`. It says so if that is not the certificate's own.
fn guarantee(model: &ModelView, predictor: Predictor, output: &mut Output) -> Option<f64> {
    let Some(certificate) = model.certificate() else {
        output.warn_in_words(["the model has no certificate".into()]);
        return None;
    };
    let (certified, bound) = (certificate.predictor(), certificate.bound_for(predictor));
    match bound {
        None => output.warn_in_words([format!(
            "the certificate does not cover {predictor}; it is about {certified}"
        )]),
        Some(bound) if predictor != certified => {
            tell(&format!("note: the certificate bounds {predictor} by {}", PercentUp(bound)));
        }
        Some(_) => {}
    }
    bound
}

struct Csv {
    header: String,
    /// Each class's cell.
    labels: Vec<String>,
}

impl Csv {
    fn new(model: &ModelView) -> Self {
        let labels = || (0..model.classes()).map(|class| label(model, class));
        let header = if model.classes() == 0 {
            "prediction,std,lower,upper\n".into()
        } else {
            let names: Vec<_> = labels().map(|label| csv_cell(&format!("p_{label}"))).collect();
            format!("prediction,entropy,mutual_information,{}\n", names.join(","))
        };
        Self { header, labels: labels().map(csv_cell).collect() }
    }

    fn write(&self, text: &mut String, prediction: Prediction) -> std::fmt::Result {
        if let Some(class) = prediction.class() {
            *text += &self.labels[class.index];
            for &figure in
                [class.entropy, class.mutual_information].iter().chain(class.probabilities)
            {
                // Adding zero turns -0 into 0.
                write!(text, ",{:.6}", figure + 0.0)?;
            }
        }
        if let Some(value) = prediction.value() {
            // `Debug` writes every digit that matters, with an exponent for extreme sizes.
            write!(text, "{:?},{:?},", value.mean, value.deviation)?;
            match value.interval {
                Some([lower, upper]) => write!(text, "{lower:?},{upper:?}")?,
                None => text.push(','),
            }
        }
        writeln!(text)
    }
}

fn to_json(model: &ModelView, prediction: Prediction) -> Value {
    match prediction {
        Prediction::Class(class) => {
            let named =
                class.probabilities.iter().enumerate().map(|(at, &p)| (label(model, at), p));
            json!({
                "prediction": class.label,
                "entropy": class.entropy,
                "mutual_information": class.mutual_information,
                "probabilities": named.collect::<Value>(),
            })
        }
        Prediction::Value(value) => json!({
            "prediction": value.mean,
            "std": value.deviation,
            "lower": value.interval.map(|[lower, _]| lower),
            "upper": value.interval.map(|[_, upper]| upper),
        }),
        _ => Value::Null,
    }
}
