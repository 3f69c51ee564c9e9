//! What dense and convolutional layers have in common.

use crate::runtime::graph::{Weights, Window};

/// A layer: `W·a + b` on each patch `a` of its input.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Linear {
    pub units: usize,
    /// `None` for a dense layer, whose one patch is the whole input.
    pub window: Option<Window>,
    pub weights: Weights,
    pub biased: bool,
}
