//! The kinds of claim. Each has a file that defines it, and a line in the list below.

mod abstention;
mod answered_error;
mod definition;
mod error;
mod false_alarm;
mod intervals;
mod miss;
mod name;
mod precision;
mod sets;

#[cfg(feature = "alloc")]
pub(crate) use definition::{Calibration, Case};
use definition::{ClaimShape, Definition};
pub use name::Claim;

macro_rules! list {
    ($($claim:ident => $definition:path,)+) => {
        impl Claim {
            pub(crate) fn definition(self) -> &'static Definition {
                match self {
                    $(Self::$claim => &$definition,)+
                }
            }

            /// A device that asks only for this links no wording.
            pub(crate) fn shape(self) -> ClaimShape {
                match self {
                    $(Self::$claim => const { $definition.shape },)+
                }
            }
        }
    };
}

list! {
    Error => error::OVERALL,
    ClassError => error::PER_CLASS,
    Coverage => intervals::DEFINITION,
    Miss => miss::DEFINITION,
    FalseAlarm => false_alarm::DEFINITION,
    Precision => precision::DEFINITION,
    AnsweredError => answered_error::DEFINITION,
    Abstention => abstention::DEFINITION,
    SetCoverage => sets::OVERALL,
    ClassSetCoverage => sets::PER_CLASS,
}

impl Claim {
    /// What the claim counts, such as `error` or `false alarms`, for a table's heading.
    #[doc(hidden)]
    pub fn loss_name(self) -> &'static str {
        self.definition().wording.loss
    }

    /// Whether it bounds the error of a network that no cut-off changes. PAC-Bayes and votes need that.
    pub(crate) fn is_plain_error(self) -> bool {
        let shape = self.shape();
        shape.rule.is_none() && !shape.is_about_numbers
    }
}
