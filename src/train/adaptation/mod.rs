//! Adapting an existing model to new rows: [`Trainer::prior`](super::Trainer::prior).
//!
//! The model brings its preprocessing, its classes and its weights, none of which saw these rows.
//! So PAC-Bayes can count them all, and still train on them all.

mod networks;
mod run;
mod settings;

pub(super) use networks::repeat;
pub(super) use run::adapt;
