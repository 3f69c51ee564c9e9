//! All that tells one kind of claim from another.

use super::name::Claim;
use crate::runtime::certificate::rule::RuleKind;

/// A model's output for one row beside the truth, whatever produced that output.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Case {
    /// What the claim's cut-off is compared with: the positive class's score, the likeliest
    /// class's, the true class's, or minus the distance to the target.
    pub score: f64,
    /// Whether the likeliest class is not the true one.
    pub is_wrong: bool,
    pub is_positive: bool,
}

/// How the bound's rows choose a claim's cut-off.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Calibration {
    /// They do not: the claim has none, or takes that of the claim which it accompanies.
    None,
    /// Lowering the cut-off never adds a loss, so it is the highest that passes.
    Highest,
    /// Raising it never adds a loss, so it is the lowest that passes.
    Lowest,
    /// The cut-off decides which rows count, so candidates that other rows fixed are tested in turn.
    Sequence,
}

#[cfg_attr(not(feature = "alloc"), allow(dead_code, reason = "a device certifies nothing"))]
pub(crate) struct Definition {
    /// Whether a row is a loss, given whether its score reaches the cut-off. `None` if the claim
    /// does not count the row.
    pub loss: fn(Case, bool) -> Option<bool>,
    pub shape: ClaimShape,
    pub calibration: Calibration,
    /// The setting that requires it.
    pub setting: &'static str,
    pub wording: Wording,
}

/// What a model that makes the claim must hold. A device checks this much.
#[derive(Clone, Copy)]
pub(crate) struct ClaimShape {
    pub is_about_numbers: bool,
    pub is_per_class: bool,
    pub rule: Option<RuleKind>,
    /// What meeting the requirement costs, which the model then bounds too.
    pub companion: Option<Claim>,
}

impl ClaimShape {
    pub(super) const PLAIN: Self =
        Self { is_about_numbers: false, is_per_class: false, rule: None, companion: None };
}

/// The sentence is "{owner}{predictor} {verb} at most {bound} of new rows{rows}".
#[cfg_attr(not(feature = "alloc"), allow(dead_code, reason = "a device writes no JSON"))]
pub(crate) struct Wording {
    pub owner: &'static str,
    pub verb: &'static str,
    pub rows: &'static str,
    /// Whether people require and state the rest: "at least 95 %" for a bound of 5 %.
    pub states_rest: bool,
    /// What the losses are called.
    pub loss: &'static str,
    /// The JSON member for one less the bound, if that has a name.
    pub rest: Option<&'static str>,
}
