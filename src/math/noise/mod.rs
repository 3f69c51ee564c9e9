//! Seeded ChaCha8 streams, as draws from the distributions that networks need.

mod chacha;
mod draws;
mod generator;
#[cfg(feature = "alloc")]
mod rough;
mod seed;
mod sparse;
mod stream;
#[cfg(all(test, feature = "alloc"))]
mod tests;
mod words;

pub use generator::Generator;
pub use seed::{Purpose, Seed};
pub(crate) use stream::NoiseStream;

/// At most the probability that an ideal normal draw is one that [`NoiseStream::normal`] cannot make:
/// that the radius of its pair exceeds √(48 ln 2) = 5.77.
#[cfg(feature = "alloc")]
pub const NORMAL_MISSING_MASS: f64 = 1.0 / (1_u64 << 24) as f64;

/// The probability that an ideal Laplace draw is beyond the ±31 ln 2 of [`NoiseStream::laplace`].
#[cfg(feature = "alloc")]
pub const LAPLACE_MISSING_MASS: f64 = 1.0 / (1_u64 << 31) as f64;
#[cfg(feature = "alloc")]
pub(crate) use sparse::HIGHEST_RATE as HIGHEST_SPARSE_RATE;
