//! Trains stochastic neural networks and proves how often they will be wrong.

#![no_std]
#![allow(dead_code)]

#[cfg(feature = "alloc")]
extern crate alloc;
#[cfg(any(feature = "std", test))]
extern crate std;

// Each module uses only those above it.

mod error;

mod bytes;

mod simd;

mod kernel;

mod noise;

mod real;

pub mod bound;

mod preprocess;

#[cfg(feature = "alloc")]
pub mod data;

#[cfg(feature = "alloc")]
pub use error::{Error, ErrorKind};
pub use error::{InputError, ModelError};
pub use noise::Seed;
pub use preprocess::{Column, Features, Field, Reading, Row};
pub use simd::{InstructionSet, ParseInstructionSetError};

#[cfg(feature = "std")]
#[doc(hidden)]
pub mod internals;
