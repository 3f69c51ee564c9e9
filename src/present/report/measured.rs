//! The sections on how the model does on a data set.

use super::html::{Html, Standing, card, element, paragraph, section, text};
use super::measure::{Measurements, Rate};
use super::{claim, curves, importance, mistakes, rates};
use crate::base::error::Result;
use crate::guarantee::audit::Inspection;
use crate::guarantee::audit::diagnosis::Estimate;
use crate::present::figures::{quantity, share};
use crate::runtime::format::ModelView;
use alloc::format;
use alloc::string::String;

pub fn absent() -> Html {
    let advice = "This report was made without data. Give “certinet report” labelled rows to see \
                  which mistakes the model makes, whether it knows when it is unsure, and which \
                  columns matter.";
    section(Standing::Plain, "How it does on data", paragraph(advice))
}

pub fn sections(model: &ModelView, inspection: &Inspection, found: &Measurements) -> Result<Html> {
    let name = &|class| claim::class_name(model, inspection, class);
    let groups = found.groups.map(|count| format!(" in {count} groups")).unwrap_or_default();
    let mut html = paragraph(format!(
        "These figures describe {} rows{groups}. They are no part of the claim, and other rows will \
         give others.",
        found.rows
    ));
    if found.diagnosis.overlaps_training {
        let caution = "The model was trained on rows of this file, so the figures flatter it.";
        html += element("p class=warning", text(caution));
    }
    html += element("div class=cards", cards(model, inspection, found));
    html += rates::of_classes(found, name);
    let figures = match &found.diagnosis.classes {
        Some(classes) => {
            mistakes::confusion(model, classes, name)
                + curves::roc(model, found, name)?
                + curves::calibration(found, name)?
        }
        None => mistakes::intervals(&found.diagnosis.estimates)?,
    };
    let figures = element("div class=grid", figures + curves::abstention(found)?);

    let measured = |heading: &str, content| section(Standing::Measured, heading, content);
    let subgroups = rates::of_subgroups(found, name).map(|it| measured("Subgroups", it));
    let inputs = found.importance.as_ref().map(|it| importance::figure(model, it));
    let heading = if model.image_shape().is_some() { "regions" } else { "columns" };
    let inputs = inputs.map(|it| measured(&format!("Which {heading} matter"), it));
    Ok(measured(&format!("How it does on {}", found.name), html)
        + measured("Its mistakes and its doubts", figures)
        + subgroups.unwrap_or_default()
        + inputs.unwrap_or_default())
}

fn cards(model: &ModelView, inspection: &Inspection, found: &Measurements) -> Html {
    let of_rate = |rate: Option<Rate>, meaning: &str| {
        let words = |rate: &Rate| format!("{meaning} ({})", rates::interval(rate));
        rate.map(|rate| card(share(rate.share()), words(&rate))).unwrap_or_default()
    };
    let (overall, score) = (found.overall, &found.diagnosis.score);
    let mut cards = Html::default();
    // A threshold is set for these two, and may well make more mistakes in all than guessing does.
    let flagged = model.decision_rule().and_then(|rule| rule.positive());
    if let Some(own) = found.classes.iter().find(|own| Some(own.class) == flagged) {
        let name = claim::class_name(model, inspection, own.class);
        cards += of_rate(own.sensitivity, &format!("of the {name} rows were flagged"));
        cards += of_rate(own.specificity, "of the other rows were not");
    }
    cards += of_rate(overall.error, "of the answers were wrong");
    cards += of_rate(overall.abstained, "of the rows got no answer");
    if let Some((class, error)) = found.baseline {
        let name = |class| claim::class_name(model, inspection, class);
        let missed = match &found.classes[..] {
            [own] if own.class != class => format!(", which misses every {}", name(own.class)),
            _ => String::new(),
        };
        let class = name(class);
        let meaning = format!(
            "would be wrong if the answer were always {class}, the commonest class{missed}"
        );
        cards += of_rate(Some(error), &meaning);
    }
    if let Some(size) = score.classification.as_ref().and_then(|classes| classes.set_size) {
        cards += of_rate(overall.uncovered, "of the sets lacked the true label");
        cards += card(format!("{size:.2}"), "labels were in a set, on average");
    }
    if let Some(values) = score.regression {
        cards += card(quantity(values.rmse), "was the typical error (RMSE)");
        let baseline = quantity(deviation(&found.diagnosis.estimates));
        cards += card(baseline, "would be that error if the answer were always the mean");
        cards += of_rate(overall.uncovered, "of the targets fell outside their intervals");
        let width = |width| card(quantity(width), "was the intervals' mean width");
        cards += values.width.map(width).unwrap_or_default();
    }
    cards
}

/// The targets' standard deviation.
fn deviation(estimates: &[Estimate]) -> f64 {
    let truths = || estimates.iter().map(|one| one.truth);
    let mean = truths().sum::<f64>() / estimates.len() as f64;
    (truths().map(|truth| (truth - mean).powi(2)).sum::<f64>() / estimates.len() as f64).sqrt()
}
