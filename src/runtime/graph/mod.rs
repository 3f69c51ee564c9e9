//! A network as data: a list of coarse operations, none of which mixes rows.

#![cfg_attr(not(feature = "alloc"), allow(dead_code, reason = "a device only reads and runs"))]

mod activation;
mod geometry;
mod node;
pub(crate) mod ops;
mod parameters;
mod weights;

pub use activation::Activation;
pub(crate) use geometry::{Axis, Patches, Shape, Window};
#[cfg(feature = "alloc")]
pub(crate) use geometry::{Run, Strip};
#[cfg(feature = "alloc")]
pub(crate) use node::{MAX_NODES, MAX_WEIGHTS};
pub(crate) use node::{MAX_VALUES, Node, Value};
pub(crate) use ops::{Linear, Op};
pub(crate) use parameters::{Distribution, Parameters, Values};
pub use weights::Weights;

use crate::base::named::named;

named! {
    /// How a window of an image becomes one value per channel.
    pub enum Pooling {
        /// The largest value.
        Max = (0, "max"),
        /// The mean.
        Mean = (1, "mean"),
    }
}
