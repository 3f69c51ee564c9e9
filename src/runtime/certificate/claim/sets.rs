//! How often a set of labels lacks the true one.

use super::definition::{Calibration, ClaimShape, Definition, Wording};
use crate::runtime::certificate::rule::RuleKind;

pub(super) const OVERALL: Definition = Definition {
    loss: |_, is_in_set| Some(!is_in_set),
    shape: ClaimShape { rule: Some(RuleKind::Sets), ..ClaimShape::PLAIN },
    calibration: Calibration::Highest,
    setting: "coverage",
    wording: Wording {
        owner: "the sets of ",
        verb: "hold the true label for",
        rows: "",
        states_rest: true,
        loss: "misses",
        rest: Some("coverage"),
    },
};

pub(super) const PER_CLASS: Definition = Definition {
    shape: ClaimShape { is_per_class: true, ..OVERALL.shape },
    wording: Wording { rows: " of this class", ..OVERALL.wording },
    ..OVERALL
};
