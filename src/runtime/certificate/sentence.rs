//! A certificate in plain words.

use super::Certificate;
use crate::math::real;
use core::fmt;

/// Displays a fraction as a percentage that is rounded up, as a printed bound must be.
///
/// ```
/// assert_eq!(certinet::PercentUp(0.156501).to_string(), "15.66 %");
/// assert_eq!(certinet::PercentUp(0.25).to_string(), "25.00 %");
/// ```
#[derive(Clone, Copy, Debug)]
pub struct PercentUp(pub f64);

impl PercentUp {
    fn rounded(self) -> f64 {
        let nearest = real::round(self.0 * 1e4);
        (if nearest / 1e4 < self.0 { nearest + 1.0 } else { nearest }) / 100.0
    }
}

impl fmt::Display for PercentUp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.2} %", self.rounded())
    }
}

/// Displays `1 − shortfall` as a percentage that is rounded down.
struct PercentShortOf(f64);

impl fmt::Display for PercentShortOf {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const STEPS: f64 = 1e10;
        // The allowance lets 0.05, which binary cannot hold, print as typed.
        let short = real::ceil(self.0 * STEPS - 1e-5).max(1.0);
        write!(f, "{} %", (STEPS - short) / (STEPS / 100.0))
    }
}

/// Displays what a certificate promises, such as `at most 2.00 %`.
struct Limit<'a>(&'a Certificate);

impl fmt::Display for Limit<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bound = PercentUp(self.0.bound);
        match (self.0.claim.definition().wording.states_rest, self.0.required()) {
            (false, _) => write!(f, "at most {bound}"),
            (true, Some(level)) => write!(f, "at least {}", PercentShortOf(1.0 - level)),
            (true, None) => write!(f, "at least {:.2} %", 100.0 - bound.rounded()),
        }
    }
}

impl Certificate {
    pub(crate) fn confidence(&self) -> impl fmt::Display {
        PercentShortOf(self.delta)
    }

    /// What the claim is about.
    pub(crate) fn subject(&self) -> &dyn fmt::Display {
        if self.is_noise_free { &"the network" } else { &self.predictor }
    }

    pub(crate) fn limit(&self) -> impl fmt::Display {
        Limit(self)
    }
}

impl fmt::Display for Certificate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (predictor, rows, units) = (self.subject(), self.rows, self.units_name());
        let wording = &self.claim.definition().wording;
        write!(f, "With probability at least {}, ", self.confidence())?;
        write!(f, "{}{predictor} {} {}", wording.owner, wording.verb, self.limit())?;
        let subgroup = if self.subgroups > 0 { " in this subgroup" } else { "" };
        if self.grouped {
            write!(f, " of the rows{}{subgroup} in a new group, on average", wording.rows)?;
        } else {
            write!(f, " of new rows{}{subgroup}", wording.rows)?;
        }
        write!(
            f,
            ", provided that the {rows} {units} it was certified on and the new {units} are \
             independent draws from one distribution, and independent of any other {units} that \
             it learnt from"
        )?;
        if self.trained_elsewhere {
            write!(f, ", and that its training and tuning elsewhere used none of those {units}")?;
        }
        if self.from_new_rows {
            write!(f, ", and that this was the one attempt made with those {units}")?;
        }
        f.write_str(".")
    }
}
