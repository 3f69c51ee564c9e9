//! How often a number lies outside its interval.

use super::definition::{Calibration, ClaimShape, Definition, Wording};

pub(super) const DEFINITION: Definition = Definition {
    loss: |_, is_inside| Some(!is_inside),
    shape: ClaimShape { is_about_numbers: true, ..ClaimShape::PLAIN },
    calibration: Calibration::Highest,
    setting: "coverage",
    wording: Wording {
        owner: "the intervals of ",
        verb: "cover",
        rows: "",
        states_rest: true,
        loss: "misses",
        rest: Some("coverage"),
    },
};
