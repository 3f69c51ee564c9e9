//! The report's sections on how the model was trained, and what it is.

use super::chart::{self, Ink, Mark, Series, Unit};
use super::html::{Html, Standing, element, facts, figure, section};
use crate::base::error::Result;
use crate::guarantee::audit::Inspection;
use crate::present::columns;
use crate::present::model as summary;
use crate::runtime::certificate::Method;
use crate::runtime::format::ModelView;
use crate::train::{Epoch, Stage};
use alloc::borrow::ToOwned;
use alloc::format;
use alloc::string::ToString;
use alloc::vec;
use alloc::vec::Vec;

/// A line needs no more points than a chart has pixels across.
const MOST_POINTS: usize = 360;
const MOST_COLUMNS: usize = 30;

pub fn sections(model: &ModelView, inspection: &Inspection) -> Result<Html> {
    let figures =
        [by_epoch(model, Stage::Posterior)?, by_epoch(model, Stage::Prior)?, by_layer(inspection)];
    let figures: Vec<Html> = figures.into_iter().flatten().collect();
    let history = (!figures.is_empty()).then(|| {
        section(
            Standing::Plain,
            "How training went",
            element("div class=grid", figures.into_iter().collect()),
        )
    });
    Ok(history.unwrap_or_default()
        + section(Standing::Plain, "The model", details(model, inspection)))
}

fn by_epoch(model: &ModelView, stage: Stage) -> Result<Option<Html>> {
    let all = model.epochs();
    let epochs: Vec<&Epoch> = all.iter().filter(|epoch| epoch.stage == stage).collect();
    let curve = |name, ink, value: fn(&Epoch) -> Option<f32>| {
        let points = (1..).zip(&epochs).step_by(epochs.len().div_ceil(MOST_POINTS));
        let points = points.filter_map(|(at, epoch)| Some((f64::from(at), value(epoch)?.into())));
        Series::new(name, Mark::Line, ink, points)
    };
    let across = ("epoch (one pass over the rows)", Unit::Count);
    let Some(first) = epochs.first() else { return Ok(None) };
    if first.bound.is_none() {
        let loss = curve("loss", Ink::Blue, |epoch| Some(epoch.loss));
        let plot = chart::plot(across, ("training loss", Unit::Number), vec![loss])?;
        let rows = if stage == Stage::Prior { "does not count" } else { "counts" };
        let caption = format!("Training on the rows that the bound {rows}. Lower is better.");
        return Ok(Some(figure("Loss by epoch", plot, caption)));
    }
    let mut series = vec![
        curve("estimated bound", Ink::Orange, |epoch| epoch.bound),
        curve("training error", Ink::Blue, |epoch| Some(epoch.loss)),
    ];
    let certificate = model.certificate().filter(|claim| claim.method() == Method::PacBayes);
    series.extend(certificate.map(|claim| {
        let is_one = model.certificates().nth(1).is_none();
        let name = if is_one { "certified bound" } else { "largest certified bound" };
        let ends = [1, epochs.len().max(2)].map(|epoch| (epoch as f64, claim.bound()));
        Series::new(name, Mark::Dashes, Ink::Grey, ends)
    }));
    let plot = chart::plot(across, ("share of rows wrong", Unit::Share), series)?;
    let caption = "Training on the rows that the bound counts. The curves are estimates made along \
                   the way; only the certificate is a guarantee.";
    Ok(Some(figure("Bound and error by epoch", plot, caption)))
}

fn by_layer(inspection: &Inspection) -> Option<Html> {
    let total = inspection.kl()?;
    let bars = (1..).zip(&inspection.layers).filter_map(|(number, layer)| {
        let name = format!("{number}. {}", layer.operation);
        layer.kl.map(|kl| (name, vec![(Ink::Orange, kl)], format!("{kl:.2} nats")))
    });
    let caption = format!(
        "How far training moved each layer from its prior: {total:.2} nats in all, recomputed from \
         the weights. The further, the wider the safety margin."
    );
    Some(figure("KL by layer", chart::bars(bars.collect()), caption))
}

fn details(model: &ModelView, inspection: &Inspection) -> Html {
    let layers: Vec<_> = inspection.layers.iter().map(summary::layer_name).collect();
    let mut lines = match model.is_assessed() {
        true => vec![("network", "none: the columns are another tool's outputs".into())],
        false => vec![
            ("layers", layers.join("; ")),
            ("weights and biases", inspection.parameters().to_string()),
        ],
    };
    lines.push(("file", format!("{} bytes", inspection.file_bytes)));
    let method = model.certificate().map(|one| format!("{}, {}", one.method(), one.inequality()));
    lines.extend(method.map(|method| ("certificate", method)));
    let training = inspection.training.iter().flat_map(summary::training);
    lines.extend(training.filter(|&(name, _)| name != "fingerprint"));

    let reading =
        |column: crate::runtime::preprocess::Column| (columns::name(&column), column.to_string());
    let mut columns: Vec<_> = model.columns().take(MOST_COLUMNS).map(reading).collect();
    let more = model.inputs() - columns.len();
    columns.extend(match model.image_shape().zip(inspection.image_features) {
        Some(([height, width, channels], kind)) => {
            Some(("image".into(), format!("{height}×{width}×{channels}, {kind} features")))
        }
        None => (more > 0).then(|| ("other columns".into(), more.to_string())),
    });
    let target = model.layout().target_name().unwrap_or("target").to_owned();
    let outcome = match (&inspection.positive, model.classes()) {
        (Some(labels), _) => format!("1 for {}, and otherwise 0", labels.join(", ")),
        (None, 0) => "a number".into(),
        (None, classes) => format!("one of {classes} classes"),
    };
    columns.push((target, format!("predicted: {outcome}")));
    let figures =
        figure("Network and training", facts(lines), "") + figure("Columns", facts(columns), "");
    element("div class=grid", figures)
}
