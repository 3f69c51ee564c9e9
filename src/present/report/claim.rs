//! The report's sections on the certificate.

use super::chart::{self, Ink};
use super::html::{Html, element, paragraph, section, text};
use crate::guarantee::audit::Inspection;
use crate::present::figures;
use crate::runtime::certificate::{Certificate, Method, PercentUp, Predictor};
use crate::runtime::format::ModelView;
use alloc::format;
use alloc::string::String;
use alloc::string::ToString;
use alloc::vec;
use alloc::vec::Vec;

/// With more classes than this, only the weakest get a card and a bar.
const MOST_CLASSES: usize = 12;

pub fn sections(model: &ModelView, inspection: &Inspection) -> Html {
    let Some(worst) = model.certificate() else {
        let advice = "This model has no certificate, so nothing on this page is guaranteed.";
        return section("No guarantee", paragraph(advice));
    };
    let mut shown: Vec<Certificate> = model.certificates().collect();
    shown.sort_by(|a, b| b.bound().total_cmp(&a.bound()));
    shown.truncate(MOST_CLASSES);
    section("What is guaranteed", guarantee(model, &worst, &shown))
        + section("What the guarantee assumes", assumptions(&worst, inspection))
        + section("What the bound is made of", make_up(model, &worst, &shown))
}

/// A large figure, and what it is.
pub fn card(figure: String, meaning: String) -> Html {
    element("div", element("strong", text(figure)) + text(meaning))
}

pub fn percent(share: f64) -> String {
    figures::percent(share).trim().into()
}

fn rows_of(model: &ModelView, certificate: &Certificate) -> String {
    let label = certificate.class().map(|class| figures::label(model, class));
    label.map_or("rows".into(), |label| format!("“{label}” rows"))
}

fn guarantee(model: &ModelView, worst: &Certificate, shown: &[Certificate]) -> Html {
    let of_claim = |claim: &Certificate| {
        let (bound, rows) = (format!("≤ {}", PercentUp(claim.bound())), rows_of(model, claim));
        let mean = if claim.is_grouped() { ", in an average group" } else { "" };
        match claim.coverage() {
            Some(_) => card(bound, format!("of new targets will miss their intervals{mean}")),
            None => card(bound, format!("of new {rows} will get a wrong answer{mean}")),
        }
    };
    let risk = "risk that the data misled, and this claim is false".into();
    let cards = shown.iter().map(of_claim).collect::<Html>();
    let mut html =
        element("div class=cards", cards + card(format!("≤ {}", PercentUp(worst.delta())), risk));
    html += match worst.class().map(|class| figures::label(model, class)) {
        Some(label) => paragraph(format!(
            "Each of the {} classes has its own bound, and all hold together. The weakest is that \
             of “{label}”. {worst}",
            model.classes()
        )),
        None => paragraph(worst.to_string()),
    };
    if worst.bound() >= 1.0 {
        html += element("p class=warning", text("A bound of 100 % guarantees nothing."));
    }
    let caution = "These figures are what the model file claims. “certinet verify” recomputes them \
                   from the data.";
    html + element("p class=note", text(caution))
}

fn assumptions(claim: &Certificate, inspection: &Inspection) -> Html {
    let column = inspection.training.as_ref().and_then(|all| all.group_column.as_ref());
    let column = column.map(|name| format!(" (by “{name}”)")).unwrap_or_default();
    let independence = if claim.is_grouped() {
        format!(
            "Rows may belong together within a group{column}, but the {} groups that the bound \
             counts must have nothing to do with each other. The bound is an average over new \
             groups: a single one can do worse.",
            claim.rows()
        )
    } else {
        format!(
            "The {} rows that the bound counts must have nothing to do with each other. Repeated \
             readings of one machine or person, and series in time, break this.",
            claim.rows()
        )
    };
    let attempts = match (claim.is_from_new_rows(), claim.tries()) {
        (true, _) => {
            "The model never saw the certifying rows, and this was the one attempt with them."
                .into()
        }
        (false, 1) => {
            "The model is from a single run, not the best of several on the same data.".into()
        }
        (false, tries) => format!("The model is the best of at most {tries} runs on this data."),
    };
    let noise = match claim.predictor() {
        Predictor::MeanWeights => "",
        _ => " It answers partly by chance, so the same row can get different answers.",
    };
    let items = [
        (
            "The future is like the data. ",
            "If the equipment, the population or the way of labelling changes, the guarantee ends."
                .into(),
        ),
        ("The data is independent. ", independence),
        ("Nothing was cherry-picked. ", attempts),
        ("The model is used as certified. ", format!("That is {}.{noise}", claim.predictor())),
    ];
    let item =
        |(name, detail): (&str, String)| element("li", element("b", text(name)) + text(detail));
    element("ul", items.into_iter().map(item).collect())
}

fn make_up(model: &ModelView, worst: &Certificate, shown: &[Certificate]) -> Html {
    let units = if worst.is_grouped() { "groups" } else { "rows" };
    let is_pac_bayes = worst.method() == Method::PacBayes;
    let measured = match (worst.coverage(), is_pac_bayes) {
        (Some(_), _) => {
            format!("the share of targets outside their intervals, in held-out {units}")
        }
        (None, true) => {
            format!("how often the model was wrong on the {units} that the bound counts")
        }
        (None, false) => format!("how often the model was wrong on {units} that it never saw"),
    };
    let moved = worst.kl().map(|kl| {
        format!(", and of how far training moved the model from its prior (KL = {kl:.1} nats)")
    });
    let margin = format!("the price of having only so many {units}{}", moved.unwrap_or_default());
    let mut meanings =
        vec![(Ink::Blue, "Measured", measured), (Ink::Orange, "Safety margin", margin)];
    if is_pac_bayes {
        let noise = format!("the price of measuring with only {} draws a row", worst.draws());
        meanings.push((Ink::Green, "Simulation noise", noise));
    }
    if is_pac_bayes && worst.predictor() != Predictor::Gibbs {
        meanings.push((Ink::Grey, "Vote", "a vote's bound is twice that of one draw".into()));
    }
    let sizes = |claim: &Certificate| {
        let parts = claim.breakdown();
        [parts.empirical_error, parts.complexity, parts.monte_carlo, parts.vote]
    };
    let bar = |claim: &Certificate| {
        let parts = meanings.iter().map(|meaning| meaning.0).zip(sizes(claim)).collect();
        (format!("New {}", rows_of(model, claim)), parts, PercentUp(claim.bound()).to_string())
    };
    let of_class = worst.class().map(|_| format!(" for {}", rows_of(model, worst)));
    let line = |((ink, name, meaning), size): (&(Ink, &str, String), f64)| {
        let size = element("b", text(percent(size)));
        let words = text(format!("{}: {meaning}", of_class.as_deref().unwrap_or_default()));
        element("tr", element("th", ink.key(name)) + element("td", size + words))
    };
    let lines = meanings.iter().zip(sizes(worst)).map(line).collect();
    chart::bars(shown.iter().map(bar).collect()) + element("table class='facts parts'", lines)
}
