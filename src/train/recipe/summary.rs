//! A run's choices in words.

use super::Outline;
use crate::runtime::format::ModelView;
use crate::train::plan::Plan;
use crate::train::schedule::Schedule;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

impl Outline {
    pub(in crate::train) fn summary(&self, plan: &Plan, model: &ModelView) -> String {
        let widths = model
            .nodes()
            .filter(|node| node.parameters().is_some())
            .map(|node| format!(" → {}", node.output.shape));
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
        let mut parts = Vec::from([format!(
            "{} recipe: {} {features} features{}, {activation}, {} weights{}{spreads}",
            self.recipe,
            model.preprocess.width(),
            widths.collect::<String>(),
            plan.style.weights.name(),
            rate.unwrap_or_default(),
        )]);
        parts.extend(super::dropout::summary(plan, model));
        let name = if self.is_grouped { "groups" } else { "rows" };
        let (aside, rest) = (self.prior_units, self.units - self.prior_units);
        let course = |Schedule { epochs, objective, .. }: &Schedule| {
            format!("{epochs} epoch{} of {objective}", if *epochs == 1 { "" } else { "s" })
        };
        parts.push(match (&plan.prior, &plan.posterior) {
            (Some(prior), None) => format!("{} on {aside} {name}; {rest} held out", course(prior)),
            (Some(prior), Some(_)) => format!("prior from {} on {aside} {name}", course(prior)),
            (None, _) if aside > 0 => {
                format!("prior without data; scales and classes from {aside} {name}")
            }
            (None, _) => "prior without data".into(),
        });
        parts.extend(
            plan.posterior
                .iter()
                .map(|posterior| format!("posterior from {} on {rest} {name}", course(posterior))),
        );
        parts.join("; ")
    }
}
