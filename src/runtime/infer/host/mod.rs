//! What inference has only with a heap: blocks of rows, repacked weights and derivatives.

mod activation;
mod assessed;
pub(crate) mod by_input;
pub(crate) mod convolve;
mod convolve_row;
mod ensemble;
mod pass;
pub(super) mod platform;
mod repack;
