//! Describes what a monitor found.

use super::figures::{bound, percent};
use super::{Description, Page, certificate};
use crate::guarantee::audit::{Alarm, ClaimWatch, Drift, Monitoring};
use crate::runtime::format::ModelView;
use crate::runtime::model::Model;
use alloc::format;
use alloc::string::String;
use serde_json::{Value, json};

impl Description {
    /// Whether and where rows contradict the model's certificate, and which columns have drifted.
    pub fn of_monitoring(model: &Model, found: &Monitoring) -> Self {
        let (model, mut page) = (model.view(), Page::new());
        if !found.claims.is_empty() {
            describe_claims(&mut page, &model, found);
        }
        describe_drift(&mut page, found);
        page.heading(match found.alarm() {
            Some(alarm) => {
                format!("The rows contradict the certificate, from row {} on.", alarm.row + 1)
            }
            None if found.claims.is_empty() => {
                "Without targets, the rows cannot test the certificate.".into()
            }
            None if found.labelled_rows < found.rows => {
                format!("The first {} rows do not contradict the certificate.", found.labelled_rows)
            }
            None => "The rows do not contradict the certificate.".into(),
        });
        Self::new(page, to_json(&model, found)).warn(&found.warnings)
    }
}

fn describe_claims(page: &mut Page, model: &ModelView, found: &Monitoring) {
    let Monitoring { rows, labelled_rows, alpha, .. } = *found;
    page.heading(format!("Claims against {labelled_rows} rows (false-alarm rate {alpha})"));
    let units = found.claims[0].certificate.units_name();
    let cells = |bound: &str, seen: &str, units: &str| format!("{bound:>8}  {seen:>8}  {units:>8}");
    let line = |ClaimWatch { certificate, rows, empirical_error, alarm }: &ClaimWatch| {
        let seen = empirical_error.map_or("none".into(), percent);
        let alarm = alarm.as_ref().map(|alarm| format!("  ALARM at {}", alarm.place));
        let cells = cells(&bound(certificate.bound()), &seen, &format!("{rows}"));
        (certificate::name(model, certificate), cells + &alarm.unwrap_or_default())
    };
    let header = (String::new(), cells("bound", "seen", units));
    page.pairs([header].into_iter().chain(found.claims.iter().map(line)));
    if labelled_rows < rows {
        page.line(format!("{} later rows wait for a missing target", rows - labelled_rows));
    }
    if found.claims[0].certificate.is_grouped() {
        page.line("the last group may still grow, so it waits until another follows");
    }
}

fn describe_drift(page: &mut Page, found: &Monitoring) {
    let Some(drift) = &found.drift else { return };
    page.heading(format!("Drift in {} rows (false-alarm rate {})", found.rows, found.alpha));
    if drift.is_empty() {
        page.line("no column is shown to have drifted");
    }
    page.pairs(drift.iter().map(|Drift { column, event, before, now }| {
        let [before, now] = [before, now].map(|share| 100.0 * share);
        (column, format!("{event} in {now:.1} % of the rows, where it was {before:.1} %"))
    }));
}

fn to_json(model: &ModelView, found: &Monitoring) -> Value {
    let alarm = |alarm: &Alarm| json!({ "row": alarm.row + 1, "place": alarm.place });
    let claim = |own: &ClaimWatch| {
        json!({
            "claim": own.certificate.claim().name(),
            "class": own.certificate.class().and_then(|class| model.label(class)),
            "subgroup": own.certificate.subgroup().and_then(|at| model.subgroups().nth(at)),
            "bound": own.certificate.bound(),
            "rows": own.rows,
            "empirical_error": own.empirical_error,
            "alarm": own.alarm.as_ref().map(alarm),
        })
    };
    let drift = |Drift { column, event, before, now }: &Drift| json!({ "column": column, "event": event, "before": before, "now": now });
    json!({
        "contradicted": (!found.claims.is_empty()).then(|| found.alarm().is_some()),
        "alarm": found.alarm().map(alarm),
        "alpha": found.alpha,
        "seed": found.seed,
        "rows": found.rows,
        "labelled_rows": found.labelled_rows,
        "claims": found.claims.iter().map(claim).collect::<Value>(),
        "drift": found.drift.as_ref().map(|all| all.iter().map(drift).collect::<Value>()),
        "certificate": certificate::to_json(model),
    })
}
