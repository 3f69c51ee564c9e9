//! A certificate as the JSON object of the model's header and the command's output.

use super::list::headline;
use super::{Certificate, DecisionRule, Inequality, Method, Predictor};
use crate::math::bound::subtract_down;
use crate::runtime::preprocess::Outcome;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::{self, Write};

/// Displays text as a JSON string.
pub(crate) struct JsonText<'a>(pub &'a str);

impl fmt::Display for JsonText<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_char('"')?;
        for character in self.0.chars() {
            match character {
                '"' | '\\' => write!(f, "\\{character}")?,
                _ if character.is_control() => write!(f, "\\u{:04x}", u32::from(character))?,
                _ => f.write_char(character)?,
            }
        }
        f.write_char('"')
    }
}

/// The labels, rule and subgroup names that a certificate's JSON needs from its model.
pub(crate) struct Names<'a> {
    pub outcome: Outcome<'a>,
    pub rule: Option<DecisionRule<'a>>,
    pub subgroup_column: &'a str,
    pub subgroups: Vec<&'a str>,
}

impl Names<'_> {
    /// The headline's members, and then the other certificates.
    pub(crate) fn json(&self, certificates: &[Certificate]) -> Option<String> {
        let first = headline(certificates.iter().copied())?;
        let (own, companion) = certificates.split_at_checked(first.scopes())?;
        let object = |one: &Certificate| format!("{{{}}}", one.json_members(self));
        let each = own.iter().map(object).collect::<Vec<_>>().join(",");
        let mut members = Vec::from([first.json_members(self)]);
        if first.subgroups > 0 {
            let column = JsonText(self.subgroup_column);
            members.push(format!("\"subgroup_column\":{column},\"per_subgroup\":[{each}]"));
        } else if first.class().is_some() {
            members.push(format!("\"per_class\":[{each}]"));
        }
        members.extend(companion.iter().map(|one| format!("\"companion\":{}", object(one))));
        Some(format!("{{{}}}", members.join(",")))
    }
}

impl Certificate {
    /// The members of the JSON object, without its braces. `Debug` writes names in quotes, and
    /// numbers so that they read back exactly.
    fn json_members(&self, names: &Names) -> String {
        let mut members = Vec::new();
        let mut put = |name: &str, value: &dyn fmt::Debug| {
            members.push(format!("\"{name}\":{value:?}"));
        };
        put("claim", &self.claim.name());
        put("bound", &self.bound);
        put("delta", &self.delta);
        put("method", &self.method.name());
        put("inequality", &self.inequality.name());
        put("predictor", &self.predictor.name());
        put("rows", &self.rows);
        put("grouped", &self.grouped);
        put("draws", &self.draws);
        put("tries", &self.tries);
        put("empirical_error", &self.empirical_error);
        put("empirical_error_upper", &self.empirical_error_upper);
        match self.method {
            Method::PacBayes => {
                put("kl", &self.kl);
                put("monte_carlo_delta", &self.monte_carlo_delta);
                put("slack", &self.slack);
            }
            Method::Holdout => put("from_new_rows", &self.from_new_rows),
        }
        if self.inequality == Inequality::Catoni {
            put("lambda", &self.lambda);
            put("alpha", &self.alpha);
        } else if self.inequality == Inequality::CatoniFixed {
            put("lambda", &self.lambda);
            put("expected_error", &self.expected_error);
        }
        if self.is_noise_free {
            put("noise_free", &true);
        }
        if let Predictor::Vote { draws } = self.predictor {
            put("vote_size", &draws);
        }
        // No vote has size 0, so this is the bound on a vote of any size.
        if let Some(bound) = self.bound_for(Predictor::Vote { draws: 0 }) {
            put("vote_bound", &bound);
        }
        let label = |class| JsonText(names.outcome.label(class).unwrap_or_default());
        if let Some(class) = self.class() {
            put("classes", &self.classes);
            put("class", &format_args!("{}", label(class)));
        }
        if let Some(name) = self.subgroup().and_then(|at| names.subgroups.get(at)) {
            put("subgroups", &self.subgroups);
            put("subgroup", &format_args!("{}", JsonText(name)));
        }
        let wording = &self.claim.definition().wording;
        if let Some(name) = wording.rest {
            let typed = self.required().filter(|_| wording.states_rest);
            put(name, &typed.unwrap_or(subtract_down(1.0, self.bound)));
        }
        if self.claim.shape().is_about_numbers {
            put("half_width", &self.half_width);
        }
        if let Some(rule) = names.rule {
            put("threshold", &rule.threshold_for(self.class as usize));
            rule.positive()
                .into_iter()
                .for_each(|class| put("positive_class", &format_args!("{}", label(class))));
        }
        self.required().into_iter().for_each(|level| put("required", &level));
        self.set_size().into_iter().for_each(|size| put("set_size", &size));
        if self.trained_elsewhere {
            put("trained_elsewhere", &true);
        }
        if self.share != 1.0 {
            put("delta_share", &self.share);
        }
        members.join(",")
    }
}
