//! Certificates, in words and as JSON.

use super::Page;
use super::figures::{bound, label, percent};
use crate::runtime::certificate::{Certificate, Claim, Method, Predictor};
use crate::runtime::format::ModelView;
use alloc::format;
use alloc::vec;
use serde_json::Value;
use serde_json::json;

/// A sentence for each certificate.
pub(super) fn claims(page: &mut Page, model: &ModelView) {
    for certificate in model.certificates() {
        let class = certificate.class().map(|class| format!("Class {}: ", label(model, class)));
        page.paragraph(format!("{}{certificate}", class.unwrap_or_default()));
    }
}

/// The sections on what is guaranteed and on where the bound comes from.
pub(super) fn describe(page: &mut Page, model: &ModelView) {
    let Some(worst) = model.certificate() else { return };
    let of_class = |certificate: &Certificate| certificate.class().map(|class| label(model, class));
    page.heading(format!("Certificate ({}, {})", worst.method(), worst.inequality()));
    claims(page, model);
    if worst.claim() == Claim::Coverage {
        return;
    }
    page.heading(match of_class(&worst) {
        Some(label) => format!("Where the largest bound, that of class {label}, comes from"),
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
    if worst.predictor() == Predictor::Gibbs {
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
