//! A model's inputs, in words and as JSON.

use super::Page;
use crate::base::message::{Setting, message};
use crate::guarantee::audit::Inspection;
use crate::runtime::format::ModelView;
use crate::runtime::preprocess::{Column, Reading};
use alloc::format;
use alloc::string::String;
use alloc::string::ToString;
use alloc::vec::Vec;
use serde_json::Value;
use serde_json::json;

pub(super) fn name(column: &Column) -> String {
    match column.name() {
        "" => format!("column {}", column.position() + 1),
        name => name.into(),
    }
}

/// Lines that say how each of a table's columns is read. A wide table's go by their reading.
pub(super) fn describe(page: &mut Page, model: &ModelView) {
    list(page, model);
    let can_be_kept =
        |column: Column| column.reading().is_skipped() && column.reading() != Reading::Constant;
    if model.columns().any(can_be_kept) {
        page.line(message!(
            "to keep a skipped column: {} NAME=number|category|date:FORMAT",
            Setting("column")
        ));
    }
    let missing = model.layout().conventions.missing;
    if !missing.is_empty() {
        page.line(format!("read as missing: {}", missing.join(", ")));
    }
}

fn list(page: &mut Page, model: &ModelView) {
    const MOST_LINES: usize = 60;
    const MOST_NAMES: usize = 8;
    if model.inputs() <= MOST_LINES {
        page.pairs(model.columns().map(|column| (name(&column), column.to_string())));
        return;
    }
    let mut readings = alloc::collections::BTreeMap::<_, Vec<_>>::new();
    for column in model.columns() {
        readings.entry(column.to_string()).or_default().push(name(&column));
    }
    for (reading, names) in readings {
        let shown = names.len().min(MOST_NAMES);
        let more = (names.len() > shown).then(|| format!(" and {} more", names.len() - shown));
        page.line(format!("{reading}: {}{}", names[..shown].join(", "), more.unwrap_or_default()));
    }
}

pub(super) fn to_json(model: &ModelView) -> Value {
    let describe = |column: Column| {
        json!({
            "name": column.name(),
            "position": column.position() + 1,
            "used": !column.reading().is_skipped(),
            "reading": column.reading().name(),
            "marks_missing": column.marks_missing(),
            "categories": column.categories().collect::<Value>(),
        })
    };
    model.columns().map(describe).collect()
}

pub(super) fn image_json(model: &ModelView, inspection: &Inspection) -> Value {
    let image = model.image_shape().zip(inspection.image_features);
    let mut object: Value =
        image.map(|(shape, kind)| json!({ "shape": shape, "features": kind.name() })).into();
    if let Some(own) = model.preprocess.signal() {
        let names: Vec<_> = own.names().collect();
        object["signal"] = json!({ "window": own.window, "hop": own.hop, "channels": names });
    }
    object
}
