//! How often a model that may abstain gives a wrong answer.

use super::definition::{Calibration, ClaimShape, Definition, Wording};
use super::name::Claim;
use crate::runtime::certificate::rule::RuleKind;

pub(super) const DEFINITION: Definition = Definition {
    loss: |case, is_answered| is_answered.then_some(case.is_wrong),
    shape: ClaimShape {
        rule: Some(RuleKind::Abstention),
        companion: Some(Claim::Abstention),
        ..ClaimShape::PLAIN
    },
    calibration: Calibration::Sequence,
    setting: "max_error",
    wording: Wording {
        owner: "",
        verb: "is wrong on",
        rows: " that it answers",
        states_rest: false,
        loss: "wrong answers",
        rest: None,
    },
};
