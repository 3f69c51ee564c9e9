//! Building networks: layers, bodies, trainable weight distributions, and their priors.

mod body;
mod from_layers;
mod init;
mod layer;
mod network;
mod parameters;
mod prior;
pub(crate) mod prior_grid;
mod quantize;
mod spelling;

pub use body::{Body, Handle};
pub(crate) use init::{Init, LayerDefaults, Scale};
pub use layer::Layer;
pub use network::Network;
pub use parameters::ParameterGroup;
pub(crate) use prior::{decay_prior, divergence};
pub(crate) use quantize::Grid;
pub use quantize::Quantization;
