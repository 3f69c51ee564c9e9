//! A run's choices in words.

use super::Outline;
use crate::runtime::format::ModelView;
use crate::runtime::graph::Node;
use crate::train::plan::Plan;
use crate::train::schedule::Schedule;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

impl Outline {
    pub(in crate::train) fn summary(&self, plan: &Plan, model: &ModelView) -> String {
        let features = model
            .preprocess
            .image()
            .map_or("table", |(_, features)| features.name().trim_end_matches('s'));
        let activation =
            if model.node_count() > 1 { plan.style.activation.name() } else { "linear" };
        let rate = plan.style.weights.drop_rate().map(|rate| format!(" (drop rate {rate})"));
        let spreads = if plan.style.learns_spreads && plan.style.weights.has_spread() {
            " with learnt spreads"
        } else {
            ""
        };
        let weights = match plan.validation {
            Some(own) if own.is_prior => "noise in the last layer".into(),
            Some(_) => "no noise".into(),
            None => {
                format!(
                    "{} weights{}{spreads}",
                    plan.style.weights.name(),
                    rate.unwrap_or_default()
                )
            }
        };
        let mut parts = Vec::from([format!(
            "{} recipe: {} {features} features{}, {activation}, {weights}",
            self.recipe,
            model.preprocess.width(),
            layers(plan, model),
        )]);
        parts.extend(super::dropout::summary(plan, model));
        let name = if self.is_grouped { "groups" } else { "rows" };
        let (aside, rest) = (self.prior_units, self.units - self.prior_units);
        let epochs_of = |Schedule { epochs, objective, .. }: &Schedule| {
            format!("{epochs} epoch{} of {objective}", if *epochs == 1 { "" } else { "s" })
        };
        let first = |prior: &Schedule| match plan.validation {
            Some(_) if prior.normalises => format!("{} with augmentation", epochs_of(prior)),
            Some(_) => format!("cross-validation over at most {} epochs", prior.epochs),
            None => epochs_of(prior),
        };
        parts.push(match (&plan.prior, &plan.posterior) {
            (Some(prior), None) => format!("{} on {aside} {name}; {rest} held out", first(prior)),
            (Some(prior), Some(_)) => format!("prior from {} on {aside} {name}", first(prior)),
            (None, _) if aside > 0 => {
                format!("prior without data; scales and classes from {aside} {name}")
            }
            (None, _) => "prior without data".into(),
        });
        parts.extend(
            plan.posterior.iter().map(|posterior| {
                format!("posterior from {} on {rest} {name}", epochs_of(posterior))
            }),
        );
        parts.join("; ")
    }
}

/// Each layer's width. A blend's members lie side by side, so only its first deep one is spelt out.
fn layers(plan: &Plan, model: &ModelView) -> String {
    let layers = || model.nodes().filter(|node| node.parameters().is_some());
    let width = |node: Node| format!(" → {}", node.output.shape);
    let members = layers().filter(|node| node.input.id == 0).count();
    if members == 1 || plan.validation.is_none_or(|own| own.free_layers.is_none()) {
        return layers().map(width).collect();
    }
    let is_hidden = |node: &Node| node.activation == plan.style.activation;
    let mut deep = layers().skip_while(|node| !is_hidden(node));
    let member = deep.next().into_iter().chain(deep.take_while(|node| node.input.id > 0).take(2));
    format!("{}, a blend of {members} models", member.map(width).collect::<String>())
}
