//! Recipes: the defaults of a run.
//!
//! A recipe sees the data's size, and the preprocessing that was fitted on the prior's rows. It
//! never sees a row of the bound's, so its choices cost no δ.

mod auto;
mod dropout;
mod images;
mod outline;
mod paper;
mod situation;
mod summary;

pub(super) use outline::Outline;
