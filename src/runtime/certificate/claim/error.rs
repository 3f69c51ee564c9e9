//! How often a classifier is wrong.

use super::definition::{Calibration, ClaimShape, Definition, Wording};

pub(super) const OVERALL: Definition = Definition {
    loss: |case, _| Some(case.is_wrong),
    shape: ClaimShape::PLAIN,
    calibration: Calibration::None,
    setting: "",
    wording: Wording {
        owner: "",
        verb: "is wrong on",
        rows: "",
        states_rest: false,
        loss: "error",
        rest: None,
    },
};

pub(super) const PER_CLASS: Definition = Definition {
    shape: ClaimShape { is_per_class: true, ..OVERALL.shape },
    wording: Wording { rows: " of this class", ..OVERALL.wording },
    ..OVERALL
};
