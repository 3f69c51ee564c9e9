//! Building networks: layers, bodies, trainable weight distributions, and their priors.

mod body;
mod init;
mod layer;
mod network;
mod prior;
mod quantize;
mod spelling;

pub use body::{Body, Handle};
pub(crate) use init::{Init, Scale, Style};
pub use layer::Layer;
pub use network::Network;
pub(crate) use prior::{decay_prior, divergence};
pub(crate) use quantize::Grid;
pub use quantize::Quantization;
