//! Runs a graph on one row, or on a block of rows, in scratch that the caller gives.
//!
//! Values are laid out `[feature][row]`, so element-wise passes do not care how many rows there
//! are; only the products do. Prediction, certification and training all run these operations.

pub(crate) mod activation;
pub(crate) mod affine;
pub(crate) mod class_sums;
#[cfg(not(feature = "alloc"))]
mod device;
mod engine;
mod ensemble;
#[cfg(feature = "alloc")]
mod host;
mod lanes;
pub(crate) mod layer;
mod matrix;
pub(crate) mod operation;
mod pass;
mod prediction;
#[cfg(all(test, feature = "alloc"))]
mod tests;
mod value_sums;

pub use engine::Engine;
pub(crate) use lanes::Lanes;
pub use prediction::{ClassPrediction, Prediction, ValuePrediction};
#[cfg(feature = "alloc")]
pub(crate) use {
    ensemble::Ensemble,
    host::{by_input, convolve::convolve},
    pass::{Head, Pass},
};

#[cfg(not(feature = "alloc"))]
use device as platform;
#[cfg(feature = "alloc")]
use host::platform;
