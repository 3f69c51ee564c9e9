//! Describes what a device needs for a model.

use super::{Description, Page, certificate, columns};
use crate::base::error::{Result, bail};
use crate::guarantee::audit::Inspection;
use crate::runtime::c::CHeader;
use crate::runtime::format::ModelView;
use crate::runtime::infer::Engine;
use crate::runtime::model::Model;
use crate::runtime::preprocess::Column;
use alloc::format;
use alloc::string::String;
use alloc::string::ToString;
use alloc::vec::Vec;
use serde_json::json;

/// The most that the inference code and its stack take on a Cortex-M4F. `.ci/targets` checks both.
const CODE_BYTES: usize = 56 << 10;
const STACK_BYTES: usize = 8 << 10;

impl Description {
    /// The flash and RAM that a [`Model::export`] takes on a device, and the order of its inputs.
    pub fn of_export(export: &Model) -> Result<Self> {
        let model = export.view();
        if model.is_assessed() {
            bail!(
                Model,
                "an assessed model has no network to run on a device; inspect it for its threshold or width"
            );
        }
        let (model_bytes, scratch_len) = (export.as_bytes().len(), Engine::scratch_len(&model));
        let scratch_bytes = size_of::<f32>() * scratch_len;
        let (flash, ram) = (model_bytes + CODE_BYTES, scratch_bytes + STACK_BYTES);
        let mut page = Page::new();
        page.heading("On a Cortex-M4F it needs at most").pairs([
            ("flash", format!("{flash} bytes: {model_bytes} of model and {CODE_BYTES} of code")),
            ("RAM", format!("{ram} bytes: {scratch_len} f32 values of scratch and {STACK_BYTES} bytes of stack")),
        ]);
        describe_inputs(&mut page, &model);
        if let Some(certificate) = model.certificate() {
            page.heading("Certificate").line(certificate.to_string());
        }
        let object = json!({
            "flash": { "total": flash, "model": model_bytes, "code": CODE_BYTES },
            "ram": { "total": ram, "scratch": scratch_bytes, "stack": STACK_BYTES },
            "scratch_len": scratch_len,
            "inputs": model.inputs(),
            "image": columns::image_json(&model, &Inspection::of(export)?),
            "columns": columns::to_json(&model),
            "certificate": certificate::to_json(&model),
        });
        Ok(Self::new(page, object).file_member("export"))
    }

    /// The same for the `header` that [`Model::export_c`] made of `model`.
    pub fn of_c_header(model: &Model, header: &CHeader) -> Result<Self> {
        let (view, function, mut page) = (model.view(), header.function(), Page::new());
        let (flash, ram, size) = (header.flash(), header.ram(), header.footprint);
        page.heading(format!("On a Cortex-M4F, {function} needs about")).pairs([
            (
                "flash",
                format!("{flash} bytes: {} of constants and {} of code", size.constants, size.code),
            ),
            ("RAM", format!("{ram} bytes")),
        ]);
        page.line(format!(
            "a build that calls the self-test needs about {} bytes more of flash",
            header.self_test_bytes
        ));
        page.heading(format!("A row has {} values, in this order", header.inputs));
        page.pairs(header.row.iter().cloned());
        if let Some(certificate) = view.certificate() {
            page.heading(format!("Certificate, for {function}")).line(certificate.to_string());
        }
        let object = json!({
            "function": function,
            "flash": { "total": flash, "model": size.constants, "code": size.code, "self_test": header.self_test_bytes },
            "ram": { "total": ram },
            "inputs": header.inputs,
            "image": columns::image_json(&view, &Inspection::of(model)?),
            "columns": columns::to_json(&view),
            "certificate": certificate::to_json(&view),
        });
        Ok(Self::new(page, object).file_member("export"))
    }
}

fn describe_inputs(page: &mut Page, model: &ModelView) {
    page.heading(format!("A row has {} values, in this order", model.inputs()));
    if let Some(signal) = model.preprocess.signal() {
        let (window, names) = (signal.window, signal.names().collect::<Vec<_>>().join(", "));
        page.line(format!(
            "{window} samples, the oldest first, each of {} channels{}{names}",
            signal.scales.len(),
            if names.is_empty() { "" } else { ": " }
        ));
    } else if let Some([height, width, channels]) = model.image_shape() {
        page.line(format!(
            "{height} lines of {width} pixels from the top left, with {channels} to a pixel, \
             on the scale of the training images"
        ));
    }
    page.pairs(model.columns().enumerate().map(|(index, column)| {
        (format!("[{index}] {}", columns::name(&column)), reading(&column))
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
