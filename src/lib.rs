//! Trains stochastic neural networks and proves how often they will be wrong.

#![no_std]

#[cfg(feature = "alloc")]
extern crate alloc;
#[cfg(any(feature = "std", test))]
extern crate std;

// Each module uses only those above it.

mod error;

mod bytes;

mod named;

mod simd;

mod kernel;

mod noise;

mod real;

pub mod bound;

mod certificate;

mod graph;

mod preprocess;

mod format;

mod infer;

#[cfg(feature = "alloc")]
mod tensor;

#[cfg(feature = "alloc")]
mod compute;

#[cfg(feature = "alloc")]
mod model;

#[cfg(feature = "alloc")]
mod tape;

#[cfg(feature = "alloc")]
mod net;

#[cfg(feature = "alloc")]
pub mod estimator;

#[cfg(feature = "alloc")]
pub mod dropout;

#[cfg(feature = "alloc")]
pub mod data;

#[cfg(feature = "alloc")]
mod predict;

#[cfg(feature = "alloc")]
mod certify;

#[cfg(feature = "alloc")]
mod train;

#[cfg(feature = "alloc")]
pub mod audit;

pub use certificate::{Breakdown, Certificate, Claim, Inequality, Method, PercentUp, Predictor};
pub use error::{InputError, ModelError};
pub use format::ModelView;
pub use graph::{Activation, Pooling, Weights};
pub use infer::{ClassPrediction, Engine, Prediction, ValuePrediction};
pub use named::UnknownName;
pub use noise::Seed;
pub use preprocess::{Column, Features, Field, Reading, Row};
pub use simd::{InstructionSet, ParseInstructionSetError};
#[cfg(feature = "alloc")]
pub use {
    compute::Compute,
    error::{Error, ErrorKind},
    model::Model,
    net::{Body, Handle, Layer, Network, Quantization},
    predict::{BatchEngine, ClassScore, Predictions, Score, ValueScore},
    tape::Sampling,
    train::{Annealing, Epoch, Objective, Progress, Recipe, Stage, Trained, Trainer},
};

#[cfg(feature = "std")]
#[doc(hidden)]
pub mod internals;
