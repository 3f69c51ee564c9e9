//! How often a positive row is not flagged.

use super::definition::{Calibration, ClaimShape, Definition, Wording};
use super::name::Claim;
use crate::runtime::certificate::rule::RuleKind;

pub(super) const DEFINITION: Definition = Definition {
    loss: |case, is_flagged| case.is_positive.then_some(!is_flagged),
    shape: ClaimShape {
        rule: Some(RuleKind::Threshold),
        companion: Some(Claim::FalseAlarm),
        ..ClaimShape::PLAIN
    },
    calibration: Calibration::Highest,
    setting: "max_miss",
    wording: Wording {
        owner: "",
        verb: "misses",
        rows: " that are positive",
        states_rest: false,
        loss: "misses",
        rest: Some("recall"),
    },
};
