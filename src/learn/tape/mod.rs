//! Reverse-mode differentiation of a graph, a block of rows at a time, in buffers made once.
//!
//! The forward pass is [`infer`](crate::runtime::infer)'s. Each draw goes forward and straight back, so that
//! its values are still in cache, and memory does not grow with the number of draws. A first layer
//! has the same moments in every draw, so its products run once each way.

mod backward;
mod batch_tape;
mod block_tape;
mod chain;
mod forward;
mod input_gradient;
mod laplace;
mod layer;
pub(crate) mod loss;
mod narrow;
mod patterns;
mod plan;
mod replacement;
mod run;
mod run_chain;
mod shards;
mod shared_weights;
mod signs;
mod stem;
mod streams;
#[cfg(test)]
mod tests;
mod values;
mod variables;
mod weight_gradient;

pub use batch_tape::Tape;
pub(crate) use block_tape::BlockTape;
pub use loss::StandardLoss;
pub use plan::Sampling;
pub(crate) use plan::{GradientRule, MAX_EXACT_WIDTH, Scheme};
pub(crate) use stem::StemTraining;
pub(crate) use streams::Streams;
pub(crate) use variables::Variables;
