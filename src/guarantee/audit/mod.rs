//! Checking a model that someone else made, and certifying it again.
//!
//! | To | Use |
//! |---|---|
//! | Recompute a certificate from the model and its data | [`Verifier`] |
//! | Certify a finished model on new rows | [`Certifier`] |
//! | Certify another tool's model from its outputs | [`Assessor`] |
//! | Watch a model in use, as rows keep coming | [`Monitor`] |
//! | Test a certificate against labelled rows | [`Contradiction`] |
//! | Learn what a model file holds | [`Inspection`] |

mod arithmetic;
mod assessor;
mod certifier;
mod contradiction;
#[cfg(feature = "std")]
pub(crate) mod diagnosis;
mod inspection;
mod lineage;
pub(crate) mod overlap;
#[cfg(test)]
mod tests;
mod verification;
mod verifier;

pub use super::certify::Drift;
pub use super::monitor::{Alarm, ClaimWatch, Monitor, Monitoring};
pub use assessor::Assessor;
pub use certifier::{Certifier, Recertified};
pub use contradiction::Contradiction;
pub use inspection::{Inspection, LayerSummary, Operation, Training};
pub(crate) use lineage::{Learnt, Lineage};
pub use verification::{Check, Figures, Topic, Verification};
pub use verifier::Verifier;

/// What a check found, in words: `Ok` if it passed.
type Finding = Result<alloc::string::String, alloc::string::String>;
pub(crate) use certifier::class_of_positive;
