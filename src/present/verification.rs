//! Describes what a verifier found.

use super::{Description, Page, certificate, figures};
use crate::base::error::{Error, ModelError};
use crate::base::message::{Setting, message};
use crate::guarantee::audit::{Check, Figures, Topic, Verification};
use crate::guarantee::certify::Provenance;
use crate::runtime::certificate::Certificate;
use crate::runtime::format::ModelView;
use crate::runtime::model::Model;
use alloc::format;
use alloc::string::String;
use alloc::string::ToString;
use alloc::vec;
use serde_json::Value;
use serde_json::json;

impl Description {
    /// What a verifier with this seed found, beside what the model claims.
    pub fn of_verification(model: &Model, found: &Verification, seed: u64) -> Self {
        let model = model.view();
        let mut object = to_json(&model, found);
        object["seed"] = seed.into();
        Self::new(page(&model, found, seed), object).warn(&found.typed_warnings)
    }

    /// The failed verification of a model that would not open, if `error` shows that it was edited.
    /// A file that is no model at all has none.
    pub fn of_edited_model(error: &Error) -> Option<Self> {
        let check =
            json!({ "topic": Topic::File.name(), "passed": false, "finding": error.to_string() });
        matches!(error.model_error(), Some(ModelError::Checksum | ModelError::Malformed))
            .then(|| Self::new(Page::new(), json!({ "stands": false, "checks": [check] })))
    }
}

fn page(model: &ModelView, found: &Verification, seed: u64) -> Page {
    let mut page = Page::new();
    if let Some(check) = found.failures().find(|it| it.topic == Topic::Data)
        && found.is_about_other_rows()
    {
        page.heading("These are not the model's rows").paragraph(&check.finding);
        page.paragraph(
            "Give the data that it was certified on. Nothing is known yet of its certificate.",
        );
    }
    certificate::claims(page.heading("Claimed"), model);
    let line = |check: &Check| {
        let mark = if check.passed { "ok" } else { "FAILED" };
        (format!("{mark:6}  {}", check.topic), check.finding.clone())
    };
    page.heading(format!("Checks (seed {seed})")).pairs(found.checks.iter().map(line));
    for (stored, own) in model.certificates().zip(&found.figures) {
        let class = model.scope_of(&stored).map(|scope| format!(" of {scope}"));
        page.heading(format!("Figures{}", class.unwrap_or_default()));
        let row = |stored: &str, own: &str| format!("{stored:>10}  {own:>10}");
        let both = |show: fn(f64) -> String, stored, own| row(&show(stored), &show(own));
        let units = if stored.is_grouped() { "groups" } else { "rows" };
        let error = stored.claim().loss_name();
        let mut lines = vec![
            ("", row("stored", "found now")),
            (units, row(&stored.rows().to_string(), &own.rows.to_string())),
        ];
        let kl = stored.kl().zip(own.kl);
        lines.extend(kl.map(|(stored, own)| ("KL", both(|kl| format!("{kl:.3}"), stored, own))));
        lines.push((error, both(figures::percent, stored.empirical_error(), own.empirical_error)));
        lines.push(("bound", both(figures::bound, stored.bound(), own.bound)));
        page.pairs(lines).line(match own.smallest_detectable_edit {
            0.0 => format!("smallest detectable edit: any to the {error} or the bound"),
            edit => format!(
                "smallest detectable edit: the bound lowered by {:.3} points, with all else made \
                 to agree",
                (edit * 1e5).ceil() / 1e3
            ),
        });
    }
    if found.stands() {
        let heading = page.heading("Not checked");
        found.unchecked.iter().fold(heading, |page, assumption| page.line(assumption));
    }
    page.heading(match (found.stands(), found.trusts_prior) {
        (false, _) if found.is_about_other_rows() => {
            "The certificate does not stand on these rows, which are not its own.".into()
        }
        (false, _) => "The certificate does not stand.".into(),
        (true, false) => "The certificate stands.".into(),
        (true, true) => {
            let is_adapted = Provenance::of(model).is_ok_and(|own| own.adaptation.is_some());
            let setting = Setting(if is_adapted { "prior" } else { "retrain" });
            message!("The certificate stands, if training was as recorded: {setting} checks that.")
        }
    });
    page
}

fn to_json(model: &ModelView, found: &Verification) -> Value {
    let check = |check: &Check| json!({ "topic": check.topic.name(), "passed": check.passed, "finding": check.finding });
    let figures = |(stored, own): (Certificate, &Figures)| {
        json!({
            "claim": stored.claim().name(),
            "class": own.class.map(|class| figures::label(model, class)),
            "subgroup": stored.subgroup().and_then(|at| model.subgroups().nth(at)),
            "rows": own.rows,
            "kl": own.kl,
            "empirical_error": own.empirical_error,
            "bound": own.bound,
            "smallest_detectable_edit": own.smallest_detectable_edit,
        })
    };
    json!({
        "stands": found.stands(),
        "other_rows": found.is_about_other_rows(),
        "trusts_prior": found.trusts_prior,
        "certificate": certificate::to_json(model),
        "checks": found.checks.iter().map(check).collect::<Value>(),
        "figures": model.certificates().zip(&found.figures).map(figures).collect::<Value>(),
        "unchecked": found.unchecked,
    })
}
