//! The settings of a validated training.

use crate::runtime::graph::Activation;

/// What validation is free to choose.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::train) struct Validation {
    /// The hidden activation, if it chooses the layers too and does not keep those that it is given.
    pub free_layers: Option<Activation>,
    pub max_weights: Option<usize>,
    /// Whether the result is a PAC-Bayes prior, whose last layer is Gaussian.
    pub is_prior: bool,
}
