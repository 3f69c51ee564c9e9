//! Describes a model file.

use super::{Description, Page, certificate, columns, figures};
use crate::base::error::Result;
use crate::base::warning::{Warning, warning};
use crate::guarantee::audit::{Inspection, LayerSummary, Training};
use crate::runtime::format::ModelView;
use crate::runtime::model::Model;
use alloc::format;
use alloc::string::String;
use alloc::string::ToString;
use alloc::vec;
use alloc::vec::Vec;
use serde_json::Value;
use serde_json::json;

impl Description {
    /// A model's inputs, layers, sizes and certificate, as its file claims them.
    pub fn of_model(model: &Model) -> Result<Self> {
        let (view, inspection) = (model.view(), Inspection::of(model)?);
        Ok(Self::new(page(&view, &inspection), to_json(&view, &inspection))
            .warn(&warnings(&view, &inspection)))
    }
}

/// What shows without any data that a file was edited, and then the warnings that it stores.
pub(super) fn warnings(model: &ModelView, inspection: &Inspection) -> Vec<Warning> {
    let mut all = Vec::new();
    if !inspection.header_agrees {
        all.push(warning!(
            InconsistentModel,
            "the file's header disagrees with its contents, so it has been edited"
        ));
    }
    if let Some((claimed, own)) = model.certificate().and_then(|one| one.kl()).zip(inspection.kl())
        && (claimed - own).abs() > 1e-6 * own
    {
        all.push(warning!(
            InconsistentModel,
            "the certificate claims a KL of {claimed}, but the weights give {own}"
        ));
    }
    all.extend(inspection.warnings.iter().cloned());
    all
}

/// Such as `dense 200, relu`.
pub(super) fn layer_name(layer: &LayerSummary) -> String {
    let size = match layer.shape {
        [1, 1, units] => units.to_string(),
        [height, width, channels] => format!("→ {height}×{width}×{channels}"),
    };
    let window = layer.window_shape.map(|[height, width]| format!(" {height}×{width}"));
    let window = window.unwrap_or_default();
    format!("{}{window} {size}, {}", layer.operation, layer.activation)
}

/// Lines on the data and the split that a model claims.
pub(super) fn training(training: &Training) -> Vec<(&'static str, String)> {
    let column = training.group_column.as_ref().map(|name| format!(" by {name}"));
    let groups = training.groups.map(|count| format!(" in {count} groups"));
    let units = if groups.is_some() { "groups" } else { "rows" };
    let (groups, column) = (groups.unwrap_or_default(), column.unwrap_or_default());
    let aside = match (training.prior_units, training.prior_is_learnt) {
        (0, _) => "none".into(),
        (count, false) => format!("{count} {units}, for the preprocessing alone"),
        (count, true) => format!("{count} {units}, for the preprocessing and the first training"),
    };
    vec![
        ("data", format!("{} rows{groups}{column}", training.rows)),
        ("fingerprint", format!("{:016x}", training.fingerprint)),
        ("set aside", aside),
        ("seed", format!("{} ({})", training.seed, training.instruction_set)),
    ]
}

fn page(model: &ModelView, inspection: &Inspection) -> Page {
    let mut page = Page::new();
    let (inputs, features) = (model.inputs(), inspection.features);
    page.heading(match model.image_shape().zip(inspection.image_features) {
Some(([window, ..], kind)) if model.window().is_some() => {
let (channels, hop) = (inputs / window, model.hop().unwrap_or(window));
format!("Input: windows of {window} samples of {channels} channels, at a hop of {hop}, as {features} {kind} features")
}
        Some(([height, width, channels], kind)) => {
            format!("Input: images of {height}×{width}×{channels}, as {features} {kind} features")
        }
        None => format!("Input: {inputs} columns, as {features} features"),
    });
    columns::describe(&mut page, model);

    let layout = model.layout();
    page.heading(layout.target_name().map_or("Target".into(), |name| format!("Target: {name}")));
    let labels: Vec<_> = (0..model.classes()).map(|class| figures::label(model, class)).collect();
    page.line(match &inspection.positive {
        Some(positive) => format!("class 1 is {}; class 0 is the rest", positive.join(", ")),
        None if model.is_assessed() && labels.is_empty() => "a number".into(),
        None => match model.tau() {
            Some(tau) => format!("a number, with tau {}", figures::quantity(tau)),
            None => format!("{} classes: {}", labels.len(), labels.join(", ")),
        },
    });

    let line = |layer: &LayerSummary| {
        let weights = layer.weights.map(|weights| {
            let rate = weights.drop_rate().map(|rate| format!(", drop rate {rate}"));
            format!(
                "{:>9} {} weights{}",
                layer.parameters,
                weights.name(),
                rate.unwrap_or_default()
            )
        });
        let kl = layer.kl.map(|kl| format!(", KL {kl:.3} (recomputed)"));
        (layer_name(layer), weights.unwrap_or_default() + &kl.unwrap_or_default())
    };
    match model.is_assessed() {
        true => page.heading("Layers").line("none: the columns are another model's outputs"),
        false => page.heading("Layers").pairs(inspection.layers.iter().map(line)),
    };
    page.heading("Sizes").pairs([
        ("weights and biases", inspection.parameters().to_string()),
        ("multiplications a draw", inspection.multiplications.to_string()),
        ("file", format!("{} bytes", inspection.file_bytes)),
        ("scratch for predicting", format!("{} bytes", inspection.scratch_bytes)),
    ]);

    match &inspection.training {
        Some(claimed) => {
            let epochs = ("epochs", model.epochs().len().to_string());
            page.heading("Training (claimed)").pairs(training(claimed).into_iter().chain([epochs]))
        }
        None if !model.is_export() => page.heading("Another tool trained the model."),
        None => page.heading("This is an export: verify the full model file that it came from."),
    };
    if model.certificate().is_some() {
        page.heading(
            "Every figure below is claimed, not recomputed. `certinet verify` checks them.",
        );
        certificate::describe(&mut page, model);
    } else {
        page.heading("The model has no certificate. `certinet certify` gives it one.");
    }
    page
}

fn to_json(model: &ModelView, inspection: &Inspection) -> Value {
    let layer = |layer: &LayerSummary| {
        json!({
            "operation": layer.operation.name(),
            "window": layer.window,
            "window_shape": layer.window_shape,
            "shape": layer.shape,
            "activation": layer.activation.name(),
            "weights": layer.weights.map(|weights| weights.name()),
            "drop_rate": layer.weights.and_then(|weights| weights.drop_rate()),
            "parameters": layer.parameters,
            "kl": layer.kl,
        })
    };
    let training = |training: &Training| {
        json!({
            "rows": training.rows,
            "groups": training.groups,
            "group_column": training.group_column,
            "fingerprint": format!("{:016x}", training.fingerprint),
            "prior_units": training.prior_units,
            "prior_is_learnt": training.prior_is_learnt,
            "seed": training.seed,
            "instruction_set": training.instruction_set.name(),
            "epochs": model.epochs().len(),
        })
    };
    json!({
        "certificate": certificate::to_json(model),
        "training": inspection.training.as_ref().map(training),
        "claimed": ["certificate", "training"],
        "inputs": model.inputs(),
        "features": inspection.features,
        "image": columns::image_json(model, inspection),
        "columns": columns::to_json(model),
        "target": model.layout().target_name(),
        "classes": (0..model.classes()).map(|class| figures::label(model, class)).collect::<Value>(),
        "positive": inspection.positive,
        "tau": model.tau(),
        "layers": inspection.layers.iter().map(layer).collect::<Value>(),
        "kl": inspection.kl(),
        "parameters": inspection.parameters(),
        "multiplications": inspection.multiplications,
        "file_bytes": inspection.file_bytes,
        "scratch_bytes": inspection.scratch_bytes,
    })
}
