//! Certifying and verifying. Nothing here knows how a model was trained.

pub mod audit;
pub(crate) mod certify;
pub(crate) mod integers;
mod monitor;
