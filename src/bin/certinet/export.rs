//! `certinet export`

use crate::failure::Result;
use crate::output::{Output, Page};
use crate::{describe, destination};
use certinet::audit::Inspection;
use certinet::{Column, Engine, Model, ModelView};
use clap::Args;
use serde_json::json;
use std::path::PathBuf;

/// The most that the inference code and its stack take on a Cortex-M4F. `.ci/targets` checks both.
const CODE_BYTES: usize = 32 << 10;
const STACK_BYTES: usize = 5 << 10;

const EXAMPLES: &str = "\
Examples:
  certinet train data.csv --quantize int8 -o model.safetensors
  certinet export model.safetensors -o device.safetensors
  certinet verify model.safetensors data.csv --export device.safetensors

An export predicts as the model does and has its certificate. Keep the model: only that can be
verified.";

/// Write only what a device needs, and print its flash, its RAM and the order of its inputs
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Export {
    /// A model file from `certinet train`
    model: PathBuf,
    /// Where to save the export
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
}

impl Export {
    pub fn run(self, output: &mut Output) -> Result {
        let inputs = [self.model.clone()];
        destination::check(&self.output, &inputs)?;
        destination::check_standard_output(&inputs)?;
        let export = Model::load(&self.model)?.export();
        export.save(&self.output)?;

        let model = export.view();
        let (model_bytes, scratch_len) = (export.as_bytes().len(), Engine::scratch_len(&model));
        let scratch_bytes = size_of::<f32>() * scratch_len;
        let (flash, ram) = (model_bytes + CODE_BYTES, scratch_bytes + STACK_BYTES);
        let mut page = Page::default();
        page.heading("On a Cortex-M4F it needs at most").pairs([
            ("flash", format!("{flash} bytes: {model_bytes} of model and {CODE_BYTES} of code")),
            ("RAM", format!("{ram} bytes: {scratch_len} f32 values of scratch and {STACK_BYTES} bytes of stack")),
        ]);
        describe_inputs(&mut page, &model);
        if let Some(certificate) = model.certificate() {
            page.heading("Certificate").line(&certificate.to_string());
        }
        page.heading(&format!("Saved {}", self.output.display()));
        let object = json!({
            "export": self.output.display().to_string(),
            "flash": { "total": flash, "model": model_bytes, "code": CODE_BYTES },
            "ram": { "total": ram, "scratch": scratch_bytes, "stack": STACK_BYTES },
            "scratch_len": scratch_len,
            "inputs": model.inputs(),
            "image": describe::image_json(&model, &Inspection::of(&export)?),
            "columns": describe::columns_json(&model),
            "certificate": describe::certificate_json(&model),
        });
        output.finish(&page, object)
    }
}

fn describe_inputs(page: &mut Page, model: &ModelView) {
    page.heading(&format!("A row has {} values, in this order", model.inputs()));
    if let Some([height, width, channels]) = model.image_shape() {
        page.line(&format!(
            "{height} lines of {width} pixels from the top left, with {channels} to a pixel, \
             on the scale of the training images"
        ));
    }
    page.pairs(model.columns().enumerate().map(|(index, column)| {
        (format!("[{index}] {}", describe::column_name(&column)), reading(&column))
    }));
}

fn reading(column: &Column) -> String {
    const MOST_SHOWN: usize = 8;
    let categories: Vec<_> = column.categories().collect();
    match categories.len() {
        0 => column.to_string(),
        1..=MOST_SHOWN => format!("{column}: {}", categories.join(", ")),
        _ => format!("{column}: {}, …", categories[..MOST_SHOWN].join(", ")),
    }
}
