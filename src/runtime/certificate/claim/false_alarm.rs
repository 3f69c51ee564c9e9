//! How often a negative row is flagged.

use super::definition::{Calibration, ClaimShape, Definition, Wording};
use super::name::Claim;
use crate::runtime::certificate::rule::RuleKind;

pub(super) const DEFINITION: Definition = Definition {
    loss: |case, is_flagged| (!case.is_positive).then_some(is_flagged),
    shape: ClaimShape {
        rule: Some(RuleKind::Threshold),
        companion: Some(Claim::Miss),
        ..ClaimShape::PLAIN
    },
    calibration: Calibration::Lowest,
    setting: "max_false_alarm",
    wording: Wording {
        owner: "",
        verb: "raises a false alarm on",
        rows: " that are negative",
        states_rest: false,
        loss: "false alarms",
        rest: Some("specificity"),
    },
};
