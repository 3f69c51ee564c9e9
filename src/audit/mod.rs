//! Checking a model that someone else made, and certifying it again.
//!
//! | To | Use |
//! |---|---|
//! | Recompute a certificate from the model and its data | [`Verifier`] |
//! | Certify a finished model on new rows | [`Certifier`] |
//! | Learn what a model file holds | [`Inspection`] |
//! | Study a model's mistakes on labelled rows | [`Diagnosis`] |

mod arithmetic;
mod certifier;
mod diagnosis;
mod inspection;
mod lineage;
mod overlap;
#[cfg(test)]
mod tests;
mod verification;
mod verifier;

pub use certifier::{Certifier, Recertified};
pub use diagnosis::{Abstention, CalibrationBin, ClassDiagnosis, Diagnosis, Estimate};
pub use inspection::{Inspection, LayerSummary, Training};
pub use verification::{Check, Figures, Topic, Verification};
pub use verifier::Verifier;

/// What a check found, in words: `Ok` if it passed.
type Finding = Result<alloc::string::String, alloc::string::String>;
