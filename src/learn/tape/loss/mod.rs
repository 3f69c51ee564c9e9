//! What the last layer costs each row, and the gradients of that cost.

mod aggregate;
mod any;
mod block;
mod cost;
mod error;
mod head;
mod kind;
mod likelihood;
mod smoothed;
mod standard;

pub(crate) use aggregate::{log_cdf_slope, normal_pdf, standardised};
pub(crate) use any::AnyLoss;
pub use block::{Loss, LossBlock, LossColumn, LossRow};
pub(crate) use cost::Cost;
pub(crate) use error::expected_error;
pub(crate) use head::HeadSums;
pub use kind::StandardLoss;
pub(crate) use smoothed::SmoothedCrossEntropy;
