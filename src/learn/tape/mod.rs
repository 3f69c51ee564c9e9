//! Reverse-mode differentiation of a graph, a block of rows at a time, in buffers made once.
//!
//! The way forward is [`infer`](crate::runtime::infer)'s. Each draw goes forward and straight back, so that
//! its values are still in cache, and memory does not grow with the number of draws. A first layer
//! has the same moments in every draw, so its products run once each way.

mod affine;
mod arena;
mod backward;
mod batch;
mod chain;
mod forward;
mod laplace;
mod layer;
pub(crate) mod loss;
mod patterns;
mod plan;
mod run;
mod run_chain;
mod signs;
#[cfg(test)]
mod tests;
mod variables;

pub(crate) use arena::Tape;
pub(crate) use batch::Streams;
pub(crate) use loss::Loss;
pub use plan::Sampling;
pub(crate) use plan::{MAX_EXACT_WIDTH, Rule, Scheme};
pub(crate) use variables::Variables;
