//! A certificate in plain words.

use super::{Certificate, Claim};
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

impl fmt::Display for PercentUp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let nearest = real::round(self.0 * 1e4);
        let steps = if nearest / 1e4 < self.0 { nearest + 1.0 } else { nearest };
        write!(f, "{:.2} %", steps / 100.0)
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

impl fmt::Display for Certificate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { predictor, rows, .. } = self;
        write!(f, "With probability at least {}, ", PercentShortOf(self.delta))?;
        if self.claim == Claim::Coverage {
            let coverage = PercentShortOf(1.0 - self.coverage);
            write!(f, "the intervals of {predictor} cover at least {coverage} of")?;
        } else {
            write!(f, "{predictor} is wrong on at most {} of", PercentUp(self.bound))?;
        }
        let class = if self.claim == Claim::ClassError { " of this class" } else { "" };
        let units = if self.grouped {
            write!(f, " the rows{class} in a new group, on average")?;
            "groups"
        } else {
            write!(f, " new rows{class}")?;
            "rows"
        };
        write!(
            f,
            ", provided that the {rows} {units} it was certified on and the new {units} are \
             independent draws from one distribution, and independent of any other {units} that \
             it learnt from"
        )?;
        if self.from_new_rows {
            write!(f, ", and that this was the one attempt made with those {units}")?;
        }
        f.write_str(".")
    }
}
