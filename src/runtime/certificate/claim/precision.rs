//! How often a flagged row is negative.

use super::definition::{Calibration, ClaimShape, Definition, Wording};
use super::name::Claim;
use crate::runtime::certificate::rule::RuleKind;

pub(super) const DEFINITION: Definition = Definition {
    loss: |case, is_flagged| is_flagged.then_some(!case.is_positive),
    shape: ClaimShape {
        rule: Some(RuleKind::Threshold),
        companion: Some(Claim::Miss),
        ..ClaimShape::PLAIN
    },
    calibration: Calibration::Sequence,
    setting: "min_precision",
    wording: Wording {
        owner: "",
        verb: "is right on",
        rows: " that it flags as positive",
        states_rest: true,
        loss: "wrong alarms",
        rest: Some("precision"),
    },
};
