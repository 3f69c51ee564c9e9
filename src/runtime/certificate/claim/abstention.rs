//! How often a model abstains.

use super::definition::{Calibration, ClaimShape, Definition, Wording};
use crate::runtime::certificate::rule::RuleKind;

pub(super) const DEFINITION: Definition = Definition {
    loss: |_, is_answered| Some(!is_answered),
    shape: ClaimShape { rule: Some(RuleKind::Abstention), ..ClaimShape::PLAIN },
    calibration: Calibration::None,
    setting: "",
    wording: Wording {
        owner: "",
        verb: "answers",
        rows: "",
        states_rest: true,
        loss: "abstentions",
        rest: Some("answered"),
    },
};
