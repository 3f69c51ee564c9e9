//! Models that run from 16-bit readings to their outputs on integers alone.
//!
//! Such a model has the nodes and the byte weights of any other, and a section with the rest: how
//! each reading is scaled, and for each node a shift, its constants and its activation's table.
//! Every value has 16 bits and every sum 32. Opening a model proves that no sum can overflow.

#![cfg_attr(not(feature = "alloc"), allow(dead_code, reason = "only a host writes C"))]

mod channel;
#[cfg(feature = "alloc")]
mod compile;
mod gradients;
pub(crate) mod logits;
mod network;
mod node;

pub(crate) use network::IntegerNetwork;
#[cfg(feature = "alloc")]
pub(crate) use {
    channel::{Channel, ChannelKind},
    compile::{Extent, check_task, compile},
    node::IntegerNode,
};
