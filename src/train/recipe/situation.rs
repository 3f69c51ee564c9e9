//! What goes into a recipe, and what comes out.

use crate::learn::net::{Body, LayerDefaults};
use crate::train::schedule::Schedule;

/// What a recipe knows when it chooses a network and its training.
#[derive(Clone, Copy)]
pub(super) struct Situation {
    /// About how many rows each stage has.
    pub prior_rows: usize,
    pub bound_rows: usize,
    pub learns_prior: bool,
    /// The number of features.
    pub width: usize,
    pub is_image: bool,
    pub classes: usize,
}

/// A recipe's choices, before the caller's override them.
pub(super) struct Defaults {
    pub body: Body,
    pub style: LayerDefaults,
    pub prior: Schedule,
    pub posterior: Schedule,
}
