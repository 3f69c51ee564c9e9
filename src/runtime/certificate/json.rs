//! A certificate as the JSON object of the model's header and the command's output.

use super::{Certificate, Claim, Inequality, Method, Predictor};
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

impl Certificate {
    /// The members of the JSON object, without its braces. `Debug` writes names in quotes, and
    /// numbers so that they read back exactly.
    pub(crate) fn json_members(&self, label: Option<&str>) -> String {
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
        }
        if let Predictor::Vote { draws } = self.predictor {
            put("vote_size", &draws);
        }
        // No vote has size 0, so this is the bound on a vote of any size.
        if let Some(bound) = self.bound_for(Predictor::Vote { draws: 0 }) {
            put("vote_bound", &bound);
        }
        match self.claim {
            Claim::Error => {}
            Claim::ClassError => {
                put("classes", &self.classes);
                put("class", &format_args!("{}", JsonText(label.unwrap_or_default())));
            }
            Claim::Coverage => {
                put("coverage", &self.coverage);
                put("half_width", &self.half_width);
            }
        }
        members.join(",")
    }
}
