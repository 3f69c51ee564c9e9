//! Certificates, in words and as JSON.

use super::Page;
use super::figures::{bound, label, percent};
use crate::runtime::assessed::Assessed;
use crate::runtime::certificate::{Certificate, Method, Predictor, RuleKind};
use crate::runtime::format::ModelView;
use alloc::format;
use alloc::string::String;
use alloc::vec;
use alloc::vec::Vec;
use serde_json::Value;
use serde_json::json;

/// A sentence for each certificate.
pub(super) fn claims(page: &mut Page, model: &ModelView) {
    for certificate in model.certificates() {
        let scope = model.scope_of(&certificate).map(|scope| match scope.strip_prefix("class ") {
            Some(rest) => format!("Class {rest}: "),
            None => format!("For {scope}: "),
        });
        page.paragraph(format!("{}{certificate}", scope.unwrap_or_default()));
    }
}

/// What a certificate bounds and on whose rows, such as `misses, site north`.
pub(super) fn name(model: &ModelView, certificate: &Certificate) -> String {
    let scope = model.scope_of(certificate).map(|scope| format!(", {scope}"));
    format!("{}{}", certificate.claim().loss_name(), scope.unwrap_or_default())
}

/// The sections on what is guaranteed, on how the model decides and on where the bound comes from.
pub(super) fn describe(page: &mut Page, model: &ModelView) {
    let Some(worst) = model.certificate() else { return };
    page.heading(format!("Certificate ({}, {})", worst.method(), worst.inequality()));
    claims(page, model);
    describe_decision(page, model, &worst);
    if worst.required().is_none() {
        describe_breakdown(page, model, &worst);
    }
    if worst.subgroup().is_some() || model.decision_rule().is_some() {
        let cells =
            |seen: &str, bound: &str, units: &str| format!("{seen:>8}  {bound:>8}  {units:>8}");
        let line = |own: Certificate| {
            let (seen, limit) = (percent(own.empirical_error()), bound(own.bound()));
            (name(model, &own), cells(&seen, &limit, &format!("{}", own.rows())))
        };
        let header = (String::new(), cells("measured", "bound", worst.units_name()));
        page.heading("On the certified rows")
            .pairs([header].into_iter().chain(model.certificates().map(line)));
        page.pairs(
            worst.set_size().map(|size| ("labels in a set, on average", format!("{size:.3}"))),
        );
    }
}

/// The section on how scores become answers, if the model has anything to say of that.
fn describe_decision(page: &mut Page, model: &ModelView, worst: &Certificate) {
    let positive = |class| match model.outcome.positive() {
        Some(labels) => format!("1 ({})", labels.collect::<Vec<_>>().join(", ")),
        None => label(model, class).into(),
    };
    let score = |cut_off: f64| match model.is_assessed() {
        _ if cut_off == f64::MIN => "any score".into(),
        true => format!("a score of at least {cut_off}"),
        false if model.is_integer() && model.classes() > 2 => {
            format!("a lead of at least {cut_off:.4} over the other classes")
        }
        false => {
            format!("log-odds of at least {cut_off:.4} (p = {:.4})", 1.0 / (1.0 + (-cut_off).exp()))
        }
    };
    let flags = |class, cut_off| {
        format!("The answer is {} for a row with {}.", positive(class), score(cut_off))
    };
    let rule = model.decision_rule().map(|rule| (rule, rule.kind(), rule.threshold()));
    let other_class = other_class_score(model).unwrap_or_default();
    let sentence = match (rule, model.assessed) {
        (Some((rule, RuleKind::Threshold, _)), _) => {
            flags(rule.positive().unwrap_or(1), rule.threshold_for(0))
        }
        (Some((rule, RuleKind::Abstention, _)), _) => {
            let least = score(rule.threshold_for(0));
            format!("A row is answered if its likeliest class has {least}.{other_class}")
        }
        (Some((_, _, Some(cut_off))), _) => {
            format!("A row's set holds each class with {}.{other_class}", score(cut_off))
        }
        (Some((rule, ..)), _) => {
            page.heading("Decision").paragraph(format!(
                "A row's set holds each class that reaches its own cut-off.{other_class}"
            ));
            page.pairs(
                (0..model.classes())
                    .map(|class| (label(model, class), score(rule.threshold_for(class)))),
            );
            return;
        }
        (None, Some(Assessed::Score { positive, threshold, .. })) => flags(positive, threshold),
        (None, Some(Assessed::Value)) => {
            let unit = if model.inputs() > 1 { " deviations" } else { "" };
            format!("An interval is the prediction ± {}{unit}.", worst.half_width)
        }
        (None, _) => return,
    };
    page.heading("Decision").paragraph(sentence);
    let is_free =
        |cost: Certificate| cost.empirical_error() == 0.0 && worst.empirical_error() > 0.0;
    if let Some(cost) = model.companion().filter(|&cost| is_free(cost)) {
        page.paragraph(format!(
            "The rows showed no {} at this cut-off, so a stricter requirement may cost nothing.",
            cost.claim().loss_name()
        ));
    }
}

/// A sentence to follow a rule that scores both classes, where the rows bring only one score.
pub(super) fn other_class_score(model: &ModelView) -> Option<String> {
    let Some(Assessed::Score { positive, threshold, .. }) = model.assessed else { return None };
    let other = label(model, positive ^ 1);
    Some(format!(" The score of class {other} is {} minus the row's score.", 2.0 * threshold))
}

fn describe_breakdown(page: &mut Page, model: &ModelView, worst: &Certificate) {
    page.heading(match model.scope_of(worst) {
        Some(scope) => format!("Where the largest bound, that of {scope}, comes from"),
        None => "Where the bound comes from".into(),
    });
    let parts = worst.breakdown();
    let mut lines = match worst.kl() {
        Some(kl) => vec![
            ("training error", percent(parts.empirical_error)),
            ("complexity", format!("{}  (KL = {kl:.1} nats)", percent(parts.complexity))),
            ("Monte Carlo", format!("{}  (T = {})", percent(parts.monte_carlo), worst.draws())),
        ],
        None => vec![
            ("held-out error", percent(parts.empirical_error)),
            ("finite sample", percent(parts.complexity)),
        ],
    };
    if worst.method() == Method::PacBayes && worst.predictor() != Predictor::Gibbs {
        lines.push(("doubling for a vote", percent(parts.vote)));
    }
    lines.push(("bound", bound(worst.bound())));
    if worst.predictor() == Predictor::Gibbs && !worst.is_noise_free() {
        let vote = worst.bound_for(Predictor::Vote { draws: 1 });
        lines.extend(vote.map(|vote| ("bound on any vote", bound(vote))));
    }
    page.pairs(lines);
}

/// The object in the model file's header, or null.
pub(super) fn to_json(model: &ModelView) -> Value {
    model.certificate_json().and_then(|text| text.parse().ok()).unwrap_or_default()
}

pub(super) fn breakdown_json(certificate: &Certificate) -> Value {
    let parts = certificate.breakdown();
    json!({
        "empirical_error": parts.empirical_error,
        "complexity": parts.complexity,
        "monte_carlo": parts.monte_carlo,
        "vote": parts.vote,
    })
}
