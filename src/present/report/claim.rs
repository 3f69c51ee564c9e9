//! The report's opening: what is guaranteed.

use super::html::{Html, Standing, element, note, paragraph, section, table, text};
use crate::guarantee::audit::Inspection;
use crate::present::certificate;
use crate::present::figures::{label, quantity, share};
use crate::runtime::certificate::{Certificate, PercentUp, RuleKind};
use crate::runtime::format::ModelView;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use alloc::{format, vec};

/// Of more bounds than this, the table has the weakest.
const MOST_BOUNDS: usize = 100;

pub fn guarantee(model: &ModelView, inspection: &Inspection) -> Html {
    let Some(worst) = model.certificate() else {
        let advice = "This model has no certificate, so nothing on this page is guaranteed.";
        return section(Standing::Plain, "No guarantee", paragraph(advice));
    };
    let mut html = element("p class=claim", text(sentence(model, inspection, &worst)));
    if worst.bound() >= 1.0 {
        html += element("p class=warning", text("A bound of 100 % guarantees nothing."));
    }
    html += rule(model, inspection).map(paragraph).unwrap_or_default();
    if model.certificates().nth(1).is_some() {
        html += bounds(model, &worst);
    }
    let scope = model.scope_of(&worst).map(|scope| format!(", for {scope}")).unwrap_or_default();
    html += note(format!("In full{scope}: {worst}"));
    html += note(
        "This is what the model file claims. The command under “Checking and signing” recomputes \
         it from the data.",
    );
    section(Standing::Guaranteed, "What is guaranteed", html)
}

/// A class as people know it: by the labels that were joined to make it, if any were.
pub fn class_name(model: &ModelView, inspection: &Inspection, class: usize) -> String {
    match (&inspection.positive, class) {
        (Some(labels), 1) => format!("“{}”", labels.join("” or “")),
        (Some(labels), _) => format!("not “{}”", labels.join("” or “")),
        (None, _) => format!("“{}”", label(model, class)),
    }
}

/// All the certificates in one sentence. The weakest bound holds for every class and subgroup.
fn sentence(model: &ModelView, inspection: &Inspection, worst: &Certificate) -> String {
    let flagged = model.decision_rule().and_then(|rule| rule.positive());
    let clause = |claim: &Certificate| {
        let wording = &claim.claim().definition().wording;
        let mut rows = wording.rows.replace("this class", "each class that it knows");
        if let Some(class) = flagged {
            let (is_positive, word) = (rows.contains("positive"), ["negative", "positive"]);
            let name = class_name(model, inspection, if is_positive { class } else { 1 - class });
            rows = rows.replace(word[usize::from(is_positive)], &name);
        }
        let column = model.subgroup_column().filter(|name| !name.is_empty());
        let place = match (claim.subgroup(), column) {
            (Some(_), Some(column)) => format!(" in each “{column}” that it lists"),
            (Some(_), None) => " in each subgroup that it lists".into(),
            (None, _) if worst.subgroup().is_some() => " overall".into(),
            (None, _) => String::new(),
        };
        format!("{} {} of new rows{rows}{place}", wording.verb, unbroken(claim.limit()))
    };
    let owner = worst.claim().definition().wording.owner;
    let companion = model.companion().map(|it| format!(", and {}", clause(&it)));
    let mean = if worst.is_grouped() { ", in an average new group" } else { "" };
    format!(
        "With {} confidence, {owner}this model {}{}{mean}.",
        unbroken(worst.confidence()),
        clause(worst),
        companion.unwrap_or_default(),
    )
}

/// No line ends between a number and its per cent sign.
fn unbroken(figure: impl ToString) -> String {
    figure.to_string().replace(" %", "\u{a0}%")
}

/// The model's threshold, as a probability unless its scores are another tool's.
pub fn threshold(model: &ModelView) -> Option<String> {
    let score = model.decision_rule()?.threshold()?;
    Some(match 1.0 / (1.0 + (-score).exp()) {
        // In full, since its user applies it, and many rows may tie just beside it.
        _ if model.is_assessed() => format!("a score of {score}"),
        _ if model.is_integer() && model.classes() > 2 => format!("a lead of {}", quantity(score)),
        probability @ 0.0001..0.9999 => format!("a probability of {}", share(probability)),
        _ => format!("log-odds of {}", quantity(score)),
    })
}

fn rule(model: &ModelView, inspection: &Inspection) -> Option<String> {
    let (rule, threshold) = (model.decision_rule()?, threshold(model));
    let threshold = threshold.unwrap_or("that label's own cut-off".into());
    let other = certificate::other_class_score(model).unwrap_or_default();
    Some(match rule.kind() {
        RuleKind::Threshold => {
            let class = class_name(model, inspection, rule.positive()?);
            format!("It answers {class} for any row that it gives at least {threshold}.")
        }
        RuleKind::Abstention => {
            format!(
                "It answers when its likeliest class reaches {threshold}, and else abstains.{other}"
            )
        }
        RuleKind::Sets => format!("A row's set holds each label that reaches {threshold}.{other}"),
    })
}

/// At most `most` of the certificates: the companion and the weakest, in the model's order.
pub fn weakest(model: &ModelView, most: usize) -> Vec<Certificate> {
    let mut all: Vec<_> = model.certificates().enumerate().collect();
    let weakness = |one: &Certificate| if one.is_companion() { f64::MAX } else { one.bound() };
    all.sort_by(|(_, a), (_, b)| weakness(b).total_cmp(&weakness(a)));
    all.truncate(most);
    all.sort_by_key(|&(at, _)| at);
    all.into_iter().map(|(_, one)| one).collect()
}

fn bounds(model: &ModelView, worst: &Certificate) -> Html {
    let line = |claim: Certificate| {
        let bound = element("b", text(PercentUp(claim.bound()).to_string()));
        (certificate::name(model, &claim), vec![bound, text(claim.rows().to_string())])
    };
    let counted = if worst.is_grouped() { "groups counted" } else { "rows counted" };
    let (count, shown) = (model.certificates().count(), weakest(model, MOST_BOUNDS));
    let left_out = (count > shown.len())
        .then(|| note(format!("These are the weakest {} of {count} bounds.", shown.len())));
    table(["All of these hold together", "at most", counted], shown.into_iter().map(line))
        + left_out.unwrap_or_default()
}
