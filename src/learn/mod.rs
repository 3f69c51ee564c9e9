//! Networks, the tape, losses, estimators and the dropout family.

pub mod dropout;
pub mod estimator;
pub(crate) mod net;
pub(crate) mod tape;
