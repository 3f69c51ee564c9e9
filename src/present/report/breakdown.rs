//! The parts that add up to a bound.

use super::chart::{self, Ink};
use super::claim::weakest;
use super::html::{Html, Standing, element, section, text};
use crate::present::certificate;
use crate::present::figures::share;
use crate::runtime::certificate::{Certificate, Method, PercentUp, Predictor};
use crate::runtime::format::ModelView;
use alloc::string::{String, ToString};
use alloc::{format, vec};

const MOST_BARS: usize = 12;

pub fn breakdown(model: &ModelView) -> Html {
    let Some(worst) = &model.certificate() else { return Html::default() };
    let units = if worst.is_grouped() { "groups" } else { "rows" };
    let is_pac_bayes = worst.method() == Method::PacBayes;
    let seen = if is_pac_bayes { "that the bound counts" } else { "that the model never saw" };
    let measured = format!("{} in the {units} {seen}", worst.claim().loss_name());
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
        (certificate::name(model, claim), parts, PercentUp(claim.bound()).to_string())
    };
    let scope = model.scope_of(worst).map(|scope| format!(" for {scope}"));
    let line = |((ink, name, meaning), size): (&(Ink, &str, String), f64)| {
        let size = element("b", text(share(size)));
        let words = text(format!("{}: {meaning}", scope.as_deref().unwrap_or_default()));
        element("tr", element("th", ink.key(name)) + element("td", size + words))
    };
    let lines = meanings.iter().zip(sizes(worst)).map(line).collect();
    let bars = chart::bars(weakest(model, MOST_BARS).iter().map(bar).collect());
    let parts = element("table class='facts parts'", lines);
    section(Standing::Plain, "What the bound is made of", bars + parts)
}
